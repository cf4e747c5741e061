"""A campaign and its battles, under any rulebook."""
