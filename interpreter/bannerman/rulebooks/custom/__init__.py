"""The rulebook for `rules custom`. It has no rolls of its own, so a script's `every engagement` is the rule."""
