"""Names and text from an exported file, made plain enough to stand in a script."""

import re
import unicodedata
from html.parser import HTMLParser

from bannerman import limits
from bannerman.language.source import Source
from bannerman.text.characters import printable
from bannerman.text.names import fold

_INLINE_TAGS = frozenset("a abbr b code em font i mark s small span strong sub sup u".split())  # noqa: SIM905
"""Every other tag puts a space between the words on either side of it."""
_LINK = re.compile(r"(?:@[A-Z]\w{1,30}|&Reference)\[([^\[\]]{1,300})\](?:\{([^{}]{1,300})\})?")
_JOINERS_BEFORE_A_BRACKET = re.compile("(?<![\u200c\u200d])[\u200c\u200d]++(?=[{[\uff5b\uff3b])")


class Unsupported(Exception):
    """A table or a macro cannot be imported, for the reason that is its text. The rest of its file still can."""


def macro_name(title: str) -> str:
    """Return the name that a title has here: `Road Events` is `road_events`. It is empty if there are no letters."""
    kept = (each if unicodedata.category(each)[0] in "LMN" else " " for each in fold(one_line(title)))
    name = "_".join("".join(kept).split())[: limits.NAME_CHARACTERS]
    return f"_{name}" if name[:1].isdigit() else name


def one_line(text: str) -> str:
    """Return text on one line, with no invisible character whose removal by the parser could join `@` and `{`."""
    visible = printable(" ".join(Source(text.replace("\0", ""), "").text.split()))
    return _JOINERS_BEFORE_A_BRACKET.sub("", visible)


class _VisibleText(HTMLParser):
    """Collects the text of some HTML, less scripts, styles and Foundry's secret blocks."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.has_secret = False
        self._hidden_by = ""
        self._depth = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        classes = (dict(attrs).get("class") or "").split()
        is_secret = tag == "section" and "secret" in classes and "revealed" not in classes
        self.has_secret |= is_secret
        if not self._depth and (is_secret or tag in ("script", "style")):
            self._hidden_by = tag
        self._depth += tag == self._hidden_by
        self.handle_data("" if tag in _INLINE_TAGS else " ")

    def handle_endtag(self, tag: str) -> None:
        self._depth -= tag == self._hidden_by
        if not self._depth:
            self._hidden_by = ""
        self.handle_data("" if tag in _INLINE_TAGS else " ")

    def handle_data(self, data: str) -> None:
        if not self._depth:
            self.pieces.append(data)


def from_html(html: str) -> tuple[str, bool]:
    """Return what Foundry shows to players for some HTML, and whether a secret block was left out of that."""
    too_long = Unsupported(f"it has text past the limit of {limits.TEXT_CHARACTERS:,} characters")
    if len(html) > 10 * limits.TEXT_CHARACTERS:
        raise too_long
    has_secret = False
    if "<" in html or "&" in html:
        words = _VisibleText()
        # The parser raises on a marked section that it does not know, and is slow on a tag that is never closed.
        words.feed(re.sub(r"<(?=!\[|[^<>]*+(?!>))", "&lt;", html))
        words.close()
        html, has_secret = "".join(words.pieces), words.has_secret
    text = one_line(_LINK.sub(_link_text, html))
    if len(text) > limits.TEXT_CHARACTERS:
        raise too_long
    return text, has_secret


def _link_text(link: re.Match[str]) -> str:
    """Return a link's label, or the name that it points to. One with only an id stays as it is."""
    is_a_name = not re.search(r"[.:|]", link[1])
    return link[2] or (link[1] if is_a_name else link[0])
