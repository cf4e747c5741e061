"""Gathering the orders of a line, clause by clause, and all that casts doubt on them."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from bannerman.chat.plain.clauses import IN_A_NOUN, LONGEST_LIST, Piece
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
from bannerman.chat.plain.lexicon import NAMES, Lexicon
from bannerman.chat.plain.meaning import Given, Interpretation, Unclear
from bannerman.chat.plain.offers import Part
from bannerman.chat.plain.troops import Troops
from bannerman.engine.game import Force
from bannerman.language.plain import Word, parse_clause

TAKEN_BACK = "it seems to take an order back"
_LONGEST_CLAUSE = 200
_MOST_CLAUSES_GUESSED = 6


class Findings(Struct):
    """With neither statements nor a doubt, the line is talk."""

    statements: list[str]
    doubt: str
    """Why it is a question. It then has no statements."""
    words: list[Word]
    parts: list[Part]
    """What offers are made from."""
    is_firm: bool
    """Whether it is so like an order that even a guest is asked."""
    sets_a_condition: bool = False
    """Whether it may be the condition of an order on another line."""
    takes_back: bool = False
    """Whether it may take back an order on an earlier line."""
    has_unread_condition: bool = False
    """Any offer would then give at once an order that was meant to wait."""
    is_a_fragment: bool = False
    """Whether it may be part of an order on the line before or after."""

    @property
    def has_a_reading(self) -> bool:
        return any(part.readings for part in self.parts)

    def has(self, *kinds: str) -> bool:
        return any(word.kind in kinds for word in self.words)


class Line:
    def __init__(self, lexicon: Lexicon, troops: Troops) -> None:
        self._lexicon, self._meanings, self._troops = lexicon, lexicon.meanings, troops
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
        self._is_firm = self._takes_back = self._has_unread_condition = self._has_a_fragment = False
        self._may_be_a_taunt = False
        """Whether the sentence that is being read may be. Its deeds are then not guessed to be the whole army's."""

    def result(self, words: list[Word]) -> Findings:
        orders = list({each.statement: each for each in self._orders}.values())
        named = {force.name for each in orders for force in each.troops}
        doubts = [*self._doubts, *(doubt for name, doubt in self._remarks.items() if name not in named)]
        doubts += self._worries if orders else []
        if any(count > 1 for count in Counter(each.replaces for each in orders).values()):
            doubts.append("it gives the same troops two orders")
        statements = [each.statement for each in orders]
        if any(map(_may_share_a_condition, statements, statements[1:])):
            doubts.append("it is not clear whether its condition is for both orders")
            self._has_unread_condition = True
        if "ready" in statements[:-1]:
            # In "That's it, we surrender" nobody says that they are ready.
            doubts.append("it seems to say ready before its orders")
        return Findings(
            [] if doubts else statements,
            "".join(doubts[:1]),
            words,
            self._parts,
            is_firm=self._is_firm or (UNDECIDED not in doubts and any(each != "ready" for each in statements)),
            sets_a_condition=UNCHECKABLE in self._worries,
            takes_back=self._takes_back,
            has_unread_condition=self._has_unread_condition,
            is_a_fragment=self._has_a_fragment,
        )

    def read(self, words: Sequence[Word], sentence: list[Piece]) -> None:
        earlier = len(self._orders)
        self._read_sentence(sentence)
        own_units = [force for force in self._troops.own_among(words) if not force.is_army]
        if len(self._orders) == earlier and is_a_fragment(words, self._lexicon, names_own_troops=bool(own_units)):
            self._has_a_fragment = True
            # In "Vanguard! Flank left!" it only calls on those who are to do it.
            is_a_call = not self._orders and all(piece.only_names for piece in sentence)
            self._worries += [] if is_a_call else [BESIDE]

    def _read_sentence(self, sentence: list[Piece]) -> None:
        if all(piece.only_names and not piece.condition for piece in sentence):
            self._antecedent, self._inherits = self._troops.own_among(sentence[-1].words), True
            self._worries += ["it names troops after its order"] if self._orders and self._antecedent else []
            named = [word for piece in sentence for word in piece.words if word.kind in ("NAME", "KIND")]
            if len(own := self._troops.own_among(named)) == 1 < len(named) + sentence[-1].count("PLACE"):
                # "Vhagar, switch to Frey 3" has nothing left but its names.
                self._remarks[own[0].name] = "it does not say what they are to do"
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

    @property
    def _last_targets(self) -> list[Force]:
        return [target for order in self._orders[-1:] for target in order.troops[1:]]

    def _interpretation(self, piece: Piece) -> Interpretation:
        if unknown := next((word for word in piece.words if word.kind in ("UNKNOWN", "DOUBT", "TALK")), None):
            raise Unclear(f'it is not clear what "{unknown.text}" means here' if unknown.text else "it may be talk")
        words = [*piece.words, *piece.condition]
        if len(words) > _LONGEST_CLAUSE or not (clause := parse_clause(words)):
            raise Unclear(UNCHECKABLE if piece.condition else "it could not be read")
        return Interpretation(clause, self._troops, self._antecedent, self._last_targets, inherits=self._inherits)

    def _consider(self, piece: Piece, reason: str, *, among_talk: bool) -> list[list[Given]]:
        """A clause that was not understood may be an order all the same. Returns the guesses at it."""
        own, reason = self._troops.own_among(piece.words), UNCHECKABLE if "if" in piece.deeds else reason
        by_a_leader = all(word.value in self._troops.leaders for word in piece.words if word.kind == "NAME")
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
        everyone = self._troops.own_armies() if self._troops.has_a_side and not self._may_be_a_taunt else []
        return Interpretation(
            clause, self._troops, self._antecedent or everyone, self._last_targets, inherits=True
        ).likely(self._meanings)


def _may_share_a_condition(first: str, second: str) -> bool:
    """As in "If North 2 drops to 2, withdraw it. Also withdraw North 3"."""
    return first.startswith("when ") and first.partition(": ")[2].split()[0] == second.split()[0]


def _takes_itself_back(piece: Piece) -> bool:
    """As in "we surrender jk"."""
    return any(
        word.kind == "RETRACT" and word.value != "replacing" for word in piece.words[len(piece.before("DEED").words) :]
    )
