"""Reading a line of plain English as orders, a question or talk. A misread is far worse than a question."""

import re
from functools import cached_property

from msgspec.structs import replace

from bannerman.chat.plain.answers import NO_ANSWER, read_answer
from bannerman.chat.plain.clauses import sentences
from bannerman.chat.plain.lexicon import lexicon
from bannerman.chat.plain.line import Line, Plain
from bannerman.chat.plain.meaning import Given
from bannerman.chat.plain.offers import Part
from bannerman.chat.plain.troops import Troops
from bannerman.chat.plain.words import Classifier
from bannerman.engine import players
from bannerman.evaluator.context import Context
from bannerman.events.field import Question
from bannerman.language.plain import Word

_CORRECTION = re.compile(r"\*\w[^*]{0,20}|[^*]{0,20}\w\*")
"""How people mend a word of their last line: *right"""
_PAUSES = ("COMMA", "STOP")


class PlainReader:
    """For one speaker, while the field stays as it is."""

    def __init__(self, view: Context) -> None:
        self.lexicon = lexicon(view.game.book.folder)
        self.troops = Troops(view)
        self._classifier = Classifier(self.lexicon, self.troops.phrases, self.troops.has_sub_unit)
        self._question = players.question_for(view.game, view.speaker.name) if view.speaker.role == "player" else None

    def read(self, text: str) -> Plain:
        if self._question and (answer := self._as_an_answer(text, self._question)):
            return answer
        plain = self._as_orders(text)
        plain.takes_back |= bool(_CORRECTION.fullmatch(text)) or [word.text for word in plain.words] == ["wait"]
        return _answer(self._question.answers, NO_ANSWER, plain.words) if self._question and plain.doubt else plain

    @cached_property
    def _classifier_of_answers(self) -> Classifier:
        with_answers = replace(self.lexicon, phrases=self.lexicon.phrases | self.lexicon.answers)
        return Classifier(with_answers, {}, self.troops.has_sub_unit)

    def _as_an_answer(self, text: str, question: Question) -> Plain | None:
        words = self._classifier_of_answers.classify(text)
        answer = read_answer(words, question.answers)
        return _answer(*answer, words) if answer else None

    def _as_orders(self, text: str) -> Plain:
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


def _answer(choices: list[str], doubt: str, words: list[Word]) -> Plain:
    parts = [Part([[Given(each, [], ())] for each in choices])]
    return Plain([] if doubt else choices, doubt, words, parts, is_firm=True)
