"""Conformance, replays of recordings, and speed."""
