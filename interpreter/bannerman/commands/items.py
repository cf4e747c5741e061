"""Reading the items of a declaration, such as `int +2, family Stark`."""

from collections.abc import Iterator

from bannerman.evaluator.interpreter import Interpreter
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError


def keyed_items(statement: st.Declaration, may_repeat: str = "") -> Iterator[st.Item]:
    """Yield a declaration's items other than its troops, and refuse one that is given twice."""
    seen = set()
    for item in statement.items:
        if isinstance(item, st.Item):
            if item.key in seen and item.key != may_repeat:
                word = item.span.text.split()[0]
                raise ScriptError(f"{word} is given twice", item.span, "keep the one that you mean")
            seen.add(item.key)
            yield item


def number_in(context: Interpreter, item: st.Item | None, least: int, most: int) -> int:
    """Return the whole number that an item gives, or 0 if the item was left out."""
    if item is None:
        return 0
    assert isinstance(item.value, ast.Node)
    return context.number_within(item.value, item.key, least, most)
