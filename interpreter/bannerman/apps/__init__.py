"""The ways in: the command line, the prompt, the table in the browser, the Discord bot and the language server."""
