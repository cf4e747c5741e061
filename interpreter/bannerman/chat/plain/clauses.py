"""Cutting a line's words into sentences and clauses, and setting each clause's condition apart."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile

from msgspec import Struct
from msgspec.structs import replace

from bannerman.chat.plain.lexicon import NAMES, Lexicon
from bannerman.language.plain import Word

IN_A_NOUN = frozenset([*NAMES, "PLACE", "GROUP", "OWNER", "ALL", "WE", "IT"])
LONGEST_LIST = 12
_IF, _TALK, _COMMA, _LIST = Word("IF"), Word("TALK"), Word("COMMA"), Word("LIST")
_WITH, _EXCEPT = Word("PREPOSITION", "with"), Word("DEED", "unless", "but")
_FILLERS_THAT_ARE_VERBS = ("verbs", "intent", "")


class Piece(Struct):
    """A clause as punctuation divides it, without its fillers. It may need its neighbour to make sense."""

    words: list[Word]
    link: Word
    """The comma or the "and" before it."""
    weak_deeds: frozenset[str]
    condition: list[Word] = []

    def has(self, *kinds: str) -> bool:
        return any(word.kind in kinds for word in (*self.words, *self.condition))

    def count(self, kind: str) -> int:
        return sum(word.kind == kind for word in self.words)

    @property
    def deeds(self) -> set[str]:
        return {word.value.partition(":")[0] for word in self.words if word.kind == "DEED"}

    @property
    def strong_deeds(self) -> set[str]:
        return self.deeds - self.weak_deeds

    def before(self, kind: str) -> "Piece":
        return replace(self, words=list(takewhile(lambda word: word.kind != kind, self.words)))

    @property
    def only_names(self) -> bool:
        kinds = {word.kind for word in self.words}
        return kinds <= IN_A_NOUN and not kinds.isdisjoint([*NAMES, "ALL"])

    def joined_to(self, following: "Piece") -> "Piece":
        """Names on both sides of an "and", or names by themselves after names, are a list."""
        meet = _is_a_name(self.words[-1:], "GROUP", "ALL") and _is_a_name(following.words[:1], "OWNER")
        between = [_LIST] if meet and (following.link.kind == "AND" or following.only_names) else []
        return self.extended(following, between)

    def extended(self, following: "Piece", between: list[Word]) -> "Piece":
        words = [*self.words, *between, *following.words]
        return replace(self, words=words, condition=[*self.condition, *following.condition])


def _is_a_name(words: list[Word], *other_kinds: str) -> bool:
    return any(word.kind in (*NAMES, *other_kinds) for word in words)


def sentences(words: Sequence[Word], lexicon: Lexicon) -> Iterator[tuple[Sequence[Word], list[Piece]]]:
    """The words of each, and its clauses."""
    start = 0
    for end, word in enumerate([*words, Word("STOP")]):
        if word.kind == "STOP":
            if pieces := _pieces(words[start:end], lexicon, is_question=word.value == "?"):
                yield words[start:end], _with_endings_joined(pieces)
            start = end + 1


def _pieces(sentence: Sequence[Word], lexicon: Lexicon, *, is_question: bool) -> list[Piece]:
    is_request = any(word.value == "request" for word in sentence)
    # "Flank left ok?" asks for nothing but a nod.
    is_question &= not any(word.text in ("ok", "okay", "k") for word in sentence[-1:])
    if is_request:
        sentence = [
            Word("DOUBT", "", word.text) if word.kind == "TALK" else word
            for word in sentence
            if word.value not in ("you", "permission")
        ]
    clauses = list(_clauses(sentence, lexicon))
    last_comma = max((place for place, (link, _) in enumerate(clauses) if link.kind == "COMMA"), default=0)
    pieces, is_talk = list[Piece](), False
    for place, (link, words) in enumerate(clauses):
        piece = _with_condition(_read_opening(words, is_request=is_request), link, lexicon)
        if link.text == "but" and pieces and (piece.only_names or pieces[-1].only_names):
            # "Everyone but Tully retreats", and "everyone retreats but Tully".
            piece = pieces.pop().extended(piece, [_EXCEPT])
        elif link.kind == "AND" and piece.only_names:
            piece.words += _verb_after_names(words)
        # What makes a clause talk reaches across "and", as far as the next comma.
        is_talk = (is_talk and link.kind == "AND") or (is_question and not is_request and place >= last_comma)
        if piece.words or piece.condition:
            piece.words[:0] = [_TALK] * is_talk
            pieces.append(piece)
        is_talk |= piece.has("TALK")
    return pieces


def _verb_after_names(words: list[Word]) -> list[Word]:
    """In "Tully retreats and Vanguard rallies" the second name has a deed of its own, which is not known."""
    ending = takewhile(lambda word: word.kind == "FILLER", reversed(words))
    return [Word("UNKNOWN", "", word.text) for word in ending if word.value in _FILLERS_THAT_ARE_VERBS][:1]


def _with_endings_joined(sentence: list[Piece]) -> list[Piece]:
    """Names or a condition that end a clause: "retreat North 1 and North 2", "retreat, if we drop to 2"."""
    runs = [(loose, list(run)) for loose, run in groupby(sentence, lambda piece: piece.only_names or not piece.words)]
    pieces: list[Piece] = []
    for place, (loose, run) in enumerate(runs, 1):
        link_after = runs[place][1][0].link.kind if place < len(runs) else ""
        ends_a_list = run[-1].link.kind == "AND" and link_after == "COMMA"
        ends_a_clause = not link_after or (ends_a_list if run[-1].words else link_after == "AND")
        if not (loose and ends_a_clause and pieces and pieces[-1].deeds and len(run) <= LONGEST_LIST):
            pieces += run
            continue
        for piece in run:
            is_listed = piece.link.kind == "AND" or (len(run) > 1 and pieces[-1].has(*NAMES))
            between = [_LIST if is_listed else _WITH] if piece.words and piece.link.text != ":" else []
            pieces[-1] = pieces[-1].extended(piece, between)
    return pieces


def _clauses(sentence: Sequence[Word], lexicon: Lexicon) -> Iterator[tuple[Word, list[Word]]]:
    link = _COMMA
    for divides, group in groupby(sentence, lambda word: word.kind in ("COMMA", "AND")):
        words = list(group)
        if divides:
            link = next((word for word in words if word.kind == "COMMA"), words[0])
            continue
        for start, end in pairwise([0, *_missing_commas(words, lexicon), len(words)]):
            yield _COMMA if start else link, words[start:end]


def _missing_commas(words: list[Word], lexicon: Lexicon) -> list[int]:
    """As in "scouts loose elves hide", "retreat North they're dying" and "retreat North because they are"."""
    meaningful = [(place, word) for place, word in enumerate(words) if word.kind != "FILLER"]
    first_deed = next((place for place, word in meaningful if word.kind == "DEED"), len(words))
    for place, word in enumerate(words):
        if word.kind in ("IF", "TALK"):
            return []
        if word.kind == "REASON" or (place > first_deed and word.text in lexicon.opens_a_remark):
            return [place] if place else []
    subjects = [
        place
        for (place, word), (_, after) in pairwise(meaningful)
        if word.kind in NAMES and after.kind == "DEED" and after.value not in lexicon.weak_deeds
    ]
    return subjects[1:] if subjects and subjects[0] == meaningful[0][0] else []


def _read_opening(words: list[Word], *, is_request: bool) -> list[Word]:
    """A verb before its subject opens a question, a request or a condition."""
    first, *rest = words[1:] if words[0].value == "request" and len(words) > 1 and words[0].text.isalpha() else words
    if first.kind == "REASON":
        return [Word("UNKNOWN"), _TALK, *(word for word in rest if word.kind in ("IF", "RETRACT"))]
    following = next((word.kind for word in rest if word.text not in ("the", "a")), "")
    if first.text == "should" and following in (*IN_A_NOUN, "MEASURE", "UNKNOWN"):
        return [_IF, *rest]
    if (first.value in ("able", "auxiliary") or first.text in ("could", "would")) and following in (
        *IN_A_NOUN,
        "DOUBT",
    ):
        return rest if is_request else [_TALK, *rest]
    return words


def _with_condition(words: list[Word], link: Word, lexicon: Lexicon) -> Piece:
    """The words from "if" to a number are set apart. An "if" with no number stays, as a deed."""
    number = next((place for place, word in enumerate(words) if word.kind == "NUMBER"), 0)
    end = number + 1
    while end < len(words) and (words[end].kind in ("MEASURE", "OR_LESS") or words[end].text in ("left", "of")):
        end += 1
    condition: list[Word] = []
    if (start := _start_of_condition(words[:number], words[number:end])) is not None:
        before = [word for word in words[start:number] if word.kind != "IF"]
        is_a_loss = any(word.value == "falling" or word.text == "down" for word in before[-1:])
        is_a_loss |= any(word.text == "down" for word in words[end : end + 1])
        condition = [_IF, *(word for word in before if word.text not in lexicon.in_a_condition)]
        condition += (word for word in words[number:end] if word.kind in ("NUMBER", "MEASURE", "OR_LESS"))
        condition += [Word("UNKNOWN")] * is_a_loss
        words = [*words[:start], *words[end:]]
    kept = [_outside_a_condition(word) for word in words if word.kind != "FILLER" and word.text != "="]
    return Piece(kept, link, lexicon.weak_deeds, condition)


def _start_of_condition(before: list[Word], after: list[Word]) -> int | None:
    """With its measure or a comparison it needs no "if": "at 2 morale", "below 30"."""
    if (start := next((place for place, word in enumerate(before) if word.kind == "IF"), None)) is not None:
        return start
    start = len(before)
    while start and (before[start - 1].kind in ("MEASURE", "COMPARISON") or before[start - 1].text == "at"):
        start -= 1
    kinds = {word.kind for word in (*before[start:], *after)}
    return start if "COMPARISON" in kinds or {"PREPOSITION", "MEASURE"} <= kinds else None


def _outside_a_condition(word: Word) -> Word:
    if word.kind == "IF":
        return Word("DEED", "if")
    return Word("GROUP", "many", word.text) if word.value == "men" else word
