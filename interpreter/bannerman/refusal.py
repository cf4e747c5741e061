"""How a layer that knows nothing of scripts says no."""


class Refusal(Exception):
    """The rules, the dice or a limit forbid something. The caller knows which line asked."""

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
    """The speaker has no right to do or to know this."""


class Unconfirmed(Mistake):
    """A grave order in text that may be forged or misread. The message says what it would do."""


class NotCounted(Mistake):
    """A line that is refused, but leaves nothing for the round to wait for."""


class AssertFailed(Refusal):
    """A script's own check."""


class Interrupted(Exception):
    """Work has been given up, as its result is no longer wanted."""
