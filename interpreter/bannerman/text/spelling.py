"""Guessing which word was meant."""

from collections.abc import Iterable, Iterator

from bannerman.text.names import fold


def closest(word: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    from difflib import get_close_matches

    spellings = {fold(name): name for name in known}
    matches = get_close_matches(fold(word), spellings, n=1, cutoff=likeness)
    return spellings[matches[0]] if matches else None


def suggest(word: str, known: Iterable[str], otherwise: str = "") -> str:
    match = closest(word, known)
    return f"did you mean {match}?" if match else otherwise


def one_slip_from(word: str, known: Iterable[str]) -> Iterator[str]:
    """The words that are one wrong, missing, extra or swapped letter away."""
    from difflib import SequenceMatcher

    for other in known:
        longer = max(len(word), len(other))
        if longer - min(len(word), len(other)) <= 1 and len(set(word) - set(other)) <= 1:
            in_common = sum(block.size for block in SequenceMatcher(None, word, other).get_matching_blocks())
            if in_common == longer - 1:
                yield other
