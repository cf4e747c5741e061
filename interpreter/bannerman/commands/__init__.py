"""The statements that every rulebook shares."""
