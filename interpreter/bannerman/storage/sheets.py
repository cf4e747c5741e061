"""Reading the cells of a spreadsheet, as text."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from bannerman import limits
from bannerman.refusal import Mistake
from bannerman.storage.files import read_at_most

Sheet: TypeAlias = list[list[str]]

_DELIMITERS = (",", ";", "\t", "|")
_FAR_CELL = re.compile(rb'<c [^>]{0,40}?r="(?:[A-Z]{3}\d+|[A-Z]+\d{6,})"[^>/]*>')


def read_sheets(path: Path, is_a_header: Callable[[list[str]], bool]) -> dict[str, Sheet]:
    """By name. Text has one sheet, whose delimiter is the one that gives it a header."""
    data = read_at_most(path, limits.ROSTER_BYTES, "a roster")
    sheets = _of_text(path, data, is_a_header) if path.suffix.lower() in (".csv", ".tsv") else _of_workbook(path, data)
    if sum(any(row) for rows in sheets.values() for row in rows) > limits.ROSTER_ROWS:
        raise Mistake(f'"{path}" has more rows than the limit of {limits.ROSTER_ROWS:,} for a roster')
    return sheets


def _of_text(path: Path, data: bytes, is_a_header: Callable[[list[str]], bool]) -> dict[str, Sheet]:
    # A table in UTF-16 has zero bytes. A short one without any could still pass for Chinese in UTF-16.
    utf_16 = ["utf_16", "utf_16_le", "utf_16_be"] if b"\0" in data else []
    decoded = from_bytes(data, cp_isolation=["utf_8", "cp1252", *utf_16], threshold=1).best()
    if decoded is None:
        raise Mistake(f'"{path}" is not text that can be read', "save it again as CSV UTF-8, or as xlsx")
    text = str(decoded)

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


def _of_workbook(path: Path, data: bytes) -> dict[str, Sheet]:
    try:
        _require_small(path, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        cells = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise Mistake(f'"{path}" cannot be read as a spreadsheet: {error}', "open it, and save it again") from None
    return {
        name: [[str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
        for name, rows in cells.items()
    }


def _require_small(path: Path, data: bytes) -> None:
    """A small file can unpack to a huge one, and one far-off cell makes a huge sheet."""
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            is_large = sum(each.file_size for each in archive.infolist()) > 10 * limits.ROSTER_BYTES
            if is_large or any(
                _FAR_CELL.search(archive.read(name)) for name in archive.namelist() if "worksheets/" in name
            ):
                raise Mistake(f'"{path}" is past the limit of size for a roster', "copy the roster into a new file")
