"""Text helpers that every layer uses."""
