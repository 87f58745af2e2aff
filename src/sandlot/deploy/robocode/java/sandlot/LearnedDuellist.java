package sandlot;

import java.awt.Color;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import robocode.AdvancedRobot;
import robocode.Bullet;
import robocode.BulletHitBulletEvent;
import robocode.BulletHitEvent;
import robocode.HitByBulletEvent;
import robocode.HitRobotEvent;
import robocode.RobotDeathEvent;
import robocode.ScannedRobotEvent;

/** The robot that Robocode loads for the full controls. An export gives it the user's name. */
public class LearnedDuellist extends AdvancedRobot {
    /** Each round makes a new robot, and only what is static lasts through the battle. */
    private static Duellist duellist;
    private String enemy;

    @Override
    public void run() {
        setColors(new Color(0x3d8bfd), new Color(0xbcd7ff), Color.WHITE);
        setAdjustGunForRobotTurn(true);
        setAdjustRadarForGunTurn(true);
        if (duellist == null) {
            Field field = new Field(getBattleFieldWidth(), getBattleFieldHeight(), getGunCoolingRate());
            try {
                duellist = new Duellist(field, new Policy(new FileInputStream(getDataFile("policy.bin")), System.nanoTime()));
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }
        duellist.beginRound(pose());
        while (true) {
            int[] choices = duellist.choose(getGunHeat(), getGunTurnRemainingRadians());
            duellist.command(choices, getGunHeadingRadians(), getRadarHeadingRadians());
            setAhead(duellist.distance);
            setTurnRightRadians(duellist.bodyTurn);
            setTurnGunRightRadians(duellist.gunTurn);
            setTurnRadarRightRadians(duellist.radarTurn);
            if (duellist.fire > 0) {
                setFire(duellist.fire);
            }
            execute();
            watch().endTurn();
        }
    }

    private Pose pose() {
        return new Pose(new Point(getX(), getY()), getHeadingRadians(), getVelocity(), getEnergy());
    }

    /** Brought up to the present turn, past any that were skipped. */
    private Watch watch() {
        while (duellist.watch.turn < getTime()) {
            duellist.watch.beginTurn(pose());
        }
        return duellist.watch;
    }

    /** Among several robots, it duels with one at a time. */
    @Override
    public void onScannedRobot(ScannedRobotEvent scan) {
        Watch watch = watch();
        if (scan.getTime() == getTime() && (scan.getName().equals(enemy) || !watch.isInSight())) {
            enemy = scan.getName();
            Point gap = Point.along(getHeadingRadians() + scan.getBearingRadians()).scaled(scan.getDistance());
            watch.scanned(new Pose(watch.me().place.plus(gap), scan.getHeadingRadians(), scan.getVelocity(), scan.getEnergy()));
        }
    }

    @Override
    public void onHitByBullet(HitByBulletEvent hit) {
        if (hit.getName().equals(enemy)) {
            watch().wasHit(hit.getPower(), hit.getHeadingRadians());
        }
    }

    @Override
    public void onBulletHit(BulletHitEvent hit) {
        if (hit.getName().equals(enemy)) {
            watch().hit(hit.getBullet().getPower());
        }
    }

    @Override
    public void onBulletHitBullet(BulletHitBulletEvent meeting) {
        Bullet its = meeting.getHitBullet();
        watch().bulletsMet(new Point(its.getX(), its.getY()), meeting.getBullet().getPower(), its.getPower(), its.getHeadingRadians());
    }

    @Override
    public void onHitRobot(HitRobotEvent ram) {
        watch().rammed();
    }

    @Override
    public void onRobotDeath(RobotDeathEvent death) {
        watch().alone = getOthers() == 0;
    }
}
