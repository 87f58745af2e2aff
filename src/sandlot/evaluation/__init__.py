"""Line-ups, evaluation, statistics and tournaments."""
