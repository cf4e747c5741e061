"""Reading a player's words as a call of an allowed macro, as in "we march to Riverrun"."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from bannerman.chat.plain.meaning import PlainOrder, Sense
from bannerman.engine import names, rights
from bannerman.evaluator.context import Context
from bannerman.evaluator.library import is_a_march
from bannerman.evaluator.saved_code import find_macro, listed_values, usage_of
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source
from bannerman.text.characters import TO_PLAIN
from bannerman.text.names import fold, typed
from bannerman.text.spelling import closest

_WE = ("we", "i", "my army", "our army", "my host", "our host")
_OPENER = r"(?:ok|okay|yes|sorry|sry|now|please|pls|actually|instead|no wait|wait no|i mean)"
_CLAUSE_START = rf"(?:^|(?<=[.!;,:])\s+|\b(?:and|then|so|but|while)\s+)(?:{_OPENER},?\s+)?"
_WORDS = r"\w[\w' -]*?"
_AMOUNT = r"\d{1,3}(?:,\d{3}){1,2}|\d{1,9}k?"
_ALIKE = 0.8
_VALUES = r'(?:"[^"]*"|[^";#?❓❔])+?'
_AND = r",?\s+and\s+|,\s*"
_AUXILIARY = r"(?:'ll|'re|'m|\s+(?:will|shall|is|are|am))?"
_DENIAL = r"(?:don'?t|do not|won't|not|(?P<cancels>cancel|stop)(?: the| my| our)?)"
_COURTESY = r"(?:,?\s+(?:now|asap|please|pls|plz|thanks|thx))?"
_NEXT_CLAUSE = r"\s*[;#]|\s*[.!](?!\w)|,?\s+(?:and|then|but|while|if|unless|when|once|instead)\b(?!\s*[@(\d])"
_END = rf"{_COURTESY}(?!\W*[?❓❔])(?=\W*$|{_NEXT_CLAUSE})"
_END_AT_A_COMMA = rf"{_COURTESY}(?=\s*,(?!\s*\d))"


class Call(Struct):
    start: int
    end: int
    name: str
    gist: str
    """Any comma that was left out before it, its subject and its macro's name. By these other clauses refer to it."""
    sense: Sense | None
    """It is None for a denial, such as "don't march to Twins"."""
    cancels: bool
    """Whether the denial is about an order that was given, as in "cancel the march" or "don't march"."""


