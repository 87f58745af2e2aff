"""The RoboCup 2D server, rcssserver 19. Units are metres, cycles of 0.1 s and degrees."""
