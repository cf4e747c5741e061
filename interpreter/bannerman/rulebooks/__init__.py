"""A folder for each rulebook."""
