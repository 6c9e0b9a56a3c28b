"""Choosing prototypes."""
