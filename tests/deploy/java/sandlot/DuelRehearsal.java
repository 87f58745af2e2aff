package sandlot;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;

/**
 * Feeds the full controls from standard input, with no Robocode. Each turn, it writes its own
 * choices and its features, and then goes on from the choices that it is told.
 */
public final class DuelRehearsal {
    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        DataOutputStream output = new DataOutputStream(new BufferedOutputStream(System.out));
        Duellist it = new Duellist(new Field(800, 600, 0.1), new Policy(new FileInputStream(arguments[0]), 0));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            double[] n = new double[words.length - 1];
            for (int index = 0; index < n.length; index++) {
                n[index] = Double.parseDouble(words[index + 1]);
            }
            if (words[0].equals("command")) {
                command(it, n, output);
            } else {
                tell(it, words[0], n);
            }
        }
        output.flush();
    }

    private static void tell(Duellist it, String word, double[] n) {
        switch (word) {
            case "round" -> it.beginRound(new Pose(new Point(n[0], n[1]), n[2], n[3], n[4]));
            case "turn" -> it.watch.beginTurn(new Pose(new Point(n[0], n[1]), n[2], n[3], n[4]));
            case "scan" -> it.watch.scanned(new Pose(new Point(n[0], n[1]), n[2], n[3], n[4]));
            case "hit_by_bullet" -> it.watch.wasHit(n[0], n[1]);
            case "bullet_hit" -> it.watch.hit(n[0]);
            case "bullet_hit_bullet" -> it.watch.bulletsMet(new Point(n[0], n[1]), n[2], n[3], n[4]);
            case "hit_robot" -> it.watch.rammed();
            case "robot_death" -> it.watch.alone = true;
            default -> it.watch.endTurn();
        }
    }

    private static void command(Duellist it, double[] n, DataOutputStream output) throws IOException {
        int[] own = it.choose(n[0], n[1]);
        it.sensor.sense(it);
        it.command(new int[] {(int) n[4], (int) n[5], (int) n[6]}, n[2], n[3]);
        for (int choice : own) {
            output.writeFloat(choice);
        }
        output.writeFloat((float) it.fire);
        for (float feature : it.sensor.features) {
            output.writeFloat(feature);
        }
    }
}
