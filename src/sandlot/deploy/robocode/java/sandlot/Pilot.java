package sandlot;

import static sandlot.Cockpit.HALF_BOX;
import static sandlot.Cockpit.clamp;
import static sandlot.Cockpit.relative;

/** Turns the policy's choices into commands. It follows worlds/tanks/piloting.py and gunnery.py. */
final class Pilot {
    static final int NONE = -1;
    private static final int HOLD = 0;
    private static final double[] COURSES = {0, 0, 180, -90, 90, -55, 55, -125, 125};
    private static final double[] POWERS = {0.5, 2, 3};

    double distance;
    double bodyTurn;
    double gunTurn;
    double radarTurn;
    double fire;
    /** What the policy chose in this turn, if it was asked. */
    int action;

    private final Cockpit cockpit;
    private final Policy policy;
    private int move;
    private long moveEnds;
    private int shot = NONE;
    private boolean aimed;

    Pilot(Cockpit cockpit, Policy policy) {
        this.cockpit = cockpit;
        this.policy = policy;
    }

    void command() {
        cockpit.pickTarget();
        decide();
        distance = 0;
        bodyTurn = 0;
        if (move != HOLD && cockpit.energy > 0) {
            double off = relative(cockpit.direction + Math.toRadians(COURSES[move]) - cockpit.heading);
            boolean backwards = Math.abs(off) > Cockpit.QUARTER;
            bodyTurn = backwards ? relative(off + Math.PI) : off;
            distance = backwards ? -100 : 100;
        }
        workGun();
        radarTurn = cockpit.radarTurn();
    }

    private void decide() {
        action = NONE;
        if (policy.fine && shot == NONE && cockpit.gunHeat < 0.35 && cockpit.target.known) {
            action = policy.choose(new Senses(cockpit, true));
            shot = action;
        } else if (cockpit.turn >= moveEnds) {
            action = policy.choose(new Senses(cockpit, false));
            move = action;
            moveEnds = cockpit.turn + (policy.fine ? 6 : 32);
            shot = policy.fine ? shot : 0;
        }
    }

    private void workGun() {
        double lead = 0;
        double power = 0;
        if (shot != NONE && !policy.fine) {
            power = cockpit.distance < 250 ? 3 : cockpit.distance < 500 ? 2 : 1;
        } else if (shot != NONE) {
            lead = (shot / POWERS.length) / 2.0;
            power = POWERS[shot % POWERS.length];
        }
        power = Math.min(power, cockpit.energy - 0.25);
        boolean armed = power >= 0.1 && cockpit.target.known && cockpit.turn - cockpit.target.turn <= 2;
        fire = 0;
        if (armed && aimed && cockpit.gunHeat == 0 && cockpit.gunTurnLeft == 0 && !mateInTheWay()) {
            fire = power;
            shot = NONE;
            armed = false;
        }
        double aim = armed && lead > 0 ? meeting(lead, 20 - 3 * power) : cockpit.direction;
        gunTurn = relative(aim - cockpit.gunHeading);
        aimed = armed;
    }

    private double meeting(double lead, double bulletSpeed) {
        Contact target = cockpit.target;
        double x = target.x;
        double y = target.y;
        double heading = target.heading;
        double flown = -(cockpit.turn - target.turn) * bulletSpeed;
        while (flown <= 0 || flown < Math.hypot(x - cockpit.nextX, y - cockpit.nextY)) {
            heading += target.spin;
            x = clamp(x + lead * target.velocity * Math.sin(heading), HALF_BOX, cockpit.width - HALF_BOX);
            y = clamp(y + lead * target.velocity * Math.cos(heading), HALF_BOX, cockpit.height - HALF_BOX);
            flown += bulletSpeed;
        }
        return Math.atan2(x - cockpit.nextX, y - cockpit.nextY);
    }

    private boolean mateInTheWay() {
        double sin = Math.sin(cockpit.gunHeading);
        double cos = Math.cos(cockpit.gunHeading);
        for (Contact contact : cockpit.contacts.values()) {
            double x = contact.x - cockpit.x;
            double y = contact.y - cockpit.y;
            double ahead = sin * x + cos * y;
            boolean inLine = 0 < ahead && ahead < cockpit.distance + 100 && Math.abs(sin * y - cos * x) < 45;
            if (contact.known && contact.mate && cockpit.turn - contact.turn <= 16 && inLine) {
                return true;
            }
        }
        return false;
    }
}
