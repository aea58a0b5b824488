"""Rooms: an audience votes on a talk's stories, and sends in its own."""
