"""Words whose meaning is changed by the words just before them."""

from collections.abc import Iterable, Iterator

from bannerman.chat.plain.lexicon import A_TACTIC, NAMES, Lexicon
from bannerman.language.plain import Word

DETERMINERS = ("the", "my", "our", "their")
NEAR = Word("PREPOSITION", "near")
END = Word("DEED", "end")
_BEFORE_A_NOUN = (*DETERMINERS, "that", "its", "his", "her")
_WORDS_LOOKED_BACK = 4


def in_context(words: Iterable[Word], lexicon: Lexicon) -> list[Word]:
    read: list[Word] = []
    for word in words:
        start = len(read)
        while start > max(0, len(read) - _WORDS_LOOKED_BACK) and read[start - 1].text in _BEFORE_A_NOUN:
            start -= 1
        read[start:] = _with_marks(read[max(0, start - 2) : start], read[start:], word, lexicon)
    return read


def _with_marks(before: list[Word], determiners: list[Word], word: Word, lexicon: Lexicon) -> Iterator[Word]:
    last_two = " ".join(each.text for each in before).split()[-2:]
    endings = {*last_two[-1:], " ".join(last_two)}
    if word.kind in NAMES and not lexicon.before_a_place.isdisjoint(endings):
        yield NEAR
    elif word.kind == "DEED" and not lexicon.ends_a_deed.isdisjoint(endings):
        yield END
    elif word.value.startswith(A_TACTIC) and _names_the_enemy(before, determiners):
        word = Word("UNKNOWN", "", word.text)
    yield from (*determiners, word)


def _names_the_enemy(before: list[Word], determiners: list[Word]) -> bool:
    """As in "their phalanx" and "charge the phalanx"."""
    is_attacked = bool(determiners) and any(each.value == "attack" for each in before[-1:])
    return is_attacked or any(each.value == "enemy" for each in [*before, *determiners][-1:])
