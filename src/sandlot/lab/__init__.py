"""The catalogue, training, run folders, evaluation and statistics."""
