"""Proximal policy optimisation (Schulman and others, 2017)."""
