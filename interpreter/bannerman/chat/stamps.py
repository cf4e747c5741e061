"""The dates and times that chat programs put beside a message."""

import re

from msgspec import Struct

_HALF_OF_DAY = r"\s?[AaPp]\.?\s?[Mm]\.?"
TIME = rf"\d{{1,2}}(?:[:.]| ?h ?)\d{{2}}(?:[:.]\d{{2}}(?:\.\d{{1,7}})?)?(?:Z|[+-]\d\d:\d\d|{_HALF_OF_DAY})?"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:[a-z]{0,3}day)?"
_IN_FIGURES = r"\d{1,4}[/.-] ?\d{1,2}[/.-] ?\d{1,4}\.?|\d{1,2}/\d{1,2}"
DATE = (
    rf"(?:{_IN_FIGURES}|\d{{1,2}}[ -][^\W\d]{{3,10}}\.?[ -]\d\d(?:\d\d)?(?![\d:])"
    rf"|(?:{_WEEKDAY},? )?(?:{_MONTH} \d{{1,2}}(?:st|nd|rd|th)?|\d{{1,2}} {_MONTH})(?:,? \d{{4}})?)"
)
DAY = rf"(?:Today|Yesterday|{DATE}|{_WEEKDAY})"
WHEN = rf"(?:{DAY}(?:,?(?:\s+at)?\s+|T){TIME}|{TIME}(?:, {DATE})?|{DATE})"
AGO = r"(?:[Jj]ust now|Now|(?:(?:\d{1,3} ?|[Aa]n? |[Aa] few )[a-z]{1,7},? ){1,4}ago)"
"""A time that is counted back from the copying, such as `5m 2s ago`."""
_WORD = r"(?:[^\W\d][^\s\d]{0,14}+ ?)"
# Up to three words or a date, the time, perhaps a word, and perhaps the same again at length.
WHEN_IN_ANY_LANGUAGE = (
    rf"(?:{DATE},? )?{_WORD}{{0,3}}?{TIME}(?: ?[^\W\d]{{1,5}}\.?)??(?:.{{0,45}}\d{{4}}.{{1,20}}?{TIME}.{{0,5}})?"
)
_TIME_OF_DAY = re.compile(r"(\d{1,2}[:.]\d\d(?:[:.]\d\d)?)(?:\s?([AP])\.?\s?M)?", re.I)
_LEADING_DATE = re.compile(rf"[^:]*?({DATE})(?![\d:])")
_TRAILING_DATE = re.compile(rf", ({_IN_FIGURES})")


class Sent(Struct, frozen=True):
    """When a message was sent, as its header has it."""

    time: str
    half_of_day: str
    """It is "a" for AM and "p" for PM, if the header says."""
    date: str
    """It is empty if the header has only a word such as "Today"."""


def time_in(stamp: str) -> Sent | None:
    """Return the time and date in the stamp of a header, or None if it has no time."""
    leading = _LEADING_DATE.match(stamp)
    if not (time := _TIME_OF_DAY.search(stamp, leading.end() if leading else 0)):
        return None
    date = leading or _TRAILING_DATE.match(stamp, time.end())
    return Sent(time[1], (time[2] or "").lower(), date[1] if date else "")
