"""A recipe for each of the lecture's models. Each module has a `Recipe` and a `train`."""
