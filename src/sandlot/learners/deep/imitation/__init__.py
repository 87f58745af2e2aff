"""Imitation of any player, with DAgger (Ross, Gordon and Bagnell, 2011)."""
