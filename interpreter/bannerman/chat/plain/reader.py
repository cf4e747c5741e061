"""Reading a line of plain English as orders, a question or talk. A misread is far worse than a question."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from bannerman.chat.plain.answers import NO_ANSWER, read_answer
from bannerman.chat.plain.clauses import IN_A_NOUN, LONGEST_LIST, Piece, sentences
from bannerman.chat.plain.doubts import (
    BESIDE,
    UNCHECKABLE,
    UNDECIDED,
    Likeness,
    hedge,
    is_a_fragment,
    is_safe_to_guess_at,
    likeness,
)
from bannerman.chat.plain.lexicon import NAMES, lexicon
from bannerman.chat.plain.meaning import Given, Interpretation, Unclear
from bannerman.chat.plain.offers import Part
from bannerman.chat.plain.troops import Troops
from bannerman.chat.plain.words import Classifier
from bannerman.engine import players
from bannerman.engine.game import Force
from bannerman.evaluator.context import Context
from bannerman.events.field import Question
from bannerman.language.plain import Noun, Word, parse_clause

TAKEN_BACK = "it seems to take an order back"
_CALL = "it names troops and gives them no order"
_LONGEST_CLAUSE = 200
_MOST_CLAUSES_GUESSED = 6
_CORRECTION = re.compile(r"\*\w[^*]{0,20}|[^*]{0,20}\w\*")
"""How people mend a word of their last line: *right"""
_PAUSES = ("COMMA", "STOP")


class Plain(Struct):
    """With neither statements nor a doubt, the line is talk."""

    statements: list[str]
    doubt: str
    """Why it is a question. It then has no statements."""
    is_firm: bool
    """Whether it is so like an order that even a guest is asked."""
    words: list[Word]
    sets_a_condition: bool
    """Whether it may be the condition of an order on another line."""
    takes_back: bool
    """Whether it may take back an order on an earlier line."""
    parts: list[Part]
    """What offers are made from."""
    has_unread_condition: bool = False
    """Any offer would then give at once an order that was meant to wait."""
    is_a_fragment: bool = False
    """Whether it may be part of an order on the line before or after."""

    @property
    def has_a_reading(self) -> bool:
        return any(part.readings for part in self.parts)

    def has(self, *kinds: str) -> bool:
        return any(word.kind in kinds for word in self.words)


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

    def _as_an_answer(self, text: str, question: Question) -> Plain | None:
        with_answers = replace(self.lexicon, phrases=self.lexicon.phrases | self.lexicon.answers)
        words = Classifier(with_answers, {}, self.troops.has_sub_unit).classify(text)
        answer = read_answer(words, question.answers)
        return _answer(*answer, words) if answer else None

    def _as_orders(self, text: str) -> Plain:
        words, line = self._classifier.classify(text), _Line(self)
        if any(word.value == "you" for word in words) and self._calls_own_troops(words):
            words = [word for word in words if word.value != "you"]
        for own_words, sentence in sentences(words, self.lexicon):
            line.read(own_words, sentence)
        return line.result(words)

    def own_troops(self, words: list[Word]) -> list[Force]:
        named = (force for word in words if word.kind in NAMES for force in self.troops.candidates(Noun((word,))))
        return [force for force in named if self.troops.commands(force)]

    def _calls_own_troops(self, words: list[Word]) -> bool:
        padded = [Word("STOP"), *(word for word in words if word.kind != "FILLER"), Word("STOP")]
        triples = zip(padded, padded[1:], padded[2:], strict=False)
        return bool(self.own_troops([word for a, word, b in triples if a.kind in _PAUSES and b.kind in _PAUSES]))


def _answer(choices: list[str], doubt: str, words: list[Word]) -> Plain:
    parts = [Part([[Given(each, [], ())] for each in choices])]
    return Plain([] if doubt else choices, doubt, True, words, False, False, parts)


class _Line:
    def __init__(self, reader: PlainReader) -> None:
        self._reader, self._meanings = reader, reader.lexicon.meanings
        self._orders: list[Given] = []
        self._doubts: list[str] = []
        """Each makes the line a question."""
        self._worries: list[str] = []
        """Each does so only if the line gives an order."""
        self._remarks: dict[str, str] = {}
        """Each does so unless an order names the troops that it is filed under."""
        self._parts: list[Part] = []
        self._guesses_left = _MOST_CLAUSES_GUESSED
        self._antecedent: list[Force] = []
        self._inherits = False
        """Whether a clause that names no troops is for the antecedent."""
        self._is_firm = self._takes_back = self._may_be_a_taunt = self._has_unread_condition = False

    def result(self, words: list[Word]) -> Plain:
        orders = list({each.statement: each for each in self._orders}.values())

        named = {force.name for each in orders for force in each.troops}
        doubts = [*self._doubts, *(doubt for name, doubt in self._remarks.items() if name not in named)]
        doubts += self._worries if orders else []
        if any(count > 1 for count in Counter(each.replaces for each in orders).values()):
            doubts.append("it gives the same troops two orders")
        statements = [each.statement for each in orders]
        if "ready" in statements[:-1]:
            # In "That's it, we surrender" nobody says that they are ready.
            doubts.append("it seems to say ready before its orders")
        is_firm = self._is_firm or (UNDECIDED not in doubts and any(each.statement != "ready" for each in orders))
        statements, sets_a_condition = [] if doubts else statements, UNCHECKABLE in self._worries
        plain = Plain(statements, "".join(doubts[:1]), is_firm, words, sets_a_condition, self._takes_back, self._parts)
        plain.has_unread_condition, plain.is_a_fragment = (
            self._has_unread_condition,
            not {BESIDE, _CALL}.isdisjoint(self._worries),
        )
        return plain

    def read(self, words: Sequence[Word], sentence: list[Piece]) -> None:
        earlier, is_a_call = len(self._orders), all(piece.only_names for piece in sentence) and not self._orders
        self._read_sentence(sentence)
        names_own_troops = any(not force.is_army for force in self._reader.own_troops([*words]))
        if len(self._orders) > earlier:
            self._worries = [each for each in self._worries if each != _CALL]
        elif is_a_fragment(words, self._reader.lexicon, names_own_troops=names_own_troops):
            self._worries.append(_CALL if is_a_call else BESIDE)

    def _read_sentence(self, sentence: list[Piece]) -> None:
        if all(piece.only_names and not piece.condition for piece in sentence):
            self._antecedent, self._inherits = self._reader.own_troops(sentence[-1].words), True
            self._worries += ["it names troops after its order"] if self._orders and self._antecedent else []
            named = [word for word in sentence[-1].words if word.kind in ("NAME", "KIND")]
            if len(self._reader.own_troops(named)) == 1 < len(named) + sentence[-1].count("PLACE"):
                # "Vhagar, switch to Frey 3" has nothing left but its names.
                self._remarks |= {each.name: "it does not say what they are to do" for each in self._antecedent}
            return
        was_called, earlier = self._inherits, len(self._orders)
        among_talk = any(piece.has("TALK") for piece in sentence)
        self._may_be_a_taunt = any(piece.has("TALK", "UNKNOWN", "DOUBT", "IT") for piece in sentence)
        hedges = self._read_clauses(sentence, among_talk=among_talk)
        if len(self._orders) > earlier:
            self._worries += hedges
        elif UNCHECKABLE in hedges and not among_talk:
            self._worries.append(UNCHECKABLE)
        self._inherits &= was_called and len(self._orders) == earlier

    def _read_clauses(self, pieces: list[Piece], *, among_talk: bool) -> list[str]:
        """Returns what casts doubt on the orders among them."""
        hedges, place, last = list[str](), 0, None
        while place < len(pieces):
            piece = self._without_second_thoughts(pieces[place])
            chose_something = any(each.replaces[1] for each in self._orders[-1:])
            try:
                clause, length = self._take(pieces[place : place + LONGEST_LIST])
            except Unclear as unclear:
                guesses = self._consider(piece, str(unclear), among_talk=among_talk)
                self._has_unread_condition |= hedge(piece) == UNCHECKABLE and not (piece.condition and guesses)
                place += 1
                introduces = place < len(pieces) and pieces[place].link.text == ":" and piece.has("UNKNOWN", "TALK")
                hedges += filter(None, [hedge(piece), "it may only quote an order" if introduces else ""])
                continue
            is_uneven = last and bool(clause.condition) != bool(last.condition) and not chose_something
            if last and piece.link.kind == "AND" and (piece.only_names or is_uneven):
                hedges.append("it is not clear which of its orders each part belongs to")
            place, last = place + length, clause
        return hedges

    def _without_second_thoughts(self, piece: Piece) -> Piece:
        is_bare = not piece.has("UNKNOWN", "TALK")
        if piece.has("RETRACT") or (is_bare and piece.deeds == {"not"} and not piece.has(*NAMES)):
            self._takes_back |= is_bare
            self._worries += [TAKEN_BACK] if self._orders or _takes_itself_back(piece) else []
            if self._parts and not _takes_itself_back(piece) and [] not in self._parts[-1].readings:
                self._parts[-1].readings.insert(0, [])
            self._doubts += [TAKEN_BACK] if is_bare and any(word.value == "cancel" for word in piece.words) else []
            piece.words = [word for word in piece.words if word.kind != "RETRACT"]
        return piece

    def _take(self, pieces: list[Piece]) -> tuple[Piece, int]:
        """The fewest of these that make an order together: "Vanguard, go and flank" takes three."""
        clause, reasons = pieces[0], list[Unclear]()
        for length, following in enumerate([*pieces[1:], None], 1):
            try:
                given = self._interpretation(clause).orders(self._meanings)
            except Unclear as unclear:
                reasons.append(unclear)
                if not following or not (clause.words or clause.condition) or clause.has("UNKNOWN", "TALK", "DOUBT"):
                    break
                clause = clause.joined_to(following)
            else:
                self._orders += given
                self._parts.append(Part([given]))
                self._antecedent, self._inherits = [each.troops[0] for each in given], True
                return clause, length
        raise reasons[0]

    def _interpretation(self, piece: Piece) -> Interpretation:
        if unknown := next((word for word in piece.words if word.kind in ("UNKNOWN", "DOUBT", "TALK")), None):
            raise Unclear(f'it is not clear what "{unknown.text}" means here' if unknown.text else "it may be talk")
        words = [*piece.words, *piece.condition]
        if len(words) > _LONGEST_CLAUSE or not (clause := parse_clause(words)):
            raise Unclear(UNCHECKABLE if piece.condition else "it could not be read")
        return Interpretation(clause, self._reader.troops, self._antecedent, inherits=self._inherits)

    def _consider(self, piece: Piece, reason: str, *, among_talk: bool) -> list[list[Given]]:
        """A clause that was not understood may be an order all the same. Returns the guesses at it."""
        own, reason = self._reader.own_troops(piece.words), UNCHECKABLE if "if" in piece.deeds else reason
        by_a_leader = all(word.value in self._reader.troops.leaders for word in piece.words if word.kind == "NAME")
        like = likeness(piece, names_own_troops=bool(own), by_a_leaders_name=by_a_leader, among_talk=among_talk)
        names_another_end = bool(self._orders) and {word.kind for word in piece.words} - {"OWNER"} == {"PLACE"}
        if like is Likeness.AFTERTHOUGHT or names_another_end:
            self._worries.append(reason)
        elif like is Likeness.REMARK:
            self._remarks |= {force.name: reason for force in own}
        elif like is not Likeness.TALK:
            self._doubts.append(reason)
            self._is_firm |= like is Likeness.FIRM
        guesses = []
        if like >= Likeness.REMARK:
            self._guesses_left -= 1
            guesses = self._guesses(piece) if self._guesses_left >= 0 else []
            self._parts.append(Part(guesses[:], is_a_guess=True))
        if own:
            self._antecedent, self._inherits = own[:LONGEST_LIST], not piece.has("TALK")
        return guesses

    def _guesses(self, piece: Piece) -> list[list[Given]]:
        known = [word for word in piece.words[:_LONGEST_CLAUSE] if word.kind in (*IN_A_NOUN, "DEED", "PREPOSITION")]
        if not is_safe_to_guess_at(piece) or not (clause := parse_clause([*known, *piece.condition[:_LONGEST_CLAUSE]])):
            return []
        troops = self._reader.troops
        everyone = troops.own_armies() if troops.has_a_side and not self._may_be_a_taunt else []
        return Interpretation(clause, troops, self._antecedent or everyone, inherits=True).likely(self._meanings)


def _takes_itself_back(piece: Piece) -> bool:
    """As in "we surrender jk"."""
    return any(
        word.kind == "RETRACT" and word.value != "replacing" for word in piece.words[len(piece.before("DEED").words) :]
    )
