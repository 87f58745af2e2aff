package sandlot;

import static sandlot.Cockpit.clamp;
import static sandlot.Forecast.BLEND;
import static sandlot.Wave.FOREVER;
import static sandlot.Wave.stake;

/** The candidate aims, and the gun. It follows worlds/tanks/duel/aims.py. */
final class Aims {
    static final int COUNT = 27;
    private static final double UNPLANNED = 0.15;

    final double[] factors = new double[COUNT];
    final double[] shields = new double[COUNT];
    final double[] worths = new double[COUNT];
    double runOn;
    double runBack;
    double halt;
    private final Watch watch;
    private final Paths paths;
    private double habit;

    Aims(Watch watch, Paths paths) {
        this.watch = watch;
        this.paths = paths;
    }

    void offer() {
        Wave wave = load();
        double way = Math.signum(wave.escape);
        double half = wave.halfWidth(wave.distance);
        runOn = endOfRun(wave, way, FOREVER);
        runBack = endOfRun(wave, -way, FOREVER);
        halt = endOfRun(wave, way, 0);
        double low = Math.max(Math.min(Math.min(runBack, halt), runOn) - 0.05, -1);
        double high = Math.min(Math.max(Math.max(runBack, halt), runOn) + 0.05, 1);
        wave.ends = watch.turn + FOREVER;
        for (int number = 0; number < COUNT; number++) {
            double factor = low + (high - low) * number / (COUNT - 1);
            factors[number] = factor;
            shields[number] = shield(wave, factor);
            worths[number] = stake(wave.power) * wave.forecast.mass(BLEND, factor - half, factor + half) + shields[number];
        }
        wave.ends = -1;
    }

    private Wave load() {
        Wave wave = watch.outgoing.nextReal();
        wave.power = watch.power;
        wave.source = watch.me().nextPlace();
        wave.flying = false;
        wave.aimAt(watch.field, wave.source, watch.enemy, watch.turn);
        wave.turn = watch.turn + 1;
        watch.outgoing.date(wave);
        watch.outgoing.foresee(wave, watch.field);
        wave.forecast.accumulate(watch.outgoing.trust);
        return wave;
    }

    private double endOfRun(Wave wave, double way, int turns) {
        Drive end = new Drive(watch.field, watch.it(), watch.turn).run(wave, way, 0, turns);
        return clamp((end.low + end.high) / 2, -1.5, 1.5);
    }

    private double shield(Wave own, double factor) {
        Point velocity = own.directionOf(factor).scaled(own.speed);
        double averted = 0;
        for (Wave wave : watch.incoming.waves) {
            if (!wave.isLive()) {
                continue;
            }
            boolean later = wave == paths.second;
            double low = later ? paths.taken.laterLow : paths.taken.low;
            double high = later ? paths.taken.laterHigh : paths.taken.high;
            double weight = later ? Paths.FORESIGHT : wave == paths.first ? 1 : 0;
            double[] spans = wave.shadow(own, velocity);
            for (int at = 0; at < spans.length; at += 2) {
                double onPath = wave.forecast.mass(BLEND, Math.max(spans[at], low), Math.min(spans[at + 1], high));
                double anywhere = wave.forecast.mass(BLEND, spans[at], spans[at + 1]);
                averted += 0.5 * stake(wave.power) * (weight * onPath + UNPLANNED * anywhere);
            }
        }
        return averted;
    }

    int best() {
        int best = COUNT / 2;
        for (int index = 0; index < COUNT; index++) {
            best = worths[index] > worths[best] + 1e-6 ? index : best;
        }
        return best;
    }

    /** The heading for the gun. */
    double take(int choice) {
        Wave wave = watch.outgoing.nextReal();
        Drive drive = new Drive(watch.field, watch.me(), watch.turn);
        drive.move(paths.taken.course, paths.taken.braking ? 0 : Wave.TOP_SPEED);
        wave.source = drive.place;
        wave.line = watch.it().place.minus(wave.source).withLength(1);
        habit += 0.1 * (factors[choice] - habit);
        return wave.directionOf(factors[choice]).heading();
    }

    double restingHeading() {
        Pose enemy = watch.it();
        Point line = enemy.place.minus(watch.me().nextPlace());
        double side = line.cross(enemy.facing) * enemy.gear > -1e-3 ? 1 : -1;
        return line.turned(side * habit * Wave.escapeAngle(20 - 3 * watch.power)).heading();
    }

    /** Returns the power. */
    double fire(double gunHeading) {
        Wave wave = watch.outgoing.nextReal();
        wave.flying = true;
        wave.source = watch.me().place;
        wave.turn = watch.turn;
        wave.ends = watch.turn + FOREVER;
        wave.velocity = Point.along(gunHeading).scaled(wave.speed);
        watch.ownChange = -wave.power;
        watch.outgoing.fired++;
        watch.incoming.shade(watch.outgoing);
        return wave.power;
    }
}
