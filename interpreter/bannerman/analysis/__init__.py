"""Odds, advice and verification. They work on a snapshot, and change nothing."""
