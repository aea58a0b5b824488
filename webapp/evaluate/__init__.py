"""The Evaluate page: scoring in the background, its results, and the blocks that show them."""
