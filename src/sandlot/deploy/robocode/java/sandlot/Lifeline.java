package sandlot;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;

/** Ends Java and removes its folder once standard input closes, as it does however Sandlot ends. */
final class Lifeline extends Thread {
    private static final int SWEEPS = 10;
    /** Taken early, since Robocode replaces it. */
    private final InputStream input = System.in;
    private final File home;

    Lifeline(File home) {
        this.home = home;
        setDaemon(true);
    }

    @Override
    public void run() {
        try {
            input.read();
        } catch (IOException error) {
            // A broken pipe means the same as a closed one.
        }
        try {
            // The battle may still be writing there.
            for (int sweep = 0; sweep < SWEEPS && home.exists(); sweep++) {
                remove(home);
            }
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    private static void remove(File file) {
        File[] children = Files.isSymbolicLink(file.toPath()) ? null : file.listFiles();
        if (children != null) {
            for (File child : children) {
                remove(child);
            }
        }
        file.delete();
    }
}
