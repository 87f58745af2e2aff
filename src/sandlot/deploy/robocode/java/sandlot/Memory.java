package sandlot;

import java.util.Arrays;

/** Past waves, and the search for those most like a new one. It follows duel/memories.py. */
final class Memory {
    private static final int CAPACITY = 4096;
    private static final int NEIGHBOURS = 64;
    private static final float FARTHEST = 250;
    private static final float STEPS = 1024;
    private static final double NEAREST = 0.25;

    int count;
    private final float[][] attributes = new float[Wave.ATTRIBUTES][CAPACITY];
    private final float[] factors = new float[CAPACITY];
    private final float[] roomFactors = new float[CAPACITY];
    private final float[] distances = new float[CAPACITY];

    void remember(Wave wave, double factor) {
        int place = count++ % CAPACITY;
        for (int attribute = 0; attribute < Wave.ATTRIBUTES; attribute++) {
            attributes[attribute][place] = wave.attributes[attribute];
        }
        factors[place] = (float) factor;
        roomFactors[place] = (float) (factor / (factor > 0 ? wave.roomOn : wave.roomBack));
    }

    /** Adds the factors of the nearest wave in each of 64 hands. */
    void recall(float[] density, View view, Wave wave) {
        int size = Math.min(count, CAPACITY);
        Arrays.fill(distances, 0, size, 0);
        for (int attribute = 0; attribute < Wave.ATTRIBUTES; attribute++) {
            if (view.weights[attribute] > 0) {
                measure(attributes[attribute], wave.attributes[attribute], view.weights[attribute], size);
            }
        }
        int[] places = new int[Math.min(size, NEIGHBOURS)];
        float least = FARTHEST;
        for (int place = 0; place < size; place++) {
            int hand = place % NEIGHBOURS;
            distances[place] = (int) (Math.min(distances[place], FARTHEST) * STEPS) / STEPS;
            if (place < NEIGHBOURS || distances[place] < distances[places[hand]]) {
                places[hand] = place;
                least = Math.min(least, distances[place]);
            }
        }
        for (int place : places) {
            double weight = Math.pow((least + NEAREST) / (distances[place] + NEAREST), view.focus);
            double factor = view.byRoom ? roomFactors[place] : factors[place];
            double room = factor > 0 ? wave.roomOn : wave.roomBack;
            Forecast.add(density, view.byRoom ? factor * room : factor, weight);
        }
    }

    private void measure(float[] values, float own, float weight, int size) {
        for (int place = 0; place < size; place++) {
            distances[place] += weight * Math.abs(values[place] - own);
        }
    }
}
