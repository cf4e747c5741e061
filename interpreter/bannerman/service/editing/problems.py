"""An error as an editor shows it: at a place in the text, with the edits that would mend it."""

import re
from collections.abc import Iterator

from msgspec import Struct

from bannerman.language.errors import ScriptError
from bannerman.language.source import Span
from bannerman.service.editing.script_file import Edit, Place, ScriptFile
from bannerman.text.spelling import Correction


class Problem(Struct):
    place: Place
    message: str
    fixes: list[Edit]


def problem_of(error: ScriptError, file: ScriptFile, cause: Span | None) -> Problem:
    """Return an error as a problem. One in another file is shown at its `cause`, the statement that led there."""
    message = "\n".join(filter(None, [error.message, error.hint, *error.notes]))
    if error.span.source.name == file.source.name:
        return Problem(file.place(error.span), message, list(_fixes(error, file)))
    return Problem(file.place(cause) if cause else Place(file, 0, 0), f"{error.span}: {message}", [])


def _fixes(error: ScriptError, file: ScriptFile) -> Iterator[Edit]:
    """Yield an edit for each option of a "did you mean" hint."""
    hint, span = error.hint, error.span
    if not isinstance(hint, Correction):
        return
    words = r"\s+".join(map(re.escape, hint.wrong.split())).replace(r"\.", r'"?\.')
    line = Span(span.source, span.line_start, span.end + len(span.source.text[span.end :].partition("\n")[0]))
    pattern = re.compile(rf'(?<![\w"])"{words}(?:"|(?<=\d))(?![\w"])|(?<!\w){words}(?!\w)', re.I)
    found = pattern.search(line.text, max(0, span.start - line.start - 1)) or pattern.search(line.text)
    if found is None:
        return
    wrong = line.part(*found.span())
    is_a_reference = line.text[: found.start()].endswith("@")
    for option in hint.options:
        stem, dot, number = option.rpartition(".") if re.search(r"\.\d+$", option) else (option, "", "")
        needs_quotes = is_a_reference and " " in stem and '"' not in stem
        yield Edit(file.place(wrong), f'"{stem}"{dot}{number}' if needs_quotes else option)
