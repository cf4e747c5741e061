"""A campaign that runs by itself in a chat server. apps/discord carries its messages."""
