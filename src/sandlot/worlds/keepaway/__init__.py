"""Keepaway: keepers pass the ball within a region, and takers try to win it."""
