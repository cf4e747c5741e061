"""The parser, which turns text into syntax trees, and the errors that point at the text."""
