"""A script that is open in an editor. It finds the errors that `check` would, and keeps what an edit leaves valid."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from bannerman.completion.suggestions import complete
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.refusal import Interrupted, Refusal
from bannerman.service.checking import merged, statements_of
from bannerman.service.editing import hover
from bannerman.service.editing.imports import Stamp, imported_by, path_of
from bannerman.service.editing.navigation import Found, Index, edited
from bannerman.service.editing.problems import Problem, problem_of
from bannerman.service.editing.script_file import Edit, Place, ScriptFile
from bannerman.service.editing.symbols import Symbol
from bannerman.service.editing.timeline import Timeline

ShouldStop = Callable[[], bool]
"""Whatever is handed one raises `Interrupted` when it says so, and keeps the work done until then."""


class Document:
    def __init__(self, path: Path | None) -> None:
        self.file = ScriptFile("", path)
        self._imports = imported_by(self.file)
        self._timeline = self._new_timeline()
        self._forget_results()
        self._shown: list[ScriptError] = []

    def _new_timeline(self) -> Timeline:
        return Timeline(self.file.path.parent if self.file.path else Path())

    def _forget_results(self) -> None:
        self._index: Index | None = None
        self._resolved: list[ScriptError] | None = None
        self._is_waiting_for_names = False

    def update(self, text: str) -> None:
        """Take the editor's new text, and forget the results that it or a changed import makes stale."""
        if text != self.file.text:
            self.file = ScriptFile(text, self.file.path, self.file.sections)
            self._timeline.keep_what_is_unchanged(self.file.sections)
            self._forget_results()
        before, self._imports = _stamps(self._imports), imported_by(self.file)
        if before != _stamps(self._imports):
            self._timeline = self._new_timeline()
            self._forget_results()

    # Errors

    def resolve(self, should_stop: ShouldStop) -> None:
        """Find the mistakes that need no dry run, which is the quick part of a check."""
        if self._resolved is None:
            statements = statements_of(self.file.sections)
            with self._timeline.after(0, should_stop) as checker:
                resolver = checker.resolver(statements)
                self._resolved = list(resolver.errors(_until(should_stop, st.walk(statements))))
            self._is_waiting_for_names = not resolver.is_complete

    def check(self, should_stop: ShouldStop) -> None:
        """Find every error, by resolving the script and then running it dry."""
        self.resolve(should_stop)
        self._timeline.run(self.file.sections, should_stop)
        if self._is_waiting_for_names:
            with self._timeline.after(len(self.file.sections), should_stop) as checker:
                self._resolved = [*(self._resolved or ()), *checker.errors_in_blocks(statements_of(self.file.sections))]
            self._is_waiting_for_names = False

    def problems(self) -> list[Problem]:
        """Return the errors found so far. Sections that the check has not reached keep the errors that they had."""
        sections, steps = self.file.sections, self._timeline.steps
        not_reached = {id(each.source) for each in sections[len(steps) :]}
        failures = [error for step in steps for error in step.errors]
        failures += (error for error in self._shown if id(error.span.source) in not_reached)
        causes = {
            id(error): section.source.whole().part(section.statements[0].span.start)
            for section, step in zip(sections, steps, strict=False)
            for error in step.errors
            if section.statements
        }
        self._shown = failures
        errors = merged(self.file.source.name, sections, failures, self._resolved or ())
        return [problem_of(error, self.file, causes.get(id(error))) for error in errors]

    # Questions about a place

    def complete(self, offset: int, should_stop: ShouldStop) -> list[tuple[Edit, str]]:
        """Return the edits that could complete the text at this offset, each with its description."""
        line, column = self.file.cursor(offset)
        number, index = self._locate(offset)
        section = self.file.sections[number]
        typed = section.source.text[:index]
        self._timeline.run(self.file.sections[:number], should_stop)
        with self._timeline.after(number, should_stop) as checker:
            view = checker.run.interpreter()
            found = complete(view, typed, game_is_certain=not (checker.run.dice_thrown or "{" in typed))
        starts = {count: self.file.offset(line, max(0, column - count)) for count in {each.replaces for each in found}}
        return [(Edit(Place(self.file, starts[each.replaces], offset), each.text), each.description) for each in found]

    def hover(self, offset: int, should_stop: ShouldStop) -> tuple[str, Place] | None:
        """Return the text to show for the thing at this offset, and the place of that thing."""
        number, index = self._locate(offset)
        self._timeline.run(self.file.sections[: number + 1], should_stop)
        if named := self.index.at(offset):
            symbol, place = named
            declaration = self.index.declaration(symbol)
            text = self._about_troops(place, declaration, number + 1, should_stop) if symbol.kind == "troops" else ""
            if not text and declaration and declaration.mention.declared_by:
                text = hover.about_declaration(declaration.mention.declared_by)
            if text:
                return text, place
        statement = self._statement_at(offset)
        with self._timeline.after(number + 1, should_stop) as checker:
            found = hover.about_statement(checker.run.interpreter(), statement, index) if statement else None
        return (found[0], self.file.place(found[1])) if found and found[0] else None

    def _about_troops(self, name: Place, declaration: Found | None, count: int, should_stop: ShouldStop) -> str:
        """Describe troops as they stand here, or as they stood before the first roll since they were raised."""
        is_own = declaration is not None and declaration.file is self.file
        first = self.file.section_at(declaration.mention.span.line) + 1 if declaration and is_own else 0
        self._timeline.run(self.file.sections[:first], should_stop)
        with self._timeline.after(self._timeline.last_before_dice(first, max(first, count)), should_stop) as checker:
            return hover.about_troops(checker.run.interpreter(), self.file.text[name.start : name.end])

    def definition(self, offset: int) -> Place | None:
        """Return where the name at this offset is declared, or the start of the file that is imported there."""
        if (named := self.index.at(offset)) and (declaration := self.index.declaration(named[0])):
            return declaration.place
        path = path_of(statement, self.file) if (statement := self._statement_at(offset)) else None
        if not (path and os.path.exists(path)):  # noqa: PTH110 - this never raises
            return None
        imported = self._imports.get(path.resolve(), (None, None))[1]
        return Place(imported, 0, 0) if imported else None

    def renamable(self, offset: int) -> tuple[Symbol, Place]:
        if not (named := self.index.at(offset)):
            raise Refusal("there is no name here")
        self.index.require_renamable(named[0])
        return named

    def rename(self, offset: int, name: str, should_stop: ShouldStop) -> list[Edit]:
        """Return the edits that rename the name at this offset, or refuse if they would cause an error.

        The renamed script is checked, as some clashes show only when it is run, such as one with a name in a roster.
        """
        edits = self.index.rename(self.renamable(offset)[0], name)
        if all(edit.place.file is self.file for edit in edits):
            renamed = Document(self.file.path)
            renamed.update(edited(self.file, edits))
            for document in (self, renamed):
                document.check(should_stop)
            known = {self.file.cursor(each.place.start)[0] for each in self.problems()}
            for problem in renamed.problems():
                if renamed.file.cursor(problem.place.start)[0] not in known:
                    raise Refusal(f"with that name, {problem.message.splitlines()[0]}", "choose another")
        return edits

    @property
    def index(self) -> Index:
        self._index = self._index or Index([self.file, *(file for _, file in self._imports.values() if file)])
        return self._index

    def _locate(self, offset: int) -> tuple[int, int]:
        """Return the index of the section that holds this offset, and the offset within that section's source."""
        line, column = self.file.cursor(offset)
        number = self.file.section_at(line)
        source = self.file.sections[number].source
        return number, sum(len(each) + 1 for each in source.text.split("\n")[: line - source.first_line]) + column

    def _statement_at(self, offset: int) -> st.Statement | None:
        """Return the innermost statement at this offset."""
        number, index = self._locate(offset)
        around = [each for each in st.walk(self.file.sections[number].statements) if each.span.touches(index)]
        return around[-1] if around else None


def _stamps(imports: dict[Path, tuple[Stamp, ScriptFile | None]]) -> dict[Path, Stamp]:
    return {path: stamp for path, (stamp, _) in imports.items()}


def _until(should_stop: ShouldStop, statements: Iterator[st.Statement]) -> Iterator[st.Statement]:
    for statement in statements:
        if should_stop():
            raise Interrupted
        yield statement
