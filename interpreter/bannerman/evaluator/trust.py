"""What somebody else's text may not do."""

from collections.abc import Iterable, Iterator

from bannerman.evaluator import library
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.vocabulary import VERBS, Trait
from bannerman.text.names import fold

TRUST_HINT = "if you have read the paste and want this, add --trust"


def needing_trust(statements: Iterable[st.Statement]) -> Iterator[ScriptError]:
    """Whole blocks are searched, so a macro or a standing order cannot carry anything in for later."""
    for outer in statements:
        for statement in st.walk([outer]):
            entry = VERBS[statement.verb]
            if Trait.NEEDS_TRUST in entry.traits:
                what = f"use {entry.words}"
            elif isinstance(statement, st.Order) and entry.key == "import" and not names_the_library(statement):
                what = "import a file"
            elif statement is not outer and entry.key in ("macro", "import") and outer.verb in ("macro", "when"):
                what = "leave macros to be defined later"
            else:
                continue
            yield ScriptError(f"pasted text cannot {what}", statement.span, TRUST_HINT)


def require_no_trust(statements: Iterable[st.Statement]) -> None:
    if error := next(needing_trust(statements), None):
        raise error


def names_the_library(statement: st.Order) -> bool:
    name = statement.subject
    return isinstance(name.text, str) and not name.span.plain.startswith('"') and fold(name.text) in library.names()
