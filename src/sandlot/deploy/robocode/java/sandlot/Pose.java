package sandlot;

/** A tank in one turn. It follows worlds/tanks/duel/tracks.py. */
final class Pose {
    static final double STILL = 1e-6;

    final Point place;
    final double heading;
    final Point facing;
    final double velocity;
    final double energy;
    double spin;
    double gear = 1;
    int sinceReversal;
    int sinceSlowing;

    Pose(Point place, double heading, double velocity, double energy) {
        this.place = place;
        this.heading = heading;
        this.facing = Point.along(heading);
        this.velocity = velocity;
        this.energy = energy;
    }

    Pose after(Pose last) {
        Pose next = new Pose(place, heading, velocity, energy);
        next.spin = Cockpit.relative(heading - last.heading);
        next.gear = Math.abs(velocity) < STILL ? last.gear : Math.signum(velocity);
        next.sinceReversal = next.gear == last.gear ? last.sinceReversal + 1 : 0;
        next.sinceSlowing = Math.abs(velocity) < Math.abs(last.velocity) - STILL ? 0 : last.sinceSlowing + 1;
        return next;
    }

    Point nextPlace() {
        return place.plus(facing.scaled(velocity));
    }
}
