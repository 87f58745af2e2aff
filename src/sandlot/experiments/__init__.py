"""Sweeps and studies, on one trial runner."""
