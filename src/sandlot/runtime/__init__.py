"""The loop that plays a game, and batches of games."""
