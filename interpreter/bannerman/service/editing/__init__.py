"""Answering an editor's questions about a script. It reads the files that the script imports, and writes nothing."""
