"""The kinds of value, and what the operators and functions do to them. Rolling and exact odds both use these."""
