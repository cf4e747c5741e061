"""Records, the history of a campaign, and the file that holds them."""
