package sandlot;

import static sandlot.Cockpit.HALF_BOX;
import static sandlot.Cockpit.clamp;

/** A tank's motion, as it is foreseen. It follows worlds/tanks/duel/driving.py. */
final class Drive {
    private static final double PROBE = 130;
    private static final double MARGIN = HALF_BOX + 2;

    Point place;
    Point facing;
    double velocity;
    int turn;
    double low = Wave.NOWHERE;
    double high = -Wave.NOWHERE;
    private final Field field;

    Drive(Field field, Pose start, int turn) {
        this.field = field;
        this.place = start.place;
        this.facing = start.facing;
        this.velocity = start.velocity;
        this.turn = turn;
    }

    Point course(Point centre, double way, double slant) {
        Point course = place.minus(centre).times(slant, way).withLength(1);
        double x = course.x;
        double y = course.y;
        double right = (field.width - MARGIN - place.x) / PROBE;
        double left = (MARGIN - place.x) / PROBE;
        double top = (field.height - MARGIN - place.y) / PROBE;
        double bottom = (MARGIN - place.y) / PROBE;
        for (int pass = 0; pass < 2; pass++) {
            if (x > right || x < left) {
                double sign = x > right ? way : -way;
                x = clamp(x, left, right);
                y = sign * Math.sqrt(1 - x * x);
            }
            if (bottom <= y && y <= top) {
                break;
            }
            double sign = y > top ? -way : way;
            y = clamp(y, bottom, top);
            x = sign * Math.sqrt(1 - y * y);
        }
        return new Point(x, y);
    }

    void move(Point course, double speed) {
        double gear = facing.dot(course) >= 0 ? 1 : -1;
        double rate = (0.4 + 0.6 * (1 - Math.abs(velocity) / Wave.TOP_SPEED)) * Math.toRadians(10);
        double aside = gear * facing.cross(course);
        double sin = rate - rate * rate * rate / 6;
        facing = Math.abs(aside) > sin ? facing.times(1 - 0.5 * rate * rate, Math.copySign(sin, aside)) : course.scaled(gear);
        double own = gear * velocity;
        velocity = gear * (own >= 0 ? clamp(speed, own - 2, own + 1) : clamp(speed, own - 1, own + Math.min(2, 1 - own / 2)));
        Point wanted = place.plus(facing.scaled(velocity));
        place = field.within(wanted);
        velocity = place.x == wanted.x && place.y == wanted.y ? velocity : 0;
    }

    /** Orbits the wave's source for so many turns and then brakes, until the wave has passed. */
    Drive run(Wave wave, double way, double slant, int turns) {
        for (int brakesAt = turn + turns; ; turn++) {
            double[] span = wave.covered(place, turn);
            low = Math.min(low, span[0]);
            high = Math.max(high, span[1]);
            if (wave.radius(turn) + wave.speed - HALF_BOX > place.distance(wave.source)) {
                return this;
            }
            if (turn < brakesAt || velocity != 0) {
                move(course(wave.source, way, slant), turn < brakesAt ? Wave.TOP_SPEED : 0);
            }
        }
    }
}
