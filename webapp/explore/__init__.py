"""Explore: a story, its verdict, and the reasons."""
