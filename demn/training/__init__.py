"""The training loop, recipes and their examples."""
