"""Suggesting what can be typed next."""
