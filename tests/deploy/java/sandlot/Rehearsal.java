package sandlot;

import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;

/** Feeds the robot's pilot from standard input, with no Robocode, and prints each turn's choices. */
public final class Rehearsal {
    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        Cockpit cockpit = null;
        Pilot pilot = null;
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            double[] n = new double[words.length];
            for (int index = 2; index < words.length; index++) {
                n[index - 2] = Double.parseDouble(words[index]);
            }
            switch (words[0]) {
                case "round":
                    cockpit = new Cockpit(800, 600);
                    pilot = new Pilot(cockpit, new Policy(new FileInputStream(arguments[0]), Long.parseLong(words[1])));
                    break;
                case "mate":
                    cockpit.contact(words[1]).mate = true;
                    break;
                case "gauges":
                    cockpit.turn = Long.parseLong(words[1]);
                    cockpit.others = (int) n[0];
                    cockpit.x = n[1];
                    cockpit.y = n[2];
                    cockpit.heading = n[3];
                    cockpit.gunHeading = n[4];
                    cockpit.radarHeading = n[5];
                    cockpit.velocity = n[6];
                    cockpit.energy = n[7];
                    cockpit.gunHeat = n[8];
                    cockpit.gunTurnLeft = n[9];
                    break;
                case "scan":
                    cockpit.scanned(words[1], n[0], n[1], n[2], n[3], n[4]);
                    break;
                case "bullet_hit":
                    cockpit.contact(words[1]).energy = n[0];
                    break;
                case "robot_death":
                    cockpit.contact(words[1]).known = false;
                    break;
                case "command":
                    pilot.command();
                    System.out.println(pilot.action + " " + pilot.distance + " " + pilot.bodyTurn + " "
                            + pilot.gunTurn + " " + pilot.radarTurn + " " + pilot.fire);
                    break;
                default:
                    break;
            }
        }
    }
}
