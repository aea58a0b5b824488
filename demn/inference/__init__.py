"""From a story and a checkpoint to predictions, explanations and probes."""
