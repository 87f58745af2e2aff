"""One folder a world."""

VERSIONS = {"keepaway": 1, "corridor": 0, "intersection": 0, "tanks": 0, "soccer": 1}
"""A world's goes up when a change to it alters results."""
