"""Finished data to charts and component data. No model and no state."""
