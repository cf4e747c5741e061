"""The shared field with no rolls of its own: a script's `every engagement` is the rule."""
