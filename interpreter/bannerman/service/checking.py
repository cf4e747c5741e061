"""`bannerman check`: every error that can be found without trusting a roll."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from bannerman.chat.paste import Paste
from bannerman.evaluator.resolver import mistakes
from bannerman.evaluator.saved_code import holds_secrets
from bannerman.event import Event, Listing, Notice
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.script import parse_leniently
from bannerman.language.source import Source, line_numbers
from bannerman.refusal import UnknownName
from bannerman.service.session import Session
from bannerman.text.names import fold

_MOST_ERRORS = 50
_DECLARATION = re.compile(r"/?(?:army|unit|dragon|commander|let|macro) (.*?)(?:[:=(]| joins | from |$)")
_SET_THE_SCENE = ("rules", "commander", "army", "unit", "split", "dragon", "deploy", "import", "let", "call")


@contextmanager
def _rehearsing(session: Session) -> Iterator[None]:
    session.options.rehearsing = True
    with session.all_or_nothing(keep=False):
        # A rehearsal must not show what the real dice will do.
        session.scramble_dice()
        yield
    session.options.rehearsing = False


def describe_paste(paste: Paste, session: Session) -> list[Event]:
    """What was understood, for the game master to look over."""
    found: dict[bool, list[list[str]]] = {False: [], True: []}
    with session.looking() as view:
        for first, order in zip(line_numbers(order.span for order in paste.orders), paste.orders, strict=True):
            lines = enumerate(order.span.text.split("\n"), first)
            found[holds_secrets(view.state, (order,))] += ([f"line {number}", text] for number, text in lines)
    skipped = [[f"line {each.line}", each.because, each.text] for each in paste.not_run]
    listings = [
        Listing("Orders found", found[False]),
        Listing("Secret orders found", found[True], secret=True),
        Listing("Not run", skipped, secret=True),
    ]
    return [*(each for each in listings if each.rows), *([] if paste.orders else [Notice("No orders were found.")])]


def rehearse_paste(paste: Paste, session: Session) -> None:
    """Raise the error that running the paste would, unless it depends on the dice."""
    with _rehearsing(session):
        try:
            session.play(paste.orders)
        except ScriptError as error:
            if error.certain or not session.random_dice:
                raise


def check(sources: list[Source], session: Session, first: st.Block = ()) -> list[ScriptError]:
    """Rehearse the scripts, going on after each error, and keep nothing."""
    with _rehearsing(session):
        session.play(first)
        checker = _Checker(session)
        return [error for source in sources for error in checker.errors_in(source)]


class _Checker:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._on_course = True
        """False once a statement that others build on has failed."""
        self._undeclared: list[str] = []
        """The start of each failed declaration, which holds the name that it would have made."""

    def errors_in(self, source: Source) -> list[ScriptError]:
        statements, errors = parse_leniently(source)
        for error in errors:
            self._note_failure(error.span.source.text.split("\n")[error.line - 1])
        first_unread = min((error.span.start - error.column + 1 for error in errors), default=None)
        for statement in statements:
            self._on_course &= first_unread is None or statement.span.start < first_unread
            errors += self._rehearse(statement) if len(errors) < _MOST_ERRORS else []
        with self._session.looking() as run:
            nested = (inner for outer in statements for inner in st.walk([outer]) if inner is not outer)
            errors += [error for error in mistakes(run, nested, statements) if error.certain and self._is_news(error)]
        one_a_line = {(error.span.source.name, error.line): error for error in reversed(errors)}
        return sorted(one_a_line.values(), key=lambda error: (error.span.source.name != source.name, error.line))

    def _rehearse(self, statement: st.Statement) -> list[ScriptError]:
        """Once the game may not be as it will really be, only errors that hold whatever happens count."""
        try:
            self._session.play([statement])
        except ScriptError as error:
            as_it_will_be = self._on_course and not self._session.random_dice
            counts = (error.certain or as_it_will_be) and self._is_news(error)
            self._on_course &= statement.verb not in _SET_THE_SCENE
            self._note_failure(statement.span.text)
            return [error] if counts else []
        return []

    def _note_failure(self, text: str) -> None:
        if declaration := _DECLARATION.match(fold(text)):
            self._undeclared.append(declaration[1])

    def _is_news(self, error: ScriptError) -> bool:
        """A name is no news if it is unknown only because its declaration has an error of its own."""
        unknown = error.refusal
        return not (isinstance(unknown, UnknownName) and any(fold(unknown.name) in each for each in self._undeclared))
