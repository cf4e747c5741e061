"""Reading an exported file into its tables and macros."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import msgspec
from msgspec import Struct, field

from bannerman import limits
from bannerman.language.source import LINE_END
from bannerman.refusal import Mistake
from bannerman.storage.files import read_at_most

_KINDS = (
    "import reads Foundry's roll tables, macros and packs, and Roll20's macros as VTT Enhancement Suite exports them"
)
_SPACE = re.compile(r"\s*")

Shape = TypeVar("Shape")


class TableResult(Struct, rename="camel"):
    """A row. Foundry 13 has `name` and `description`, and earlier versions have `text`."""

    range: list[int | None] | None = None
    weight: int | None = None
    text: str | int | None = None
    name: str | None = None
    description: str | None = None
    drawn: bool = False
    type: str | int | None = None
    # The document that it links to: up to Foundry 9, in 10 to 12, and since 13.
    collection: str | None = None
    result_id: str | None = None
    document_collection: str | None = None
    document_id: str | None = None
    document_uuid: str | None = None


class FoundryTable(Struct):
    name: str
    results: list[TableResult]
    formula: str | int | None = None
    replacement: bool = True
    id: str | None = field(default=None, name="_id")


class FoundryMacro(Struct):
    name: str
    type: str
    command: str | None


class Roll20Macro(Struct):
    name: str
    action: str


class _WithAttributes(Struct):
    """A Roll20 macro as later versions of VTT Enhancement Suite export it."""

    attributes: Roll20Macro


Document: TypeAlias = FoundryTable | FoundryMacro | Roll20Macro


def read_documents(path: Path) -> list[Document]:
    """Read a JSON file or a Foundry pack, and return its tables and macros."""
    data = read_at_most(path, limits.EXPORT_BYTES, "a file from Foundry or Roll20")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise Mistake(f'"{path}" is not UTF-8 text', "export it again, or save it with the encoding UTF-8") from None
    documents = [document for value in _latest(_values(path, text)) for document in _documents(path, value)]
    if not documents:
        raise Mistake(f'"{path}" holds no table or macro', _KINDS)
    _require_within_limits(path, [line for document in documents for line in _lines(document)])
    return documents


def _require_within_limits(path: Path, lines: list[str]) -> None:
    hint = "export it in parts"
    if len(lines) > limits.EXPORT_LINES:
        raise Mistake(f'"{path}" has more rows and lines than the limit of {limits.EXPORT_LINES:,}', hint)
    if sum(map(len, lines)) > limits.EXPORT_CHARACTERS:
        raise Mistake(f'"{path}" has more text than the limit of {limits.EXPORT_CHARACTERS:,} characters', hint)


def _lines(document: Document) -> list[str]:
    """Return a document's rows or lines, which count against the limits on a file."""
    if isinstance(document, FoundryTable):
        return [document.name, *(f"{row.name}{row.description or row.text}" for row in document.results)]
    if isinstance(document, Roll20Macro):
        return [document.name, *LINE_END.split(document.action)]
    return [document.name, *(LINE_END.split(document.command or "") if document.type == "chat" else ())]


def _values(path: Path, text: str) -> Iterator[Any]:
    """Yield each JSON value, and each item of a list. A pack has one value a line."""
    decoder, position = json.JSONDecoder(strict=False), 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, space.end())
        except json.JSONDecodeError as error:
            where = f"it cannot be read at line {error.lineno}, column {error.colno}"
            raise Mistake(f'"{path}" is damaged, or is not JSON: {where}', "export it again") from None
        except (RecursionError, ValueError):
            problem = f'"{path}" is damaged: it is nested too deeply, or a number is too long'
            raise Mistake(problem, "export it again") from None
        yield from value if isinstance(value, list) else [value]


def _latest(values: Iterator[Any]) -> list[Any]:
    """Keep the last version of each document. A pack records a change or a deletion by adding a line."""
    by_id: dict[str | int, Any] = {}
    for place, value in enumerate(values):
        key = value.get("_id") if isinstance(value, dict) else None
        by_id[key if key and isinstance(key, str) else place] = value
    return [each for each in by_id.values() if not (isinstance(each, dict) and each.get("$$deleted"))]


def _documents(path: Path, value: Any) -> list[Document]:
    match value:
        case {"results": list(), "name": _}:
            return [_converted(FoundryTable, value, path)]
        case {"command": _, "name": _}:
            return [_converted(FoundryMacro, value, path)]
        case {"macros": list(macros), "schema_version": 1 | "1"}:
            return [_converted(Roll20Macro, each, path) for each in macros]
        case {"macros": list(macros)}:
            return [_converted(_WithAttributes, each, path).attributes for each in macros]
    raise Mistake(f'"{path}" is not a kind of file that can be imported', _KINDS)


def _converted(shape: type[Shape], value: Any, path: Path) -> Shape:
    try:
        return msgspec.convert(value, shape, strict=False)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise Mistake(f'"{path}" is damaged: {str(error).replace("`", "")}', f"export it again; {_KINDS}") from None
