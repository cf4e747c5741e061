"""Reading plain English as orders or talk. A reading is sure only if it accounts for every word of its line."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import chain, islice, product

from msgspec import Struct

from bannerman import limits
from bannerman.chat.plain.calls import Calls
from bannerman.chat.plain.meaning import MOST_OFFERS, Cancellation, Sense
from bannerman.chat.plain.message import OrderCollector
from bannerman.chat.plain.troops import OWN, TroopNames
from bannerman.chat.plain.words import classify
from bannerman.engine import players
from bannerman.evaluator.context import Context
from bannerman.language.plain import NAMES, NO_WORD, Word
from bannerman.text.characters import TO_PLAIN

_YES, _NO, _USE, _PASS = "yes", "no", "use", "pass"
_NO_OR_SORRY = ("no", "sorry", "sry")
_AROUND_A_VALUE = ("RETRACT", "FILLER", "HEDGE", "COMMA", "STOP", "PREPOSITION")


class Plain(Struct):
    """What a line means. With no statements and no doubt, the line is talk."""

    statements: list[str] = []
    """Its one best reading, a statement each."""
    is_sure: bool = True
    """If not, the statements are only a draft."""
    doubt: str = ""
    """Why it is not taken. It then has no statements."""
    offers: list[str] = []
    """What a line with a doubt may mean. Each stands for the whole line, and may yet be refused by the rules."""
    takes_back: bool = False
    """Whether it is only a change of mind, such as "scratch that"."""
    cancellation: Cancellation | None = None
    corrects_a_call: bool = False
    """Whether it calls a macro with a change of mind, as in "no wait, we hire 200 men"."""


class PlainReader:
    """Reads one speaker's plain English. It is valid only while the field stays as it is."""

    def __init__(self, view: Context) -> None:
        self._view = view
        self.has_open_battle = bool(view.game.campaign.open_battles)

    @cached_property
    def _troops(self) -> TroopNames:
        return TroopNames(self._view)

    @cached_property
    def calls(self) -> Calls:
        return Calls(self._view, self._is_a_battle_order)

    def _is_a_battle_order(self, text: str) -> bool:
        message = OrderCollector(self._troops)
        message.read(self._troops.with_nouns(classify(text, self._troops)), [], introduces=False, is_exact=False)
        return any(sense.readings for sense in message.lines[0])

    def _words_and_calls(self, text: str) -> tuple[list[Word], list[Sense]]:
        """Return a line's words and its calls of macros. A word of the class CALL holds the index of each call."""
        troops, text, words, place = self._troops, text.translate(TO_PLAIN), list[Word](), 0
        calls = list(self.calls.read(text)) if troops.is_a_players else []
        for index, call in enumerate(calls):
            gist = [word for word in classify(call.gist, troops) if word.kind in (*NAMES, "WE", "DEED", "COMMA")]
            words += classify(text[place : call.start], troops)
            deed = Word("DEED", f"/{call.name}")
            denial = Word("RETRACT", "correction", "cancel" if call.cancels else "")
            words += [*gist, deed, Word("CALL", str(index))] if call.sense else [denial, deed]
            place = call.end
        words += classify(text[place:], troops)
        if troops.is_a_players and not calls and (macro := self._corrected_call(words)):
            said = [word for word in words if word.kind == "RETRACT"]
            words = [*said, Word("RETRACT", "correction"), Word("DEED", f"/{macro}")]
        return troops.with_nouns(words), [call.sense or Sense() for call in calls]

    def _corrected_call(self, words: list[Word]) -> str:
        """Return the name of the macro whose value a line corrects, as "sorry, I meant Riverrun" does, or ""."""
        if not any(word.kind == "RETRACT" or word.text in _NO_OR_SORRY for word in words):
            return ""
        value = " ".join(word.text for word in words if word.kind not in _AROUND_A_VALUE and word.text != "no")
        return self.calls.with_the_value(value) if value else ""

    @cached_property
    def _is_paused(self) -> bool:
        """Whether the speaker is a player who is being asked a question, or whose battle is paused for one."""
        game, name = self._view.game, self._view.speaker.name
        if not self._troops.is_a_players:
            return False
        battles = (game.campaign.battles[number] for number in players.battles_of(game.campaign, name))
        return bool(players.question_for(game, name)) or any(each.question for each in battles)

    def read(self, text: str) -> Plain:
        return self.read_message([text])[0]

    def read_message(self, lines: Sequence[str], exact: Collection[int] = ()) -> list[Plain]:
        """Read each line in the light of the others. `exact` holds the places of lines that are statements already."""
        message, corrections, has_retracted = OrderCollector(self._troops), list[int](), False
        for place, text in enumerate(lines):
            words, calls = self._words_and_calls(text if len(text) <= limits.PLAIN_LINE_CHARACTERS else "")
            message.read(words, calls, introduces=text.rstrip("*_ ").endswith((":", ",")), is_exact=place in exact)
            retracts = any(word.kind == "RETRACT" for word in words)
            corrections += [place] if calls and (has_retracted or retracts or _opens_with_no(words)) else []
            has_retracted = retracts and not calls
        plains = [self._plain(text, senses) for text, senses in zip(lines, message.lines, strict=True)]
        for place in corrections:
            plains[place].corrects_a_call = True
        return [Plain(doubt=message.lines[at][0].doubt) if at in exact else each for at, each in enumerate(plains)]

    def is_label(self, words: str) -> bool:
        """Return whether these words before a colon are a label, such as "Orders", and not a speaker."""
        found = classify(words, self._troops)
        has_a_label = any(word.value == "label" or word.kind in ("DEED", "RETRACT", "SUPPOSE") for word in found)
        return has_a_label and not any(word.kind == "UNKNOWN" or word.is_mended for word in found)

    def names_troops(self, text: str) -> bool:
        return any(word.kind in (*NAMES, "ALL") and not word.is_mended for word in classify(text, self._troops))

    def is_own_troops(self, text: str) -> bool:
        """Return whether these words are just a name of the speaker's troops. A leader's may be a name in chat."""
        troops, words = self._troops, classify(text, self._troops)
        if len(words) != 1 or words[0].kind not in ("NAME", "ARMY") or words[0].is_mended:
            return False
        return words[0].value not in troops.leaders and {*map(troops.whose, troops.named(words[0]))} == {OWN}

    def _plain(self, text: str, senses: list[Sense]) -> Plain:
        if len(text) > limits.PLAIN_LINE_CHARACTERS:
            return Plain(doubt=f"it is longer than the limit of {limits.PLAIN_LINE_CHARACTERS:,} characters")
        ways, doubts = _ways_to_read(senses), [sense.doubt for sense in senses if sense.doubt]
        answers, is_named = self._answers_to_a_pause(text, is_an_order=bool(ways))
        if is_named:
            return Plain(answers)
        if answers:
            return Plain(doubt="it does not name one answer to the pause", offers=answers)
        if doubts or len(ways) > 1:
            has_gap = any(sense.doubt and not sense.readings for sense in senses)
            offers = [] if has_gap else [one_line(way) for way in ways]
            return Plain(doubt=[*doubts, "it can be read in more than one way"][0], offers=offers)
        cancellations = [sense.cancellation for sense in senses if sense.cancellation]
        cancellation = min(cancellations, key=lambda each: each.form == "deny order", default=None)
        if not ways:
            return Plain(takes_back=any(sense.takes_back for sense in senses), cancellation=cancellation)
        # In "That's it, we surrender", nobody says that they are ready. One who does is ready after their orders.
        is_ready = ways[0][-1] == "ready" or any(
            each.is_sure and _ways_to_read([each]) == [["ready"]] for each in senses
        )
        statements = [each for each in ways[0] if each != "ready"] + ["ready"] * is_ready
        is_sure = statements == ways[0] and all(sense.is_sure for sense in senses)
        return Plain(statements, is_sure, cancellation=cancellation)

    def _answers_to_a_pause(self, text: str, *, is_an_order: bool) -> tuple[list[str], bool]:
        """Return the answers that a line may be to a pause in the speaker's battle, and whether it names one."""
        if not self._is_paused:
            return [], False
        words = classify(text, self._troops, self._troops.lexicon.with_answers)
        said = {word.value for word in words if word.kind == "ANSWER"}
        if not said or any(word.kind in ("TALK", "REMARK") or "?" in word.text for word in words):
            return [], False
        named = sorted(said - {_YES, _NO, _USE})
        is_only_an_answer = all(word.kind in ("ANSWER", "COMMA", "STOP", "FILLER", "HEDGE") for word in words)
        if not (question := players.question_for(self._view.game, self._view.speaker.name)):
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


