"""The one way in for every app and program."""
