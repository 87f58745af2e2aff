"""Learning from what every action would have been worth."""
