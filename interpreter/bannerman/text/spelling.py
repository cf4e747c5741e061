"""Guessing which word was meant."""

from collections.abc import Iterable

from bannerman.text.names import fold


def closest(word: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    from difflib import get_close_matches

    spellings = {fold(name): name for name in known}
    matches = get_close_matches(fold(word), spellings, n=1, cutoff=likeness)
    return spellings[matches[0]] if matches else None


def suggest(word: str, known: Iterable[str], otherwise: str = "") -> str:
    match = closest(word, known)
    return f"did you mean {match}?" if match else otherwise
