package sandlot;

import java.io.File;
import java.io.PrintStream;
import java.util.Arrays;
import robocode.control.BattleSpecification;
import robocode.control.BattlefieldSpecification;
import robocode.control.RobocodeEngine;
import robocode.control.RobotSpecification;
import robocode.control.events.BattleAdaptor;
import robocode.control.events.BattleErrorEvent;
import robocode.control.events.BattleMessageEvent;
import robocode.control.events.RoundEndedEvent;
import robocode.control.events.TurnEndedEvent;
import robocode.control.snapshot.IRobotSnapshot;

/** Runs a battle of two for `sandlot battle`, and prints a line for each round. */
public final class Referee extends BattleAdaptor {
    /** Taken early, since Robocode sends what a robot's thread prints to that robot's console. */
    private static final PrintStream OUT = System.out;

    private final boolean[] alive = new boolean[2];
    private final double[] scores = new double[2];
    private final Faults faults = new Faults();
    private final int firstSize;
    private int turns;
    private int skipped;
    private boolean decided;

    private Referee(int firstSize) {
        this.firstSize = firstSize;
    }

    /** The arguments are a folder to use up, the rounds, and each side's name and size. */
    public static void main(String[] arguments) {
        File home = new File(arguments[0]);
        new Lifeline(home).start();
        try {
            fight(home, Integer.parseInt(arguments[1]), Arrays.copyOfRange(arguments, 2, 6));
        } catch (Throwable error) {
            say("warning " + error);
        }
        System.exit(0);
    }

    static void say(String line) {
        OUT.println("sandlot " + line);
    }

    private static void fight(File home, int rounds, String[] sides) {
        RobocodeEngine engine = new RobocodeEngine(home);
        engine.addBattleListener(new Referee(Integer.parseInt(sides[1])));
        say("version " + engine.getVersion());
        for (int side = 0; side < 2; side++) {
            // Robocode would field a team without the members that it cannot load.
            if (engine.getLocalRepository(sides[2 * side]).length < Integer.parseInt(sides[2 * side + 1])) {
                say("unloaded " + side);
                return;
            }
        }
        RobotSpecification[] robots = engine.getLocalRepository(sides[0] + "," + sides[2]);
        BattlefieldSpecification field = new BattlefieldSpecification(800, 600);
        engine.runBattle(new BattleSpecification(rounds, field, robots), true);
    }

    @Override
    public void onTurnEnded(TurnEndedEvent event) {
        if (decided) {
            return;
        }
        turns = event.getTurnSnapshot().getTurn();
        Arrays.fill(alive, false);
        Arrays.fill(scores, 0);
        for (IRobotSnapshot robot : event.getTurnSnapshot().getRobots()) {
            int side = robot.getRobotIndex() < firstSize ? 0 : 1;
            alive[side] |= robot.getState().isAlive();
            scores[side] += robot.getScoreSnapshot().getCurrentScore();
            String output = robot.getOutputStreamSnapshot();
            skipped += output != null && output.contains("skipped turn") ? 1 : 0;
            faults.watch(robot, side, event.getTurnSnapshot().getRound(), turns);
        }
        decided = !(alive[0] && alive[1]);
    }

    @Override
    public void onRoundEnded(RoundEndedEvent event) {
        say("round " + (alive[0] ? 1 : 0) + " " + (alive[1] ? 1 : 0) + " " + scores[0]
                + " " + scores[1] + " " + turns + " " + skipped);
        decided = false;
        skipped = 0;
    }

    @Override
    public void onBattleMessage(BattleMessageEvent event) {
        faults.hear(event.getMessage());
    }

    @Override
    public void onBattleError(BattleErrorEvent event) {
        say("warning " + event.getError());
        faults.hear(event.getError());
    }
}
