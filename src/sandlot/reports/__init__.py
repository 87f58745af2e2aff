"""Reports, replays, pages and plots."""
