"""Asking at the prompt for dice that are thrown at the table."""

import shutil
from collections import Counter
from collections.abc import Callable

from msgspec import json

from bannerman.apps import terminal
from bannerman.apps.options import Call
from bannerman.apps.repl.prompt import ask
from bannerman.dice.asking import ALL_THROWN, DiceWanted, TableAsker, TableThrow, question_for, read_throw
from bannerman.dice.source import Handful
from bannerman.event import Event, Notice
from bannerman.language.errors import ScriptError
from bannerman.refusal import Refusal
from bannerman.service.session import Session
from bannerman.text.characters import width
from bannerman.text.english import counted

_BACK = ("back", "b", "undo")
_ROOM_FOR_AN_ANSWER = 20
_KEYS = " faces or total | Enter: random | back: correct a die | auto: random from here on | Ctrl-C: stop"


class StoppedWithThrows(Exception):
    """Ctrl-C or Ctrl-D was pressed in a statement that has had throws. They are kept."""


class RealDice:
    """Runs a statement again and again, asking for one more throw each time, until it has all its dice."""

    def __init__(self, session: Session, call: Call) -> None:
        self._session, self._call = session, call
        self._throws: list[TableThrow] = []
        self._shown = Counter[bytes]()
        self._may_ask = True

    @property
    def kept(self) -> list[TableThrow]:
        """The throws of statements that were stopped or that failed."""
        return [throw for throw in self._throws if throw.faces]

    def clear(self) -> None:
        self._throws = []

    def play(self, action: Callable[[], list[Event]]) -> list[Event]:
        """Carry out an action, and return those of its events that are still to be reported."""
        earlier, self._shown, self._may_ask = self.kept, Counter(), True
        try:
            while True:
                asker = self._session.front_end.asker = TableAsker(self._throws, may_ask=self._may_ask)
                try:
                    events = action()
                except DiceWanted as wanted:
                    terminal.write_report(self._not_yet_shown(wanted.events), player=self._call.viewer)
                    self._ask_for(wanted.handful, asker.used)
                else:
                    self._spend(asker, earlier)
                    return self._left_to_report(events)
        except ScriptError as error:
            error.events = self._left_to_report(error.events)
            if error.stands:
                self._spend(asker, earlier)
            elif asker.used and self.kept:
                error.notes.append(f"the {counted(len(self.kept), 'throw')} will be used when it is run again")
            raise
        except (KeyboardInterrupt, EOFError):
            self._throws = self.kept
            raise (StoppedWithThrows if asker.used else KeyboardInterrupt) from None
        finally:
            self._session.front_end.asker = None

    def _not_yet_shown(self, events: list[Event]) -> list[Event]:
        shown, keys, new = self._shown, [json.encode(event) for event in events], []
        self._shown = Counter(keys)
        for key, event in zip(keys, events, strict=True):
            shown[key] -= 1
            if shown[key] < 0:
                new.append(event)
        return new

    def _left_to_report(self, events: list[Event]) -> list[Event]:
        """A report that is meant for posting is written whole."""
        is_for_posting = self._call.format != "text" or self._call.brief
        return self._not_yet_shown(events) if self._shown and not is_for_posting else events

    def _ask_for(self, handful: Handful, used: list[TableThrow]) -> None:
        is_last = handful == ALL_THROWN
        question = "Press Enter to keep this, or type back" if is_last else question_for(handful)
        if width(question) + _ROOM_FOR_AN_ANSWER > shutil.get_terminal_size().columns:
            terminal.write_report([Notice(question)])
            question = f"{handful.thrower} throws" if handful.dice else "Keep this"
        while True:
            answer = ask(f"{question}: ", toolbar="" if is_last else _KEYS).lower()
            try:
                if answer in _BACK:
                    self._take_back(used)
                elif answer == "auto":
                    self._may_ask = False
                elif is_last and answer:
                    raise Refusal("no more dice are needed")
                else:
                    self._throws.append(throw := read_throw(handful, answer))
                    if throw.is_only_a_total:
                        terminal.tell(f"Taken as the total of the {len(throw.faces)} dice.")
                return
            except Refusal as refusal:
                terminal.tell(f"That does not fit: {refusal.message}.")

    def _take_back(self, used: list[TableThrow]) -> None:
        if not used:
            raise Refusal("there is no throw to take back")
        for throw in reversed(used):
            self._throws = [each for each in self._throws if each is not throw]
            if throw.faces:
                terminal.tell(f"Taken back, with what followed from it: {throw}")
                return

    def _spend(self, asker: TableAsker, earlier: list[TableThrow]) -> None:
        """Forget the throws that were used, and any kept ones that were passed over for a later one."""
        used = set(map(id, asker.used))
        taken_up = [place for place, throw in enumerate(earlier) if id(throw) in used]
        if taken_up:
            terminal.tell(f"This used {counted(len(taken_up), 'throw')} from a statement that was stopped.")
        passed_over = set(map(id, earlier[: max(taken_up, default=0)]))
        for throw in (each for each in asker.unused if id(each) in passed_over):
            terminal.tell(f"Not needed after all: {throw}")
        self._throws = [throw for throw in asker.unused if id(throw) not in passed_over]
