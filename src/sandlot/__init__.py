"""Multi-agent reinforcement learning in classic worlds."""
