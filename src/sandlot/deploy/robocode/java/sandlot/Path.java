package sandlot;

/** A way to meet the next wave, and a place from there at which to meet the one after. */
final class Path {
    Point course;
    boolean braking;
    double way = 1;
    double effort;
    double low;
    double high;
    double laterLow;
    double laterHigh;
    double distance;
    double room;
    double exposure;
    double cost;
}
