package sandlot;

import static sandlot.Cockpit.clamp;
import static sandlot.Network.write;

import java.util.Arrays;

/** The features of the full controls. It follows worlds/tanks/duel/senses.py. */
final class Sensor {
    private static final int VIEWS = View.COUNT;
    private static final int SITUATION = Wave.ATTRIBUTES - 2;
    private static final int AIMING = 8 + 2 * (4 + 2 * VIEWS);
    private static final int PATH = 9 + 2 * (VIEWS + 1);
    private static final int AIM = 7 + VIEWS + 1;
    private static final int POWER = 4;
    private static final int PATHS = AIMING + SITUATION;
    private static final int AIMS = PATHS + Paths.COUNT * PATH;
    private static final int POWERS = AIMS + Aims.COUNT * AIM;

    final float[] features = new float[POWERS + Powers.COUNT * POWER];

    void sense(Duellist it) {
        Watch watch = it.watch;
        Pose me = watch.me();
        Arrays.fill(features, 0);
        int at = write(features, 0,
                Math.min(watch.it().place.distance(me.place), 1000),
                Math.min(me.energy, 200),
                Math.min(watch.it().energy, 200),
                Math.abs(me.velocity),
                watch.power,
                watch.enemyPower,
                it.paths.first == null ? 60 : clamp(it.paths.first.turnsUntil(me.place, watch.turn), 0, 60),
                it.paths.second == null ? 60 : clamp(it.paths.second.turnsUntil(me.place, watch.turn), 0, 60));
        senseFire(watch.incoming, senseFire(watch.outgoing, at));
        sensePaths(it.paths);
        if (it.choosesAim) {
            senseAims(it.aims, watch.outgoing.nextReal());
        }
        if (it.choosesPower) {
            sensePowers(it.powers);
        }
    }

    private int senseFire(Volley volley, int start) {
        int at = write(features, start,
                Math.min(volley.hits / (volley.ease * 270), 0.5),
                Math.min(volley.recentHits / (volley.recentEase * 270), 0.5),
                Math.min(Math.log(1 + volley.fired), 9),
                Math.min(Math.log(1 + volley.memories[View.BULLETS].count), 9));
        for (int view = 0; view < VIEWS; view++) {
            features[at + view] = (float) Math.sqrt(volley.trust[view]);
            features[at + VIEWS + view] = Math.min(volley.merit[view], 1.5f);
        }
        return at + 2 * VIEWS;
    }

    private void sensePaths(Paths paths) {
        double least = paths.offered[paths.cheapest()].cost;
        for (int number = 0; number < paths.offered.length; number++) {
            Path path = paths.offered[number];
            boolean meets = paths.first != null && path.low < path.high;
            int at = write(features, PATHS + number * PATH,
                    clamp(path.cost - least, 0, 0.5),
                    Math.min(path.exposure, 1),
                    Math.min(path.distance, 1000),
                    clamp(path.room, 0, 1),
                    path.effort,
                    path.way != paths.taken.way ? 1 : 0,
                    meets ? clamp((path.low + path.high) / 2, -1.5, 1.5) : 0,
                    meets ? Math.min(path.high - path.low, 1) : 0,
                    clamp((path.laterLow + path.laterHigh) / 2, -1.5, 1.5));
            if (paths.first != null) {
                senseMasses(paths.first, Wave.stake(paths.first.power), path.low, path.high, at);
            }
            if (paths.second != null) {
                senseMasses(paths.second, Wave.stake(paths.second.power), path.laterLow, path.laterHigh, at + VIEWS + 1);
            }
        }
    }

    private void senseMasses(Wave wave, double weight, double low, double high, int at) {
        for (int view = 0; view <= VIEWS; view++) {
            features[at + view] = (float) Math.min(weight * wave.forecast.mass(view, low, high), 1);
        }
    }

    private void senseAims(Aims aims, Wave wave) {
        System.arraycopy(wave.attributes, 0, features, AIMING, SITUATION);
        double most = aims.worths[aims.best()];
        double half = wave.halfWidth(wave.distance);
        for (int number = 0; number < Aims.COUNT; number++) {
            double factor = aims.factors[number];
            int at = write(features, AIMS + number * AIM,
                    clamp(most - aims.worths[number], 0, 0.5),
                    Math.min(aims.shields[number], 0.1),
                    factor,
                    number / (Aims.COUNT - 1.0),
                    nearness(factor - aims.runOn, half),
                    nearness(factor - aims.runBack, half),
                    nearness(factor - aims.halt, half));
            senseMasses(wave, 1, factor - half, factor + half, at);
        }
    }

    private static double nearness(double gap, double half) {
        return half * half / (half * half + gap * gap);
    }

    private void sensePowers(Powers powers) {
        int best = powers.best();
        for (int number = 0; number < Powers.COUNT; number++) {
            double regret = Math.sqrt(clamp(powers.worths[best] - powers.worths[number], 0, 9));
            write(features, POWERS + number * POWER, regret, number == best ? 1 : 0, powers.powers[number], powers.chances[number]);
        }
    }
}
