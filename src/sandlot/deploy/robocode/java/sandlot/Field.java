package sandlot;

import static sandlot.Cockpit.HALF_BOX;
import static sandlot.Cockpit.clamp;

/** The battlefield. */
final class Field {
    final double width;
    final double height;
    final double gunCooling;

    Field(double width, double height, double gunCooling) {
        this.width = width;
        this.height = height;
        this.gunCooling = gunCooling;
    }

    Point within(Point place) {
        return new Point(clamp(place.x, HALF_BOX, width - HALF_BOX), clamp(place.y, HALF_BOX, height - HALF_BOX));
    }
}
