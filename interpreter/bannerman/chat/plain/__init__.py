"""Orders in plain English: words, then clauses, then statements."""
