"""Fighting one battle of a record again, with the rulebook that plays, and requiring the same results."""

from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple, cast

from msgspec import json

from bannerman.analysis.differences import changes, described, differences
from bannerman.analysis.replayed_field import ReplayedField
from bannerman.analysis.verdict import Forgery, Place, Verdict
from bannerman.dice.source import Dice, Throw
from bannerman.engine import field, held_orders, rounds
from bannerman.engine.game import FactT, Game
from bannerman.engine.rulebook import AnyRulebook
from bannerman.engine.state import Settings, Unit
from bannerman.engine.verbs import Order, Plan, Trait
from bannerman.evaluator.catalog import Catalog
from bannerman.event import Event, found_in
from bannerman.events import field as events
from bannerman.events.record import END, ORDERS, Fact, FieldShown, ForReplay, Move, NamedForce, OrderObeyed
from bannerman.events.referee import TruceCalled
from bannerman.refusal import Refusal

_SHARED_RESULTS = (
    *(events.Combat, events.BattleOpened, events.RoundBegan, events.RoundEnded, events.BattleEnded, events.Asked),
    *(events.Paired, events.OrderGiven, events.OrderLapsed, events.Waited, events.Left, TruceCalled),
)
_NOT_FROM_THE_FIELD = ("title", "player", "absent", "in_a_receipt")
"""The fields of a result that depend on other battles, on the players, or on troops that stayed behind."""


def is_a_result(event: Event, books: Sequence[AnyRulebook]) -> bool:
    """Return whether an event is one that only the rules report."""
    is_a_books_own = event.privacy == "everyone" and any(type(event) in book.wording for book in books)
    return is_a_books_own or isinstance(event, _SHARED_RESULTS)


class Entry(NamedTuple):
    """An event of a record that a replay needs: a result, a move or a field."""

    place: Place
    event: Event
    must_be_replayed: bool
    undos: int
    """How many times something had been taken back or put back before it."""


