"""Text to syntax trees, and errors that point at the text."""
