"""What somebody else's text may not do."""

from collections.abc import Iterable, Iterator

from bannerman.engine.verbs import Trait
from bannerman.evaluator import library
from bannerman.evaluator.catalog import Catalog
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError

TRUST_HINT = "if you have read the paste and want this, add --trust"


def needing_trust(catalog: Catalog, statements: Iterable[st.Statement]) -> Iterator[ScriptError]:
    """Whole blocks are searched, so a macro or a standing order cannot carry anything in for later."""
    for outer in statements:
        for statement in st.walk([outer]):
            verb = catalog.verbs[statement.verb]
            if Trait.NEEDS_TRUST in verb.traits:
                what = f"use {verb.words}"
            elif (
                isinstance(statement, st.Order) and verb.key == "import" and not library.is_named_by(statement.subject)
            ):
                what = "import a file"
            elif statement is not outer and verb.key in ("macro", "import") and outer.verb in ("macro", "when"):
                what = "leave macros to be defined later"
            else:
                continue
            yield ScriptError(f"pasted text cannot {what}", statement.span, TRUST_HINT)


def require_no_trust(catalog: Catalog, statements: Iterable[st.Statement]) -> None:
    if error := next(needing_trust(catalog, statements), None):
        raise error
