"""Finding the class of each word of a line."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from bannerman.chat.plain.lexicon import Phrases
from bannerman.chat.plain.troops import TroopNames
from bannerman.language.plain import NAMES, NO_WORD, Word, split_words
from bannerman.text.names import fold
from bannerman.text.spelling import one_slip_from

_LONGEST_PHRASE = 9
_CAPITAL_IN_MID_SENTENCE = re.compile(r"(?<=[a-z] )[A-Z][a-z]+")


def classify(text: str, troops: TroopNames, vocabulary: Phrases | None = None) -> list[Word]:
    """Split a line into words and phrases, each with its class. Articles are left out."""
    texts, capitalised = split_words(text), set(map(fold, _CAPITAL_IN_MID_SENTENCE.findall(text)))
    words, place = [NO_WORD], 0
    while place < len(texts):
        is_marked = texts[place] in capitalised or (place > 0 and texts[place - 1] in troops.lexicon.lists["marks"])
        ahead = texts[place : place + _LONGEST_PHRASE]
        length, word = _next_word(ahead, troops, vocabulary or troops.lexicon.phrases, is_marked=is_marked)
        if word.kind != "ARTICLE":
            _append(words, replace(word, text=" ".join(ahead[:length])), troops)
        place += length
    if any(word.kind == "NUMBER" for word in words):
        return words[1:]
    return [Word("GROUP", "many", word.text) if word.text == "men" else word for word in words[1:]]


def _next_word(texts: Sequence[str], troops: TroopNames, vocabulary: Phrases, *, is_marked: bool) -> tuple[int, Word]:
    """Return the length and class of the longest phrase here. It `is_marked` if written like a name."""
    known_length, known = _longest(vocabulary, texts)
    singulars = [re.sub(r"'?s$", "", each) for each in texts]
    length, name = max(_longest(troops.phrases, texts), _longest(troops.phrases, singulars), key=lambda each: each[0])
    # A name that is also a word, such as Hold, is a name only with a number, after "the", with a capital,
    # or as the subject of a deed.
    is_a_name = is_marked or troops.has_sub_unit(name.value, "".join(texts[length : length + 1]))
    after = _longest(vocabulary, texts[length:])[1] if length == known_length > 0 else NO_WORD
    is_a_name |= known.kind == "GROUP" or (after.kind == "DEED" and texts[length].endswith("s"))
    wins_a_tie = is_a_name if name.kind in NAMES else name.kind == "DEED" and known.kind != "DEED"
    if max(length, known_length) < 2 <= len(texts) and (joined := troops.phrases.get((texts[0] + texts[1],))):
        # A phone splits a word that it does not know, as in "iron guard".
        return 2, replace(joined, is_mended=True)
    if length > known_length or (length == known_length > 0 and wins_a_tie):
        return length, name
    if known_length:
        return known_length, known
    text = re.sub(r"([a-z])\1{2,}$", r"\1", texts[0]).removesuffix("'s")
    # Before a number, "n" may be short for a name.
    text = "and" if text == "n" and not "".join(texts[1:2]).isdecimal() else text
    if text[0].isdecimal():
        return 1, Word("NUMBER", text) if re.fullmatch(r"[0-9]{1,9}", text) else Word("DOUBT")
    if not text[0].isalnum():
        return 1, Word("STOP" if text[0] in ".!?;" else "COMMA")
    return 1, vocabulary.get((text,)) or _with_slip_mended(text, "".join(texts[1:2]), troops)


def _longest(phrases: Phrases, texts: Sequence[str]) -> tuple[int, Word]:
    lengths = range(len(texts), 0, -1)
    return next(((length, word) for length in lengths if (word := phrases.get(tuple(texts[:length])))), (0, NO_WORD))


def _with_slip_mended(text: str, following: str, troops: TroopNames) -> Word:
    """Return the one name or deed that a word is a slip or a short form of, or else an unknown word."""
    names = {"".join(phrase): word for phrase, word in troops.phrases.items() if word.kind != "OWNER"}
    near = {each: word for each, word in (troops.lexicon.spellings | names).items() if each[0] == text[0]}
    # A short word is often one letter from another, as "roars" is from "roasts", so it needs the same letters.
    troops_names = {each for each, word in near.items() if word.kind in NAMES and word.value not in troops.leaders}
    slips = (each for each in one_slip_from(text, near) if len(each) > 4)
    fits = {near[each] for each in slips if each in troops_names or len(each) > 6 or set(each) == set(text)}
    begun = (word for name, word in near.items() if word.kind in NAMES and name.startswith(text))
    fits = fits or {word for word in begun if len(text) > 2 or troops.has_sub_unit(word.value, following)}
    return replace(fits.pop(), is_mended=True) if len(fits) == 1 else Word("UNKNOWN")


def _append(words: list[Word], word: Word, troops: TroopNames) -> None:
    """Add a word, joining a number to its name and marking a deed that its neighbour changes."""
    last, listed = words[-1], words[-2] if words[-1].kind in ("AND", "COMMA") else NO_WORD
    name, number = (word, last) if last.kind == "ORDINAL" else (last, word)
    if name.kind in NAMES and number.kind in ("NUMBER", "ORDINAL") and troops.has_sub_unit(name.value, number.value):
        words[-1] = Word("NAME", f"{name.value}.{number.value}", f"{last.text} {word.text}", name.is_mended)
    elif word.kind == "NUMBER" and troops.has_sub_unit(stem := listed.value.rpartition(".")[0], word.value):
        words.append(Word("NAME", f"{stem}.{word.value}", word.text))
    elif word.kind == "DEED" and last.text in troops.lexicon.lists["ends_a_deed"]:
        words[-1] = Word("DEED", f"end of {word.value}", word.text)
    else:
        words.append(Word("DEED", "side") if word.value == "flank" and last.kind == "PLACE" else word)
