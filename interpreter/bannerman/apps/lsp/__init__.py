"""The language server. It carries an editor's questions to service/editing."""
