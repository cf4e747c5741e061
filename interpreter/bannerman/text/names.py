"""How names are compared, and how a script writes them."""

import re
import unicodedata
from functools import lru_cache

from bannerman.text.characters import TO_PLAIN

RESERVED = frozenset(["vs", "v", "against", "and", "with", "to", "into", "in", "at", "from", "joins", "led", "family"])
"""The words that end a name written without quotes."""


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """Return the form in which names are compared, ignoring letter case, spacing and lookalike characters."""
    if name.isascii():
        return " ".join(name.lower().split())
    plain = unicodedata.normalize("NFKC", name.translate(TO_PLAIN)).casefold()
    return " ".join(re.sub("[\u200c\u200d\ufe0f]", "", plain).split())


@lru_cache(maxsize=4096)
def typed(name: str) -> str:
    """Return a name or a numbered sub unit as a script must write it, with quotes where it needs them."""
    stem, number = split_number(name)
    words = fold(stem).split()
    bare = all(re.fullmatch(r"[^\W\d](?:[\w']|[^\x00-\x9f]|-(?=\w))*", word) for word in words)
    written = stem if bare and RESERVED.isdisjoint(words) else f'"{stem}"'
    return written if number is None else f"{written}.{number}"


@lru_cache(maxsize=4096)
def split_number(name: str) -> tuple[str, int | None]:
    """Split `Stark.2` into its formation and its number, which is None if there is none."""
    found = re.fullmatch(r"(.+)\.([0-9]{1,9})", name)
    return (found[1], int(found[2])) if found else (name, None)
