"""DEMN: which ending fits a story, and why."""

__version__ = "0.1.0"
