package sandlot;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Any learner's saved policy. deploy/robocode/policies.py writes the named arrays that it reads. */
final class Policy {
    final boolean fine;
    /** Null for a table, tiles or a script. */
    final Network network;
    private final Map<String, double[]> arrays = new HashMap<>();
    private final int actions;
    private final Sampler sampler;

    Policy(InputStream file, long seed) throws IOException {
        try (DataInputStream data = new DataInputStream(new BufferedInputStream(file))) {
            for (int left = data.readInt(); left > 0; left--) {
                String name = data.readUTF();
                double[] array = new double[data.readInt()];
                for (int index = 0; index < array.length; index++) {
                    array[index] = data.readDouble();
                }
                arrays.put(name, array);
            }
        }
        fine = number("fine") > 0;
        actions = (int) number("actions");
        sampler = new Sampler(seed, number("temperature"));
        network = arrays.containsKey("weights") ? new Network(this) : null;
    }

    int choose(Senses senses) {
        if (arrays.containsKey("table")) {
            return fromTable(fine ? senses.fineState() : senses.chapterState());
        }
        double[] features = fine ? senses.fineFeatures() : senses.chapterFeatures();
        float[] rounded = new float[features.length];
        Network.write(rounded, 0, features);
        return sampler.pick(network == null ? fromTiles(rounded) : network.forward(rounded));
    }

    /** One of so many scores, counted from the first. */
    int pick(double[] scores, int first, int count) {
        return sampler.pick(Arrays.copyOfRange(scores, first, first + count));
    }

    /** A row has a value for each sub-strategy, if there are any, and then each one's actions'. */
    private int fromTable(int state) {
        double[] table = arrays.get("table");
        int strategies = (int) number("strategies");
        int first = state * (strategies + Math.max(strategies, 1) * actions);
        if (strategies > 0) {
            first += strategies + actions * sampler.pick(Arrays.copyOfRange(table, first, first + strategies));
        }
        return sampler.pick(Arrays.copyOfRange(table, first, first + actions));
    }

    private double[] fromTiles(float[] features) {
        double[] axes = arrays.get("axes");
        double[] starts = arrays.get("starts");
        double[] joints = arrays.get("joints");
        double[] strides = arrays.get("strides");
        int tilings = (int) number("tilings");
        double[] places = new double[features.length];
        double[] values = new double[actions];
        for (int index = 0; index < features.length; index++) {
            double low = axes[3 * index];
            places[index] = (Cockpit.clamp(features[index], low, axes[3 * index + 1]) - low) / axes[3 * index + 2];
            addTile((int) starts[index] + tilings + (int) (places[index] * tilings), values);
        }
        int count = starts.length - 1 - features.length;
        for (int joint = 0, axis = 0; joint < count; joint++) {
            int tile = (int) starts[features.length + joint];
            for (; axis < (joint + 1) * (joints.length / count); axis++) {
                tile += (int) (places[(int) joints[axis]] + joints[axis] % 1) * (int) strides[axis];
            }
            addTile(tile, values);
        }
        return values;
    }

    private void addTile(int tile, double[] values) {
        double[] weights = arrays.get("tiles");
        for (int action = 0; action < actions; action++) {
            values[action] += weights[tile * actions + action];
        }
    }

    double[] array(String name) {
        return arrays.get(name);
    }

    private double number(String name) {
        return arrays.get(name)[0];
    }
}
