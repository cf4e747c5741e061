"""Words whose meaning is changed by the words beside them."""

from collections.abc import Iterator, Sequence

from bannerman.chat.plain.lexicon import A_TACTIC, NAMES, Lexicon
from bannerman.language.plain import Word

DETERMINERS = ("the", "my", "our", "their")
NEAR = Word("PREPOSITION", "near")
END = Word("DEED", "end")
_BEFORE_A_NOUN = (*DETERMINERS, "that", "its", "his", "her")
_AIMED_AT = ("against", "vs", "at", "around")
_MOST_DETERMINERS = 4
_NO_WORD = Word("")


def in_context(words: Sequence[Word], lexicon: Lexicon) -> list[Word]:
    read: list[Word] = []
    has_begun = False
    for word, following in zip(words, [*words[1:], _NO_WORD], strict=False):
        last = read[-1] if read else _NO_WORD
        word = _sense_of_right(last, word, following, has_begun=has_begun)
        if word.value == "vague" and last.kind == "DEED" and following.kind in ("", "STOP", "COMMA"):
            # "Hold the line boys"
            word = Word("FILLER", "people", word.text)
        has_begun = word.kind != "STOP" and (has_begun or word.kind not in ("FILLER", "COMMA"))
        start = len(read)
        while start > max(0, len(read) - _MOST_DETERMINERS) and read[start - 1].text in _BEFORE_A_NOUN:
            start -= 1
        read[start:] = _with_marks(read[max(0, start - 2) : start], read[start:], word, lexicon)
    return read


def _sense_of_right(last: Word, word: Word, following: Word, *, has_begun: bool) -> Word:
    """It is no place in "right, we retreat", and it is one in "flank their right now"."""
    is_of_the_line = following.kind in ("GROUP", "") or following.value == "flank"
    if word.text == "right" and not (has_begun or is_of_the_line):
        return Word("FILLER", "interjections", word.text)
    if word.text in ("right now", "right here") and last.text in DETERMINERS:
        return Word("PLACE", "right", word.text)
    return _unknown(word) if word.text == "right now" and last.value == "flank" else word


def _with_marks(before: list[Word], determiners: list[Word], word: Word, lexicon: Lexicon) -> Iterator[Word]:
    last_two = " ".join(each.text for each in before).split()[-2:]
    endings = {*last_two[-1:], " ".join(last_two)}
    if word.kind in NAMES and not lexicon.before_a_place.isdisjoint(endings):
        yield NEAR
    elif word.kind == "DEED" and not lexicon.ends_a_deed.isdisjoint(endings):
        yield END
    elif word.kind == "DEED" and word.value != "flank" and _is_the_enemys(before, determiners, word):
        word = _unknown(word)
    yield from (*determiners, word)


def _is_the_enemys(before: list[Word], determiners: list[Word], deed: Word) -> bool:
    """As in "take their surrender" and "charge the phalanx"."""
    is_attacked = bool(determiners) and any(each.value == "attack" or each.text in _AIMED_AT for each in before[-1:])
    is_theirs = any(each.value == "enemy" for each in [*before, *determiners][-1:])
    return is_theirs or (is_attacked and deed.value.startswith(A_TACTIC))


def _unknown(word: Word) -> Word:
    return Word("UNKNOWN", "", word.text)
