"""What apps and programs call to play a game: sessions, transactions, checking and exports."""
