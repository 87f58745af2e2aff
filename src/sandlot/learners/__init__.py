"""Learners. None knows a world."""
