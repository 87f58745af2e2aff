package sandlot;

import static sandlot.Cockpit.HALF_BOX;
import static sandlot.Cockpit.clamp;
import static sandlot.Pose.STILL;

/** The growing circle on which a bullet must lie. It follows worlds/tanks/duel/waves.py. */
final class Wave {
    static final int ATTRIBUTES = 12;
    static final int FOREVER = 1000;
    static final double TOP_SPEED = 8;
    static final double BOX_REACH = 25.5;
    static final double NOWHERE = 9;

    final float[] attributes = new float[ATTRIBUTES];
    /** A virtual wave has none. */
    Forecast forecast;
    Pose target;
    boolean flying;
    boolean spent;
    int turn;
    int ends = -1;
    Point source;
    Point line;
    Point velocity;
    double power;
    double speed;
    double escape;
    double distance;
    double roomOn;
    double roomBack;
    double low;
    double high;

    static double bulletSpeed(double power) {
        return 20 - 3 * Math.max(power, 0.1);
    }

    static double damage(double power) {
        return 4 * power + (power > 1 ? 2 * (power - 1) : 0);
    }

    static double stake(double power) {
        return (damage(power) + 3 * power) / 16;
    }

    static double escapeAngle(double speed) {
        return Math.asin(TOP_SPEED / speed);
    }

    boolean isLive() {
        return flying && !spent;
    }

    void aimAt(Field field, Point eye, Track track, int when) {
        target = track.at(when);
        speed = bulletSpeed(power);
        distance = Math.max(target.place.distance(eye), 1);
        line = target.place.minus(eye).withLength(1);
        double across = line.cross(target.facing) * target.gear;
        double side = across > -STILL ? 1 : -1;
        escape = side * escapeAngle(speed);
        roomOn = room(field, side);
        roomBack = room(field, -side);
        low = NOWHERE;
        high = -NOWHERE;
        spent = false;

        double flight = distance / speed;
        double pace = Math.abs(target.velocity);
        Network.write(attributes, 0,
                Math.min(flight / 80, 1),
                Math.abs(across) * pace / TOP_SPEED,
                0.5 - 0.5 * line.dot(target.facing) * target.gear * pace / TOP_SPEED,
                clamp((pace - Math.abs(track.at(when - 1).velocity) + 2) / 3, 0, 1),
                roomOn,
                roomBack,
                flight / (flight + 2 * target.sinceReversal),
                flight / (flight + 2 * target.sinceSlowing),
                Math.min(target.place.distance(track.at(when - 8).place) / 64, 1),
                clamp(0.5 + side * line.cross(target.place.minus(track.at(when - 24).place)) / 384, 0, 1));
    }

    private double room(Field field, double side) {
        Point gap = line.scaled(distance);
        Point course = line.times(0, side);
        Point run = gap;
        double excess = speed * speed - TOP_SPEED * TOP_SPEED;
        for (int pass = 0; pass < 2; pass++) {
            double receding = TOP_SPEED * gap.dot(course);
            double turns = (receding + Math.sqrt(receding * receding + excess * gap.square())) / excess;
            run = field.within(target.place.plus(course.scaled(TOP_SPEED * turns))).minus(target.place);
            course = run.scaled(1 / (run.length() + STILL));
        }
        return clamp(Math.abs(factorAlong(gap.plus(run))), 0.2, 1);
    }

    double radius(int when) {
        return speed * (when - turn);
    }

    double turnsUntil(Point place, int when) {
        return (place.distance(source) - radius(when)) / speed;
    }

    double factorAlong(Point direction) {
        return Math.atan2(line.cross(direction), line.dot(direction)) / escape;
    }

    Point directionOf(double factor) {
        return line.turned(factor * escape);
    }

    double halfWidth(double range) {
        return 22 / (Math.max(range, 2 * HALF_BOX) * Math.abs(escape));
    }

    /** The factors whose bullets would, in the next turn, hit a tank at this place. */
    double[] covered(Point place, int when) {
        Point gap = place.minus(source);
        double range = Math.max(gap.length(), 1);
        double near = radius(when) - range;
        double cos = Math.abs(gap.x) / range + STILL;
        double sin = Math.abs(gap.y) / range + STILL;
        double depth = HALF_BOX * (cos + sin);
        if (near > depth || near + speed < -depth) {
            return new double[] {NOWHERE, -NOWHERE};
        }
        double left = extent(cos, sin, near, near + speed, range) / Math.abs(escape);
        double right = extent(cos, sin, -near - speed, -near, -range) / Math.abs(escape);
        boolean mirrored = (gap.x * gap.y < 0) != (escape < 0);
        double centre = factorAlong(gap);
        return new double[] {centre - (mirrored ? left : right), centre + (mirrored ? right : left)};
    }

    private static double extent(double cos, double sin, double near, double far, double range) {
        double depth = clamp(HALF_BOX * (sin - cos), near, far);
        double aside = Math.min((HALF_BOX + depth * cos) / sin, (HALF_BOX - depth * sin) / cos);
        return aside / Math.max(Math.abs(range + depth), HALF_BOX);
    }

    /** Two spans of factors, of which each stops half of its bullets. See duel/shadows.py. */
    double[] shadow(Wave own, Point ownVelocity) {
        int start = Math.max(turn, own.turn);
        Point gap = own.source.plus(ownVelocity.scaled(start - own.turn)).minus(source);
        double reach = radius(start);
        double excess = gap.square() - reach * reach;
        double closing = reach * speed - gap.dot(ownVelocity);
        double root = closing * closing - (ownVelocity.square() - speed * speed) * excess;
        if (excess <= 0 || root <= 0 || closing <= 0) {
            return new double[4];
        }
        double turns = excess / (closing + Math.sqrt(root));
        gap = gap.plus(ownVelocity.scaled(turns));
        double inwards = -gap.dot(ownVelocity) / gap.length();
        if (start + turns > own.ends || inwards < 1) {
            return new double[4];
        }
        double part = turns - Math.floor(turns);
        double before = Math.min(speed / inwards * (1 - part), 1 + part);
        double after = Math.min(speed / inwards * part, 2 - part);
        double centre = factorAlong(gap);
        double rate = gap.cross(ownVelocity) / (gap.square() * escape);
        double[] ends = {
            centre - rate * Math.min(part, before), centre + rate * Math.min(1 - part, after),
            centre - rate * Math.max(part, before), centre + rate * Math.max(1 - part, after),
        };
        return rate > 0 ? ends : new double[] {ends[1], ends[0], ends[3], ends[2]};
    }
}
