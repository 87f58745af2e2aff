"""Takes policies to the real Robocode. `java/` has the robot's source, and the classes from it."""
