"""Turning a picture's SVG into a PNG, in our own font and, for letters that it lacks, the system's."""

import re
import struct
import zlib
from functools import lru_cache
from importlib.resources import files
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from resvg_py import svg_to_bytes

from bannerman.render.lettering import text_width

_SVG = "http://www.w3.org/2000/svg"
_FONT = str(files("fontpkg_roboto") / "files" / "Roboto[wdth,wght].ttf")
_SCALE = 3
_NOTE, _NOTE_HEIGHT = "Boxes stand for letters that no installed font has.", 18

_EUROPEAN = "\x00-\u052f\u1e00-\u1fff\u2010-\u2027−"
_EMOJI = "\u2190-\u2211\u2213-\u2bff\U0001f000-\U0001faff"
_EMOJI_JOINERS = "\u200d\ufe0f\U000e0020-\U000e007f"
_OTHER = f"[^{_EUROPEAN}{_EMOJI}]"
_RUN_OF_ONE_SCRIPT = re.compile(f"[{_EUROPEAN}]+|[{_EMOJI}][{_EMOJI}{_EMOJI_JOINERS}]*|{_OTHER}+(?: {_OTHER}+)*")
_NO_LETTER = "\U0010ffff"
_CELL = 24


def to_png(svg: str) -> bytes:
    """Draw the picture, with a note at its foot if some of its letters are only boxes."""
    root = ElementTree.fromstring(svg)
    letters = _letters_that_our_font_lacks(root)
    if _missing(letters, system_fonts=True):
        _add_note(root)
    for text in root.findall(".//{*}text"):
        _split_by_script(text, float(text.get("font-size") or root.attrib["font-size"]))
    # Finding the system's fonts takes time, so it is done only for a picture that needs them.
    return _draw(root, _SCALE, system_fonts=bool(letters))


def undrawable_words(svg: str) -> list[str]:
    """List the words of a picture that have a letter which no font on this computer has."""
    root = ElementTree.fromstring(svg)
    missing = set(_missing(_letters_that_our_font_lacks(root), system_fonts=True))
    runs = (run for text in _texts(root) for run in _RUN_OF_ONE_SCRIPT.findall(text))
    return list(dict.fromkeys(word for run in runs for word in run.split() if missing & set(word)))


def _draw(root: Element, scale: int, *, system_fonts: bool) -> bytes:
    svg = ElementTree.tostring(root, "unicode")
    return bytes(svg_to_bytes(svg_string=svg, zoom=scale, font_files=[_FONT], skip_system_fonts=not system_fonts))


def _texts(root: Element) -> list[str]:
    """List the text that is drawn, which leaves out the titles for screen readers."""
    return [text.text or "" for text in root.findall(".//{*}text")]


def _letters_that_our_font_lacks(root: Element) -> str:
    letters = {letter for text in _texts(root) for letter in text if not letter.isascii()}
    return _missing("".join(sorted(letters)), system_fonts=False)


@lru_cache(8)
def _missing(letters: str, *, system_fonts: bool) -> str:
    """Find the letters that are drawn as boxes. resvg does not say, so each is drawn and compared with a box."""
    if not letters:
        return ""
    cells = _NO_LETTER + letters
    root = Element(f"{{{_SVG}}}svg", {"font-family": "Roboto"}, width=str(_CELL), height=str(_CELL * len(cells)))
    for row, letter in enumerate(cells):
        SubElement(root, f"{{{_SVG}}}text", {"font-size": "10"}, x="4", y=str(_CELL * row + 16)).text = letter
    pixels = _scanlines(_draw(root, 1, system_fonts=system_fonts))
    size = len(pixels) // len(cells)
    return "".join(letter for row, letter in enumerate(letters, 1) if pixels.startswith(pixels[:size], row * size))


def _scanlines(png: bytes) -> bytes:
    """Unpack a PNG's rows. They are still filtered, but equal rows under equal rows have equal bytes."""
    start, packed = 8, b""
    while start < len(png):
        length, kind = struct.unpack_from(">I4s", png, start)
        if kind == b"IDAT":
            packed += png[start + 8 : start + 8 + length]
        start += length + 12
    return zlib.decompress(packed)


def _split_by_script(text: Element, font_size: float) -> None:
    """Have each script laid out by itself. resvg draws boxes if two fonts differ in a text's number of glyphs."""
    content = text.text or ""
    runs = _RUN_OF_ONE_SCRIPT.findall(content)
    if len(runs) < 2:
        return
    # A span with its own y is also anchored by itself, so the text must be placed by its start.
    share_before_anchor = {"start": 0, "middle": 0.5, "end": 1}[text.get("text-anchor", "start")]
    x = float(text.attrib["x"]) - share_before_anchor * text_width(content, font_size)
    text.attrib |= {"x": str(x), "text-anchor": "start"}
    text.text = None
    for run in runs:
        SubElement(text, f"{{{_SVG}}}tspan", y=text.attrib["y"]).text = run


def _add_note(root: Element) -> None:
    height = int(root.attrib["height"]) + _NOTE_HEIGHT
    root.attrib |= {"height": str(height), "viewBox": f"0 0 {root.attrib['width']} {height}"}
    background = root.findall("{*}rect")[0]
    background.set("height", str(height))
    SubElement(root, f"{{{_SVG}}}text", {"font-size": "12"}, x="8", y=str(height - 8), fill="#555").text = _NOTE
