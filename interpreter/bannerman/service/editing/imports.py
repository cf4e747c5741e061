"""The scripts that a script imports, as they are on disk."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from bannerman.evaluator import library
from bannerman.language import statements as st
from bannerman.language.source import is_data, read_source
from bannerman.refusal import Refusal
from bannerman.service.editing.script_file import ScriptFile
from bannerman.text.names import fold

Stamp = tuple[int, int]
"""When a file was changed, and its size."""


def imported_by(script: ScriptFile) -> dict[Path, tuple[Stamp, ScriptFile | None]]:
    """Return the files that a script imports, directly or not, each with its stamp and its parsed script.

    A roster or an export has None for its script, and a missing file has no entry.
    """
    found: dict[Path, tuple[Stamp, ScriptFile | None]] = {}
    waiting = [script]
    while waiting:
        for path in _paths_in(waiting.pop()):
            with suppress(OSError, ValueError, RuntimeError, Refusal):
                path = path.resolve()
                if path not in found and path.is_file() and not (script.path and path == script.path.resolve()):
                    stamp = path.stat().st_mtime_ns, path.stat().st_size
                    found[path] = stamp, None
                    if not is_data(path):
                        waiting.append(_read(path, stamp))
                        found[path] = stamp, waiting[-1]
    return found


def _paths_in(script: ScriptFile) -> Iterator[Path]:
    sections = (each for each in script.sections if "import" in each.source.plain.lower())
    statements = (each for section in sections for each in st.walk(section.statements))
    return filter(None, (path_of(each, script) for each in statements))


def path_of(statement: st.Statement, script: ScriptFile) -> Path | None:
    """Return the file that a statement imports, if it is an import."""
    if not (isinstance(statement, st.Order) and statement.verb == "import"):
        return None
    name = statement.subject
    if library.is_named_by(name):
        return library.path(fold(name.span.text))
    return script.path.parent / name.span.text[1:-1] if script.path and name.span.plain.startswith('"') else None


def is_in_the_library(script: ScriptFile) -> bool:
    return script.path is not None and script.path.parent == library.path("").resolve().parent


@lru_cache(maxsize=64)
def _read(path: Path, stamp: Stamp) -> ScriptFile:
    return ScriptFile("\n".join(read_source(path).written_lines()), path)
