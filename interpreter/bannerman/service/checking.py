"""`bannerman check`: every error that can be found without trusting a roll.

The resolver finds what can be found from the text. Some errors depend on how the game stands, such as an order
to a sub unit that is paired; a dry run finds those, as far as the dice leave them certain.
"""

import re
from collections.abc import Iterable, Iterator
from copy import copy

from msgspec import Struct

from bannerman.engine.state import Speaker
from bannerman.engine.verbs import Trait
from bannerman.evaluator.resolver import Resolver, declared_names
from bannerman.evaluator.saved_code import how_to_call
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.sections import Section, parse_sections
from bannerman.language.source import Source
from bannerman.refusal import UnknownName
from bannerman.service.run import Run
from bannerman.text.names import fold
from bannerman.text.spelling import did_you_mean

_MOST_ERRORS = 50
_BEFORE_A_STATEMENT = re.compile(r"(?:.*(?:;|(?<![@?&])\{))?\s*(?:as\s[^:]*:\s*)?", re.I)
DICE_FOR_CHECKING = "check"
"""The key is fixed, so that one script always gives the same errors."""


def check(run: Run, sources: list[Source], first: st.Block, speaker: Speaker) -> list[ScriptError]:
    """Return the errors in these scripts, were the statements `first` run before them."""
    run = run.fork(dice=DICE_FOR_CHECKING, dry_run=True)
    run.play(first)
    checker = Checker(run, speaker)
    return [error for source in sources for error in _errors_in(source, checker)]


def _errors_in(source: Source, checker: "Checker") -> list[ScriptError]:
    sections = parse_sections(checker.run.catalog.parser, source)
    statements = statements_of(sections)
    resolver = checker.resolver(statements)
    resolved = list(resolver.errors(st.walk(statements)))
    failures = [error for section in sections for error in checker.errors(section)]
    if not resolver.is_complete:
        resolved += checker.errors_in_blocks(statements)
    return merged(source.name, sections, failures, resolved)


def statements_of(sections: list[Section]) -> st.Block:
    return tuple(statement for section in sections for statement in section.statements)


def merged(
    name: str, sections: list[Section], failures: list[ScriptError], resolved: Iterable[ScriptError]
) -> list[ScriptError]:
    """Return one error for each line: the parser's, or else the dry run's, or else the resolver's."""
    errors = [*failures[:_MOST_ERRORS], *(error for section in sections for error in section.errors)]
    errors += (error for error in resolved if error.certain)
    one_a_line = {(error.span.source.name, error.line): error for error in reversed(errors)}
    return sorted(one_a_line.values(), key=lambda error: (error.span.source.name != name, error.line))


def with_plain_hint(error: ScriptError, run: Run, speaker: Speaker, *, has_run: bool = True) -> ScriptError:
    """Where an error is in a plain order or a macro without its slash, hint at the statement for it.

    Unless the script `has_run` up to that line, the lines before it are tried first.
    """
    span, source = error.span, error.span.source
    lead = _BEFORE_A_STATEMENT.match(source.plain, span.line_start, span.start)
    assert lead, "it matches even an empty text"
    start = lead.end()
    written = re.split(r"[;#}\n]", source.text[start:], maxsplit=1)[0].rstrip()
    # An unknown name in a block is more likely a slip, and its error already has the better hint.
    is_misread = error.refusal is None or (isinstance(error.refusal, UnknownName) and start == span.line_start)
    if not (is_misread and written[:1].isalpha()):
        return error
    from bannerman.service.intake.previewing import plain_meaning

    if error.refusal is None and span.start == start:
        error.hint = how_to_call(run.view_for(speaker), written) or error.hint
    earlier = Source("" if has_run else source.text[: span.line_start], source.name, folder=source.folder)
    before = statements_of([each for each in parse_sections(run.catalog.parser, earlier) if not each.errors])
    if meaning := plain_meaning(run, speaker, before, written):
        error.hint, error.notes = did_you_mean(written, [meaning]), []
    return error


class Checker(Struct):
    """Runs statements on a fork, going on after each error."""

    run: Run
    speaker: Speaker
    is_on_course: bool = True
    """False once a statement that others may build on has failed."""
    may_have_freed_names: bool = False
    """True once a `disband` or a `rename` has failed, which with other dice may succeed."""
    undeclared: frozenset[str] = frozenset()
    """The names that failed statements would have made. Using one is not reported as a further error."""

    def resolver(self, statements: st.Block) -> Resolver:
        return Resolver(self.run.view_for(self.speaker), statements, also_declared=self.undeclared)

    def errors_in_blocks(self, statements: st.Block) -> list[ScriptError]:
        """Return the resolver's errors inside blocks. Call it after the dry run, when every declared name is known."""
        nested = (inner for outer in statements for inner in st.walk([outer]) if inner is not outer)
        return list(self.resolver(statements).errors(nested, all_declared=True))

    def errors(self, section: Section) -> Iterator[ScriptError]:
        """Run each statement, and yield the errors that would also happen with the real dice."""
        for error in section.errors:
            if (hinted := with_plain_hint(copy(error), self.run, self.speaker)).hint != error.hint:
                yield hinted
        for statement in section.statements:
            if any(isinstance(each, st.Unread) for each in st.walk([statement])):
                self._failed(statement)
                continue
            try:
                self.run.execute(statement, self.speaker)
            except ScriptError as error:
                as_it_will_be = self.is_on_course and not self.run.keys_drawn_from
                unknown = fold(error.refusal.name) if isinstance(error.refusal, UnknownName) else None
                may_be_free = self.may_have_freed_names and declared_names(self.run.catalog, statement)
                if (error.certain or as_it_will_be) and unknown not in self.undeclared and not may_be_free:
                    yield with_plain_hint(error, self.run, self.speaker)
                self._failed(statement)

    def _failed(self, statement: st.Statement) -> None:
        """Note that later errors may only follow from this statement's failure."""
        verb = self.run.catalog.verbs.get(statement.verb)
        self.is_on_course &= bool(verb and (verb.plan or verb.traits & (Trait.TALKS | Trait.LOOKS)))
        for each in st.walk([statement]):
            self.may_have_freed_names |= each.verb in ("disband", "rename")
            made = [*declared_names(self.run.catalog, each), *([each.name] if isinstance(each, st.Macro) else [])]
            made += [each.word] if isinstance(each, st.Valued) and each.verb == "let" else []
            if new := {fold(name) for name in made if isinstance(name, str)} - self.undeclared:
                self.undeclared |= new
