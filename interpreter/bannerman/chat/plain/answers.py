"""Reading a line as the answer to a pause. The battle goes on at once, so the line must name its choice."""

from collections.abc import Sequence

from bannerman.language.plain import Word

YES, NO = "yes", "no"
_PASS = "pass"
_ASIDES = ("interjections", "people", "request", "times")


def read_answer(words: Sequence[Word], choices: Sequence[str]) -> tuple[list[str], str] | None:
    """The answers that it may be, and why it is a question if it is; or None if the line is no answer."""
    meaningful = [word for word in words if not _is_an_aside(word)]
    if not meaningful or any(word.kind != "ANSWER" for word in meaningful):
        return None
    said = {word.value for word in meaningful}
    named = [each for each in dict.fromkeys(word.value for word in meaningful) if each not in (YES, NO)]
    if len(named) == 1 and (YES if named == [_PASS] else NO) not in said:
        return named, ""
    if said == {YES}:
        choices = [each for each in choices if each != _PASS]
    return [_PASS] if said == {NO} else list(choices), "it does not name one answer to the pause"


def _is_an_aside(word: Word) -> bool:
    return word.kind == "COMMA" or (word.kind, word.value) == ("STOP", "") or word.value in _ASIDES
