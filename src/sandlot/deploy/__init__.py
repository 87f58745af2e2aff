"""Takes a policy to the real engines."""
