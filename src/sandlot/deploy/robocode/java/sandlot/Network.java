package sandlot;

import java.util.Arrays;

/** A network as a list of operations. It follows nn/compiled.py, for those of an MLP. */
final class Network {
    private static final int SLICE = 1;
    private static final int JOIN = 2;
    private static final int IDENTITY = 3;
    private static final int RELU = 1;
    private static final int SIGMOID = 2;

    private final Policy policy;
    private final float[] weights;
    /** [node][row][column] */
    private final float[][][] values;

    Network(Policy policy) {
        this.policy = policy;
        weights = new float[policy.array("weights").length];
        write(weights, 0, policy.array("weights"));
        values = new float[policy.array("node.op").length][][];
        for (int node = 0; node < values.length; node++) {
            values[node] = new float[field("node.rows", node)][field("node.width", node)];
        }
    }

    /** Rounds numbers into an array, and returns the place after them. */
    static int write(float[] array, int start, double... numbers) {
        for (int index = 0; index < numbers.length; index++) {
            array[start + index] = (float) numbers[index];
        }
        return start + numbers.length;
    }

    double[] forward(float[] features) {
        double[] mean = policy.array("centre");
        double[] scale = policy.array("scale");
        for (int index = 0; index < features.length; index++) {
            values[0][0][index] = (features[index] - (float) mean[index]) * (float) scale[index];
        }
        for (int node = 1; node < values.length; node++) {
            operate(node, values[field("node.first", node)], values[field("node.second", node)]);
        }
        float[] last = values[values.length - 1][0];
        double[] outputs = new double[last.length];
        for (int index = 0; index < last.length; index++) {
            outputs[index] = last[index];
        }
        return outputs;
    }

    private void operate(int node, float[][] first, float[][] second) {
        int op = field("node.op", node);
        int place = field("node.start", node);
        int width = first[0].length;
        for (int row = 0; row < values[node].length; row++) {
            float[] result = values[node][row];
            if (op == SLICE) {
                for (int index = 0; index < result.length; index++, place++) {
                    result[index] = first[place / width][place % width];
                }
            } else if (op == JOIN) {
                System.arraycopy(first[row % first.length], 0, result, 0, width);
                System.arraycopy(second[row % second.length], 0, result, width, result.length - width);
            } else if (op == IDENTITY) {
                result[row] = 1;
            } else if (row > 0 && Arrays.equals(first[row], first[row - 1])) {
                System.arraycopy(values[node][row - 1], 0, result, 0, result.length);
            } else {
                layer(first[row], field("node.weights", node), field("node.activation", node), result);
            }
        }
    }

    private void layer(float[] inputs, int start, int activation, float[] sums) {
        System.arraycopy(weights, start, sums, 0, sums.length);
        for (int index = 0; index < inputs.length; index++) {
            float input = inputs[index];
            for (int unit = 0, next = start + (index + 1) * sums.length; input != 0 && unit < sums.length; unit++) {
                sums[unit] += input * weights[next + unit];
            }
        }
        for (int unit = 0; unit < sums.length; unit++) {
            float sum = sums[unit];
            sums[unit] = activation == RELU ? Math.max(sum, 0) : activation == SIGMOID ? (float) (1 / (1 + Math.exp(-sum))) : sum;
        }
    }

    private int field(String name, int node) {
        return (int) policy.array(name)[node];
    }
}
