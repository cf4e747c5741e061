"""The one way in for a player's words, whether they are pasted, typed at the prompt or sent to the table."""
