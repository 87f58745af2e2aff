package sandlot;

/** A place or a direction. Like Python's complex numbers, a product turns one by the other. */
final class Point {
    final double x;
    final double y;

    Point(double x, double y) {
        this.x = x;
        this.y = y;
    }

    /** The direction of one of Robocode's headings. */
    static Point along(double heading) {
        return new Point(Math.sin(heading), Math.cos(heading));
    }

    double heading() {
        return Math.atan2(x, y);
    }

    Point plus(Point other) {
        return new Point(x + other.x, y + other.y);
    }

    Point minus(Point other) {
        return new Point(x - other.x, y - other.y);
    }

    Point scaled(double factor) {
        return new Point(x * factor, y * factor);
    }

    Point times(double real, double imaginary) {
        return new Point(x * real - y * imaginary, x * imaginary + y * real);
    }

    /** Anticlockwise. */
    Point turned(double angle) {
        return times(Math.cos(angle), Math.sin(angle));
    }

    Point withLength(double wanted) {
        double actual = length();
        return actual > 0 ? scaled(wanted / actual) : new Point(wanted, 0);
    }

    double dot(Point other) {
        return x * other.x + y * other.y;
    }

    double cross(Point other) {
        return x * other.y - y * other.x;
    }

    double square() {
        return dot(this);
    }

    double length() {
        return Math.sqrt(square());
    }

    double distance(Point other) {
        return minus(other).length();
    }
}
