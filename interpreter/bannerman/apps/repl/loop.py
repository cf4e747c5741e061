"""The loop of the prompt: read a line or a paste, run it, and report it."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
from msgspec import structs

from bannerman.apps import terminal
from bannerman.apps.options import Call
from bannerman.apps.repl.prompt import Pasted, Prompt, ask, confirm
from bannerman.apps.repl.real_dice import RealDice, StoppedWithThrows
from bannerman.catalog import report
from bannerman.dice.asking import dice_statement
from bannerman.event import Event
from bannerman.events.table import LineNotRun
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, Unfinished
from bannerman.language.source import Source
from bannerman.language.speech import Query
from bannerman.refusal import Refusal, UnknownName
from bannerman.render.formats import BRIEF_FORMATS, FORMATS, PNG
from bannerman.service.guidance import Guidance
from bannerman.service.session import Session
from bannerman.storage.files import write_whole
from bannerman.storage.store import CampaignError
from bannerman.text.characters import printable
from bannerman.text.english import counted
from bannerman.text.names import fold
from bannerman.values.value import as_option, show

_WELCOME = """Bannerman. A whole battle takes four lines:

  army Stark 3000
  army Lannister 2000
  deploy Stark vs Lannister
  fight

Tab completes, help lists the statements, undo takes one back, and Ctrl-D leaves.
Orders copied from chat can be pasted straight in.
"""
_LEAVING = ("quit", "exit", "/quit", "/exit")


class Repl:
    def __init__(self, session: Session, call: Call) -> None:
        self._session = session
        self._call = call
        self._prompt = Prompt(session, call.viewer)
        self._hint = ""
        self._line = 1
        self._turns, self._faulted_at = 0, -1
        self._old_copy = session.old_copy
        self._dice = RealDice(session, call)
        self._saved = self._progress()

    def run(self) -> None:
        if not self._session.last_change():
            click.echo(_WELCOME)
            self._hint = self._guidance().next_step
        else:
            self._call.report(self._session.loose_ends())
        while True:
            try:
                self._take_a_turn()
            except (ScriptError, CampaignError, Refusal) as error:
                terminal.write_error(error)
            except StoppedWithThrows:
                terminal.tell(f"Stopped, and nothing was played. Kept: {counted(len(self._dice.kept), 'throw')}.")
                terminal.tell("Give the statement again to go on from there. To drop the throws, write dice clear.")
            except KeyboardInterrupt:
                terminal.tell("Cancelled. To leave, press Ctrl-D.")
            except EOFError:
                if self._may_leave():
                    self._enter_kept_throws()
                    self._call.report(self._session.drawn_seed())
                    return
            except Exception as fault:
                self._survive(fault)

    def _survive(self, fault: Exception) -> None:
        """Report a fault of the program and go on, unless it has come twice with nothing typed in between."""
        if self._faulted_at == self._turns:
            raise fault
        self._faulted_at = self._turns
        terminal.tell(f"error: Bannerman itself failed here ({type(fault).__name__}: {fault}).")
        terminal.tell("  = this is a fault in the program; what was not reported above was not played")

    def _guidance(self) -> Guidance:
        try:
            return self._session.guidance(player=self._call.player)
        except CampaignError as error:
            return Guidance(error.message, self._hint, [])

    def _take_a_turn(self) -> None:
        toolbar, hint, answers = structs.astuple(self._guidance())
        if self._dice.kept:
            toolbar += f" | {counted(len(self._dice.kept), 'throw')} kept"
        if hint and hint != self._hint:
            click.echo(click.style(printable(hint), dim=True), color=terminal.wants_colour(sys.stdout))
        self._hint = hint
        text = self._prompt.read(f"{_menu(answers)}? " if answers else "bannerman> ", toolbar)
        self._turns += 1
        if fold(text) in _LEAVING:
            raise EOFError
        if isinstance(text, Pasted):
            self._paste(text)
            return
        text = _picked(text, answers)
        try:
            self._run_line(text, toolbar)
        except ScriptError as error:
            is_misread = isinstance(error.refusal, UnknownName | None) and not error.events and text[:1].isalpha()
            meaning = (
                self._session.plain_meaning(text, player=self._call.player) if is_misread and ";" not in text else ""
            )
            if not meaning:
                raise self._session.with_plain_hint(error, has_run=True, player=self._call.player) from None
            if confirm(f"Did you mean {meaning}?"):
                self._run_line(meaning, toolbar)

    def _run_line(self, text: str, toolbar: str) -> None:
        """Read more lines until the statements are complete, and play them."""
        while True:
            try:
                statements = self._session.parse(Source(text, "<prompt>", self._line, Path()))
                break
            except Unfinished:
                text += "\n" + self._prompt.read("       ... ", toolbar, text + "\n")
        self._line += text.count("\n") + 1
        for statement in statements:
            self._play(statement)

    def _play(self, statement: st.Statement) -> None:
        call = self._call
        match statement:
            case st.Valued(verb="save" | "export") if call.player is None:
                return self._write_file(statement, call.reader)
            case st.As(speaker=st.Name(text=str(name)), body=(st.Valued(verb="export") as export,)) if (
                call.player is None
            ):
                return self._write_file(export, name)
            case st.Valued(verb="dice", word="clear"):
                self._dice.clear()
        events = self._carry_out(lambda: self._session.play([statement], player=call.player, reader=call.reader))
        try:
            self._tell_of_migration()
            self._call.report(events)
        except KeyboardInterrupt:
            terminal.tell("\nThe report was cut short, but the statement stands; undo takes it back.")

    def _carry_out(self, action: Callable[[], list[Event]]) -> list[Event]:
        """Carry out an action, asking for its queries and its dice. If it fails, report what it had done."""
        # It is run again for each throw, and must not ask its queries again.
        answers: dict[str, str] = {}
        self._session.front_end.ask = partial(_ask_query_once, answers)
        try:
            return self._dice.play(action)
        except ScriptError as error:
            self._call.report(error.events)
            raise
        finally:
            self._session.front_end.ask = None

    def _enter_kept_throws(self) -> None:
        """On leaving, put the throws of a stopped statement into the campaign, where they wait as entered faces."""
        if self._dice.kept and self._session.campaign:
            self._call.report(self._session.run(dice_statement(self._dice.kept)))

    def _tell_of_migration(self) -> None:
        if self._old_copy != self._session.old_copy:
            self._old_copy = self._session.old_copy
            terminal.tell_of_migration(self._session)

    def _paste(self, text: str) -> None:
        """Show how pasted chat is understood, and run it if the user confirms."""
        session, call = self._session, self._call
        source = Source(text, "<paste>", folder=Path())
        preview = session.preview(source, trust=call.player is None, player=call.player)
        if not (trust := call.trust or bool(preview.needing_trust)):
            preview = session.preview(source, player=call.player)
        terminal.write_report(preview.lines, player=call.viewer)
        if preview.error:
            raise preview.error
        if not (preview.orders or preview.refused):
            terminal.tell("No orders were found.")
            return
        for line in preview.needing_trust:
            terminal.tell(f"Take care: line {line} is one that only a game master should give.")
        refusing = f", and leave {counted(preview.refused, 'line')} not taken" if preview.refused else ""
        if confirm(f"Run {counted(preview.orders, 'order')}{refusing}?"):
            events = self._carry_out(lambda: session.paste(source, trust=trust, player=call.player, reader=call.reader))
            call.report([event for event in events if not isinstance(event, LineNotRun)])
            self._tell_of_migration()
        else:
            terminal.tell("Nothing was run.")

    def _write_file(self, statement: st.Valued, reader: str | None) -> None:
        """Carry out `save` or `export`."""
        session = self._session
        with session.looking() as view:
            name, battles_fought = show(view.evaluate(statement.values[0])), view.game.campaign.counters.battles
        if statement.verb == "save":
            entering = f"{dice_statement(self._dice.kept)}\n" if self._dice.kept else ""
            content = (session.as_script() + entering).encode()
        elif battles_fought:
            content = self._export(as_option(statement.word, (*FORMATS, PNG), "the format"), reader)
        else:
            raise ScriptError("there is no battle to report yet", statement.span, "open one with deploy")
        try:
            written = self._write(path := Path(name).expanduser(), content)
            copies = session.write_imported_files(path.parent) if written and statement.verb == "save" else None
        except (OSError, ValueError, RuntimeError) as error:
            raise ScriptError(f'cannot write "{name}": {getattr(error, "strerror", error)}', statement.span) from None
        terminal.tell(f'Wrote "{name}".' if written else "Nothing was written.")
        if copies:
            terminal.tell(f'It reads copies of the files that you imported, so keep the folder "{copies}" beside it.')
        if written and statement.verb == "save":
            self._saved = self._progress()

    def _export(self, format: str, reader: str | None) -> bytes:
        events = self._session.log(0, player=reader, undone=format == "json")
        if format == PNG:
            return terminal.draw(events)
        brief = self._call.brief and format in BRIEF_FORMATS
        return report(events, format, gm=self._call.gm, player=reader, brief=brief).encode()

    def _write(self, path: Path, content: bytes) -> bool:
        if path.is_dir():
            raise ValueError("it is a folder")
        if path.exists():
            if self._session.campaign and path.samefile(self._session.campaign):
                raise ValueError("it is the campaign file itself")
            if not confirm(f'"{path}" exists. Overwrite it?'):
                return False
        write_whole(path, content)
        return True

    def _progress(self) -> object:
        """Return a value that changes whenever there is more for `save` to write."""
        return self._session.last_change(), self._dice.kept

    def _may_leave(self) -> bool:
        if self._session.campaign or self._progress() == self._saved:
            return True
        try:
            return confirm("This game is not saved (save FILE keeps it). Leave anyway?")
        except KeyboardInterrupt:
            return False
        except EOFError:
            return True


def _menu(choices: list[str]) -> str:
    return ", ".join(f"{number} {choice}" for number, choice in enumerate(choices, 1))


def _picked(text: str, choices: list[str]) -> str:
    """Return the choice that was given by its number, or else the text as it was typed."""
    numbered = {str(number): choice for number, choice in enumerate(choices, 1)}
    return text if text.strip() in choices else numbered.get(text.strip(), text)


def _ask_query_once(answers: dict[str, str], query: Query) -> str:
    if query.prompt not in answers:
        answers[query.prompt] = _ask_query(query)
    return answers[query.prompt]


def _ask_query(query: Query) -> str:
    choices = list(query.choices)
    by_number = not any(choice.lstrip("+-").isdecimal() for choice in choices)
    offered = f" ({_menu(choices) if by_number else ', '.join(choices)})" if choices else ""
    default = f" [{query.default}]" if query.default else ""
    while True:
        answer = ask(f"{query.prompt}{offered}{default}? ", choices) or query.default
        answer = _picked(answer, choices) if answer and by_number else answer
        if answer and (not choices or fold(answer) in map(fold, choices)):
            return answer
