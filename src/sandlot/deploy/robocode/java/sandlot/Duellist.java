package sandlot;

import static sandlot.Cockpit.relative;

/** A turn with the full controls. It follows worlds/tanks/duel/piloting.py. */
final class Duellist {
    final Watch watch;
    final Paths paths;
    final Aims aims;
    final Powers powers;
    final Sensor sensor = new Sensor();
    boolean choosesAim;
    boolean choosesPower;

    double distance;
    double bodyTurn;
    double gunTurn;
    double radarTurn;
    double fire;

    private final Policy policy;
    private boolean armed;
    private boolean fires;

    Duellist(Field field, Policy policy) {
        this.policy = policy;
        watch = new Watch(field, policy);
        paths = new Paths(watch);
        aims = new Aims(watch, paths);
        powers = new Powers(watch);
    }

    void beginRound(Pose me) {
        watch.beginRound(me);
        paths.taken = new Path();
        armed = false;
    }

    /** A path, an aim and a power. */
    int[] choose(double gunHeat, double gunTurnLeft) {
        double energy = watch.me().energy;
        double heat = gunHeat - watch.field.gunCooling;
        fires = armed && watch.outgoing.nextReal().power < energy && gunHeat == 0 && gunTurnLeft == 0;
        boolean free = watch.isInSight() && !fires;
        choosesAim = free && heat <= 0 && 0 < watch.power && watch.power < energy;
        choosesPower = free && heat <= watch.field.gunCooling && !choosesAim;
        paths.offer();
        if (choosesPower) {
            powers.offer();
        }
        if (choosesAim) {
            aims.offer();
        }
        if (policy.network == null) {
            return new int[] {paths.cheapest(), choosesAim ? aims.best() : 0, choosesPower ? powers.best() : 0};
        }
        sensor.sense(this);
        double[] scores = policy.network.forward(sensor.features);
        int count = paths.offered.length;
        return new int[] {
            policy.pick(scores, 0, count),
            policy.pick(scores, count, choosesAim ? Aims.COUNT : 1),
            policy.pick(scores, count + Aims.COUNT, choosesPower ? Powers.COUNT : 1),
        };
    }

    void command(int[] choices, double gunHeading, double radarHeading) {
        Pose me = watch.me();
        Path path = paths.offered[choices[0]];
        double gear = me.facing.dot(path.course) >= 0 ? 1 : -1;
        paths.taken = path;
        bodyTurn = me.energy > 0 ? relative(path.course.scaled(gear).heading() - me.heading) : 0;
        distance = me.energy > 0 && !path.braking ? 100 * gear : 0;
        fire = fires ? aims.fire(gunHeading) : 0;
        watch.power = choosesPower ? powers.powers[choices[2]] : watch.power;
        gunTurn = relative((choosesAim ? aims.take(choices[1]) : aims.restingHeading()) - gunHeading);
        armed = choosesAim;
        double off = relative(watch.it().place.minus(me.nextPlace()).heading() - radarHeading);
        radarTurn = watch.turn - watch.lastSeen > 1 ? Cockpit.QUARTER : off + (off >= 0 ? 0.3 : -0.3);
    }
}
