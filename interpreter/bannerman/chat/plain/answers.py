"""Reading a line as the answer to a pause. The battle goes on at once, so the line must name its choice."""

from collections.abc import Sequence

from bannerman.language.plain import Word

_YES, _NO, _USE = "yes", "no", "use"
_PASS = "pass"
NO_ANSWER = "it does not name one answer to the pause"
_ASIDES = ("interjections", "people", "request", "times")


def read_answer(words: Sequence[Word], choices: Sequence[str]) -> tuple[list[str], str] | None:
    """The answers that it may be, and why it is a question if it is; or None if the line is no answer."""
    meaningful = [word for word in words if not _is_an_aside(word)]
    if not meaningful or any(word.kind != "ANSWER" for word in meaningful):
        return None
    said = {word.value for word in meaningful}
    named = sorted(said - {_YES, _NO, _USE})
    ways_to_act = [each for each in choices if each != _PASS]
    if not named and _USE in said and len(ways_to_act) == 1:
        named = [each for each in ways_to_act if each.startswith(_USE)]
    if len(named) == 1 and said.isdisjoint((_YES, _USE) if named == [_PASS] else (_NO,)):
        return named, ""
    return [_PASS] if said == {_NO} else ways_to_act if said <= {_YES, _USE} else list(choices), NO_ANSWER


def _is_an_aside(word: Word) -> bool:
    return word.kind == "COMMA" or (word.kind, word.value) == ("STOP", "") or word.value in _ASIDES
