"""The words, nouns, clauses and conditions of plain English."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache

from lark import Lark, Token, Tree, UnexpectedInput
from lark.lexer import Lexer
from msgspec import Struct

from bannerman.language.parser import grammar_folder
from bannerman.text.names import fold

NAMES = ("NAME", "ARMY", "KIND")
"""The classes of word that name troops."""
_IN_A_NOUN = (*NAMES, "PLACE", "GROUP", "OWNER", "ALL", "WE", "IT")
_NOT_WORDS = re.compile(r"<a?:\w+:\d+>|<@[!&]?\d+>|https?://\S+|(?<![\w:]):\w+:(?!\w)|(?<!\S)@\w+|(?<=\d),(?=\d{3}\b)")
_ATTRIBUTE = re.compile(r"@?(?<!\w)(\w+(?:\.\d+)?)\.(?=[^\W\d]+ *[<>≤=])")
"""The start of a condition that is written as in a script: @North.1.men < 500"""
_ITEM_NUMBER = re.compile(r"(?<!\S)\d\) |^\d\. ")
_CORRECTION = re.compile(r"^(?=\*\w[^*]*$|[^*]*\w\*$)")
"""How people mend a word of their last line: *right"""
_BEFORE_A_NUMBER = re.compile(r"(?<=[^\W\d_])[.#_-]?(?=\d)")
_WORD = re.compile(
    r"\d+[./-]\d+|(?<!\S)/s\b|[^\W_]+(?:'[^\W_]+)*|->|=>|[<=]=|[<>≤→=&+%❌🚫⛔➡⬅👉👈😂🤣🙄]|[.!?;]+|[,:()/—–]|(?<!\w)-|-(?!\w)"
)


class Word(Struct, frozen=True):
    """A word, a phrase or a noun. Its `kind` is a class of word in plain.toml, or a terminal of plain.lark."""

    kind: str
    value: str = ""
    text: str = ""
    is_mended: bool = False
    """Whether it was read as a slip or a short form."""
    parts: tuple["Word", ...] = ()
    """The words of a noun."""

    def part(self, *kinds: str) -> "Word | None":
        return next((word for word in self.parts if word.kind in kinds), None)


NO_WORD, LIST, HEDGE = Word(""), Word("LIST"), Word("HEDGE")


class Clause(Struct):
    """The words of a plain order between two punctuation marks or joining words."""

    links: list[Word] = []
    """The punctuation and joining words before it."""
    words: list[Word] = []
    is_talk: bool = False
    condition: "Clause | None" = None

    def has(self, *kinds: str) -> bool:
        return any(word.kind in kinds for word in self.words)

    def follows(self, *kinds: str) -> bool:
        return any(word.kind in kinds for word in self.links)

    @property
    def content(self) -> list[Word]:
        return [word for word in self.words if word.kind not in ("FILLER", "HEDGE")]

    @property
    def deeds(self) -> set[str]:
        return {word.value.partition(":")[0] for word in self.words if word.kind == "DEED"}

    @property
    def retractions(self) -> set[str]:
        return {word.value for word in self.links if word.kind == "RETRACT"}

    @property
    def gist(self) -> set[str]:
        """Return its deeds and its names."""
        return self.deeds | {name.value for word in self.words for name in word.parts if name.kind in NAMES}

    @property
    def only_names(self) -> bool:
        """Return whether it only names troops, perhaps after a word such as "have"."""
        *before, last = self.content or [NO_WORD]
        is_a_name = bool(last.part(*NAMES, "ALL", "PLACE")) and not self.is_talk and not self.follows("IF")
        return is_a_name and all(word.kind in ("VERB", "NOUN", "LIST") for word in before)

    def mentions(self) -> list[tuple[str, list[Word]]]:
        """Return each noun or list of nouns with its role: its preposition, or else subject, object or moved."""
        found, place, role, last = list[tuple[str, list[Word]]](), "subject", "subject", None
        for word in self.content:
            if word.kind == "DEED":
                role = place = "moved" if word.value in ("move", "hold") and place != "object" else "object"
            elif word.kind == "PREPOSITION":
                role = word.value
            elif word.kind == "NOUN" and last is LIST and found and found[-1][1][0].value in (word.value, ""):
                found[-1][1].append(word)
            elif word.kind == "NOUN":
                # In "Vanguard round their left flank", the place is no second subject.
                is_a_goal = role == "subject" and found and word.part("PLACE")
                found.append(("object" if is_a_goal else role, [word]))
                role = place
            last = word
        return found


class Condition(Struct, frozen=True):
    measure: str
    comparison: str
    number: int


class _Kinds(Lexer):
    """A lexer over classes of word. Each token's value is the index of its word."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, kinds: Sequence[str]) -> Iterator[Token]:  # type: ignore[override]
        return (Token(kind, place) for place, kind in enumerate(kinds))


@cache
def _parser() -> Lark:
    grammar = (grammar_folder() / "plain.lark").read_text("utf-8")
    return Lark(grammar, start=["line", "condition"], parser="lalr", lexer=_Kinds)


def split_words(text: str) -> list[str]:
    """Split a line into folded words, leaving out links, mentions and custom emoji."""
    plain = _NOT_WORDS.sub("", _ATTRIBUTE.sub(r"\1 ", fold(text)))
    plain = _CORRECTION.sub("i mean ", _ITEM_NUMBER.sub("; ", plain))
    return _WORD.findall(_BEFORE_A_NUMBER.sub(" ", plain))


def group_nouns(words: Sequence[Word]) -> Iterator[Word]:
    """Yield the words, with each noun phrase such as "their left wing" joined into one."""
    for node in _parser().parse([word.kind if word.kind in _IN_A_NOUN else "OTHER" for word in words], "line").children:
        if isinstance(node, Tree):
            parts = tuple(words[token.value] for token in node.children if isinstance(token, Token))
            yield Word("NOUN", "", " ".join(word.text for word in parts), any(word.is_mended for word in parts), parts)
        else:
            yield words[node.value]


def parse_condition(words: Sequence[Word], lists: Mapping[str, Collection[str]]) -> Condition | None:
    """Parse the words after "if". `lists` are those of plain.toml."""
    if any(each.text in lists["not_in_a_condition"] for word in words for each in (word, *word.parts)):
        return None
    verbs = dict.fromkeys(lists["links"], "LINK") | dict.fromkeys(lists["falls"], "FALL")
    kinds = [verbs.get(word.text, word.kind) for word in words]
    try:
        _parser().parse([kind for kind in kinds if kind not in ("FILLER", "HEDGE")], "condition")
    except UnexpectedInput:
        return None
    values = {word.kind: word.value for word in words}
    comparison = "<=" if "OR_LESS" in values else values.get("COMPARISON", "<=")
    return Condition(values.get("MEASURE", ""), comparison, int(values["NUMBER"]))