class Calls:
    """The allowed macros whose first parameter has no `any` and no default, and the armies that a player can pass.

    `is_an_order` tells whether some words are a plain order by themselves, and so are no part of a call.
    """

    def __init__(self, view: Context, is_an_order: Callable[[str], bool]) -> None:
        game, self._view, self._is_an_order, self._armies = view.game, view, is_an_order, dict[str, list[str]]()
        allowed = (find_macro(view, name) for name, saved in view.draft.macros.items() if saved.allowed)
        macros = [macro for macro in allowed if macro and _takes_an_army(macro)]
        self.names = {fold(macro.name) for macro in macros}
        with_troops = set()
        for army in names.all_armies(game) if macros else ():
            if rights.commands(game, view.speaker, view.draft.settings, army):
                with_troops |= {army.name} if army.members else set()
                leaders = [game.commanders[army.leader].name] if army.leader in game.commanders else []
                for subject in ("", *_WE, army.name, *leaders):
                    self._armies.setdefault(fold(subject), []).append(army.name)
        for subject in ("", *_WE) if self._armies else ():
            # An army that has been merged away still has its name.
            armies = self._armies[subject]
            self._armies[subject] = [each for each in armies if each in with_troops] or armies
        self._subjects = "|".join(map(re.escape, sorted(filter(None, self._armies), key=len, reverse=True)))
        self._patterns = [(macro, _pattern(macro, self._subjects)) for macro in macros if self._subjects]

    def read(self, line: str) -> Iterator[Call]:
        """Yield the calls in a line of plain characters, in order. One with no subject is for the last one's."""
        matches = [(found, macro) for macro, pattern in self._patterns for found in pattern.finditer(line)]
        subjects, end = [""], 0
        for found, macro in sorted(matches, key=lambda each: each[0].start("call")):
            start, named = found.start("call"), found["before"] or found["after"] or ""
            more = self._own_values(macro, found)
            stop = found.start("more") + len(more) if found["more"] else found.end()
            # "Halt!" by itself is role-play.
            is_meant = (
                named or found["denied"] or found["argument"] or found["amount"] or subjects[0] or line.startswith("/")
            )
            starts_a_clause = start >= end and (not found["runs_on"] or self._is_an_order(line[end:start]))
            if is_meant and starts_a_clause and not self._is_an_order(line[start:stop].partition(",")[0]):
                subjects = re.findall(rf"(?:^|{_AND})({self._subjects})(?={_AND}|$)", named, re.I) or subjects
                end, gist = stop, f"{',' if found['runs_on'] else ''} {subjects[-1]} {macro.name}"
                sense = None if found["denied"] else self._sense(macro, subjects, found, more)
                cancels = bool(found["cancels"] or (found["denied"] and not found["before"]))
                yield Call(start, end, macro.name, gist, sense, cancels)

    def _own_values(self, macro: st.Macro, found: re.Match[str]) -> str:
        """Return the rest of a call's values, up to any order after them. A word or two is a value if it can be."""
        pieces, room = (
            (found["more"] or "").split(","),
            len(macro.parameters) - 1 - bool(found["argument"] or found["amount"]),
        )
        for place, piece in enumerate(pieces[1:], 1):
            if (place > room or piece.split()[2:]) and self._is_an_order(piece):
                return ",".join(pieces[:place])
        return ",".join(pieces)

    def _sense(self, macro: st.Macro, subjects: list[str], found: re.Match[str], more: str) -> Sense:
        """Return what a call means. `more` holds the values that are written as they would be after a slash."""
        meant = None
        if argument := found["argument"]:
            # Without quotes, words such as "D4" or "Twins or Pyke" would be worked out as an expression.
            meant = self._known_value(macro, argument)
            value = argument if re.fullmatch(r"\d[\dd -]*", argument) else f'"{meant or argument}"'
            more = f" {macro.parameters[1].joining_word} {value}{more}"
        elif found["amount"]:
            more = f", {found['amount'].replace(',', '')}{more}"
        try:
            self._view.catalog.parser.parse(Source(f"/{macro.name} army{more}", ""))
        except ScriptError:
            return Sense(doubt=f"it does not fit {usage_of(self._view, macro)}")
        armies = [army for subject in subjects for army in self._armies.get(fold(subject), [])]
        chooses = "march" if is_a_march(macro) else macro.name
        calls = [PlainOrder(f"/{macro.name} {typed(army)}{more}", (army, chooses, "")) for army in armies]
        is_sure = is_a_march(macro) and not (found["start"] or found["more"] or meant)
        return Sense([calls] if subjects[1:] else [[each] for each in calls], is_sure)

    def _known_value(self, macro: st.Macro, words: str) -> str | None:
        """Return the one of a macro's listed values, such as `@march_places`, that these words miss by a little."""
        values, bare = self._listed_texts(macro), fold(words).removeprefix("the ")
        if any(fold(each).removeprefix("the ") == bare for each in values):
            return None
        begun = [each for each in values if bare.startswith(f"{fold(each).removeprefix('the ')} to ")]
        return begun[0] if begun else closest(bare, values, _ALIKE)

    def _listed_texts(self, macro: st.Macro) -> list[str]:
        known = listed_values(self._view, macro, macro.parameters[1]) if macro.parameters[1:] else None
        return [] if known is None else [each for each in known.parts() if isinstance(each, str)]

    def with_the_value(self, words: str) -> str:
        """Return the name of a macro that has these words among its listed values, such as a place, or ""."""
        for macro, _ in self._patterns:
            if closest(words, (fold(each).removeprefix("the ") for each in self._listed_texts(macro)), _ALIKE):
                return macro.name
        return ""

    def lacks_an_army(self, line: str) -> bool:
        """Return whether a line is a call such as `/march to Riverrun`, which leaves out whose it is."""
        matches = (pattern.fullmatch(line.translate(TO_PLAIN).rstrip(".! ")) for _, pattern in self._patterns)
        return any(found and not (found["before"] or found["after"]) for found in matches)


def _takes_an_army(macro: st.Macro) -> bool:
    return any(not (first.takes_any or first.default) for first in macro.parameters[:1])


def _pattern(macro: st.Macro, subjects: str) -> re.Pattern[str]:
    """Return the pattern of a call. While the macro can take more values, a comma does not end it."""
    words = [each.joining_word or "(?!)" for each in macro.parameters[1:]]
    joint = "to|towards?|on|for" if words and is_a_march(macro) else (words or ["(?!)"])[0]
    armies = rf"(?:{subjects})(?:(?:{_AND})(?:{subjects})){{0,9}}"
    # "We hire 500", or "we hire 500 men" if that is the parameter's name.
    unit = re.escape(macro.parameters[1].name) if words[:1] == ["(?!)"] else ""
    amount = rf"\s+(?P<amount>{_AMOUNT if unit else '(?!)'})(?:\s+{unit})?"
    ends_at_a_comma = _if_argument(*("(?!)" if left else _END_AT_A_COMMA for left in (words[1:], words)))
    goes_on = _if_argument(*(rf"(?=\s*,|\s+(?:{'|'.join(left)})\s)" if left else "(?!)" for left in (words[1:], words)))
    return re.compile(
        rf"(?:{_CLAUSE_START}|(?P<runs_on>\s)(?=(?:{subjects})\s))"
        rf"(?P<call>/?(?:(?P<before>{armies}){_AUXILIARY}\s+)?(?P<denied>{_DENIAL}\s+)?"
        rf"{re.escape(macro.name)}(?:e?s|ing)?"
        rf"(?:\s+(?P<after>{armies}))?(?:(?P<start>\s+from {_WORDS})?\s+(?:{joint})\s+"
        rf'"?(?P<argument>(?<=")[^"@\[]+(?=")|{_WORDS})"?|{amount})?(?<=[\w"]))'
        rf'(?:{_END}|{ends_at_a_comma}|{goes_on}(?P<more>{_VALUES})(?<=[\w")\]]){_END})',
        re.I,
    )


def _if_argument(with_it: str, without_it: str) -> str:
    return f"(?(argument){with_it}|{without_it})"
