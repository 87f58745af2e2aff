package sandlot;

/** Chooses by value. Given the same seed, it draws as maths/streams.py and maths/sampling.py do. */
final class Sampler {
    private final double temperature;
    private long position;

    Sampler(long seed, double temperature) {
        this.position = seed;
        this.temperature = temperature;
    }

    int pick(double[] values) {
        int best = 0;
        for (int index = 1, ties = 1; index < values.length; index++) {
            if (values[index] > values[best]) {
                best = index;
                ties = 1;
            } else if (temperature == 0 && values[index] == values[best] && uniform() * ++ties < 1) {
                best = index;
            }
        }
        return temperature == 0 ? best : softmax(values, best);
    }

    private int softmax(double[] values, int best) {
        double total = 0;
        for (double value : values) {
            total += Math.exp((value - values[best]) / temperature);
        }
        double left = uniform() * total - 1;
        for (int index = 0; index < values.length && left >= 0; index++) {
            left -= index == best ? 0 : Math.exp((values[index] - values[best]) / temperature);
            if (left < 0) {
                return index;
            }
        }
        return best;
    }

    /** SplitMix64. */
    private double uniform() {
        position += 0x9E3779B97F4A7C15L;
        long bits = (position ^ (position >>> 30)) * 0xBF58476D1CE4E5B9L;
        bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
        return ((bits ^ (bits >>> 31)) & ((1L << 53) - 1)) * 0x1p-53;
    }
}
