"""Reading a line as the answer to a pause. The battle goes on at once, so the line must name its choice."""

from bannerman.chat.plain.troops import Troops
from bannerman.chat.plain.words import classify
from bannerman.engine import players

_YES, _NO, _USE, _PASS = "yes", "no", "use", "pass"


def read_answer(text: str, troops: Troops, *, is_an_order: bool) -> tuple[list[str], bool]:
    """Return the answers that a line may be to a pause in the speaker's battle, and whether it names one."""
    game, name = troops.view.game, troops.view.speaker.name
    question = players.question_for(game, name) if troops.is_a_players else None
    battles = players.battles_of(game.campaign, name) if troops.is_a_players else []
    is_paused = question or any(game.campaign.battles[number].question for number in battles)
    words = classify(text, troops, troops.lexicon.with_answers) if is_paused else []
    said = {word.value for word in words if word.kind == "ANSWER"}
    if not said or any(word.kind in ("TALK", "REMARK") or "?" in word.text for word in words):
        return [], False
    named = sorted(said - {_YES, _NO, _USE})
    is_only_an_answer = all(word.kind in ("ANSWER", "COMMA", "STOP", "FILLER", "HEDGE") for word in words)
    if not question:
        # It is given, so that its refusal says whom the battle is paused for. A bare "yes" is only talk.
        is_meant = is_only_an_answer and not is_an_order and bool(named or _USE in said)
        return (named[:1] or [_PASS], True) if is_meant else ([], False)
    ways_to_act = [each for each in question.answers if each != _PASS]
    if not is_only_an_answer:
        return question.answers if named and not is_an_order else [], False
    if not named and _USE in said and len(ways_to_act) == 1:
        named = [each for each in ways_to_act if each.startswith(_USE)]
    if len(named) == 1 and said.isdisjoint((_YES, _USE) if named == [_PASS] else (_NO,)):
        return named, True
    return [_PASS] if said == {_NO} else ways_to_act if said <= {_YES, _USE} else question.answers, False
