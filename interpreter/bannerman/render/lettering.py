"""Fitting text into the picture. SVG does not wrap text, and its reader chooses the font, so widths are estimates."""

from functools import lru_cache

from bannerman.text.characters import width
from bannerman.text.names import split_number

# Near those of bold Arial, which is the widest of the fonts that the picture names.
_LETTERS_BY_EMS = {
    0.29: " .,:;'!|/iIjl",
    0.38: "ftr-()",
    0.56: "0123456789aceksvxyz",
    0.95: "mwMW@%…жмфшщыюЖМФШЩЫЮÆŒæœ",
}
_EMS = {letter: ems for ems, letters in _LETTERS_BY_EMS.items() for letter in letters}


@lru_cache(maxsize=4096)
def text_width(text: str, size: float) -> float:
    return size * sum(map(_ems, text))


def _ems(letter: str) -> float:
    if letter in _EMS:
        return _EMS[letter]
    return 0.74 if letter.isupper() else 0.62 * width(letter)


@lru_cache(maxsize=4096)
def cut(text: str, size: float, room: float) -> str:
    """Shorten text that is too wide, with an ellipsis. A sub unit keeps its number."""
    if text_width(text, size) <= room:
        return text
    stem, number = split_number(text)
    ending = "…" if number is None else f"….{number}"
    return stem[: _fitting(stem, size, room - text_width(ending, size))].rstrip() + ending


@lru_cache(maxsize=4096)
def wrap(text: str, size: float, room: float, most_lines: int) -> tuple[str, ...]:
    """Break text into lines, between words where it can be. The last line is cut if there would be too many."""
    lines: list[str] = []
    while len(lines) < most_lines - 1 and (end := _fitting(text, size, room)) < len(text):
        after_word = max(text.rfind(" ", 0, end + 1), text.rfind("-", 0, end)) + 1
        end = after_word or max(1, min(end, len(split_number(text)[0]) - 2))
        lines.append(text[:end].rstrip())
        text = text[end:]
    return *lines, cut(text, size, room)


def _fitting(text: str, size: float, room: float) -> int:
    """Count the letters at the start of the text that fit."""
    for count, letter in enumerate(text):
        room -= size * _ems(letter)
        if room < 0:
            return count
    return len(text)
