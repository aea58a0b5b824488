"""The recurrent entity network."""
