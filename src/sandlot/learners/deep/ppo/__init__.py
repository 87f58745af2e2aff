"""Proximal policy optimisation (Schulman and others, 2017). Playing needs no PyTorch."""