class Replay(Dice):
    """Fights one battle of a record again, or all the contests outside any.

    It is also the dice and the referee of the game that it plays. As dice, it gives those that the record shows, which
    are checked against the secret elsewhere. As referee, it does what the record says that statements did.
    """

    def __init__(self, catalog: Catalog, entries: list[Entry], verdict: Verdict) -> None:
        self._catalog, self._verdict = catalog, verdict
        self._entries, self._at = entries, 0
        self._field: ReplayedField | None = None
        self._earlier: dict[int, list[FieldShown]] = defaultdict(list)
        """The fields that an undo may lead back to, by round."""
        self._undos = 0
        self._choices: deque[Fact] = deque()
        self._dice: deque[Throw] = deque()
        self._dice_from = 0
        """The entry after the last whose dice have been handed out."""
        self._unreported: list[Throw] = []

    def run(self) -> None:
        try:
            while self._at < len(self._entries):
                self._follow(self._take())
        except Forgery:
            raise
        except Refusal as refusal:
            raise Forgery(self._place(-1), f"the rules refuse it, as {refusal.message}") from None
        except Exception:
            # The rules trust their state, so a made-up one can fail in any way.
            raise Forgery(self._place(-1), "the rules cannot play on from this field") from None
        if self._field and self._game.in_battle:
            self._verdict.note(self._place(), f"{self._fight} is not over in this record")

    @property
    def _game(self) -> Game:
        assert self._field
        return self._field.game

    @property
    def _fight(self) -> str:
        return f"battle {self._game.number}" if self._game.number else "a contest"

    def _place(self, offset: int = 0) -> Place:
        return self._entries[min(self._at + offset, len(self._entries) - 1)].place

    def _next(self) -> Event | None:
        return self._entries[self._at].event if self._at < len(self._entries) else None

    def _take(self) -> Entry:
        self._at += 1
        return self._entries[self._at - 1]

    # The record's fields and moves

    def _follow(self, entry: Entry) -> None:
        match entry.event:
            case events.BattleOpened() as opened if isinstance(self._next(), FieldShown):
                self._open(entry.place, opened, self._take())
            case FieldShown(during="") as shown:
                self._take_field(entry, shown)
            case Move(during="") as move:
                self._remember_field()
                self._make(entry.place, move)
            case event if entry.must_be_replayed:
                raise Forgery(entry.place, f"nothing sets the rules going that would give {_name(event)}")
            case _:
                self._field = None

    def _begin(self, entry: Entry, shown: FieldShown, name: str) -> None:
        self._field = ReplayedField(self._catalog, shown, self, self)
        self._game.events = _CheckedEvents(self)
        self._earlier.clear()
        self._undos = entry.undos
        if shown.units:
            self._verdict.openings.append((entry.place, name, described(self._remember_field())))

    def _open(self, place: Place, opened: events.BattleOpened, entry: Entry) -> None:
        shown = cast(FieldShown, entry.event)
        self._begin(entry, shown, f"the field of battle {opened.in_battle} as it opened")
        for side in self._game.battle.sides:
            field.form_line(self._game, side)
        settings = Settings(shown.rulebook, house_rules=shown.house_rules)
        _require_same(place, opened, field.opening(self._game, {}, settings))

    def _take_field(self, entry: Entry, shown: FieldShown) -> None:
        """Accept what statements have changed since the last move, and list it in the verdict."""
        number, is_paused = shown.in_battle, bool(shown.fight and shown.fight["question"])
        if not (self._field and (number or is_paused)):
            name = f"the field of battle {number} as the record takes it up" if number else "the two in a contest"
            self._begin(entry, shown, name)
            return
        before = [self._remember_field()]
        self._field.take(shown)
        now = self._field.shown()
        if entry.undos != self._undos:
            before += self._earlier[_round_of(now)]
        self._undos = entry.undos
        nearest = min(before, key=lambda each: sum(map(len, changes(each, now))))
        if nearest is not before[0]:
            when = f"in round {_round_of(now)}" if number else "before"
            self._verdict.note(entry.place, f"{self._fight} is put back as it stood {when}")
        self._note_changes(entry.place, changes(nearest, now))

    def _remember_field(self) -> FieldShown:
        assert self._field
        shown = self._field.shown()
        self._earlier[_round_of(shown)].append(shown)
        return shown

    def _note_changes(self, place: Place, sentences: list[str]) -> None:
        for each in sentences:
            self._verdict.note(place, f"change in {self._fight}: {each}")

    def _make(self, place: Place, move: Move) -> None:
        """Give a recorded move to the rules."""
        game, outer, self._choices = self._game, self._choices, deque(move.choices)
        if move.rule == ORDERS:
            held_orders.obey_together(self._plan(place, order, move) for order in move.orders)
            if not move.during:
                rounds.play(game)
        elif move.rule == END:
            field.end_if_a_side_is_gone(game)
        else:
            game.book.moves[move.rule](game, *move.facts)
        if self._choices:
            raise Forgery(place, "it holds a choice that the rules never asked for")
        self._choices = outer

    def _plan(self, place: Place, order: OrderObeyed, move: Move) -> Plan:
        assert self._field
        verb, game = self._catalog.verbs[order.verb], self._game
        plays, answers = Trait.PLAYS in verb.traits, Trait.ANSWERS in verb.traits
        is_out_of_turn = bool(game.encounter.question) != answers or (plays and (move.during or len(move.orders) > 1))
        if is_out_of_turn or not verb.is_a_move or (verb.books and game.book.name not in verb.books):
            raise Forgery(place, f"{verb.words} cannot be given here")
        if game.number and not (verb.stage or answers) and order.arguments:
            words = tuple(each.name if isinstance(each, NamedForce) else each for each in order.arguments)
            self._verdict.note(place, f"in {self._fight}: {verb.spell(Order(verb.key, words))}")
        return self._field.plan(verb, order)

    def expect(self, result: Event) -> None:
        """Require the record to go on with what the rules have just reported."""
        if not is_a_result(result, [self._game.book]):
            return
        if self._next() is None:
            raise Forgery(self._place(), f"the record stops here, and the rules go on to {_name(result)}")
        entry = self._take()
        _require_same(entry.place, entry.event, result)
        self._verdict.replayed += 1

    # As dice

    def roll(self, sides: int) -> int:
        self._dice_from = max(self._dice_from, self._at)
        while not self._dice and self._dice_from < len(self._entries):
            self._dice += found_in(self._entries[self._dice_from].event, Throw)
            self._dice_from += 1
        if not self._dice or self._dice[0].sides != sides:
            shown = f"a d{self._dice[0].sides}" if self._dice else "no more dice"
            raise Forgery(self._place(), f"the rules throw a d{sides}, and the record has {shown}")
        self._unreported.append(self._dice.popleft())
        return self._unreported[-1].face

    def report(self) -> list[Throw]:
        throws, self._unreported = self._unreported, []
        return throws

    # As referee

    def _interlude(self, during: str) -> None:
        """Apply what the record says that statements did at this point of the round."""
        assert self._field
        here = during, len(self._game.encounter.agenda)
        while isinstance(event := self._next(), ForReplay) and (event.during, event.steps_left) == here:
            place = self._take().place
            if isinstance(event, FieldShown):
                only = None if event.fight else event.units
                before = self._field.shown(only=only)
                self._field.take(event)
                self._note_changes(place, changes(before, self._field.shown(only=only)))
            elif isinstance(event, Move):
                self._make(place, event)

    def carry_out_orders(self, game: Game) -> None:
        self._interlude("round")

    def check_standing_orders(self, game: Game) -> None:
        self._interlude("roll")

    def engagement_begins(self, game: Game, first: Unit, second: Unit, role: str) -> bool:
        self._interlude("engagement")
        return True

    def run_rulebook(self, game: Game, first: Unit, second: Unit, role: str) -> bool:
        """Run nothing: a record holds no script, so a custom rulebook cannot be replayed."""
        return False

    def follow_up_routs(self, game: Game) -> bool:
        self._interlude("rout")
        return True

    def round_begins(self, game: Game) -> None:
        # This is where `undo round` leads back to, and it ends the captain's command.
        cast(dict[str, Any], self._remember_field().fight)["captain"] = False

    def disclosed(self, game: Game, choice: FactT) -> FactT:
        if not self._choices or type(self._choices[0]) is not type(choice):
            raise Forgery(self._place(), "the rules need a choice here that the record does not hold")
        return cast(FactT, self._choices.popleft())

    def move(self, game: Game, move: Move, parties: Sequence[int]) -> AbstractContextManager[None]:
        return nullcontext()

    def _do_nothing(self, *facts: object) -> None:
        return

    mark = battle_opened = unit_will_leave = unit_routed = battle_ends = _do_nothing
    troops_will_arrive = armies_will_merge = troops_used_outside = _do_nothing


class _CheckedEvents(list[Event]):
    """A list of events that hands each to the replay as it comes, so that the first wrong one stops the fight."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay

    def append(self, event: Event) -> None:
        self._replay.expect(event)


def _round_of(shown: FieldShown) -> int:
    return int((shown.fight or {}).get("round", 0))


def _name(event: Event) -> str:
    return f'"{event.__struct_config__.tag}"'


def _require_same(place: Place, recorded: Event, replayed: Event) -> None:
    """Raise `Forgery` if a recorded result is not the one that the rules gave."""
    if type(recorded) is not type(replayed):
        raise Forgery(place, f"the record has {_name(recorded)}, and the rules give {_name(replayed)}")
    if recorded != replayed:
        one, other = [
            json.decode(json.encode(each)) | dict.fromkeys(_NOT_FROM_THE_FIELD) for each in (recorded, replayed)
        ]
        if problem := next(differences(one, other, verbs=("is given as", "should be")), None):
            raise Forgery(place, f"in {_name(recorded)}, {problem}")
