"""Any PettingZoo parallel environment as a world. Its games run in worker processes."""
