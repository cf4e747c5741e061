"""The errors that the rules raise. They name no line of a script: the interpreter adds that."""


class Refusal(Exception):
    """Something that the rules, the dice or a limit forbid."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint


class Mistake(Refusal):
    """A refusal that no roll of the dice could have changed, so `check` may report it."""


class UnknownName(Mistake):
    """A formation, a commander, a variable or a macro that does not exist."""

    def __init__(self, name: str, message: str, hint: str) -> None:
        super().__init__(message, hint)
        self.name = name
        self.args = (name, message, hint)


class Incomplete(Refusal):
    """An order that would be legal if it also named who is to carry it out."""


class Forbidden(Mistake):
    """Something that the speaker has no right to do or to know."""


class RoundLocked(Forbidden):
    """A player's change while a round of theirs is undone. The reason is no secret."""


class Unconfirmed(Mistake):
    """An order that needs `confirm`, as its text may be forged or misread. The message says what it would do."""


class NotCounted(Mistake):
    """A player's line that is refused, and that the round does not wait for them to correct."""


class NoFolder(Mistake):
    """Text that names a file, but comes from no folder. Each app has its own way to take files."""


class Runaway(Mistake):
    """Events have multiplied past their limit. It stops the statement that set them going, and not only one event."""


class AssertFailed(Refusal):
    """An `assert` statement whose condition was false."""

    has_fixed_words = False
    """Whether its message holds no value, and so no secret."""


class Interrupted(Exception):
    """Raised to stop work whose result is no longer wanted."""
