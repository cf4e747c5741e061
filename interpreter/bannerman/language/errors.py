"""The error that a script can have, and how it is shown."""

from collections.abc import Iterator
from contextlib import contextmanager

from bannerman.event import Event
from bannerman.language.source import Span
from bannerman.refusal import Mistake, Refusal
from bannerman.text.characters import printable, width

_EXCERPT = 100
_MOST_NOTES = 4


class ScriptError(Exception):
    """An error in a script: what is wrong, where, and what to do about it. `str()` gives the whole message."""

    def __init__(self, message: str, span: Span, hint: str = "", *, certain: bool = True) -> None:
        super().__init__(message)
        self.message = message
        self.span = span
        self.hint = hint
        self.certain = certain
        """Whether it would be an error however the dice fell."""
        self.refusal: Refusal | None = None
        self.notes: list[str] = []
        self.withheld = ""
        """The true reason, if only the game master may be told it."""
        self.events: list[Event] = []
        """What the script did before the error."""
        self.stands = False
        """Whether that has been kept although the run is otherwise saved whole or not at all, as it threw dice."""
        self.half_done = 0
        """The number, in the order run, of a statement that it stopped in the middle of changing troops."""

    def __reduce__(self) -> tuple[object, ...]:
        """Allow pickling, as an error in a trial for the odds may come back from another process."""
        return type(self), (self.message, self.span), vars(self)

    @classmethod
    def of(cls, refusal: Refusal, span: Span) -> "ScriptError":
        """Return a refusal as an error at this place."""
        error = cls(refusal.message, span, refusal.hint, certain=isinstance(refusal, Mistake))
        error.refusal = refusal
        return error

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def column(self) -> int:
        return self.span.column

    def note_caller(self, what: str, caller: Span) -> None:
        """Add a note of a call that led here. Only a few are kept, and the last is always the outermost."""
        note = f"{what} {caller}"
        if note not in self.notes:
            self.notes[_MOST_NOTES:] = [note]

    def move_into(self, origin: Span) -> "ScriptError":
        """Move the error from a formula that was parsed by itself to that formula's place in the script."""
        formula = self.span.source.text
        offset = origin.text.find(formula)
        if offset >= 0:
            self.span = origin.part(offset + self.span.start, offset + self.span.end)
        else:
            self.span = origin
            self.notes.append(f"the formula came to {formula[:_EXCERPT]}")
        return self

    def __str__(self) -> str:
        number = str(self.line)
        margin = " " * len(number)
        before, marked, after = self.excerpt()
        lines = [
            f"error: {self.message}",
            f" {margin}--> {self.span}",
            f" {margin} |",
            f" {number} | {before}{marked}{after}".rstrip(),
            f" {margin} | {' ' * width(before)}{'^' * max(1, width(marked))}",
            *(f" {margin} = {remark}" for remark in [self.hint, *self.notes] if remark),
        ]
        return printable("\n".join(lines))

    def excerpt(self) -> tuple[str, str, str]:
        """Return its line in three parts: before the place, the place, and after it."""
        text, start = self.span.source.text.replace("\t", " "), self.span.start
        before = text[self.span.line_start : start]
        rest = text[start : start + 2 * _EXCERPT].partition("\n")[0]
        length = min(self.span.end - start, _EXCERPT)
        return before if len(before) <= _EXCERPT else "…" + before[-40:], rest[:length], rest[length:]


class pointing_at:
    """A context manager that turns a refusal into an error at this place. It is a class for speed."""

    def __init__(self, span: Span) -> None:
        self._span = span

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if isinstance(error, Refusal):
            raise ScriptError.of(error, self._span) from None


@contextmanager
def formula_at(origin: Span) -> Iterator[None]:
    """Move any error in a formula that is parsed by itself to the formula's place in the script."""
    try:
        yield
    except ScriptError as error:
        raise error.move_into(origin) from None


class Unfinished(ScriptError):
    """The error for text that stops inside a block or after a comma, so that more lines could complete it."""
