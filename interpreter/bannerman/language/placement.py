"""Checking where `break`, `continue`, `return` and `local` stand."""

from bannerman.language import statements as st
from bannerman.language.errors import ScriptError

_LOOPS = ("for", "while", "repeat")
_PLAIN_BLOCKS = ("if", "as", *_LOOPS)
"""Their blocks run where they stand. Any other block runs later, or in a trial, with locals of its own."""


def stray_jump(statement: st.Statement) -> ScriptError:
    """Return the error for a `return` outside any macro."""
    return ScriptError("return belongs inside a macro", statement.span, "to show a value, use print")


def check_placement(statement: st.Statement, *, in_loop: bool = False, has_locals: bool = False) -> None:
    """Refuse `break` or `continue` outside a loop, and `return` or `local` outside a macro or an event."""
    verb = statement.verb
    if verb in ("break", "continue") and not in_loop:
        hint = "put it in a for, a while or a repeat; to leave a macro, write return"
        raise ScriptError(f"{verb} belongs inside a loop", statement.span, hint)
    if verb == "local" and not has_locals:
        raise ScriptError("local belongs inside a macro or an event", statement.span, "elsewhere, write let")
    if verb == "return" and not has_locals:
        raise stray_jump(statement)
    if "{" not in statement.span.plain and ":" not in statement.span.plain:
        return
    if verb not in _PLAIN_BLOCKS:
        # What a statement that could not be read was meant to be is unknown, so anything may stand in it.
        in_loop, has_locals = isinstance(statement, st.Unread), True
    for child in st.children(statement):
        check_placement(child, in_loop=in_loop or verb in _LOOPS, has_locals=has_locals)
