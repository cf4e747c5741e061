"""What can happen under any rulebook, as plain data."""
