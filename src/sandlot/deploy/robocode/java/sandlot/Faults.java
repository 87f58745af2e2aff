package sandlot;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import robocode.control.snapshot.IRobotSnapshot;

/**
 * Tells a broken robot from a beaten one. Robocode plays on, and says so only in the robot's
 * console or in its own log. What a robot's thread logs may arrive only after the round.
 */
final class Faults {
    /** A line of a robot's console, and how to put it. */
    private static final String[][] CONSOLE = {
        {"SYSTEM: (\\S+) occurred on (?!robocode.(?:Death|Win|RoundEnded))(\\S+)",
            "crashed with $1 while handling a $2"},
        {"SYSTEM: Robot disabled[: ]*(.*)", "was disabled: $1"},
        {"SYSTEM: .* has not performed any actions", "was disabled for skipping too many turns in a row"},
        {"SYSTEM: (?:An error occurred during|Unable to inst|Could not load).*\\s+(?:SYSTEM: )?(.*)",
            "could not start: $1"},
    };
    /** A line of Robocode's log, in which %s is the robot's name. */
    private static final String[][] LOG = {
        {"Robot %s is not stopping", "hung, as in an endless loop, and had to be stopped"},
        {"%s has caused a security violation", "was banned for a security violation"},
    };
    private static final String[][] CRASH = {{"%s: (?:Exception|Throwable): (.*)", "crashed with $1"}};

    private final Map<String, Integer> sides = new HashMap<>();
    private final Set<String> dead = new HashSet<>();
    /** Those that showed signs of a crash while the round was open. A later crash harms nothing. */
    private final Set<String> ailing = new HashSet<>();
    private final StringBuilder log = new StringBuilder();
    private int round;

    /** Call it in each turn until the round is decided. */
    synchronized void watch(IRobotSnapshot robot, int side, int round, int turn) {
        String name = robot.getName();
        String console = String.valueOf(robot.getOutputStreamSnapshot());
        if (turn == 1) {
            // What comes before the heading is left over from the end of the last round.
            console = console.substring(Math.max(0, console.indexOf("Round " + (round + 1) + " of ")));
        }
        this.round = round;
        sides.put(name, side);
        // A busy machine can make the dead seem to skip turns.
        if (dead.contains(name)) {
            return;
        }
        boolean alive = robot.getState().isAlive();
        if (console.contains("SYSTEM: ")) {
            search(console, CONSOLE, name);
        }
        if (console.contains("\tat ") || alive && robot.getEnergy() == 0) {
            ailing.add(name);
        }
        if (!alive) {
            dead.add(name);
        }
        if (turn == 1) {
            searchLog(name);
            if (!alive) {
                report(name, "could not start");
            }
        }
    }

    synchronized void hear(String message) {
        log.append(message).append('\n');
        for (String name : sides.keySet()) {
            searchLog(name);
        }
        if (message.contains(" cleaning up")) {
            log.setLength(0);
            dead.clear();
            ailing.clear();
        }
    }

    private void searchLog(String name) {
        search(log, LOG, name);
        if (ailing.contains(name)) {
            search(log, CRASH, name);
        }
    }

    private void search(CharSequence text, String[][] signs, String name) {
        for (String[] sign : signs) {
            // Robocode's dots of progress may come first.
            Pattern line = Pattern.compile("(?m)^\\.*" + String.format(sign[0], Pattern.quote(name)));
            Matcher found = line.matcher(text);
            if (found.find()) {
                report(name, line.matcher(found.group()).replaceFirst(sign[1]));
            }
        }
    }

    private void report(String name, String fault) {
        Referee.say("fault " + sides.get(name) + " " + (round + 1) + " " + name + " " + fault);
    }
}
