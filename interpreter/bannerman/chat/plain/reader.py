"""Reading a line of plain English as orders, a question or talk. A misread is far worse than a question."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from bannerman.chat.plain.answers import NO_ANSWER, read_answer
from bannerman.chat.plain.clauses import sentences
from bannerman.chat.plain.doubts import BESIDE, UNCHECKABLE
from bannerman.chat.plain.lexicon import NAMES, lexicon
from bannerman.chat.plain.line import TAKEN_BACK, Findings, Line
from bannerman.chat.plain.meaning import Given
from bannerman.chat.plain.offers import Part, offers_for
from bannerman.chat.plain.offers import one_line as one_line
from bannerman.chat.plain.troops import Troops
from bannerman.chat.plain.words import Classifier
from bannerman.engine import players
from bannerman.evaluator.context import Context
from bannerman.events.field import Question
from bannerman.language.plain import Word

_CORRECTION = re.compile(r"\*\w[^*]{0,20}|[^*]{0,20}\w\*")
"""How people mend a word of their last line: *right"""
_PAUSES = ("COMMA", "STOP")
_CONDITION = re.compile(r"\b(?:if|unless|when|once|in case|provided|should)\b", re.I)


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


class PlainReader:
    """For one speaker, while the field stays as it is."""

    def __init__(self, view: Context) -> None:
        self.lexicon = lexicon(view.game.book.folder)
        self.troops = Troops(view)
        self._classifier = Classifier(self.lexicon, self.troops.phrases, self.troops.has_sub_unit)
        self._question = players.question_for(view.game, view.speaker.name) if view.speaker.role == "player" else None

    def read(self, text: str) -> Plain:
        return _as_plain(self._findings(text))

    def read_message(self, lines: Sequence[str], exact: Collection[int] = ()) -> list[Plain]:
        """Read each line in the light of the others. `exact` holds the places of lines that are statements already."""
        found = [self._findings("" if place in exact else text) for place, text in enumerate(lines)]
        plains = [_as_plain(each) for each in found]
        last_retraction = max((place for place, each in enumerate(plains) if each.takes_back), default=-1)
        for place, each in enumerate(found):
            if place not in exact and each.statements in ([], ["ready"]):
                continue
            beside = [near for near in (place - 1, place + 1) if 0 <= near < len(lines) and not found[near].statements]
            introduces = any(lines[near].endswith(":") and _CONDITION.search(lines[near]) for near in beside)
            is_for_now = not all(text.startswith("when ") for text in each.statements or [lines[place]])
            if is_for_now and (introduces or any(found[near].sets_a_condition for near in beside)):
                plains[place] = Plain(doubt=UNCHECKABLE)
            elif place < last_retraction:
                plains[place] = Plain(doubt=TAKEN_BACK)
            elif self.troops.has_a_side and any(found[near].is_a_fragment for near in beside):
                plains[place] = Plain(doubt=BESIDE)
        return plains

    def is_label(self, words: str) -> bool:
        """Whether these words before a colon are a label, such as "Orders", and not a speaker."""
        found = self._classifier.classify(words)
        has_a_label = any(word.value == "label" or word.kind == "DEED" for word in found)
        return has_a_label and all(word.kind != "UNKNOWN" for word in found)

    def names_troops(self, text: str) -> bool:
        return any(word.kind in (*NAMES, "ALL") for word in self._classifier.classify(text))

    def _findings(self, text: str) -> Findings:
        if self._question and (answer := self._as_an_answer(text, self._question)):
            return answer
        plain = self._as_orders(text)
        plain.takes_back |= bool(_CORRECTION.fullmatch(text)) or [word.text for word in plain.words] == ["wait"]
        return _answer(self._question.answers, NO_ANSWER, plain.words) if self._question and plain.doubt else plain

    @cached_property
    def _classifier_of_answers(self) -> Classifier:
        with_answers = replace(self.lexicon, phrases=self.lexicon.phrases | self.lexicon.answers)
        return Classifier(with_answers, {}, self.troops.has_sub_unit)

    def _as_an_answer(self, text: str, question: Question) -> Findings | None:
        words = self._classifier_of_answers.classify(text)
        answer = read_answer(words, question.answers)
        return _answer(*answer, words) if answer else None

    def _as_orders(self, text: str) -> Findings:
        words, line = self._classifier.classify(text), Line(self.lexicon, self.troops)
        if any(word.value == "you" for word in words) and self._calls_own_troops(words):
            words = [word for word in words if word.value != "you"]
        for own_words, sentence in sentences(words, self.lexicon):
            line.read(own_words, sentence)
        return line.result(words)

    def _calls_own_troops(self, words: list[Word]) -> bool:
        padded = [Word("STOP"), *(word for word in words if word.kind != "FILLER"), Word("STOP")]
        triples = zip(padded, padded[1:], padded[2:], strict=False)
        return bool(self.troops.own_among([word for a, word, b in triples if a.kind in _PAUSES and b.kind in _PAUSES]))


def _as_plain(found: Findings) -> Plain:
    if not found.doubt:
        return Plain(found.statements, takes_back=found.takes_back and not found.statements)
    offers = offers_for([] if found.has_unread_condition else found.parts, lambda _: True)
    return Plain(doubt=found.doubt, offers=offers.lines, takes_back=found.takes_back and not offers.lines)


def _answer(choices: list[str], doubt: str, words: list[Word]) -> Findings:
    parts = [Part([[Given(each, [], ())] for each in choices])]
    return Findings([] if doubt else choices, doubt, words, parts, is_firm=True)