def _opens_with_no(words: list[Word]) -> bool:
    """Return whether a line starts like "no, we…" or "sorry, we…", and not like "sorry for the wait"."""
    first, second, *_ = *(word for word in words if word.kind != "COMMA"), NO_WORD, NO_WORD
    return first.text in _NO_OR_SORRY and second.kind in ("NOUN", "DEED")


def _ways_to_read(senses: list[Sense]) -> list[list[str]]:
    """Return each way to read a whole line. Of two orders that exclude each other, a way has only one."""
    ways: dict[tuple[str, ...], None] = {}
    for choice in islice(product(*(sense.readings for sense in senses if sense.readings)), MOST_OFFERS):
        rivals: dict[tuple[str, ...], dict[str, None]] = {}
        for order in chain(*choice):
            rivals.setdefault(order.slot, {})[order.statement] = None
        ways |= {tuple(dict.fromkeys(way)): None for way in islice(product(*rivals.values()), MOST_OFFERS) if way}
    return [list(way) for way in ways][:MOST_OFFERS]


def one_line(statements: Sequence[str]) -> str:
    """Join statements into one line. A standing order gets braces, or it would be unclear where it ends."""
    return "; ".join([*(re.sub(r"^(when .*): (.*)", r"\1 { \2 }", each) for each in statements[:-1]), *statements[-1:]])
