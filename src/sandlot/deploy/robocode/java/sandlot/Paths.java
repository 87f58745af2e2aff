package sandlot;

import static sandlot.Cockpit.HALF_BOX;
import static sandlot.Forecast.BLEND;
import static sandlot.Wave.TOP_SPEED;
import static sandlot.Wave.stake;

/** The candidate paths. It follows worlds/tanks/duel/paths.py. */
final class Paths {
    static final double FORESIGHT = 0.6;
    private static final double[] WAYS = {1, -1, 1, 1, -1};
    private static final double[] EFFORTS = {1, 1, 0, 0.45, 0.45};
    private static final double DISTANCE = 650;
    private static final double CLOSE = 200;
    private static final double SEARCH = 2000;
    private static final double CAUTION = 1;
    private static final int SPOTS = 4;
    static final int COUNT = 2 * WAYS.length;

    final Path[] offered = new Path[COUNT];
    Path taken = new Path();
    Wave first;
    Wave second;
    private final Watch watch;

    Paths(Watch watch) {
        this.watch = watch;
    }

    void offer() {
        Pose me = watch.me();
        double distance = me.place.distance(watch.it().place);
        findWaves(me.place);
        Wave wave = first == null ? lure(distance) : first;
        double slant = 0.6 * (1 - distance / DISTANCE) + Math.max(CLOSE - distance, 0) / 100;
        slant = (watch.isSearching() ? -1 : slant) * (first == null ? 2 : 1);
        for (int leg = 0; leg < WAYS.length; leg++) {
            double way = taken.way * WAYS[leg];
            double share = EFFORTS[leg] * wave.turnsUntil(me.place, watch.turn);
            int turns = EFFORTS[leg] == 1 ? Wave.FOREVER : (int) Math.ceil(share);
            Drive drive = new Drive(watch.field, me, watch.turn);
            Point course = drive.course(wave.source, way, slant);
            drive.run(wave, way, slant, turns);
            for (int side = 0; side < 2; side++) {
                Path path = new Path();
                path.course = course;
                path.braking = turns <= 0;
                path.way = way;
                path.effort = EFFORTS[leg];
                judgeEnd(path, drive);
                if (second != null) {
                    meetSecondWave(path, drive, side == 0 ? 1 : -1);
                }
                offered[2 * leg + side] = path;
            }
        }
    }

    private Wave lure(double distance) {
        Wave lure = new Wave();
        lure.source = watch.it().place;
        lure.speed = 20;
        lure.line = new Point(1, 0);
        lure.escape = 1;
        lure.turn = watch.turn + 14 - (int) (distance / lure.speed);
        return lure;
    }

    private void findWaves(Point place) {
        first = null;
        second = null;
        for (Wave wave : watch.incoming.waves) {
            if (!wave.isLive() || (wave.turnsUntil(place, watch.turn) - 1) * wave.speed < -HALF_BOX) {
                continue;
            }
            double turns = wave.turnsUntil(place, watch.turn);
            if (first == null || turns < first.turnsUntil(place, watch.turn)) {
                second = first;
                first = wave;
            } else if (second == null || turns < second.turnsUntil(place, watch.turn)) {
                second = wave;
            }
        }
    }

    private void judgeEnd(Path path, Drive end) {
        Field field = watch.field;
        Point place = field.within(end.place.plus(end.facing.scaled(3 * end.velocity)));
        Point gap = place.minus(watch.it().place);
        Point stride = gap.withLength(CLOSE).times(0, 1);
        Point across = field.within(place.plus(stride)).minus(field.within(place.minus(stride)));
        path.low = end.low;
        path.high = end.high;
        path.distance = gap.length();
        path.room = across.dot(stride) / (2 * CLOSE * CLOSE);
        double share = 2 * HALF_BOX / (Math.max(path.distance, 1) + HALF_BOX) / (0.4 + 0.6 * path.room);
        path.exposure = watch.isSearching() ? path.distance / SEARCH : share * stake(Math.max(watch.enemyPower, 1));
        path.cost = CAUTION * path.exposure;
        if (first != null) {
            path.cost += stake(first.power) * first.forecast.mass(BLEND, path.low, path.high);
        }
    }

    private void meetSecondWave(Path path, Drive start, double way) {
        double near = endOfSprint(start, way);
        double far = endOfSprint(start, -way);
        double half = second.halfWidth(start.place.distance(second.source));
        double least = Double.POSITIVE_INFINITY;
        for (int spot = 0; spot < SPOTS; spot++) {
            double centre = near + (far - near) * spot / (2 * SPOTS - 1);
            double danger = second.forecast.mass(BLEND, centre - half, centre + half);
            if (danger < least - 1e-6) {
                least = danger;
                path.laterLow = centre - half;
                path.laterHigh = centre + half;
            }
        }
        path.cost += FORESIGHT * stake(second.power) * least;
    }

    private double endOfSprint(Drive start, double way) {
        Point tangent = start.place.minus(second.source).withLength(1).times(0, way);
        double turns = Math.max(second.turnsUntil(start.place, start.turn), 0);
        double velocity = start.velocity * start.facing.dot(tangent);
        double braking = Math.min(Math.max(-velocity, 0) / 2, turns);
        double distance = (velocity + braking) * braking;
        velocity = Math.max(velocity, 0);
        double rising = Math.min(TOP_SPEED - velocity, turns - braking);
        distance += (velocity + rising / 2) * rising + TOP_SPEED * (turns - braking - rising);
        return second.factorAlong(watch.field.within(start.place.plus(tangent.scaled(distance))).minus(second.source));
    }

    int cheapest() {
        int best = 0;
        for (int index = 1; index < offered.length; index++) {
            best = offered[index].cost < offered[best].cost - 1e-6 ? index : best;
        }
        return best;
    }
}
