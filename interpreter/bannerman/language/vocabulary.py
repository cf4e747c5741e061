"""What help, completion and error messages need to know about each statement."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Literal, TypeAlias, get_args

from msgspec import Struct

Topic: TypeAlias = Literal["Muster", "Battle", "Players", "Game master", "Values and macros", "Chat"]
TOPICS: tuple[Topic, ...] = get_args(Topic)


class Description(Struct, frozen=True, kw_only=True):
    key: str
    """The `verb` of its statements: its alias in the grammar, with spaces."""
    topic: Topic
    """The heading that help lists it under."""
    usage: str
    """Its keywords, and a word in capitals for each argument."""
    summary: str
    example: str
    aliases: tuple[str, ...] = ()
    books: tuple[str, ...] = ()
    """The rulebooks that have it, unless all do."""

    def is_in(self, book: str) -> bool:
        return not self.books or book in self.books

    @property
    def words(self) -> str:
        """Return the keywords that it starts with."""
        return first_keywords(self.usage)

    @property
    def is_an_order(self) -> bool:
        """Return whether it musters or commands troops."""
        return False


@cache
def first_keywords(usage: str) -> str:
    found = re.match(r"[a-z]+(?: [a-z]+\b)?", usage.removeprefix("/"))
    return found[0] if found else ""


class Vocabulary:
    def __init__(self, verbs: Iterable[Description]) -> None:
        self._verbs = [(verb.words, verb) for verb in verbs]
        starts = {
            (word.split()[0], verb.is_an_order)
            for words, verb in self._verbs
            for word in (words, *verb.aliases)
            if word
        }
        self.first_words = sorted({word for word, _ in starts})
        self.order_words = frozenset(word for word, is_an_order in starts if is_an_order)
        """The words that start an order even in the middle of chat."""

    def lookup(self, start: str) -> list[Description]:
        """Return the verbs that start with these keywords, with exact matches first."""
        exact = [verb for words, verb in self._verbs if start and start in (words, verb.key, *verb.aliases)]
        return exact + [verb for words, verb in self._verbs if start and words.startswith(f"{start} ")]
