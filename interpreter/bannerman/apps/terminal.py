"""Writing reports and errors, and showing progress."""

import io
import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TextIO

import click

from bannerman.catalog import picture, report, undrawable_in_picture, visible
from bannerman.event import Answer, Event
from bannerman.events.field import STANDINGS
from bannerman.events.players import HINTS, DraftDropped, Receipt
from bannerman.events.referee import Announced, Returned
from bannerman.events.table import Printed, Spoke
from bannerman.refusal import Refusal
from bannerman.render.formats import PNG
from bannerman.service.session import Session
from bannerman.storage.files import write_whole
from bannerman.storage.store import FORMAT_VERSION
from bannerman.text.characters import printable, width
from bannerman.text.english import counted, listed
from bannerman.text.names import fold

_SECONDS_BETWEEN_ROUGH_ANSWERS = 0.1


class NotWritten(Refusal):
    """A report could not be written."""


def prepare_streams() -> None:
    """Make the standard streams fit for reports, which hold colours, ● and names in any script."""
    if sys.stdin is None:
        sys.stdin = io.TextIOWrapper(io.BytesIO())
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if sys.platform == "win32":
        import colorama

        # The classic console shows colour codes as text until it is asked not to. Since 8.5, click does not ask.
        colorama.just_fix_windows_console()


def wants_colour(stream: TextIO) -> bool:
    return bool(stream) and stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def write_report(
    events: Iterable[Event],
    format: str = "text",
    *,
    gm: bool = False,
    player: str | None = None,
    quiet: bool = False,
    brief: bool = False,
    output: Path | None = None,
    is_history: bool = False,
) -> None:
    """Write a report to standard output or a file. What it leaves out for the game master goes to standard error.

    If it `is_history`, its private news has been passed on already.
    """
    events = list(events)
    shown = visible(events, format, gm=gm, player=player)
    reported = {id(event) for event in shown if not ((brief or format == PNG) and isinstance(event, (*HINTS, Receipt)))}
    if quiet:
        shown, format, reported = [Printed(event.text) for event in shown if isinstance(event, Printed)], "text", set()
    if format == PNG:
        write_bytes(draw(shown), output)
    elif output:
        write_bytes(report(shown, format, gm=True, brief=brief).encode(), output)
    elif shown or format == "html":
        columns = shutil.get_terminal_size().columns if sys.stdout and sys.stdout.isatty() else 0
        text = report(shown, format, gm=True, brief=brief, colour=wants_colour(sys.stdout), columns=columns)
        with _writing(None):
            click.echo(text, nl=False)
    if player is not None:
        return
    left_out = [event for event in events if event.secret and id(event) not in reported and not event.in_a_receipt]
    told: list[Event] = [event for event in left_out if isinstance(event, (*HINTS, Receipt))]
    told += [event for event in left_out if _answers_a_player(event) and not (quiet or is_history)]
    click.echo("\n".join(map(report, _by_reader(told))), nl=False, err=True)
    secrets = len(left_out) - len(told)
    if secrets and not quiet and format != PNG:
        tell(f"Left out of this report: {counted(secrets, 'secret entry', 'secret entries')}, which --gm would show.")


def _by_reader(events: list[Event]) -> Iterator[list[Event]]:
    """Yield each player's share, to be passed on in one piece, and then the game master's own."""
    in_order = sorted(events, key=lambda event: (not event.seen_by, [*map(fold, event.seen_by)]))
    return (list(share) for _, share in groupby(in_order, attrgetter("seen_by")))


def _answers_a_player(event: Event) -> bool:
    """Whether the game master must pass it on: private news, a whisper, or something like odds that was asked for."""
    is_an_answer = isinstance(event, Answer | DraftDropped | Returned) and not isinstance(event, (*HINTS, Receipt))
    is_a_whisper = isinstance(event, Spoke) and any(name != event.speaker for name in event.seen_by)
    return isinstance(event, Announced) or is_a_whisper or (is_an_answer and bool(event.seen_by))


def draw(events: list[Event]) -> bytes:
    """Make the picture of the field, and tell the game master of any name that is not legible in it."""
    if words := undrawable_in_picture(events):
        tell(f"The picture has boxes for {listed(words)}. Install a font with those letters, such as one of Noto's.")
    return picture(events)


def write_pictures(events: list[Event], folder: Path) -> None:
    for number in sorted({event.in_battle for event in events if isinstance(event, STANDINGS)}):
        path = folder / f"battle-{number}.png"
        write_bytes(draw([event for event in events if event.in_battle == number]), path)
        tell(f'Battle {number} is drawn in "{path}".')


def write_bytes(data: bytes, output: Path | None) -> None:
    with _writing(output):
        if output:
            write_whole(output, data)
        else:
            click.echo(data, nl=False)


@contextmanager
def _writing(output: Path | None) -> Iterator[None]:
    """Turn a failure to write into `NotWritten`."""
    if not output and sys.stdout is None:
        raise NotWritten("cannot write the report: the output is closed")
    try:
        yield
    except OSError as error:
        if not output:
            # Python would try again as it exits, and fail with a traceback.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        where = f'"{output}"' if output else "the report"
        raise NotWritten(f"cannot write {where}: {error.strerror}") from None


def tell_that_it_was_saved(error: BaseException, campaign: Path) -> None:
    tell(f"error: {error.message}" if isinstance(error, Refusal) else f"Stopped. {error}".strip())
    tell(
        f"What was played HAS been saved, so do not run it again. To see it: bannerman log --campaign {campaign} --all"
    )


def write_error(error: Exception) -> None:
    hint = f"\n  = {error.hint}" if isinstance(error, Refusal) and error.hint else ""
    text = printable(f"error: {error.message}{hint}" if isinstance(error, Refusal) else str(error))
    if wants_colour(sys.stderr):
        text = re.sub(r"^error:|(?<= )\^+$", lambda found: click.style(found[0], "red", bold=True), text, flags=re.M)
    click.echo(text, err=True)


def tell(text: str) -> None:
    """Write a remark for the game master to standard error, outside the report."""
    click.echo(printable(text), err=True)


def tell_of_migration(session: Session) -> None:
    if session.old_copy:
        tell(f'"{session.campaign}" now has format {FORMAT_VERSION}. The old file is kept as "{session.old_copy}".')


class RoughAnswer:
    """The line on a terminal that shows the odds so far. It is erased when they are done."""

    def __init__(self) -> None:
        self._shown_at: float | None = None

    def __call__(self, words: Callable[[], str] | None) -> None:
        if words is None:
            self._shown_at, text = None, ""
        elif self._shown_at is None or time.monotonic() - self._shown_at > _SECONDS_BETWEEN_ROUGH_ANSWERS:
            self._shown_at, text = time.monotonic(), printable(f"So far: {words()} (Ctrl-C stops)")
        else:
            return
        while text and width(text) >= shutil.get_terminal_size().columns:
            text = text[:-1]
        click.echo(f"\r\x1b[K{text}", nl=False, err=True)
