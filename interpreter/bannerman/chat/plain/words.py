"""Cutting a line into words, and finding the class of each."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from bannerman.chat.plain.context import DETERMINERS, in_context
from bannerman.chat.plain.lexicon import NAMES, Lexicon, Phrases, by_first_letter
from bannerman.language.plain import Word
from bannerman.text.names import fold
from bannerman.text.spelling import one_slip_from

_LONGEST_PHRASE = 9
_SHORTEST_SLIP = 5
_SHORTEST_START = 3
_NOT_WORDS = re.compile(r"<a?:\w+:\d+>|<@[!&]?\d+>|https?://\S+|(?<![\w:]):\w+:(?!\w)|(?<!\S)@\w+|(?<=\d),(?=\d{3}\b)")
_ITEM_NUMBER = re.compile(r"(?<!\S)\d\) ")
_BEFORE_A_NUMBER = re.compile(r"(?<=[^\W\d_])[.#_-]?(?=\d)")
_WORD = re.compile(
    r"\d+[./]\d+|(?<!\S)/s\b|[❌🚫⛔➡⬅👉👈]|[^\W_]+(?:'[^\W_]+)*|->|=>|[<=]=|=<|[<>≤→=&+%]|[.!?;]+|[,:()/]|(?<!\w)-|-(?!\w)"
)
_CAPITAL_IN_MID_SENTENCE = re.compile(r"(?<=[a-z] )[A-Z][a-z]+")
_BEFORE_A_NAME = (*DETERMINERS, "whole", "entire")
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}


def split_words(text: str) -> list[str]:
    plain = _ITEM_NUMBER.sub("; ", _NOT_WORDS.sub("", fold(text)))
    return _WORD.findall(_BEFORE_A_NUMBER.sub(" ", plain))


class Classifier:
    def __init__(self, lexicon: Lexicon, names: Phrases, has_sub_unit: Callable[[str, int], bool]) -> None:
        self._vocabulary, self._names, self._has_sub_unit = lexicon.phrases, names, has_sub_unit
        self._mendable = lexicon.mendable, by_first_letter(names)
        self._lexicon = lexicon

    def classify(self, text: str) -> list[Word]:
        words: list[Word] = []
        for word in self._phrases(split_words(text), set(map(fold, _CAPITAL_IN_MID_SENTENCE.findall(text)))):
            self._append(words, word)
        return in_context(words, self._lexicon)

    def _phrases(self, texts: Sequence[str], capitalised: set[str]) -> Iterator[Word]:
        place = 0
        while place < len(texts):
            is_marked = texts[place] in capitalised or (place > 0 and texts[place - 1] in _BEFORE_A_NAME)
            length, word = self._next(texts[place : place + _LONGEST_PHRASE], is_marked_as_a_name=is_marked)
            yield Word(word.kind, word.value, " ".join(texts[place : place + length]))
            place += length

    def _next(self, texts: Sequence[str], *, is_marked_as_a_name: bool) -> tuple[int, Word]:
        known, name = _longest(self._vocabulary, texts), self._name(texts)
        if name and known and known[0] >= name[0] and name[1].kind in NAMES:
            # A name that is also a word is a name only before a sub unit's number, after "the", or with a capital.
            number = self._number(texts[name[0] : name[0] + 1])
            is_name = is_marked_as_a_name or bool(number and self._has_sub_unit(name[1].value, number))
            return name if is_name and known[0] == name[0] and name[1].value == " ".join(texts[: name[0]]) else known
        if len(texts[0]) == 1 and (number := self._number(texts[1:2])) and (initial := self._mended(texts[0], number)):
            return known if known and known[1].kind != "AND" else (1, initial)
        if known and (not name or known[0] >= name[0]):
            return known
        return name or (1, self._unlisted(texts))

    def _name(self, texts: Sequence[str]) -> tuple[int, Word] | None:
        """As written, or in the plural or the possessive, or with two words run together."""
        singulars = [re.sub(r"'s$|s$", "", each) for each in texts]
        found = [_longest(self._names, texts), _longest(self._names, singulars)]
        found += [(2, word)] if len(texts) > 1 and (word := self._names.get((texts[0] + texts[1],))) else []
        return max(filter(None, found), key=lambda each: each[0], default=None)

    def _number(self, texts: Sequence[str]) -> int | None:
        spelled = self._vocabulary.get(tuple(texts), Word(""))
        text = spelled.value if spelled.kind == "NUMBER" else "".join(texts).removesuffix("'s")
        return int(text) if text.isdecimal() and len(text) < 10 else None

    def _unlisted(self, texts: Sequence[str]) -> Word:
        text = texts[0]
        if (number := self._number(texts[:1])) is not None:
            return Word("NUMBER", str(number))
        if text[0] in ".!?;":
            return Word("STOP", "?" * ("?" in text))
        if not text[0].isalnum():
            return Word("COMMA", text)
        plain = re.sub(r"(.)\1{2,}$", r"\1", text).removesuffix("'s")
        return self._vocabulary.get((plain,)) or self._mended(plain, self._number(texts[1:2])) or Word("UNKNOWN")

    def _mended(self, text: str, number: int | None) -> Word | None:
        """A slip, or the start of a name, if only one thing fits."""
        near = {spelling: word for index in self._mendable for spelling, word in index.get(text[:1], {}).items()}
        slips = one_slip_from(text, near) if len(text) >= _SHORTEST_SLIP else ()
        fits = {near[each] for each in slips if len(each) >= _SHORTEST_SLIP}
        begun = (word for name, word in near.items() if word.kind in NAMES and name.startswith(text))
        fits = fits or {
            word for word in begun if len(text) >= _SHORTEST_START or self._has_sub_unit(word.value, number or 0)
        }
        return fits.pop() if len(fits) == 1 else None

    def _append(self, words: list[Word], word: Word) -> None:
        """Join a number, an ordinal or an epithet to its name."""
        last, before = (words[-place] if len(words) >= place else Word("") for place in (1, 2))
        number = int(word.value) if word.kind == "NUMBER" else 0
        is_epithet = last.kind == "UNKNOWN" and before.text in DETERMINERS and not last.text.endswith("st")
        if numbered := self._numbered(last, number) or self._numbered(word, _ORDINALS.get(last.text, 0)):
            words[-1] = Word("NAME", numbered, f"{last.text} {word.text}")
        elif last.kind == "AND" and (numbered := self._numbered(before, number, again=True)):
            words.append(Word("NAME", numbered, word.text))
        elif word.kind == "DEED" and last.text == "too" and self._numbered(before, 2):
            # A phone that takes dictation writes "North too" for North 2.
            words[-1:] = Word("UNKNOWN", "", last.text), word
        elif word.kind == "TALK" and word.text.endswith("ed") and last.text in ("be", "is", "are"):
            words += [Word("UNKNOWN", "", word.text), Word("DEED", "move")]
        elif word.kind == "DEED" and (alternative := _after_or(words, word)):
            del words[alternative:]
        elif (word.kind in NAMES and is_epithet) or (word.kind == "WE" and _is_a_greeting(last, before)):
            words[-1] = word
        else:
            words.append(word)

    def _numbered(self, name: Word, number: int, *, again: bool = False) -> str:
        """`again` is for the 2 in "Tully 1 and 2"."""
        key = name.value.rpartition(".")[0] if again else name.value
        return f"{key}.{number}" if number and name.kind in NAMES and self._has_sub_unit(key, number) else ""


def _is_a_greeting(word: Word, before: Word) -> bool:
    """The "guys" in "guys we surrender" are the other players."""
    return word.value == "vague" and before.text not in DETERMINERS


def _after_or(words: list[Word], deed: Word) -> int:
    """The place of the "or" in "my mage or the specialists", which are one deed; or else 0."""
    for place in range(len(words) - 1, max(0, len(words) - 3), -1):
        if words[place].text == "or" and words[place - 1].value == deed.value:
            return place
    return 0


def _longest(phrases: Mapping[tuple[str, ...], Word], texts: Sequence[str]) -> tuple[int, Word] | None:
    lengths = range(len(texts), 0, -1)
    return next(((length, word) for length in lengths if (word := phrases.get(tuple(texts[:length])))), None)
