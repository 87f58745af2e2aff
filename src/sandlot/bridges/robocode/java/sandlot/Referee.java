package sandlot;

import java.io.File;
import robocode.control.BattleSpecification;
import robocode.control.BattlefieldSpecification;
import robocode.control.RobocodeEngine;
import robocode.control.RobotSpecification;
import robocode.control.events.BattleAdaptor;
import robocode.control.events.BattleErrorEvent;
import robocode.control.events.RoundEndedEvent;
import robocode.control.events.TurnEndedEvent;
import robocode.control.snapshot.IRobotSnapshot;

/** Runs a battle of two for `sandlot battle`, and prints a line for each round. */
public final class Referee extends BattleAdaptor {
    private final boolean[] alive = new boolean[2];
    private final double[] scores = new double[2];
    private int turns;
    private int skipped;
    private boolean decided;

    /** The arguments are a folder that has `robots` in it, the rounds, and the two names. */
    public static void main(String[] arguments) {
        RobocodeEngine engine = new RobocodeEngine(new File(arguments[0]));
        engine.addBattleListener(new Referee());
        System.out.println("sandlot version " + engine.getVersion());
        for (int side = 2; side < 4; side++) {
            if (engine.getLocalRepository(arguments[side]).length == 0) {
                System.out.println("sandlot error Robocode cannot load " + arguments[side]);
                System.exit(0);
            }
        }
        RobotSpecification[] robots = engine.getLocalRepository(arguments[2] + "," + arguments[3]);
        BattlefieldSpecification field = new BattlefieldSpecification(800, 600);
        engine.runBattle(new BattleSpecification(Integer.parseInt(arguments[1]), field, robots), true);
        System.exit(0);
    }

    @Override
    public void onTurnEnded(TurnEndedEvent event) {
        if (decided) {
            return;
        }
        IRobotSnapshot[] robots = event.getTurnSnapshot().getRobots();
        for (int side = 0; side < 2; side++) {
            alive[side] = false;
            scores[side] = 0;
        }
        for (IRobotSnapshot robot : robots) {
            int side = robot.getContestantIndex() == robots[0].getContestantIndex() ? 0 : 1;
            alive[side] |= robot.getState().isAlive();
            scores[side] += robot.getScoreSnapshot().getCurrentScore();
            String output = robot.getOutputStreamSnapshot();
            skipped += output != null && output.contains("skipped turn") ? 1 : 0;
        }
        turns = event.getTurnSnapshot().getTurn();
        decided = !(alive[0] && alive[1]);
    }

    @Override
    public void onRoundEnded(RoundEndedEvent event) {
        System.out.println("sandlot round " + (alive[0] ? 1 : 0) + " " + (alive[1] ? 1 : 0) + " " + scores[0]
                + " " + scores[1] + " " + turns + " " + skipped);
        decided = false;
        skipped = 0;
    }

    @Override
    public void onBattleError(BattleErrorEvent event) {
        System.out.println("sandlot warning " + event.getError());
    }
}
