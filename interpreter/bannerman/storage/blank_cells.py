"""Finding the cells of a workbook that calamine reads as empty: formulas with no result, and merged cells."""

import io
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import TypeAlias
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile, is_zipfile

Found: TypeAlias = tuple[str, int, int, str]
"""A sheet's name, a row and a column from 0, and the formula after `=` or the error that it gave."""

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_HAS_A_FORMULA = re.compile(rb"[<:]f[ >/]|:formula=")


def formulas_without_values(workbook: bytes) -> Iterator[Found]:
    if is_zipfile(io.BytesIO(workbook)):
        with ZipFile(io.BytesIO(workbook)) as archive:
            if "xl/workbook.xml" in archive.namelist():
                yield from _in_xlsx(archive)
            elif "content.xml" in archive.namelist():
                yield from _in_ods(archive.read("content.xml"))


def _in_xlsx(archive: ZipFile) -> Iterator[Found]:
    parts = {each.get("Id"): each.get("Target", "") for each in fromstring(archive.read("xl/_rels/workbook.xml.rels"))}
    book = fromstring(archive.read("xl/workbook.xml"))
    # XlsxWriter saves 0 for every formula, and asks for them all to be worked out when the file is opened.
    placeholders = ("", None, "0") if book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None else ("", None)
    for sheet in book.iterfind(".//{*}sheet"):
        part = next((parts[value] for key, value in sheet.items() if key.endswith("}id")), "")
        content = archive.read(str(PurePosixPath("xl", part)).removeprefix("/"))
        for cell in fromstring(content).iterfind(".//{*}c") if _HAS_A_FORMULA.search(content) else ():
            formula, place = cell.findtext("{*}f"), re.fullmatch(r"([A-Z]+)(\d+)", cell.get("r", ""))
            # A formula that gives empty text has the type str.
            is_saved = cell.findtext("{*}v") not in placeholders or cell.get("t") in ("str", "inlineStr")
            if formula is not None and place and not is_saved:
                column = sum((ord(letter) - ord("@")) * 26**power for power, letter in enumerate(reversed(place[1])))
                yield sheet.get("name", ""), int(place[2]) - 1, column - 1, f"={formula}"


def _in_ods(content: bytes) -> Iterator[Found]:
    for sheet in fromstring(content).iter(f"{_TABLE}table") if _HAS_A_FORMULA.search(content) else ():
        for row_number, row in _numbered(sheet.iter(f"{_TABLE}table-row"), "rows"):
            for column, cell in _numbered(iter(row), "columns"):
                formula, shown = cell.get(f"{_TABLE}formula"), "".join(cell.itertext()).strip()
                if cell.get(_CALC_TYPE) == "error":
                    yield sheet.get(f"{_TABLE}name", ""), row_number, column, shown
                elif formula and not cell.get(_VALUE_TYPE) and not len(cell):
                    yield sheet.get(f"{_TABLE}name", ""), row_number, column, f"={formula.partition('=')[2]}"


def merged_in_ods(workbook: bytes) -> Iterator[tuple[str, int, int, int]]:
    """Yield the sheet, first row, column and last row of each cell that spans rows. calamine does so only for xlsx."""
    with ZipFile(io.BytesIO(workbook)) as archive:
        content = archive.read("content.xml")
    for sheet in fromstring(content).iter(f"{_TABLE}table") if b"number-rows-spanned" in content else ():
        for first, row in _numbered(sheet.iter(f"{_TABLE}table-row"), "rows"):
            for column, cell in _numbered(iter(row), "columns"):
                if rows := cell.get(f"{_TABLE}number-rows-spanned"):
                    yield sheet.get(f"{_TABLE}name", ""), first, column, first + int(rows) - 1


def _numbered(elements: Iterator[Element], what: str) -> Iterator[tuple[int, Element]]:
    """Yield each row or cell after its place. One element may stand for many that are alike."""
    place = 0
    for element in elements:
        yield place, element
        place += int(element.get(f"{_TABLE}number-{what}-repeated", 1))
