package sandlot;

import java.util.LinkedHashMap;
import java.util.Map;

/** What the robot knows. It follows worlds/tanks/radar.py. */
final class Cockpit {
    static final double TAU = 2 * Math.PI;
    static final double QUARTER = Math.PI / 2;
    static final double HALF_BOX = 18;

    final double width;
    final double height;
    final Map<String, Contact> contacts = new LinkedHashMap<>();
    private final Contact centre = new Contact();

    long turn;
    int others;
    double x;
    double y;
    double heading;
    double gunHeading;
    double radarHeading;
    double velocity;
    double energy;
    double gunHeat;
    double gunTurnLeft;

    Contact target;
    double nextX;
    double nextY;
    double direction;
    double distance;

    Cockpit(double width, double height) {
        this.width = width;
        this.height = height;
        centre.x = width / 2;
        centre.y = height / 2;
    }

    Contact contact(String name) {
        if (!contacts.containsKey(name)) {
            contacts.put(name, new Contact());
        }
        return contacts.get(name);
    }

    void scanned(String name, double range, double bearing, double itsEnergy, double itsHeading,
            double itsVelocity) {
        Contact contact = contact(name);
        if (contact.known && contact.turn < turn) {
            contact.spin = relative(itsHeading - contact.heading) / (turn - contact.turn);
            double drop = contact.energy - itsEnergy;
            if (0.09 < drop && drop < 3.01) {
                contact.fired = turn;
            }
        }
        contact.known = true;
        contact.turn = turn;
        contact.x = x + range * Math.sin(heading + bearing);
        contact.y = y + range * Math.cos(heading + bearing);
        contact.energy = itsEnergy;
        contact.heading = itsHeading;
        contact.velocity = itsVelocity;
    }

    void pickTarget() {
        double least = Double.POSITIVE_INFINITY;
        target = centre;
        for (Contact contact : contacts.values()) {
            double range = Math.hypot(contact.x - x, contact.y - y);
            if (contact.known && !contact.mate && range < least) {
                target = contact;
                least = range;
            }
        }
        nextX = x + velocity * Math.sin(heading);
        nextY = y + velocity * Math.cos(heading);
        direction = Math.atan2(target.x - nextX, target.y - nextY);
        distance = Math.hypot(target.x - nextX, target.y - nextY);
    }

    double radarTurn() {
        if (turn - target.turn > 10 || (others != 1 && gunHeat >= 0.75)) {
            return QUARTER;
        }
        double off = relative(direction - radarHeading);
        return off + (off >= 0 ? 0.3 : -0.3);
    }

    static double absolute(double angle) {
        double rest = angle % TAU;
        return rest < 0 ? rest + TAU : rest;
    }

    static double relative(double angle) {
        double rest = angle % TAU;
        return rest >= Math.PI ? rest - TAU : rest < -Math.PI ? rest + TAU : rest;
    }

    static double clamp(double value, double low, double high) {
        return Math.min(Math.max(value, low), high);
    }
}
