"""Classic Robocode, 1.9.3.9 and 1.11.1. Units are pixels, turns and radians; y grows upwards."""
