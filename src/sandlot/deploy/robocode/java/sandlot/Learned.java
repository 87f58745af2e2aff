package sandlot;

import java.awt.Color;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import robocode.BulletHitEvent;
import robocode.MessageEvent;
import robocode.RobotDeathEvent;
import robocode.ScannedRobotEvent;
import robocode.TeamRobot;

/** The robot that Robocode loads. An export gives this class the user's name. */
public class Learned extends TeamRobot {
    private static Policy policy;
    private Cockpit cockpit;

    @Override
    public void run() {
        cockpit = new Cockpit(getBattleFieldWidth(), getBattleFieldHeight());
        setColors(new Color(0x3d8bfd), new Color(0xbcd7ff), Color.WHITE);
        setAdjustGunForRobotTurn(true);
        setAdjustRadarForGunTurn(true);
        try {
            if (policy == null) {
                // getResourceAsStream would get the robot banned.
                policy = new Policy(new FileInputStream(getDataFile("policy.bin")), System.nanoTime());
            }
            // isTeammate is wrong on 1.9.3.9, so mates know each other by who greets them.
            if (getTeammates() != null) {
                broadcastMessage("");
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        Pilot pilot = new Pilot(cockpit, policy);
        while (true) {
            readGauges();
            pilot.command();
            setAhead(pilot.distance);
            setTurnRightRadians(pilot.bodyTurn);
            setTurnGunRightRadians(pilot.gunTurn);
            setTurnRadarRightRadians(pilot.radarTurn);
            if (pilot.fire > 0) {
                setFire(pilot.fire);
            }
            execute();
        }
    }

    private void readGauges() {
        cockpit.turn = getTime();
        cockpit.others = getOthers();
        cockpit.x = getX();
        cockpit.y = getY();
        cockpit.heading = getHeadingRadians();
        cockpit.gunHeading = getGunHeadingRadians();
        cockpit.radarHeading = getRadarHeadingRadians();
        cockpit.velocity = getVelocity();
        cockpit.energy = getEnergy();
        cockpit.gunHeat = getGunHeat();
        cockpit.gunTurnLeft = getGunTurnRemainingRadians();
    }

    @Override
    public void onScannedRobot(ScannedRobotEvent scan) {
        readGauges();
        cockpit.scanned(scan.getName(), scan.getDistance(), scan.getBearingRadians(),
                scan.getEnergy(), scan.getHeadingRadians(), scan.getVelocity());
    }

    @Override
    public void onBulletHit(BulletHitEvent hit) {
        cockpit.contact(hit.getName()).energy = hit.getEnergy();
    }

    @Override
    public void onRobotDeath(RobotDeathEvent death) {
        cockpit.contact(death.getName()).known = false;
    }

    @Override
    public void onMessageReceived(MessageEvent greeting) {
        cockpit.contact(greeting.getSender()).mate = true;
    }
}
