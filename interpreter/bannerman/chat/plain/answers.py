"""Reading a line as the answer to a pause. The battle goes on at once, so the line must name its choice."""

from bannerman.chat.plain.troops import Troops
from bannerman.chat.plain.words import classify
from bannerman.engine import players

_YES, _NO, _USE, _PASS = "yes", "no", "use", "pass"


def read_answer(text: str, troops: Troops, *, is_an_order: bool) -> tuple[list[str], bool]:
    """The answers that a line may be, if a pause waits for the speaker, and whether it names one."""
    question = players.question_for(troops.view.game, troops.view.speaker.name) if troops.is_a_players else None
    words = classify(text, troops, troops.lexicon.with_answers) if question else []
    said = {word.value for word in words if word.kind == "ANSWER"}
    if not (question and said) or any(word.kind in ("TALK", "REMARK") or "?" in word.text for word in words):
        return [], False
    named, ways_to_act = sorted(said - {_YES, _NO, _USE}), [each for each in question.answers if each != _PASS]
    if any(word.kind not in ("ANSWER", "COMMA", "STOP", "FILLER", "HEDGE") for word in words):
        return question.answers if named and not is_an_order else [], False
    if not named and _USE in said and len(ways_to_act) == 1:
        named = [each for each in ways_to_act if each.startswith(_USE)]
    if len(named) == 1 and said.isdisjoint((_YES, _USE) if named == [_PASS] else (_NO,)):
        return named, True
    return [_PASS] if said == {_NO} else ways_to_act if said <= {_YES, _USE} else question.answers, False
