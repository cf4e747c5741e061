"""Mustering armies from a spreadsheet, and following its changes."""
