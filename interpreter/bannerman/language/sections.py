"""Splitting a script into sections, which are runs of whole lines that parse by themselves.

An error then spoils only its own section, and an editor need parse again only what has changed.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from msgspec import Struct

from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, Unfinished
from bannerman.language.script import MOST_ERRORS, ScriptParser, check_length
from bannerman.language.source import Source
from bannerman.language.speech import ESCAPED_CLOSE

_QUOTED, _BALANCED = re.compile(r'"[^"]*"'), re.compile(r"\{[^{}]*\}")
_OPENS_A_BLOCK = re.compile(
    r"\s*/?(?:\}|if|else|macro|table|when|repeat|while|for|every|after|odds)[^#?]*\{\s*(?:#.*)?$", re.I
)
_LEFT_OPEN = re.compile(r"[,\[]\s*(?:#.*)?$")
_CONTINUES = re.compile(r"\s*(?:else\b|[\],]|(?:for|if)\s[^{]*$)", re.I)
_BRACE = re.compile(f"[{{}}]|{ESCAPED_CLOSE}")
_MOST_LINES_IN_A_QUERY = 500


class Section(Struct, eq=False):
    """Lines that parse by themselves. The comments and blank lines above a statement belong to its section."""

    written: str
    source: Source
    statements: st.Block
    errors: list[ScriptError]


def parse_sections(parser: ScriptParser, script: Source, earlier: Sequence[Section] = ()) -> list[Section]:
    """Parse a script as sections. Unchanged sections of an `earlier` version are reused at their new lines."""
    try:
        check_length(script)
    except ScriptError as error:
        return [Section("", script, (), [error])]
    return list(_Splitter(parser, script, earlier).sections())


class _Splitter:
    """Guesses from the braces and commas of each line where a section may end, and lets the parser confirm it."""

    def __init__(self, parser: ScriptParser, script: Source, earlier: Sequence[Section]) -> None:
        self._parser, self._script = parser, script
        self._lines, self._written = script.plain.split("\n"), script.written_lines()
        self._unused = defaultdict[str, deque[Section]](deque)
        for section in earlier:
            if not section.errors:
                self._unused[section.written].append(section)

    def sections(self) -> Iterator[Section]:
        start = errors = 0
        while start < len(self._lines) and errors < MOST_ERRORS:
            yield (section := self._section_at(start))
            start, errors = start + section.written.count("\n") + 1, errors + len(section.errors)

    def _section_at(self, start: int) -> Section:
        """Return the shortest section that starts at this line and is not left unfinished."""
        tried = skipped = start
        for end in self._possible_ends(start):
            # Trying every one could take time that grows with the square of the length.
            if end - start < 2 * (tried - start):
                skipped = end
            elif not _is_unfinished(section := self._parse(start, tried := end)):
                return section
        if skipped > tried and not _is_unfinished(section := self._parse(start, skipped)):
            return section
        return self._never_closed(start)

    def _possible_ends(self, start: int) -> Iterator[int]:
        """Yield the lines before which the section may end. A guess may be too early, but is never too late."""
        lines, depth, may_end, end_of_query = self._lines, 0, True, 0
        for index in range(start, len(lines)):
            line = lines[index]
            if not _holds_code(line):
                continue
            if "{" in line or "}" in line:
                depth += bool(_OPENS_A_BLOCK.match(line)) - _unmatched_closings(line)
                may_end, depth = may_end or depth < 0, max(depth, 0)
                end_of_query = max(end_of_query, self._end_of_query(index))
            if may_end and not depth and index >= end_of_query and not self._goes_on_after(index):
                yield index + 1
                may_end = False
        if may_end and not depth:
            yield len(lines)

    def _end_of_query(self, index: int) -> int:
        """Return the last line of a Roll20 query or template that starts on this line, or 0 if none does."""
        if not (opening := re.search(r"[?&]\{", self._lines[index])):
            return 0
        lines = self._lines[index : index + _MOST_LINES_IN_A_QUERY]
        lines[0] = lines[0][opening.start() :]
        depth = 0
        for number, line in enumerate(lines, index):
            for brace in _BRACE.findall(line):
                # An escaped brace closes only what is inside the query.
                depth += 1 if brace == "{" else -1 if brace == "}" or depth > 1 else 0
            if depth <= 0:
                return number
        return index

    def _goes_on_after(self, index: int) -> bool:
        """Return whether the statement continues on the next line, as after a comma or before `else`."""
        lines = self._lines
        following = next((lines[each] for each in range(index + 1, len(lines)) if _holds_code(lines[each])), "")
        return bool(following and (_LEFT_OPEN.search(lines[index][-2000:]) or _CONTINUES.match(following)))

    def _never_closed(self, start: int) -> Section:
        """Return the section for a block that is never closed, taking the indented lines for its body.

        What those lines declare is then still known.
        """
        lines = self._lines
        first = next(index for index in range(start, len(lines)) if _holds_code(lines[index]))
        end = next((each for each in range(first + 1, len(lines)) if lines[each][:1] not in " \t}#"), len(lines))
        section = self._parse(start, end)
        if _is_unfinished(section):
            braces = section.source.plain.count("{") - section.source.plain.count("}")
            closed = self._parser.parse_leniently(self._source(section.written + "\n}" * braces, start))[0]
            section.statements = (st.Unread(section.errors[-1].span, "", (), closed),)
        return section

    def _parse(self, start: int, end: int) -> Section:
        written = "\n".join(self._written[start:end])
        if unused := self._unused.get(written):
            section = unused.popleft()
            section.source.first_line = self._script.first_line + start
            return section
        source = self._source(written, start)
        return Section(written, source, *self._parser.parse_leniently(source, self._script.text))

    def _source(self, written: str, start: int) -> Source:
        return Source(written, self._script.name, self._script.first_line + start, self._script.folder)


def _holds_code(line: str) -> bool:
    """Return whether a line is neither blank nor a comment. Roll20's `#name` is a statement."""
    return line.lstrip()[:1] not in "#" or (line[1:2].isidentifier() and line[0] == "#")


def _unmatched_closings(line: str) -> int:
    line = _QUOTED.sub("", line)
    return _BALANCED.sub("", _BALANCED.sub("", line)).count("}")


def _is_unfinished(section: Section) -> bool:
    return bool(section.errors) and isinstance(section.errors[-1], Unfinished)
