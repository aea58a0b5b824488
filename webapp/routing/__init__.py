"""What every route shares: limits, errors, the path prefix and the scripts."""
