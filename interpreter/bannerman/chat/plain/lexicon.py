"""The words and meanings in the plain.toml files."""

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

NAMES = ("NAME", "ARMY", "KIND")
"""The classes of word that name troops."""
A_TACTIC = "a tactic"
_NEGATIONS = frozenset(["not", "unless", "end"])
_CHOICE = re.compile(r"\(([^()]*)\)")
_DOUBLES_ITS_END = re.compile(r"(?:^|[^aeiou])[aeiou][bdgmnpt]$")


class Meaning(Struct, frozen=True):
    needs: list[str]
    """Each is a deed, or several with | between them, of which one will do."""
    statement: str
    may: list[str] = []
    actor: str = "any"
    implies_actor: list[str] = []
    target: Literal["", "friend", "enemy", "enemy or its army", "end of the enemy line"] = ""
    chooses: str = ""
    """Two orders to the same troops can stand together only if they choose different things."""

    def allows(self, deeds: set[str]) -> bool:
        return deeds <= {"to", "on", *self.may, *(deed for need in self.needs for deed in need.split("|"))}

    def fits(self, deeds: set[str]) -> bool:
        return self.allows(deeds) and not self._unmet(deeds)

    def nearly_fits(self, deeds: set[str]) -> bool:
        """One deed may be missing, unless it is one that turns the order round."""
        unmet = self._unmet(deeds)
        return self.allows(deeds) and len(unmet) <= 1 and all(_NEGATIONS.isdisjoint(need) for need in unmet)

    def _unmet(self, deeds: set[str]) -> list[list[str]]:
        return [choices for need in self.needs if deeds.isdisjoint(choices := need.split("|"))]


class _File(Struct):
    words: dict[str, dict[str, str]]
    meanings: list[Meaning]
    answers: dict[str, str] = {}
    in_a_condition: str = ""
    opens_a_remark: str = ""
    before_a_place: str = ""
    ends_a_deed: str = ""
    continues: str = ""
    weak_deeds: str = ""


class Lexicon(Struct, frozen=True):
    phrases: Phrases
    meanings: list[Meaning]
    in_a_condition: frozenset[str]
    opens_a_remark: frozenset[str]
    before_a_place: frozenset[str]
    ends_a_deed: frozenset[str]
    continues: frozenset[str]
    weak_deeds: frozenset[str]
    mendable: dict[str, dict[str, Word]]
    """By first letter, the words in which a slip is mended."""
    answers: Phrases
    """They are words only for one who is being asked."""


@cache
def lexicon(book_folder: Path) -> Lexicon:
    paths = (folder / "plain.toml" for folder in (grammar_folder(), book_folder))
    files = [convert(tomllib.loads(path.read_text("utf-8")), _File) for path in paths if path.exists()]
    groups = ((kind, each) for file in files for kind, listings in file.words.items() for each in listings.items())
    phrases = _phrases((Word(kind, value), listing) for kind, (value, listing) in groups)
    return Lexicon(
        phrases,
        [meaning for file in files for meaning in file.meanings],
        _listed(file.in_a_condition for file in files),
        _listed(file.opens_a_remark for file in files),
        _listed(file.before_a_place for file in files),
        _listed(file.ends_a_deed for file in files),
        _listed(file.continues for file in files),
        _listed(file.weak_deeds for file in files),
        by_first_letter({phrase: word for phrase, word in phrases.items() if word.kind in ("DEED", "MEASURE")}),
        _phrases((Word("ANSWER", value), listing) for file in files for value, listing in file.answers.items()),
    )


def _phrases(listings: Iterable[tuple[Word, str]]) -> Phrases:
    written, derived = Phrases(), Phrases()
    for word, listing in listings:
        for phrase in (each.split() for entry in listing.split(",") for each in _spelled_out(entry)):
            written[tuple(each.rstrip("*") for each in phrase)] = word
            derived |= _other_forms(phrase, word)
    # A word that is written without its apostrophe must not take the place of a real one, as "we're" would of "were".
    lazy = {tuple(each.replace("'", "") for each in phrase): word for phrase, word in (derived | written).items()}
    return lazy | derived | written


def by_first_letter(phrases: Phrases) -> dict[str, dict[str, Word]]:
    index: dict[str, dict[str, Word]] = {}
    for (text, *more), word in phrases.items():
        index.setdefault(text[0], {}).update({} if more else {text: word})
    return index


def _listed(listings: Iterable[str]) -> frozenset[str]:
    return frozenset(word.strip() for listing in listings for word in listing.split(",")) - {""}


def _spelled_out(entry: str) -> Iterator[str]:
    if choice := _CHOICE.search(entry):
        for option in dict.fromkeys(choice[1].split("|")):
            yield from _spelled_out(entry[: choice.start()] + option + entry[choice.end() :])
    else:
        yield entry


def _other_forms(phrase: Sequence[str], word: Word) -> Phrases:
    forms = Phrases()
    for place, verb in ((place, each[:-1]) for place, each in enumerate(phrase) if each.endswith("*")):
        stems = {verb.removesuffix("e"), verb + verb[-1] * bool(_DOUBLES_ITS_END.search(verb))}
        present = [f"{verb}es" if re.search("(?:o|s|sh|ch)$", verb) else f"{verb}s", *(f"{stem}ing" for stem in stems)]
        past = [f"{stem}ed" for stem in stems] if word.kind == "DEED" else []
        for form in (*present, *past):
            forms[(*phrase[:place], form, *phrase[place + 1 :])] = Word("TALK") if form in past else word
    return forms
