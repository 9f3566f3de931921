"""Grows seeded random graphs, and shrinks those that fail."""
