"""The Results view of the About page: the paper's experiments, from their stored output."""
