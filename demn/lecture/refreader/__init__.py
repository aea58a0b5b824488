"""The Referential Reader."""
