"""About: the task, the model, and the paper's experiments."""
