"""The contracts that worlds, players and learners keep."""
