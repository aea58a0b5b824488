"""Narrative memory chains."""
