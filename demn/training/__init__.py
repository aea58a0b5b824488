"""Training recipes and the measurements of a checkpoint."""
