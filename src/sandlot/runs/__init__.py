"""Settings, names and run folders."""
