"""Guessing which word was meant."""

from collections.abc import Iterable, Iterator

from bannerman.text.english import listed
from bannerman.text.names import fold


class Correction(str):
    """A hint that an editor can carry out: `wrong` is to be replaced by one of `options`."""

    wrong: str
    options: list[str]

    @classmethod
    def of(cls, hint: str, wrong: str, options: list[str]) -> "Correction":
        correction = cls(hint)
        correction.wrong, correction.options = wrong, options
        return correction


def did_you_mean(wrong: str, options: list[str], otherwise: str = "") -> str:
    """Return a hint that offers the options, or nothing if there are none. `otherwise` is added after them."""
    hint = f"did you mean {listed(options, 'or', most=3)}? {otherwise}".rstrip()
    return Correction.of(hint, wrong, options[:3]) if options else ""


def closest(word: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """Return the known word that is most like this one, if any is alike enough."""
    from difflib import get_close_matches

    spellings = {fold(name): name for name in known}
    matches = get_close_matches(fold(word), spellings, n=1, cutoff=likeness) if spellings else []
    return spellings[matches[0]] if matches else None


def suggest(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """Return a hint at the closest known word, or `otherwise` if none is close."""
    match = closest(word, known)
    return did_you_mean(word, [match]) if match else otherwise


def one_slip_from(word: str, known: Iterable[str]) -> Iterator[str]:
    """Yield the known words that are one wrong, missing, extra or swapped letter away."""
    from difflib import SequenceMatcher

    for other in known:
        longer = max(len(word), len(other))
        if longer - min(len(word), len(other)) <= 1 and len(set(word) - set(other)) <= 1:
            in_common = sum(block.size for block in SequenceMatcher(None, word, other).get_matching_blocks())
            if in_common == longer - 1:
                yield other
