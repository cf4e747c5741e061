"""Events to reports. `wording/` words each event once, and the formats only lay out and style the lines."""
