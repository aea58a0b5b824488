"""Checkpoint folders: their metadata, their weights, and backbones from the hub."""
