"""The end-to-end memory network."""
