"""Writing reports and errors, and showing progress."""

import io
import os
import re
import shutil
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, TextIO

import click

from bannerman.catalog import report, visible
from bannerman.event import Event
from bannerman.events.players import Advisory
from bannerman.events.table import FacesLeft, LineNotRun, Printed, SeedDrawn
from bannerman.refusal import Refusal
from bannerman.service.session import Session
from bannerman.storage.store import FORMAT_VERSION
from bannerman.text.characters import printable
from bannerman.text.english import counted

if TYPE_CHECKING:
    from rich.progress import Progress


_FOR_THE_GAME_MASTER = (LineNotRun, SeedDrawn, Advisory, FacesLeft)


def use_utf8() -> None:
    """Reports hold ● and names in any script, whatever the system's own encoding is."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def write_report(
    events: Iterable[Event], format: str = "text", *, gm: bool = False, player: str | None = None, quiet: bool = False
) -> None:
    """What the game master must see, and the report does not hold, goes to standard error."""
    events = list(events)
    shown = visible(events, format, gm=gm, player=player)
    reported = set(map(id, shown))
    if quiet:
        shown, format, reported = [Printed(event.text) for event in shown if isinstance(event, Printed)], "text", set()
    if shown or format == "html":
        columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else 0
        click.echo(report(shown, format, gm=True, colour=wants_colour(sys.stdout), columns=columns), nl=False)
    if player is not None:
        return
    left_out = [event for event in events if event.secret and id(event) not in reported]
    click.echo(report(event for event in left_out if isinstance(event, _FOR_THE_GAME_MASTER)), nl=False, err=True)
    secrets = sum(not isinstance(event, _FOR_THE_GAME_MASTER) for event in left_out)
    if secrets and not quiet:
        tell(f"Left out of this report: {counted(secrets, 'secret entry', 'secret entries')}, which --gm would show.")


def write_error(error: Exception) -> None:
    hint = f"\n  = {error.hint}" if isinstance(error, Refusal) and error.hint else ""
    text = printable(f"error: {error.message}{hint}" if isinstance(error, Refusal) else str(error))
    if wants_colour(sys.stderr):
        text = re.sub(r"^error:|(?<= )\^+$", lambda found: click.style(found[0], "red", bold=True), text, flags=re.M)
    click.echo(text, err=True)


def tell(text: str) -> None:
    """A remark for the game master that is no part of the report."""
    click.echo(printable(text), err=True)


def tell_of_migration(session: Session) -> None:
    if session.old_copy:
        tell(f'"{session.campaign}" now has format {FORMAT_VERSION}. The old file is kept as "{session.old_copy}".')


class ProgressBar:
    """Appears on a terminal when sampling begins, and goes when it is done."""

    def __init__(self) -> None:
        self._bar: Progress | None = None

    def __call__(self, done: float) -> None:
        if self._bar is None and done < 1 and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(
                console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
            )
            self._bar.add_task("Playing it out (Ctrl-C stops)", total=1)
            self._bar.start()
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done)
        if self._bar and done >= 1:
            self._bar.stop()
            self._bar = None
