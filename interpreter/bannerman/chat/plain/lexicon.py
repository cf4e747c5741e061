"""Loading the words and meanings of the plain.toml files."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct, convert

from bannerman.language.parser import grammar_folder
from bannerman.language.plain import Word

Phrases = dict[tuple[str, ...], Word]

A_TACTIC = "a tactic"
_CHOICE = re.compile(r"\(([^()]*)\)")
_DOUBLES_ITS_END = re.compile(r"(?:^|[^aeiou])[aeiou][bdgmnpt]$")


class Meaning(Struct, frozen=True):
    """An entry under [[meanings]]. grammar/plain.toml explains its fields."""

    needs: list[str]
    statement: str
    may: list[str] = []
    actor: str = "any"
    target: Literal["", "friend", "enemy", "end of the enemy line"] = ""
    verb: str = ""
    chooses: str = ""
    is_a_guess: bool = False

    def fits(self, deeds: set[str]) -> bool:
        needs = [need.split("|") for need in self.needs]
        return not deeds.difference(self.may, *needs) and not any(map(deeds.isdisjoint, needs))


class _File(Struct):
    words: dict[str, dict[str, str]]
    meanings: list[Meaning]
    lists: dict[str, str] = {}
    answers: dict[str, str] = {}


class Lexicon:
    """The shared words and meanings, with those of one rulebook."""

    def __init__(self, book_folder: Path) -> None:
        paths = (folder / "plain.toml" for folder in (grammar_folder(), book_folder))
        files = [convert(tomllib.loads(path.read_text("utf-8")), _File) for path in paths if path.exists()]
        self.meanings = [meaning for file in files for meaning in file.meanings]
        listings = {name: ",".join(file.lists.get(name, "") for file in files) for name in files[0].lists}
        self.lists = {name: set(_entries(listing)) for name, listing in listings.items()}
        groups = [(kind, each) for file in files for kind, table in file.words.items() for each in table.items()]
        self.phrases = _phrases((Word(kind, value), listing) for kind, (value, listing) in groups)
        answers = _phrases((Word("ANSWER", key), listing) for file in files for key, listing in file.answers.items())
        self.with_answers = self.phrases | answers
        mended = {value for kind, (value, _) in groups if kind in ("DEED", "PLACE", "MEASURE")}
        mended -= self.lists["not_mended"]
        singles = {text: word for (text, *more), word in self.phrases.items() if not more}
        self.spellings = {text: word for text, word in singles.items() if word.value in mended}
        """The single words in which a slip is mended."""

    def is_strong(self, word: Word) -> bool:
        return word.kind == "DEED" and word.value not in self.lists["weak_deeds"]


lexicon = cache(Lexicon)


def _phrases(listings: Iterable[tuple[Word, str]]) -> Phrases:
    written, derived = Phrases(), Phrases()
    for word, listing in listings:
        for entry in _entries(listing):
            written[tuple(entry.replace("*", "").split())] = word
            derived.update(_verb_forms(entry.split(), word))
    # A word that is written without its apostrophe must not take the place of a real one, as "we're" would of "were".
    lazy = {tuple(each.replace("'", "") for each in phrase): word for phrase, word in (derived | written).items()}
    return lazy | derived | written


def _entries(listing: str) -> Iterator[str]:
    """Yield each phrase of a listing, with its choices spelled out."""
    for entry in listing.split(","):
        if choice := _CHOICE.search(entry):
            for option in choice[1].split("|"):
                yield from _entries(entry[: choice.start()] + option + entry[choice.end() :])
        elif entry.strip():
            yield " ".join(entry.split())


def _verb_forms(phrase: Sequence[str], word: Word) -> Iterator[tuple[tuple[str, ...], Word]]:
    """Yield the -s, -ing and -ed forms of a phrase whose first word has a star."""
    if phrase[0].endswith("*"):
        verb, rest = phrase[0][:-1], phrase[1:]
        yield (f"{verb}es" if re.search("(?:o|s|sh|ch)$", verb) else f"{verb}s", *rest), word
        for stem in (verb.removesuffix("e"), verb + verb[-1] * bool(_DOUBLES_ITS_END.search(verb))):
            yield (f"{stem}ing", *rest), word
            yield ("be", f"{stem}ed", *rest), word
            yield (f"{stem}ed", *rest), Word("TALK")
