"""The options that the commands share, and the session that they describe."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click
from msgspec import Struct

from bannerman.apps import terminal
from bannerman.catalog import catalog
from bannerman.dice.dialects import TITLES
from bannerman.event import Event
from bannerman.events.players import DraftsWaiting
from bannerman.language.errors import ScriptError
from bannerman.language.source import MOST_BYTES, Source, decode_source, read_source
from bannerman.language.statements import Block, Statement
from bannerman.refusal import Refusal
from bannerman.render.formats import BRIEF_FORMATS, FORMATS, PNG
from bannerman.service.session import Session
from bannerman.storage.store import CampaignError
from bannerman.text.english import listed
from bannerman.text.names import fold

Command = TypeVar("Command", bound=Callable[..., Any])

_MOST_WORKERS = 4
_SAVED_BUT_NOT_SHOWN, _INTERRUPTED = 3, 130


def _faces(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    if value is not None and not re.fullmatch(r"[\s,]*(?:0*[1-9][0-9]{0,5}(?:[\s,]+|$))+", value):
        raise click.BadParameter("write the faces like 4,7,6")
    return value and ", ".join(re.findall("[0-9]+", value))


def _text(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    try:
        (value or "").encode()
    except UnicodeEncodeError:
        raise click.BadParameter("it has a byte that is not UTF-8; set your terminal to UTF-8") from None
    return value


def _answers(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    _text(context, parameter, "".join(values))
    if not all("=" in value for value in values):
        raise click.BadParameter('write it like --answer "Bonus=3"')
    return {prompt: answer.strip() for prompt, _, answer in (value.partition("=") for value in values)}


_OPTIONS = {
    "campaign": click.option(
        "--campaign", type=click.Path(path_type=Path), metavar="FILE", help="Keep the game in this file between runs."
    ),
    "seed": click.option("--seed", metavar="VALUE", help="Make the dice repeatable."),
    "dice": click.option("--dice", metavar="4,7,6", callback=_faces, help="Faces thrown at the table, used first."),
    "dialect": click.option(
        "--dialect", type=click.Choice(list(TITLES), case_sensitive=False), help="Whose dice notation is meant."
    ),
    "answer": click.option(
        "--answer", "answers", metavar='"PROMPT=VALUE"', multiple=True, callback=_answers, help="Answer a Roll20 query."
    ),
    "format": click.option(
        "--format",
        type=click.Choice((*FORMATS, PNG), case_sensitive=False),
        default="text",
        help="All but text are for posting, and leave secrets out.",
    ),
    "brief": click.option("--brief", is_flag=True, help="Write each round as one short message."),
    "output": click.option(
        "--output",
        type=click.Path(dir_okay=False, writable=True, path_type=Path),
        metavar="FILE",
        help="Write the report to this file, as UTF-8.",
    ),
    "pictures": click.option(
        "--pictures",
        type=click.Path(exists=True, file_okay=False, writable=True, path_type=Path),
        metavar="FOLDER",
        help="Also draw each battle of the report, as battle-NUMBER.png.",
    ),
    "as": click.option(
        "--as", "player", metavar="NAME", callback=_text, help="Speak as this player, with their rights and their view."
    ),
    "for": click.option(
        "--for", "reader", metavar="NAME", callback=_text, help="Write only what this player may know."
    ),
    "gm": click.option("--gm", is_flag=True, help="Keep secrets in a posting format."),
    "trust": click.option("--trust", is_flag=True, help="Let pasted text use the game master's statements."),
    "quiet": click.option("--quiet", is_flag=True, help="Show only what print prints."),
}


def options(*names: str) -> Callable[[Command], Command]:
    """Return a decorator that adds the named options to a command, or all of them if none is named."""

    def add(command: Command) -> Command:
        for name in reversed(names or _OPTIONS):
            command = _OPTIONS[name](command)
        return command

    return add


class Call(Struct, frozen=True):
    """The shared options of one call of the `bannerman` command. It refuses those that do not go together."""

    campaign: Path | None = None
    seed: str | None = None
    dice: str | None = None
    dialect: str | None = None
    answers: dict[str, str] | None = None
    format: str = "text"
    gm: bool = False
    trust: bool = False
    quiet: bool = False
    player: str | None = None
    reader: str | None = None
    brief: bool = False
    output: Path | None = None
    pictures: Path | None = None
    fights_a_round: bool = False
    """Whether it is `paste --round`, whose post is for everybody, whoever wrote the text."""

    def __post_init__(self) -> None:
        if self.brief and self.format not in BRIEF_FORMATS:
            raise click.UsageError(f"--brief goes with {listed(BRIEF_FORMATS, 'or')}, not with {self.format}")
        if self.format == PNG and not self.output and sys.stdout.isatty():
            raise click.UsageError("a picture needs a file: add --output field.png")
        if self.output and not self.output.parent.is_dir():
            raise click.UsageError(f'--output: there is no folder "{self.output.parent}"')
        self.require_output_apart_from(self.campaign)
        if self.viewer is not None and self.gm:
            raise click.UsageError("--gm shows every secret, so it cannot go with --as or --for")
        if self.player is not None and (self.trust or fold(self.reader or self.player) != fold(self.player)):
            raise click.UsageError("--as says who speaks and reads, so it cannot go with --trust or with --for another")

    def require_output_apart_from(self, *inputs: str | Path | None) -> None:
        if self.output and any(each and os.path.realpath(each) == os.path.realpath(self.output) for each in inputs):
            raise click.UsageError(f'--output would overwrite "{self.output}", which this command reads')

    @property
    def viewer(self) -> str | None:
        """The player whose view is shown, or None for the game master's."""
        return self.reader if self.player is None else self.player

    @contextmanager
    def session(self, *, must_exist: bool = False) -> Iterator[Session]:
        """Open the session. If a saved run cannot be reported, say that it was saved and exit."""
        if must_exist and self.campaign and not self.campaign.exists():
            raise Refusal(f'there is no campaign file "{self.campaign}"', "check its name, and the folder you are in")
        with Session(self.seed, campaign=self.campaign, dialect=self.dialect, answers=self.answers) as session:
            session.front_end.workers = min(_MOST_WORKERS, os.cpu_count() or 1)
            if sys.stderr and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
                session.front_end.progress = terminal.RoughAnswer()
            try:
                yield session
            except (OSError, terminal.NotWritten, KeyboardInterrupt) as error:
                if not (self.campaign and session.has_saved):
                    raise
                terminal.tell_that_it_was_saved(error, self.campaign)
                sys.exit(_SAVED_BUT_NOT_SHOWN)

    @property
    def entered_dice(self) -> Block:
        return parse(Source(f"dice {self.dice}", "--dice")) if self.dice else ()

    def run(self, session: Session, statements: Sequence[Statement]) -> list[Event]:
        return session.play(statements, first=self.entered_dice, player=self.player, reader=self.reader)

    def play(self, session: Session, action: Callable[[], list[Event]], *, goes_on: bool = False) -> None:
        """Carry out an action and report it. With a campaign it is saved whole before it is shown, or not at all.

        Unless the session `goes_on` at the prompt, the report ends with what is still open.
        """
        try:
            events = action()
        except ScriptError as error:
            # A post of something that was not saved would look like the real thing.
            if error.events and (error.stands or not (self.campaign and self.format != "text")):
                self.report([*error.events, *session.drawn_seed()])
            if self.campaign and not error.stands:
                error.notes.append(f'nothing from this run was saved in "{self.campaign}"')
            raise
        if self.campaign and session.is_new:
            terminal.tell(f'Started a new campaign in "{self.campaign}".')
        terminal.tell_of_migration(session)
        events += [] if goes_on else session.loose_ends()
        self.report(sorted(events, key=lambda event: isinstance(event, DraftsWaiting)))
        for prompt in () if goes_on else session.unused_answers():
            terminal.tell(f'No query asked for "{prompt}", so that answer was not used.')

    def report(self, events: list[Event], *, is_history: bool = False) -> None:
        how = {"gm": self.gm, "quiet": self.quiet, "brief": self.brief, "is_history": is_history}
        is_a_post = self.fights_a_round and self.format not in ("text", "json") and self.reader is None
        terminal.write_report(events, self.format, player=None if is_a_post else self.viewer, output=self.output, **how)
        if self.pictures:
            terminal.write_pictures(events, self.pictures)


def parse(source: Source) -> Block:
    return catalog().parser.parse(source)


def read(name: str) -> Source:
    if name == "-":
        return decode_source(sys.stdin.buffer.read(MOST_BYTES + 1), "<stdin>", Path())
    return read_source(Path(name))


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn any error that a user can cause into a message and an exit status."""
    terminal.prepare_streams()
    try:
        yield
    except (ScriptError, CampaignError, Refusal) as error:
        terminal.write_error(error)
        sys.exit(1)
    except OSError as error:
        # Even asking whether a file exists can fail: its name may be too long, or its folder closed to the user.
        what = f'cannot use "{error.filename}": ' if error.filename else ""
        terminal.write_error(Refusal(f"{what}{error.strerror or error}"))
        sys.exit(1)
    except KeyboardInterrupt:
        terminal.tell("Stopped.")
        sys.exit(_INTERRUPTED)
