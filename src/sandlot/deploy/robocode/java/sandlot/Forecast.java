package sandlot;

import static sandlot.Cockpit.clamp;

/** Each view's density over a wave's factors. It follows worlds/tanks/duel/forecasts.py. */
final class Forecast {
    static final int BINS = 64;
    static final int BLEND = View.COUNT;
    static final double WIDEST = 1.15;

    final float[][] densities = new float[View.COUNT][BINS];
    final float[] exposed = new float[BINS];
    private final float[][] masses = new float[BINS + 1][View.COUNT + 1];

    static double position(double factor) {
        return clamp((factor + WIDEST) * (BINS / (2 * WIDEST)), 0, BINS - 1e-9);
    }

    static void add(float[] density, double factor, double weight) {
        double place = clamp(position(factor) - 0.5, 0, BINS - 1.000001);
        int below = (int) place;
        density[below] += weight * (below + 1 - place);
        density[below + 1] += weight * (place - below);
    }

    double mass(int view, double low, double high) {
        return low >= high ? 0 : Math.max(massBelow(view, high) - massBelow(view, low), 0);
    }

    private double massBelow(int view, double factor) {
        double place = position(factor);
        int edge = (int) place;
        return masses[edge][view] + (place - edge) * (masses[edge + 1][view] - masses[edge][view]);
    }

    void darken(double low, double high) {
        double start = position(low);
        double end = position(high);
        for (int place = (int) start; place <= (int) end; place++) {
            double share = Math.min(end, place + 1) - Math.max(start, place);
            exposed[place] = (float) Math.max(exposed[place] - 0.5 * share, 0);
        }
    }

    void accumulate(float[] trust) {
        for (int edge = 0; edge < BINS; edge++) {
            float blend = 0;
            for (int view = 0; view < View.COUNT; view++) {
                masses[edge + 1][view] = masses[edge][view] + densities[view][edge] * exposed[edge];
                blend += trust[view] * masses[edge + 1][view];
            }
            masses[edge + 1][BLEND] = blend;
        }
    }
}
