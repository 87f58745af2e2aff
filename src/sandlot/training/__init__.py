"""Training, in memory and into a run folder."""
