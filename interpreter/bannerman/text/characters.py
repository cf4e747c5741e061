"""Characters that look like others, that cannot be shown safely, or that are wider than one column."""

import re

_SPACES = "\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"
_LOOKALIKES = {'"': "“”„‟«»″", "'": "‘’‚‛ʼ′´", "-": "‐‑‒–—―−", "*": "×∗", "/": "÷∕", ",": "、", " ": _SPACES}

TO_PLAIN = {ord(fancy): plain for plain, fancies in _LOOKALIKES.items() for fancy in fancies} | {
    code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)
}
"""Typographic and full-width characters to ASCII, one for one, so that columns stay true."""

# Nearly every report has these, and wcwidth is slow to import.
_OWN_SYMBOLS = re.compile("[●○→×–…‹›±]")
# Phones put these around names unasked, so they are left out, and not shown as faults.
_DIRECTION_MARKS = "\u200e\u200f\u061c"
_UNPRINTABLE = re.compile(f"[{_DIRECTION_MARKS}\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Replace the characters that could steer a terminal or reverse the writing around them."""
    return _UNPRINTABLE.sub(lambda found: "" if found[0] in _DIRECTION_MARKS else "\ufffd", text)


def width(text: str) -> int:
    """Return how many columns the text takes in a terminal."""
    if text.isascii() or _OWN_SYMBOLS.sub("", text).isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(0, wcswidth(printable(text).replace("\t", " ").replace("\n", " ")))


REPORT_MARK = "\u200b\u200b"
"""It cannot be seen. It starts the lines of a post, so that they are known when they are pasted back."""
