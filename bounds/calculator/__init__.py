"""Evaluate and invert the statements."""
