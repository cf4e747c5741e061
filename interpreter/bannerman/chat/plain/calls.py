"""Reading a player's words as a call of an allowed macro, as in "we march to Riverrun"."""

import re

from bannerman.chat.plain.meaning import PlainOrder, Sense
from bannerman.engine import names, rights
from bannerman.evaluator.context import Context
from bannerman.evaluator.saved_code import find_macro
from bannerman.language import statements as st
from bannerman.text.characters import TO_PLAIN
from bannerman.text.names import fold, typed

_WE = ("we", "i", "my army", "our army", "my host", "our host")
_CLAUSE_START = r"(?:^|[.!;,:]\s+|\b(?:and|then|so)\s+)(?:(?:ok|okay|yes|sorry|sry|now|please|pls),?\s+)?"
_WORDS = r"\w[\w' -]*?"
_AUXILIARY = r"(?:'ll|'re|'m|\s+(?:will|shall|is|are|am))?"
_COURTESY = r"(?:,?\s+(?:now|asap|please|pls|plz|thanks|thx))?"
_QUESTION_OR_MORE_DIGITS = r"\W*[?❓❔]|[.,]\s*\d"
_CLAUSE_END = rf"{_COURTESY}(?!{_QUESTION_OR_MORE_DIGITS})(?=\W*$|\s*[.!;,]|\s+(?:and|then|if|unless|when|once)\s)"


class Calls:
    """The allowed macros whose first parameter is troops, and the player's armies that they may be called for."""

    def __init__(self, view: Context) -> None:
        game, self._armies = view.game, dict[str, list[str]]()
        allowed = (find_macro(view, name) for name, saved in view.draft.macros.items() if saved.allowed)
        macros = [macro for macro in allowed if macro and _is_for_own_troops(macro)]
        for army in names.all_armies(game) if macros else ():
            if rights.commands(game, view.speaker, view.draft.settings, army):
                leaders = [game.commanders[army.leader].name] if army.leader in game.commanders else []
                for subject in ("", *_WE, army.name, *leaders):
                    self._armies.setdefault(fold(subject), []).append(army.name)
        subjects = "|".join(map(re.escape, sorted(filter(None, self._armies), key=len, reverse=True)))
        self._patterns = [(macro, _pattern(macro, subjects)) for macro in macros if subjects]

    def read(self, line: str) -> list[Sense]:
        """Return the calls in a line, in order. Only a march, or a call with its slash, is sure if it stands alone."""
        line, senses = line.translate(TO_PLAIN), []
        matches = [(found, macro) for macro, pattern in self._patterns for found in pattern.finditer(line)]
        for found, macro in sorted(matches, key=lambda each: each[0].start()):
            subject, argument = found["before"] or found["after"] or "", found["argument"] or ""
            # "Halt!" by itself is role-play.
            if subject or argument or line.startswith("/"):
                readings = [[_call(macro, army, argument)] for army in self._armies.get(fold(subject), [])]
                stands_alone = not (found["start"] or re.search(r"\w", line[: found.start()] + line[found.end() :]))
                senses.append(Sense(readings, stands_alone and (_is_a_march(macro) or line.startswith("/"))))
        return senses

    def lacks_an_army(self, line: str) -> bool:
        """Return whether a line is a call such as `/march to Riverrun`, which leaves out whose it is."""
        matches = (pattern.fullmatch(line.translate(TO_PLAIN).rstrip(".! ")) for _, pattern in self._patterns)
        return any(found and not (found["before"] or found["after"]) for found in matches)


def _is_for_own_troops(macro: st.Macro) -> bool:
    """Return whether the macro needs a first argument of the caller's own, and reads an attribute of it."""
    if not macro.parameters or (first := macro.parameters[0]).takes_any or first.default:
        return False
    return f"@{first.name}." in fold(macro.span.text)


def _is_a_march(macro: st.Macro) -> bool:
    """Return whether it is the library's `march` or `halt`, which a later order undoes. Any other may spend gold."""
    return macro.span.source.name == "stdlib/march.war"


def _joining_word(macro: st.Macro) -> str:
    return macro.parameters[1].joining_word if macro.parameters[1:] else ""


def _pattern(macro: st.Macro, subjects: str) -> re.Pattern[str]:
    word = _joining_word(macro)
    joint = "to|towards?|on|for" if word and _is_a_march(macro) else word or "(?!)"
    return re.compile(
        rf"{_CLAUSE_START}/?(?:(?P<before>{subjects}){_AUXILIARY}\s+)?{re.escape(macro.name)}(?:e?s|ing)?"
        rf"(?:\s+(?P<after>{subjects}))?(?:(?P<start>\s+from {_WORDS})?\s+(?:{joint})\s+"
        rf'"?(?P<argument>(?<=")[^"@\[]+(?=")|{_WORDS})"?)?(?<=[\w"]){_CLAUSE_END}',
        re.I,
    )


def _call(macro: st.Macro, army: str, argument: str) -> PlainOrder:
    # Without quotes, words such as "D4" or "Twins or Pyke" would be worked out as an expression.
    value = argument if argument.isdecimal() else f'"{argument}"'
    rest = f" {_joining_word(macro)} {value}" if argument else ""
    return PlainOrder(f"/{macro.name} {typed(army)}{rest}", (army, macro.name, ""))
