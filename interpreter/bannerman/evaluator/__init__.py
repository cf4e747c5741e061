"""The resolver, which checks statements without running them, and the interpreter, which runs them."""
