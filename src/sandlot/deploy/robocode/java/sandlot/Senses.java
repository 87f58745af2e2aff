package sandlot;

import static sandlot.Cockpit.HALF_BOX;
import static sandlot.Cockpit.QUARTER;
import static sandlot.Cockpit.absolute;
import static sandlot.Cockpit.clamp;

/** Features and table states. It follows worlds/tanks/senses.py. */
final class Senses {
    private final Cockpit me;
    private final Contact target;
    private final int choosingShot;

    Senses(Cockpit me, boolean choosingShot) {
        this.me = me;
        this.target = me.target;
        this.choosingShot = count(choosingShot);
    }

    double[] chapterFeatures() {
        return new double[] {
            tenths(8 * me.x / me.width),
            tenths(8 * me.y / me.height),
            tenths(6 * Math.min(me.distance / 1000, 1)),
            tenths(6 * absolute(me.direction - me.heading) / Cockpit.TAU),
        };
    }

    int chapterState() {
        int state = 6 * (int) (8 * me.x / me.width) + (int) (6 * me.y / me.height);
        state = 4 * state + distanceBand();
        state = 4 * state + quadrant(me.direction);
        state = 4 * state + quadrant(me.direction - me.heading);
        return 3 * state + count(me.energy > 33) + count(me.energy > 66);
    }

    double[] fineFeatures() {
        double own = me.direction - me.heading;
        double its = me.direction - target.heading;
        return new double[] {
            choosingShot, Math.min(me.distance, 1000),
            Math.min(me.energy, 200), Math.min(target.energy, 200), me.gunHeat,
            Math.cos(own) * me.velocity, Math.sin(own) * me.velocity, Math.cos(own), Math.sin(own),
            Math.cos(its) * target.velocity, Math.sin(its) * target.velocity, Math.cos(its), Math.sin(its),
            clamp(Math.toDegrees(target.spin), -10, 10),
            Math.min(me.turn - target.turn, 16), Math.min(me.turn - target.fired, 32),
            ownRoom(0), ownRoom(1), ownRoom(2), ownRoom(3),
            room(target.x, target.y, target.heading + (target.velocity >= 0 ? 0 : Math.PI)),
            Math.min(me.others, 9),
        };
    }

    int fineState() {
        int state = 4 * choosingShot + distanceBand();
        state = 3 * state + speedBand(Math.sin(me.direction - me.heading) * me.velocity);
        state = 3 * state + speedBand(Math.sin(me.direction - target.heading) * target.velocity);
        state = 2 * state + count(Math.abs(target.spin) > 0.01);
        state = 2 * state + count(me.turn - target.fired < 8);
        for (int side = 0; side < 4; side++) {
            state = 2 * state + count(ownRoom(side) < 80);
        }
        return state;
    }

    private double ownRoom(int side) {
        return room(me.x, me.y, me.direction + side * QUARTER);
    }

    private double room(double x, double y, double course) {
        double east = Math.sin(course);
        double north = Math.cos(course);
        double across = ((east > 0 ? me.width - x : x) - HALF_BOX + 1) / (Math.abs(east) + 1e-6);
        double up = ((north > 0 ? me.height - y : y) - HALF_BOX + 1) / (Math.abs(north) + 1e-6);
        return clamp(Math.min(across, up), 0, 300);
    }

    private int distanceBand() {
        return count(me.distance > 125) + count(me.distance > 250) + count(me.distance > 500);
    }

    private static int speedBand(double speed) {
        return count(speed > -2.4) + count(speed > 2.4);
    }

    private static int quadrant(double angle) {
        return (int) (absolute(angle + QUARTER / 2) / QUARTER) % 4;
    }

    private static double tenths(double value) {
        return Math.floor(10 * value + 0.5) / 10;
    }

    private static int count(boolean holds) {
        return holds ? 1 : 0;
    }
}
