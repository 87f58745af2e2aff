package sandlot;

/** A tank, as it was last scanned. */
final class Contact {
    boolean known;
    boolean mate;
    long turn = -1000;
    long fired = -1000;
    double x;
    double y;
    double energy;
    double heading;
    double velocity;
    double spin;
}
