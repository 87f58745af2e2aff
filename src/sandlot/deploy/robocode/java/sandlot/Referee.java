package sandlot;

import java.io.File;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import robocode.BattleResults;
import robocode.control.BattleSpecification;
import robocode.control.BattlefieldSpecification;
import robocode.control.RobocodeEngine;
import robocode.control.RobotSpecification;
import robocode.control.events.BattleAdaptor;
import robocode.control.events.BattleCompletedEvent;
import robocode.control.events.BattleErrorEvent;
import robocode.control.events.BattleMessageEvent;
import robocode.control.events.RoundEndedEvent;
import robocode.control.events.TurnEndedEvent;
import robocode.control.snapshot.BulletState;
import robocode.control.snapshot.IBulletSnapshot;
import robocode.control.snapshot.IRobotSnapshot;

/** Runs a battle of two for `sandlot battle`, and prints a line for each round. */
public final class Referee extends BattleAdaptor {
    /** Taken early, since Robocode sends what a robot's thread prints to that robot's console. */
    private static final PrintStream OUT = System.out;

    private final double[] alive = new double[2];
    private final double[] scores = new double[2];
    private final double[] shots = new double[2];
    private final double[] hits = new double[2];
    private final double[] skipped = new double[2];
    /** A bullet is shown in many turns, and goes on being shown after it has hit. */
    private final Set<String> counted = new HashSet<>();
    private final Faults faults = new Faults();
    private final int firstSize;
    private int turns;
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
        Arrays.fill(alive, 0);
        Arrays.fill(scores, 0);
        for (IRobotSnapshot robot : event.getTurnSnapshot().getRobots()) {
            int side = sideOf(robot.getRobotIndex());
            alive[side] = robot.getState().isAlive() ? 1 : alive[side];
            scores[side] += robot.getScoreSnapshot().getCurrentScore();
            String output = robot.getOutputStreamSnapshot();
            skipped[side] += output != null && output.contains("skipped turn") ? 1 : 0;
            faults.watch(robot, side, event.getTurnSnapshot().getRound(), turns);
        }
        for (IBulletSnapshot bullet : event.getTurnSnapshot().getBullets()) {
            if (!bullet.isExplosion()) {
                count(bullet);
            }
        }
        decided = alive[0] == 0 || alive[1] == 0;
    }

    private void count(IBulletSnapshot bullet) {
        int side = sideOf(bullet.getOwnerIndex());
        String name = bullet.getOwnerIndex() + " " + bullet.getBulletId();
        shots[side] += counted.add(name) ? 1 : 0;
        if (bullet.getState() == BulletState.HIT_VICTIM && sideOf(bullet.getVictimIndex()) != side) {
            hits[side] += counted.add(name + " hit") ? 1 : 0;
        }
    }

    private int sideOf(int robot) {
        return robot < firstSize ? 0 : 1;
    }

    @Override
    public void onRoundEnded(RoundEndedEvent event) {
        StringBuilder line = new StringBuilder("round " + turns);
        for (double[] bySide : new double[][] {alive, scores, shots, hits, skipped}) {
            line.append(" " + bySide[0] + " " + bySide[1]);
            Arrays.fill(bySide, 0);
        }
        say(line.toString());
        counted.clear();
        decided = false;
    }

    @Override
    public void onBattleCompleted(BattleCompletedEvent event) {
        BattleResults[] results = event.getIndexedResults();
        say("totals " + results[0].getScore() + " " + results[1].getScore());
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
