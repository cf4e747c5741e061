"""War and Dragon Combat: morale, overturns and dragons."""
