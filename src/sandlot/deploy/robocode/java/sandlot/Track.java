package sandlot;

import java.util.Arrays;

/** Where a tank has lately been. */
final class Track {
    private final Pose[] poses = new Pose[32];

    void begin(Pose pose) {
        Arrays.fill(poses, pose);
    }

    void extend(int turn, Pose pose) {
        poses[turn & 31] = pose.after(at(turn - 1));
    }

    void repeat(int turn) {
        poses[turn & 31] = at(turn - 1);
    }

    Pose at(int turn) {
        return poses[turn & 31];
    }
}
