"""A crossing with no lanes, signs or signals, after Ganz and Keselbrener."""
