"""The Discord bot. It carries commands to service/hosting, and its messages back."""
