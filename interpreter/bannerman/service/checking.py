"""`bannerman check`: every error that can be found without trusting a roll.

The resolver finds what can be found from the text. Some errors depend on how the game stands, such as an order
to a sub unit that is paired; a dry run finds those, as far as the dice leave them certain.
"""

from collections.abc import Iterator
from itertools import islice

from bannerman.engine.state import Speaker
from bannerman.evaluator.resolver import Resolver, declared_names
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.recovery import parse_leniently
from bannerman.language.source import Source
from bannerman.refusal import UnknownName
from bannerman.service.run import Run
from bannerman.text.names import fold

_MOST_ERRORS = 50


def check(run: Run, sources: list[Source], first: st.Block, speaker: Speaker) -> list[ScriptError]:
    run.make_dry()
    run.play(first)
    dry_run = _DryRun(run, speaker)
    return [error for source in sources for error in _errors_in(run, source, dry_run)]


def _errors_in(run: Run, source: Source, dry_run: "_DryRun") -> list[ScriptError]:
    statements, errors = parse_leniently(run.catalog.parser, source)
    with (view := run.interpreter()).speaking(dry_run.speaker):
        resolver = Resolver(view, statements, also_declared=dry_run.undeclared)
        resolved = list(resolver.errors(st.walk(statements)))
    errors += islice(dry_run.errors(statements), _MOST_ERRORS)
    if not resolver.is_complete:
        nested = (inner for outer in statements for inner in st.walk([outer]) if inner is not outer)
        with (view := run.interpreter()).speaking(dry_run.speaker):
            resolved += Resolver(view, statements, also_declared=dry_run.undeclared).errors(nested, all_declared=True)
    errors += (error for error in resolved if error.certain)
    one_a_line = {(error.span.source.name, error.line): error for error in reversed(errors)}
    return sorted(one_a_line.values(), key=lambda error: (error.span.source.name != source.name, error.line))


class _DryRun:
    def __init__(self, run: Run, speaker: Speaker) -> None:
        self.speaker = speaker
        self._run = run
        self._on_course = True
        """False once a statement that others may build on has failed."""
        self.undeclared: set[str] = set()
        """The names that failed statements would have made. It is no news that they are unknown."""

    def errors(self, statements: st.Block) -> Iterator[ScriptError]:
        for statement in statements:
            if any(isinstance(each, st.Unread) for each in st.walk([statement])):
                self._failed(statement)
                continue
            try:
                self._run.execute(statement, self.speaker)
            except ScriptError as error:
                as_it_will_be = self._on_course and not self._run.keys_drawn_from
                unknown = fold(error.refusal.name) if isinstance(error.refusal, UnknownName) else None
                if (error.certain or as_it_will_be) and unknown not in self.undeclared:
                    yield error
                self._failed(statement)

    def _failed(self, statement: st.Statement) -> None:
        verb = self._run.catalog.verbs.get(statement.verb)
        self._on_course &= bool(
            verb and (verb.plan or verb.topic == "Chat" or verb.key in ("print", "assert", "status"))
        )
        for each in st.walk([statement]):
            made = [*declared_names(self._run.catalog, each), *([each.name] if isinstance(each, st.Macro) else [])]
            made += [each.word] if isinstance(each, st.Valued) and each.verb == "let" else []
            self.undeclared.update(fold(name) for name in made if isinstance(name, str))
