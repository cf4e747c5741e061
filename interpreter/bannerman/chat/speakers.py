"""Deciding whether the words before a colon are a speaker or a label, in a line with no date or time."""

import re
from collections.abc import Callable
from typing import TypeAlias

from bannerman.catalog import catalog
from bannerman.chat import wrapping
from bannerman.text.names import fold

IsSpeaker: TypeAlias = Callable[[str], bool | None]
"""Says whether some words are somebody's name, or None if the game cannot tell."""

NOBODY = "(unknown)"
"""The speaker of lines that could be anybody's. They have a guest's rights."""
TO_THE_GAME_MASTER = "GM"
WHISPERED = re.compile(r"\((?:To (?P<to>[^)]{1,60})|From (?P<sender>[^)]{1,60}))\):\s*|To: (?P<alone>[^:]{1,60})$")
BOT_RESULT = re.compile(
    r"(?:Result|Total)s?:(?!\s*\[\[)|rolling\s+[\d({d]|Rolling \d+ iterations|\d+ successes\b", re.I
)
_LEADING_TAG = r"\[(?!(?i:quote|code)|[*/])[^\[\]:=]{1,24}\] ?(?=\w)"
_TAG = re.compile(rf"^(?:{_LEADING_TAG}|(?:Post(?:ed)? ?)?by )|#\d{{4}}$| \(GM\)$| \[\w{{1,4}}\],$")
# In a copy from Roll20 the words are tight against the colon.
_BEFORE_A_COLON = re.compile(
    rf"(?:(?={_LEADING_TAG})|(?![/!#\[]))"
    r"(?P<name>[^:：{]{1,60}?)(?:(?P<gm> \(GM\))|(?P<to_gm> \((?i:to gm)\)))?"
    r"[:：](?!//|(?<=\d:)\d\d\b)(?=(?P<tight>\S)?)\s*"
)

_FIRST_WORDS, _ORDER_WORDS = catalog().vocabulary.first_words, catalog().vocabulary.order_words
_CONDITION = re.compile(r"\b(?:if|when|unless|once|never|not|don'?t|in case|otherwise|else)\b", re.I)
_SMALL_WORDS_IN_A_NAME = ("of", "the", "de", "la", "van", "von")
_STARTS_A_MESSAGE = re.compile(r"[^\W\d][\w']*\s|/\w|!r|ready")
_STARTS_A_MACRO = re.compile(r"[/!#`]|[&?@%]\{|\[\[")


def without_tag(name: str, is_speaker: IsSpeaker) -> str:
    """Return a name without a tag such as `[GM]`, `#4410` or `Post by`, unless it is known with the tag."""
    return name if is_speaker(name) else _TAG.sub("", name)


def is_like_a_name(text: str, *, most_plain_words: int = 2) -> bool:
    words = text.split()
    is_in_capitals = all(not word[0].islower() or word in _SMALL_WORDS_IN_A_NAME for word in words)
    return len(words) <= most_plain_words or is_in_capitals


class Speakers:
    """The speakers of one paste. Each `Name:` is judged in the light of the others."""

    def __init__(self, lines: list[str], is_speaker: IsSpeaker) -> None:
        self._is_speaker = is_speaker
        texts = (wrapping.without_markup(line) if ":" in line or "：" in line else "" for line in lines)
        found = {place: each for place, text in enumerate(texts) if (each := _BEFORE_A_COLON.match(text))}
        self.known = [place for place, each in found.items() if self.is_known(each) or _is_a_whisper(each)]
        """The places of the lines that surely start with a speaker."""
        tight = [place for place, each in found.items() if each["tight"] and is_like_a_name(each["name"])]
        self._is_from_roll20 = not set(tight).isdisjoint(self.known) or (len(tight) > 1 and not self.known)
        self._not_only_before_rolls = {fold(each["name"]) for each in found.values() if _said(each)[:2] != "[["}
        self.likely = [place for place, each in found.items() if self._is_likely(each)]
        """The places of those that may start with a stranger's name."""
        likely = {place: found[place] for place in self.likely if _said(found[place])}
        self._has_speakers = bool(self.known) or len(likely) > 1
        self._has_speakers |= any(not _is_a_title(each, lines[place + 1 :]) for place, each in [*likely.items()][:1])

    def name_in(self, found: re.Match[str]) -> str:
        return without_tag(found["name"].strip(), self._is_speaker)

    def is_known(self, found: re.Match[str]) -> bool:
        return bool(found["gm"] or self._is_speaker(self.name_in(found)))

    def at_the_start(self, text: str, *, only_known: bool) -> re.Match[str] | None:
        """Return the match for the speaker that a line starts with, if it has one."""
        if not (found := _BEFORE_A_COLON.match(text)) or self.is_known(found):
            return found
        return found if self._has_speakers and not only_known and self._is_likely(found) else None

    def _is_likely(self, found: re.Match[str]) -> bool:
        """Return whether the words before the colon look like the name of somebody who is not a player."""
        name, said = re.sub(f"^{_LEADING_TAG}", "", found["name"]), _said(found)
        words = name.split()
        if not words or BOT_RESULT.match(found.string) or re.match(r"[>`|]|[*_~<-]+\s", name):
            return False
        if found["tight"] and self._is_from_roll20 and not name[-1].isspace():
            return not (_starts_a_statement(words, said) and _starts_like_code(name))
        if (found["tight"] and not (self.known or _STARTS_A_MESSAGE.match(said))) or re.match(r"[*_~<-]", name):
            return False
        if said.startswith("[[") and fold(name) not in self._not_only_before_rolls:
            return False
        if _CONDITION.search(name) and not (len(words) > 1 and name.istitle()):
            return False
        is_a_name = " (GM) " in name or is_like_a_name(name, most_plain_words=2 if said else 1)
        is_shaped_so = is_a_name and not _starts_a_statement(words, said)
        return is_shaped_so and self._is_speaker(name) is None


def _is_a_whisper(found: re.Match[str]) -> bool:
    """Return whether it starts a whispered message. `To: Gamemaster` only stands inside one."""
    whisper = WHISPERED.match(found.string)
    return bool(found["to_gm"] or (whisper and not whisper["alone"]))


def _said(found: re.Match[str]) -> str:
    return found.string[found.end() :]


def _starts_like_code(text: str) -> bool:
    return bool(_STARTS_A_MACRO.match(text)) or text.partition(" ")[0] in _FIRST_WORDS


def _is_a_title(found: re.Match[str], after: list[str]) -> bool:
    """Return whether it is a remark above a macro, such as `Note: only at night`."""
    below = next(filter(None, map(str.strip, after)), "")
    return _starts_like_code(below) and not _starts_like_code(_said(found).lower())


def _starts_a_statement(words: list[str], said: str) -> bool:
    """Return True for `Army Stark: 3000 men` or `Retreat: Stark`, and False for `Dragon Queen: hello`."""
    first, *rest = (word.lower() for word in words)
    if first not in _FIRST_WORDS or said.startswith(("/", "!")):
        return False
    if first in ("army", "commander"):
        return said.partition(" ")[0].lower() not in _ORDER_WORDS
    return (
        not rest or first in ("unit", "orders", "rule", "race", "round", "as") or "joins" in rest or words[0].islower()
    )
