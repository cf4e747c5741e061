"""What a statement runs in: a campaign, somebody who speaks, and what they may see of it."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from msgspec import json

from bannerman.dice.source import Dice
from bannerman.engine import battles, reopening, rights
from bannerman.engine.battles import UnclearBattle
from bannerman.engine.draft import Draft
from bannerman.engine.figures import SharedFigures
from bannerman.engine.game import Force, Game, GameOf
from bannerman.engine.state import GAME_MASTER, Settings, Speaker
from bannerman.engine.verbs import Who
from bannerman.engine.views import View
from bannerman.evaluator import library
from bannerman.evaluator.allowance import Account, Meter
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.options import Focus, Options
from bannerman.evaluator.progress import Calls, Trace, Trigger
from bannerman.evaluator.secrecy import SecrecyScope
from bannerman.event import Answer, Event
from bannerman.events.dice_trail import stream_positions
from bannerman.events.referee import RuleRolled, TableRolled
from bannerman.events.table import DiceUnseen, Rolled
from bannerman.refusal import Refusal
from bannerman.storage.store import Transaction

_NO_FOCUS = Focus()


class Context:
    """The campaign, the speaker and the dice that a statement runs with.

    `draft` and `game` are the speaker's view. They are the whole campaign only for the game master, or while a
    statement that has the right to change it is acting.
    """

    def __init__(
        self, catalog: Catalog, whole: Draft, dice: Dice, events: list[Event] | None, options: Options
    ) -> None:
        self.catalog = catalog
        self.whole = whole
        self.whole_game: Game = GameOf(whole.book, self._figures(), whole.campaign, dice, events)
        self.dice = dice
        self.options = options
        self.focuses = options.preferences.focuses
        self.speaker = GAME_MASTER
        """Whose rights and names are in force."""
        self.caller = GAME_MASTER
        """Under whose name it all happens. It differs from the speaker inside an allowed macro."""
        self.draft, self.game = whole, self.whole_game
        self.scope = SecrecyScope(
            catalog, whole, self.game, self.current_battle, None if events is None else self.view_of
        )
        self.meter, self.calls, self.trigger, self.trace = Meter(), Calls(), Trigger(), Trace()
        self.is_acting = False
        self._views: dict[str, tuple[View, Game]] = {}

    @property
    def mid_round(self) -> int:
        """Return the number of the battle whose standing orders or events are being run, or 0."""
        return self.trigger.battle

    @property
    def is_supposing(self) -> bool:
        return self.options.mode.supposing

    @property
    def account(self) -> Account:
        """Return the account that work and output are charged to."""
        return self.meter.account or self.meter.allowance.of(self.caller)

    @contextmanager
    def triggered(self, trigger: Trigger) -> Iterator[None]:
        """Run the block as a standing order or a recurring event."""
        outer, self.trigger = self.trigger, trigger
        ran_saved_code, self.scope.runs_saved_code = self.scope.runs_saved_code, True
        self.scope.forget()
        try:
            yield
        finally:
            self.trigger, self.scope.runs_saved_code = outer, ran_saved_code
            self.scope.forget()

    def _figures(self) -> SharedFigures:
        settings = self.whole.settings
        return library.figures_in_force(self.catalog, settings.rulebook, tuple(settings.house_rules.items()))

    def reload_rules(self) -> None:
        """Load the figures again, after a change of rulebook or of a house rule."""
        old, whole = self.whole_game, self.whole
        self.whole_game = GameOf(whole.book, self._figures(), whole.campaign, self.dice, old.events, old.referee)
        self._views = {}
        self.become(self.speaker, self.caller, self.is_acting)

    # Who speaks

    def view_of(self, reader: Speaker) -> tuple[Draft, Game]:
        """Return the campaign and the game as this reader may know them."""
        if reader.role == "game master" or (self.is_supposing and not self.mid_round):
            return self.whole, self.whole_game
        if reader.key not in self._views:
            view, whole = View(self.whole, reader), self.whole_game
            game = GameOf(view.book, whole.figures, view.campaign, self.dice, whole.events, whole.referee)
            self._views[reader.key] = view, game
        return self._views[reader.key]

    def forget_views(self) -> None:
        for view, _ in self._views.values():
            view.forget()

    def become(self, speaker: Speaker, caller: Speaker, acting: bool) -> None:
        """Switch to the speaker's rights and view, under the caller's name. `acting` lets it change the real game."""
        self.speaker, self.caller, self.is_acting = speaker, caller, acting
        scope, seen = self.scope, self.view_of(speaker)
        self.draft, self.game = (self.whole, self.whole_game) if acting else seen
        scope.draft, scope.game, scope.speaker, scope.caller = *seen, speaker, caller
        scope.acts_on = self.whole_game if acting and seen[0] is not self.whole else None
        scope.forget()
        takes_entered_faces = rights.may(caller, Who.HOST, self.whole.settings)
        self.dice.before_private_roll = None if takes_entered_faces else self._before_private_roll

    @contextmanager
    def speaking(self, speaker: Speaker, caller: Speaker | None = None, *, acting: bool = False) -> Iterator[None]:
        """Run the block as another speaker, and then switch back."""
        outer = self.speaker, self.caller, self.is_acting
        self.become(speaker, caller or speaker, acting)
        try:
            yield
        finally:
            self.become(*outer)

    def _before_private_roll(self) -> None:
        if self.whole_game.events is not None and reopening.undone_round_reserves_dice(self.whole):
            problem = "a round has been undone, and nobody else may roll until it is fought again with its dice"
            raise Refusal(problem, "the game master can write round, or reopen")

    def require(self, who: Who, what: str) -> None:
        """Refuse the speaker unless they have this right. `what` names the deed in the refusal."""
        if not (self.is_supposing and who in (Who.HOST, Who.COMMANDER)):
            rights.require(self.speaker, who, self.whole.settings, what)

    @property
    def dialect(self) -> str:
        own = self.options.message.own_dialect if self.speaker.role != "game master" else ""
        return own or self.options.preferences.dialect or self.whole.settings.dialect

    # The campaign's store

    @property
    def transaction(self) -> Transaction | None:
        """Return the transaction of the campaign's store, or None in a trial."""
        return self.whole.source if isinstance(self.whole.source, Transaction) else None

    def released(self, *, only_looks: bool = False) -> AbstractContextManager[None]:
        """Let others use the campaign during long work. A statement that `only_looks` need not mind what they do."""
        if not (self.transaction and self.options.mode.may_release):
            return nullcontext()
        return self.transaction.released(must_not_change=self.calls.depth > 0 or not only_looks)

    # Which battle

    @property
    def _focus_key(self) -> str:
        return focus_key(self.caller, self.whole.settings)

    @property
    def focus(self) -> Focus:
        return self.focuses.get(self._focus_key, _NO_FOCUS)

    @focus.setter
    def focus(self, focus: Focus) -> None:
        self.focuses = self.focuses | {self._focus_key: focus}

    def current_battle(self) -> int:
        """Return the number of the battle that a statement means if it names none. Raises `UnclearBattle`."""
        if self.mid_round:
            return self.mid_round
        number = battles.current(self.whole_game, self.focus.battle, self.caller)
        if self.focus.battle == self.options.preferences.focuses.get(self._focus_key, _NO_FOCUS).battle:
            self.trace.took_as_current = number
        return number

    def current_battle_if_clear(self) -> int:
        try:
            return self.mid_round or battles.current(self.whole_game, self.focus.battle, self.caller)
        except UnclearBattle:
            return 0

    def game_for(self, verb: str, forces: Sequence[Force], *, even_if_paused: bool = False) -> Game:
        """Return the game as seen from the battle that the forces are in, or from outside any battle.

        It is refused while that battle waits for an answer, and for a standing order of another battle.
        """
        game = self.game.at(battles.battle_among(self.game, forces))
        if not even_if_paused:
            battles.require_not_paused(game, forces, verb)
        if self.mid_round and game.number not in (0, self.mid_round):
            raise Refusal(f"a standing order of battle {self.mid_round} cannot act in battle {game.number}")
        self.trace.acted_in = game.number
        return game

    def report(self, event: Event) -> None:
        """Add an event to the report, and to the log of the current battle if one is open."""
        game = self.whole_game
        if self.trigger.is_the_rulebook and self.mid_round:
            event = _as_a_battle_roll(event)
        if game.events is not None:
            self.account.spend_characters(len(json.encode(event)))
        number = 0 if game.events is None or isinstance(event, Answer) else self.current_battle_if_clear()
        (game.at(number) if number and number in game.campaign.open_battles else game).report(event)

    def account_for_dice(self, position: int, first_event: int) -> None:
        """Report the sealed dice since `position` that a failure left out of every event, so that `verify` can pass."""
        stream, events = self.whole.stream, self.whole_game.events
        if stream.seal and events is not None:
            shown = max([position, *(at for event in events[first_event:] for at in stream_positions(event))])
            if stream.position > shown:
                self.report(DiceUnseen(shown + 1, stream.position - shown))


def _as_a_battle_roll(event: Event) -> Event:
    """Return a custom rulebook's roll as one that gets a number, and any other event as it is."""
    match event:
        case Rolled(roll, label):
            return RuleRolled(roll, label, audience=event.audience)
        case TableRolled(table, roll, row):
            return RuleRolled(roll, table, row, audience=event.audience)
    return event


def focus_key(speaker: Speaker, settings: Settings) -> str:
    """Return the key of a speaker's current battle. A guest who runs the game shares the game master's."""
    return GAME_MASTER.key if rights.may(speaker, Who.HOST, settings) else speaker.key
