"""Words that both the grammar and the code need. The grammar is given them as terminals."""

from collections.abc import Iterable

from bannerman.text.names import RESERVED

OPEN_ROLLS = ("r", "roll", "pr", "proll", "publicr", "publicroll")
BLIND_ROLLS = ("br", "broll", "blindr", "blindroll")
HIDDEN_ROLLS = ("gmr", "gmroll", "gr", *BLIND_ROLLS, "sr", "sroll", "selfr", "selfroll")
WHISPERS = ("w", "whisper", "gm")
ROLL_COMMANDS = (*OPEN_ROLLS, *HIDDEN_ROLLS)
SPEECH_COMMANDS = ("say", "ic", "ooc", "em", "emote", "me", "emas", "desc", *WHISPERS)
WEEKS_IN = {"week": 1, "moon": 4, "month": 4}

TOTAL_MODIFIERS = ("kh", "kl", "d", "dh", "dl", "ph", "pl", "min", "max", "mi", "ma", "even", "odd")
"""A comparison after one of these compares the total, as in `2d20kh>15`."""
MODIFIERS = (
    *TOTAL_MODIFIERS,
    *("k", "p", "r", "rr", "ro", "roh", "rol", "ra", "rah", "ral", "x", "xo", "e", "!", "!!", "!p"),
    *("cs", "cf", "df", "sf", "ms", "f", "s", "sa", "sd"),
)
"""The dice modifiers of every dialect. dice/dialects.py says what they mean."""


def any_of(words: Iterable[str]) -> str:
    """Return a regular expression that matches any of the words, and tries the longest first."""
    return f"(?:{'|'.join(sorted(words, key=lambda word: (-len(word), word)))})"


_WORD_ENDS = r"(?![\w'-])"
_TAKES_NO_COMPARISON = rf"(?:{any_of(TOTAL_MODIFIERS)}|[kp](?=[0-9]))(?![a-z])"
_MAY_TAKE_A_COMPARISON = r"(?:[a-z]|!(?!=))+[0-9]*(?:(?:[<>]=?|=(?!=))-?(?=[0-9(@\[]))?"

# _MODIFIER_WORD is one pattern because Lark reorders alternatives.
TERMINALS = f"""
ROLL_VERB.3: /(?i:{any_of(ROLL_COMMANDS)}){_WORD_ENDS}/
SPEECH_VERB.3: /(?i:{any_of(SPEECH_COMMANDS)}){_WORD_ENDS}/
_NOT_RESERVED: /(?!(?i:{any_of(RESERVED)}){_WORD_ENDS})/
_MODIFIER_WORD: /(?i:{_TAKES_NO_COMPARISON}|{_MAY_TAKE_A_COMPARISON})/
"""
