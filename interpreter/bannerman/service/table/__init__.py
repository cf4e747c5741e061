"""A war that runs by itself: its seats, turns, clock and feed. It knows no platform; an app draws what it returns."""
