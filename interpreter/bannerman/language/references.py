"""Parsing a reference such as `@Stark.1.men`."""

import re

from bannerman.language import expressions as ast
from bannerman.language.errors import ScriptError
from bannerman.language.source import Span

_HEAD = re.compile(r'\s*@?(?:"(?P<quoted>[^"]*)"|(?P<bare>[^.\[\]"]+))')
_FIELD = re.compile(r"\.([^\s.\[\]]+)\s*")
_LITERAL_KEY = re.compile(r'\[\s*(?:(?P<number>-?[0-9]{1,9})|"(?P<quoted>[^"]*)"|(?P<bare>\w[\w ]*?))\s*\]\s*')
_KEY_FROM_A_REFERENCE = re.compile(r"\[\s*(@(?:[^\[\]]|\[[^\[\]]*\])+)\]\s*")
_CALCULATES = re.compile(r"@|\w\(|\s[-+*/]\s|[+*]")


def read_reference(span: Span) -> ast.Node:
    """Read `@name.field`, `@"Two Kings".men`, `@{towns[-1]}` or Roll20's `@{Stark|morale}`."""
    if not span.plain.startswith("@{"):
        quoted = span.plain.startswith('@"')
        head, _, rest = span.plain[2:].partition('"') if quoted else span.plain[1:].partition(".")
        return ast.Reference(span, head, tuple(filter(None, rest.lower().split("."))))
    if "|" not in span.plain:
        return _with_keys(span, span.part(2, span.end - span.start - 1))
    head, *path = (part.strip() for part in span.plain[2:-1].split("|"))
    if head == "target" or head.lower() == "selected":
        hint = "name the formation, like @{Stark|morale}"
        raise ScriptError(f'there are no tokens here, so nothing is "{head}"', span, hint)
    if len(path) == 2 and path[1].lower() == "max":
        path = [f"max_{path[0]}"]
    return ast.Reference(span, head, tuple(part.lower() for part in path))


def _with_keys(span: Span, inside: Span) -> ast.Node:
    """Parse the inside of `@{…}`, which is a name followed by fields and keys."""
    text = inside.plain
    head = _HEAD.match(text)
    if not head or _CALCULATES.search(head["bare"] or ""):
        raise _no_reference(span)
    node: ast.Node = ast.Reference(span, (head["quoted"] or head["bare"] or "").strip(), ())
    position = head.end()
    while position < len(text):
        if found := _FIELD.match(text, position):
            node = with_field(span, node, ast.Text(inside.part(*found.span()), found[1]))
        elif found := _LITERAL_KEY.match(text, position):
            place, word = inside.part(*found.span()), found["quoted"] or found["bare"] or ""
            key = ast.Number(place, int(found["number"])) if found["number"] else ast.Text(place, word)
            node = ast.Index(span, node, key)
        elif found := _KEY_FROM_A_REFERENCE.match(text, position):
            place = inside.part(*found.span(1))
            node = ast.Index(span, node, _with_keys(place, place))
        else:
            raise _no_reference(span)
        position = found.end()
    return node


def _no_reference(span: Span) -> ScriptError:
    hint = (
        "write one like @{Stark.men} or @{towns[2]}; a sum or a function goes in double brackets: [[len(@towns) + 1]]"
    )
    return ScriptError("only a reference can stand here", span, hint)


def with_field(span: Span, holder: ast.Node, field: ast.Text) -> ast.Node:
    """Return the node for `HOLDER.field`."""
    if isinstance(holder, ast.Reference):
        return ast.Reference(span, holder.head, (*holder.path, field.value.lower()))
    return ast.Index(span, holder, field)
