package sandlot;

/** One way to forecast a wave. The jar's data holds the table of worlds/tanks/duel/views.py. */
final class View {
    static final int COUNT = 12;
    static final int VISITS = 0;
    static final int REAL_VISITS = 1;
    static final int BULLETS = 2;
    static final int HEAD_ON = 3;
    static final int CIRCULAR = 5;
    static final int LATERAL = 6;
    static final int ANYWHERE = 7;

    final int basis;
    final float[] weights = new float[Wave.ATTRIBUTES];
    final boolean byRoom;
    final int focus;
    final double blur;
    final boolean peaked;
    final double prior;

    View(Policy policy, String table, int row) {
        basis = (int) policy.array(table + ".basis")[row];
        for (int index = 0; index < weights.length; index++) {
            weights[index] = (float) policy.array(table + ".weights")[row * weights.length + index];
        }
        byRoom = policy.array(table + ".by_room")[row] > 0;
        focus = (int) policy.array(table + ".focus")[row];
        blur = policy.array(table + ".blur")[row];
        peaked = policy.array(table + ".is_peaked")[row] > 0;
        prior = policy.array(table + ".prior")[row];
    }

    /** The factor at which a gun with no memory would fire. */
    double guess(Wave wave, Field field) {
        Point step = wave.target.facing.scaled(wave.target.velocity);
        if (basis == HEAD_ON || basis == LATERAL) {
            return basis == HEAD_ON ? 0 : wave.line.cross(step) / (wave.speed * wave.escape);
        }
        Point turning = Point.along(basis == CIRCULAR ? wave.target.spin : 0);
        Point place = wave.target.place;
        Point eye = place.minus(wave.line.scaled(wave.distance));
        for (double flown = 0; flown * flown < place.minus(eye).square(); flown += wave.speed) {
            step = step.times(turning.y, -turning.x);
            place = field.within(place.plus(step));
        }
        return wave.factorAlong(place.minus(eye));
    }

    /** Blurs a density, and scales it to a total of 1. */
    void finish(float[] density) {
        double carried = 0;
        double total = 0;
        for (int index = 0; index < density.length; index++) {
            carried = density[index] + blur * carried;
            density[index] = (float) carried;
        }
        carried = 0;
        for (int index = density.length - 1; index >= 0; index--) {
            carried = density[index] + blur * carried;
            double value = carried + 1e-4;
            value = peaked ? value * value * value * value : value;
            density[index] = (float) value;
            total += value;
        }
        for (int index = 0; index < density.length; index++) {
            density[index] *= 1 / total;
        }
    }
}
