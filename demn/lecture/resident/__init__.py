"""Each of the lecture's models as a loaded checkpoint. Each module has a `Model`."""
