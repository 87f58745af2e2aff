"""Replays, pictures and reports, drawn from plain tables and scenes. None knows a world."""
