"""Reading the cells of a spreadsheet, as text."""

import csv
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path
from typing import TypeAlias
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from bannerman import limits
from bannerman.refusal import Mistake
from bannerman.storage.blank_cells import formulas_without_values, merged_in_ods
from bannerman.storage.files import read_at_most

Sheet: TypeAlias = list[list[str]]

NO_SAVED_VALUE = "="
"""A cell that starts with this is a formula, and not its result."""

_DELIMITERS = (",", ";", "\t", "|")
_MOST_ROWS, _MOST_COLUMNS = 100_000, 702
_FAR_CELL = re.compile(rb'<c [^>]{0,40}?r="(?:[A-Z]{3}\d+|[A-Z]+\d{6,})"[^>/]*>')


class MergedText(str):
    """The text of a merged cell, in a row below its first."""


def read_sheets(path: Path, is_a_header: Callable[[list[str]], bool]) -> Mapping[str, Sheet | None]:
    """Return each sheet by name, or None for a hidden one.

    Text has one sheet, whose delimiter is the one that gives it a header.
    """
    data = read_at_most(path, limits.ROSTER_BYTES, "a roster")
    sheets = _of_text(path, data, is_a_header) if path.suffix.lower() in (".csv", ".tsv") else _of_workbook(path, data)
    if sum(any(row) for rows in sheets.values() for row in rows or ()) > limits.ROSTER_ROWS:
        raise Mistake(f'"{path}" has more rows than the limit of {limits.ROSTER_ROWS:,} for a roster')
    return sheets


def _of_text(path: Path, data: bytes, is_a_header: Callable[[list[str]], bool]) -> dict[str, Sheet]:
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        # A roster has too few words to tell one older encoding from another, and a wrong guess garbles names.
        line = data.count(b"\n", 0, error.start) + 1
        problem = f'"{path}" is not UTF-8 text: line {line} has a letter in an older encoding'
        raise Mistake(problem, 'save it again as "CSV UTF-8", or as xlsx') from None

    def rows(delimiter: str, most: int | None = None) -> Sheet:
        return list(
            islice(
                csv.reader(
                    io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=most is None
                ),
                most,
            )
        )

    try:
        return {"": rows(next((each for each in _DELIMITERS if any(map(is_a_header, rows(each, 50)))), ","))}
    except csv.Error as error:
        raise Mistake(f'"{path}" cannot be read as a table: {error}', "look for a quote that is never closed") from None


def _of_workbook(path: Path, data: bytes) -> dict[str, Sheet | None]:
    try:
        _require_small(path, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        is_ods = path.suffix.lower() == ".ods"
        sheets = {
            each.name: _cells(book, each.name, is_ods=is_ods) if each.visible == SheetVisibleEnum.Visible else None
            for each in book.sheets_metadata
        }
        for name, first, column, last in merged_in_ods(data) if is_ods else ():
            _fill_down(sheets.get(name) or [], first, column, last)
        for name, row, column, text in formulas_without_values(data):
            if (sheet := sheets.get(name)) is not None and row < _MOST_ROWS and column < _MOST_COLUMNS:
                sheet += ([] for _ in range(row + 1 - len(sheet)))
                sheet[row] += [""] * (column + 1 - len(sheet[row]))
                sheet[row][column] = text
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, KeyError, ValueError) as error:
        raise Mistake(f'"{path}" cannot be read as a spreadsheet: {error}', "open it, and save it again") from None
    return sheets


def _cells(book: CalamineWorkbook, name: str, *, is_ods: bool) -> Sheet:
    found = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
    sheet = [[_as_text(cell) for cell in row] for row in found.to_python(skip_empty_area=False, preserve_errors=True)]
    for (first, column), (last, _) in () if is_ods else found.merged_cell_ranges:
        _fill_down(sheet, first, column, last)
    return sheet


def _fill_down(sheet: Sheet, first: int, column: int, last: int) -> None:
    """Repeat a merged cell's words in each row that it covers. A number is not repeated, as it would count twice."""
    text = sheet[first][column] if first < len(sheet) and column < len(sheet[first]) else ""
    for place in range(first + 1, min(last + 1, len(sheet))) if any(map(str.isalpha, text[:1])) else ():
        # A row with nothing of its own is only a part of the one above.
        if sheet[place][column] or not any(sheet[place]):
            break
        sheet[place][column] = MergedText(text)


def _as_text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    # Text that starts like a formula is marked as it would be in a CSV file.
    return f"'{cell}" if str(cell).startswith(NO_SAVED_VALUE) else str(cell)


def _require_small(path: Path, data: bytes) -> None:
    """Refuse a workbook that would unpack to a huge one, or whose one far-off cell would make a huge sheet."""
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            is_large = sum(each.file_size for each in archive.infolist()) > 10 * limits.ROSTER_BYTES
            if is_large or any(
                _FAR_CELL.search(archive.read(name)) for name in archive.namelist() if "worksheets/" in name
            ):
                raise Mistake(f'"{path}" is past the limit of size for a roster', "copy the roster into a new file")
