"""A grid of settings times seeds: its file, its trials, and their summary."""
