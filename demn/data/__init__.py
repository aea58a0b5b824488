"""Corpora, and the project's own stories."""
