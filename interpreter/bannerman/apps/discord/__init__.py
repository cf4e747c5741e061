"""The Discord bot. It carries commands to service/table, and draws what comes back as messages."""
