"""Measures DEMN's speed beside its baselines. docs/performance.md gives the method."""
