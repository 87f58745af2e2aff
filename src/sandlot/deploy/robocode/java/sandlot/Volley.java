package sandlot;

import java.util.Arrays;

/** One tank's fire at the other. It follows worlds/tanks/duel/volleys.py. */
final class Volley {
    final Wave[] waves = new Wave[12];
    final Memory[] memories = {new Memory(), new Memory(), new Memory()};
    final float[] trust = new float[View.COUNT];
    final float[] merit = new float[View.COUNT];
    int fired;
    double hits = 10 * 0.12;
    double ease = 10 / 270.0;
    double recentHits = hits;
    double recentEase = ease;

    private final boolean own;
    private final Wave[] virtualWaves = new Wave[24];
    private final View[] views = new View[View.COUNT];
    private final float[] likelihoods = new float[View.COUNT];
    private int imagined;

    Volley(Policy policy, boolean own) {
        this.own = own;
        for (int view = 0; view < View.COUNT; view++) {
            views[view] = new View(policy, own ? "gun" : "dodge", view);
            trust[view] = (float) views[view].prior;
            merit[view] = 1;
        }
    }

    void beginRound() {
        for (int index = 0; index < waves.length; index++) {
            waves[index] = new Wave();
            waves[index].forecast = new Forecast();
        }
        for (int index = 0; index < virtualWaves.length; index++) {
            virtualWaves[index] = new Wave();
        }
    }

    Wave nextReal() {
        return waves[fired % waves.length];
    }

    Wave nextVirtual() {
        return virtualWaves[imagined++ % virtualWaves.length];
    }

    void date(Wave wave) {
        Network.write(wave.attributes, Wave.ATTRIBUTES - 2, wave.forecast == null ? 1 : 0, fired / 100.0);
    }

    void foresee(Wave wave, Field field) {
        for (int number = 0; number < View.COUNT; number++) {
            View view = views[number];
            float[] density = wave.forecast.densities[number];
            Arrays.fill(density, 0);
            if (view.basis < memories.length) {
                memories[view.basis].recall(density, view, wave);
            } else if (view.basis != View.ANYWHERE) {
                Forecast.add(density, view.guess(wave, field), 1);
            }
            view.finish(density);
        }
        Arrays.fill(wave.forecast.exposed, 1);
    }

    /** Brings the masses of these waves up to date, with the shadows of the other tank's. */
    void shade(Volley other) {
        for (Wave wave : waves) {
            if (wave.isLive()) {
                Arrays.fill(wave.forecast.exposed, 1);
                for (Wave bullet : other.waves) {
                    if (bullet.ends > wave.turn) {
                        double[] spans = wave.shadow(bullet, bullet.velocity);
                        wave.forecast.darken(spans[0], spans[1]);
                        wave.forecast.darken(spans[2], spans[3]);
                    }
                }
                wave.forecast.accumulate(trust);
            }
        }
    }

    void advance(Point target, int turn) {
        for (Wave wave : virtualWaves) {
            if (wave.flying && hasPassed(wave, target, turn)) {
                memories[View.VISITS].remember(wave, (wave.low + wave.high) / 2);
            }
        }
        for (Wave wave : waves) {
            if (wave.flying && hasPassed(wave, target, turn)) {
                land(wave);
            }
        }
    }

    private static boolean hasPassed(Wave wave, Point target, int turn) {
        double[] span = wave.covered(target, turn);
        wave.low = Math.min(wave.low, span[0]);
        wave.high = Math.max(wave.high, span[1]);
        wave.flying = wave.radius(turn) < target.distance(wave.source) + Wave.BOX_REACH;
        return !wave.flying && wave.low < wave.high;
    }

    private void land(Wave wave) {
        memories[View.VISITS].remember(wave, (wave.low + wave.high) / 2);
        memories[View.REAL_VISITS].remember(wave, (wave.low + wave.high) / 2);
        if (!wave.spent) {
            tally(wave, 0);
        }
        if (own || !wave.spent) {
            for (int view = 0; view < View.COUNT; view++) {
                double inside = wave.forecast.mass(view, wave.low, wave.high);
                double elsewhere = wave.forecast.mass(view, -Forecast.WIDEST, Forecast.WIDEST) - inside;
                likelihoods[view] = (float) (own ? inside : elsewhere);
            }
            weighViews();
        }
    }

    /** The wave whose bullet has met something at this place, or null. */
    Wave waveAt(Point place, double power, int turn) {
        Wave found = null;
        double least = 70;
        for (Wave wave : waves) {
            if (wave.isLive()) {
                double error = Math.abs(place.distance(wave.source) - wave.radius(turn));
                error += 30 * Math.abs(power - wave.power);
                found = error < least ? wave : found;
                least = Math.min(error, least);
            }
        }
        return found;
    }

    void sight(Wave wave, double factor, boolean hasHit, int turn) {
        wave.spent = true;
        wave.ends = turn;
        memories[View.BULLETS].remember(wave, factor);
        if (hasHit) {
            tally(wave, 1);
        }
        if (!own) {
            for (int view = 0; view < View.COUNT; view++) {
                likelihoods[view] = wave.forecast.densities[view][(int) Forecast.position(factor)];
            }
            weighViews();
        }
    }

    private void tally(Wave wave, double count) {
        double itsEase = 1 / (Math.abs(wave.escape) * Math.max(wave.distance, 100));
        hits += count;
        ease += itsEase;
        recentHits = 0.99 * recentHits + count;
        recentEase = 0.99 * recentEase + itsEase;
    }

    double hitRate(double escape, double distance) {
        return Math.min(hits / (ease * escape * Math.max(distance, 100)), 0.9);
    }

    private void weighViews() {
        double rate = Math.max(1.0 / (2 + memories[own ? View.REAL_VISITS : View.BULLETS].count), 0.03);
        double mixed = 1e-9;
        double total = 0;
        for (int view = 0; view < View.COUNT; view++) {
            mixed += (double) trust[view] * likelihoods[view];
        }
        for (int view = 0; view < View.COUNT; view++) {
            double ratio = Math.max(likelihoods[view] / mixed, 0);
            double weight = Math.max(trust[view] * (1 + rate * (ratio - 1)), 0.002);
            trust[view] = (float) weight;
            total += weight;
            merit[view] += 0.01 * (Math.sqrt(Math.min(ratio, 9)) - merit[view]);
        }
        for (int view = 0; view < View.COUNT; view++) {
            trust[view] /= total;
        }
    }
}
