"""Resolving and running statements."""
