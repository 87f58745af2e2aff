"""Plays a whole side on a real rcssserver, with the simulator's own features and skills."""
