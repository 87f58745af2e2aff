"""Matches under rcssserver's rules, with UaiSoccer2D's model of the player on the ball."""
