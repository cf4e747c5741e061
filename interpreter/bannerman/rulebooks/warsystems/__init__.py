"""War Systems: dice pools, tactics and casualties."""
