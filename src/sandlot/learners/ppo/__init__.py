"""Proximal policy optimisation (Schulman and others, 2017). Only `updates` needs PyTorch."""
