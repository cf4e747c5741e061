"""Writing what `verify` needs into the record, while the dice are sealed.

Control passes back and forth between the statements and the rules. Each time it passes to the rules, the record gets
what the statements have changed on the field, and the move that the rules are to make. It never holds a script, so
an order or an event that changes nothing in public leaves no trace.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from bannerman.engine.draft import Draft
from bannerman.engine.game import Game
from bannerman.engine.public_field import PublicField
from bannerman.evaluator.rollback import LONG_FIELDS
from bannerman.events.record import ORDERS, Fact, FieldShown, ForReplay, Move
from bannerman.storage.journal import Journal

_ON_THE_FIELD = ("units", "formations", "commanders", "battles")
_NOTHING = nullcontext()


class Recorder:
    """Records the rules' moves, and the changes that statements make between them."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._in_control: dict[int, list[Move | _Interlude]] = defaultdict(list)
        """By battle, with the innermost last."""
        self._parties: Sequence[int] = ()
        """Those in the contest that is being played outside any battle."""

    def _is_recording(self, game: Game) -> bool:
        is_sealed = game.events is not None and bool(self._draft.stream.seal)
        return is_sealed and game.book.is_replayed and (game.in_battle or not game.number)

    def battle_opened(self, game: Game) -> None:
        if self._is_recording(game):
            self._show_field(game, (), even_if_known=True)

    def move(self, game: Game, move: Move, parties: Sequence[int]) -> AbstractContextManager[None]:
        """Record a move, unless it is the rules themselves that make it."""
        if not self._is_recording(game) or isinstance(self._innermost(game), Move):
            return _NOTHING
        return self._move(game, move, parties)

    def interlude(self, game: Game, during: str) -> AbstractContextManager[None]:
        """Record what statements do while the rules have stopped for them."""
        if not (self._is_recording(game) and isinstance(self._innermost(game), Move)):
            return _NOTHING
        return self._interlude(game, during)

    def disclose(self, game: Game, choice: Fact) -> None:
        if isinstance(move := self._innermost(game), Move):
            move.choices.append(choice)

    def _innermost(self, game: Game) -> "Move | _Interlude | None":
        return next(reversed(self._in_control[game.number]), None)

    @contextmanager
    def _move(self, game: Game, move: Move, parties: Sequence[int]) -> Iterator[None]:
        assert game.events is not None
        if isinstance(interlude := self._innermost(game), _Interlude):
            interlude.show_changes()
            interlude.report(move)
        else:
            if not game.number:
                self._parties = parties
            self._show_field(game, parties, even_if_known=not (game.number or game.encounter.question))
            game.report(move)
        place = len(game.events) - 1
        self._in_control[game.number].append(move)
        try:
            yield
        finally:
            self._in_control[game.number].pop()
        if move.rule == ORDERS and not move.orders:
            del game.events[place]
        if isinstance(interlude, _Interlude):
            interlude.start_again()
        elif game.in_battle or (not game.number and game.encounter.question):
            self._draft.fields_shown[game.number] = PublicField(game, parties).digest(self._draft)
        else:
            self._draft.fields_shown.pop(game.number, None)

    @contextmanager
    def _interlude(self, game: Game, during: str) -> Iterator[None]:
        with self._draft.journaling(Journal(_ON_THE_FIELD, long_fields=LONG_FIELDS)) as journal:
            interlude = _Interlude(self._draft, game, () if game.number else self._parties, during, journal)
            self._in_control[game.number].append(interlude)
            try:
                yield
            finally:
                self._in_control[game.number].pop()
            if self._is_recording(game):
                interlude.show_changes()

    def _show_field(self, game: Game, parties: Sequence[int], *, even_if_known: bool) -> None:
        field = PublicField(game, parties)
        digest = field.digest(self._draft)
        if even_if_known or digest != self._draft.fields_shown.get(game.number):
            self._draft.fields_shown[game.number] = digest
            game.report(field.whole(self._draft.settings.house_rules))


class _Interlude:
    """A pause of the rules in which statements run.

    It looks for changes only among the rows that were used, as a large battle has thousands of interludes a round.
    """

    def __init__(self, draft: Draft, game: Game, parties: Sequence[int], during: str, journal: Journal) -> None:
        self._draft, self._game, self._parties, self._journal = draft, game, parties, journal
        self._during, self._steps_left = during, len(game.encounter.agenda)
        self._last: tuple[int, ForReplay] | None = None
        """What it last reported, and where. An event that fails takes its reports back."""
        self._house_rules = dict(draft.settings.house_rules)
        if game.number:
            journal.note("battles", game.number, game.encounter)

    def report(self, event: ForReplay) -> None:
        assert self._game.events is not None
        event.during, event.steps_left = self._during, self._steps_left
        self._last = len(self._game.events), event
        self._game.report(event)

    def start_again(self) -> None:
        """Treat the rows as they now stand as already shown in the record."""
        if self._last and isinstance(move := self._last[1], Move) and move.rule == ORDERS and not move.orders:
            self._last = None
        for kind, key in list(self._journal.before):
            self._journal.note(kind, key, self._draft.table_of_rows(kind).get(key))

    def show_changes(self) -> None:
        """Record whatever the statements have changed in the public field."""
        field, house_rules = PublicField(self._game, self._parties), self._draft.settings.house_rules
        changed = []
        for (kind, key), old in list(self._journal.before.items()):
            new = self._draft.table_of_rows(kind).get(key)
            if old != new and field.rows([old]) != field.rows([new]):
                changed.append((kind, new))
        if house_rules != self._house_rules or self._was_taken_back() or any(kind != "units" for kind, _ in changed):
            self.report(field.whole(house_rules))
        elif changed:
            self.report(FieldShown(field.rows([unit for _, unit in changed])))
        self._house_rules = dict(house_rules)

    def _was_taken_back(self) -> bool:
        if not self._last:
            return False
        (place, event), events = self._last, self._game.events or []
        return place >= len(events) or events[place] is not event
