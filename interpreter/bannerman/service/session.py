"""`Session`, through which every app and program plays a game."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from msgspec.structs import asdict, replace

from bannerman.catalog import catalog
from bannerman.commands.history import battle_list
from bannerman.dice.dialects import TITLES
from bannerman.dice.source import fresh_secret
from bannerman.engine import audiences, battles, players, reopening
from bannerman.engine.draft import first_rows
from bannerman.engine.state import GAME_MASTER, Speaker
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.options import FrontEnd, Memo, Mode, Options, Preferences
from bannerman.event import Event, Listing
from bannerman.events.table import FacesLeft, Printed, SeedDrawn, StillOpen
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source
from bannerman.refusal import Refusal
from bannerman.service import exports
from bannerman.service.guidance import Guidance, guidance_for
from bannerman.service.run import Run
from bannerman.storage.history import Entry
from bannerman.storage.store import Backend, CampaignError, Conflict, Memory, ReadOnly, Store
from bannerman.text.characters import printable
from bannerman.text.english import listed
from bannerman.text.names import fold
from bannerman.values.value import PythonValue, Value, to_python

if TYPE_CHECKING:
    from bannerman.completion.suggestions import Suggestion
    from bannerman.service.intake.previewing import Preview

Result = TypeVar("Result")

_TRIES_WITHOUT_THE_LOCK = 3


class Session:
    """A game, in memory or in a campaign file.

    It is safe to use from several threads, and beside other processes that have the same campaign open.
    """

    def __init__(
        self,
        seed: int | str | None = None,
        *,
        campaign: str | os.PathLike[str] | None = None,
        dialect: str | None = None,
        answers: Mapping[str, str] | None = None,
    ) -> None:
        if dialect not in (None, *TITLES):
            raise ValueError(f"the dialect must be {listed(TITLES, 'or')}, not {dialect!r}")
        self.catalog = catalog()
        self.campaign = Path(campaign) if campaign else None
        self.front_end = FrontEnd()
        answers = {fold(prompt): printable(text) for prompt, text in (answers or {}).items()}
        self.preferences = Preferences(dialect or "", answers)
        self._queries_asked: set[str] = set()
        # A campaign's seed is never shown, so it can be as long as a key.
        self._seed = os.urandom(16 if campaign else 8).hex() if seed is None else printable(str(seed))
        self._seed_is_news = seed is None and not campaign
        self._seed_was_used = False
        self.has_saved = False
        self._first_dialect = dialect
        self._store = Store(_backend(self.campaign))
        try:
            with self._store.transaction(writing=False) as transaction:
                self.is_new = transaction.is_first
            if seed is not None and not self.is_new:
                problem = f'--seed cannot be used with "{campaign}": that campaign already has its dice'
                raise CampaignError(problem, "leave --seed out; choosing a seed now would let the dice be picked")
        except CampaignError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    @property
    def old_copy(self) -> Path | None:
        """Where the campaign file was copied, if this session has migrated it to a new format."""
        return self._store.backend.old_copy

    # Transactions

    @contextmanager
    def _begin(self, *, writing: bool, mode: Mode | None = None) -> Iterator[Run]:
        with self._store.transaction(writing=writing) as transaction:
            if transaction.is_first:
                transaction.write(first_rows(self.catalog.default_book, self._seed))
            yield Run(self.catalog, transaction, Options(self.front_end, replace(self.preferences), mode or Mode()))

    def transact(
        self, action: Callable[[Run], Result], *, keep: bool = True, whole: bool = True, reader: str | None = None
    ) -> Result:
        """Call `action` in a transaction, and save what it did if `keep`.

        During long work others may use the campaign. If one of them changes it, `action` is called again. After an
        error nothing is saved if the action must be done `whole`, and otherwise the statements before the error are.
        """
        memo = Memo()
        for tries in count(1):
            # On the last try it holds the write lock until it is done.
            mode = Mode(reader, may_release=tries <= _TRIES_WITHOUT_THE_LOCK)
            with suppress(Conflict), self._begin(writing=keep, mode=mode) as run:
                run.options.memo, before = memo, replace(run.options.preferences)
                try:
                    result = action(run)
                except ScriptError as error:
                    error.events = audiences.resolve(error.events, run.draft())
                    self._finish(run, before, keep=keep and (error.stands or not whole))
                    raise
                self._finish(run, before, keep=keep)
                return result
        raise AssertionError

    def _finish(self, run: Run, before: Preferences, *, keep: bool) -> None:
        """Note what a run used, and if it is to be kept, commit it and adopt the preferences that it changed."""
        self._seed_was_used |= self._seed in run.keys_drawn_from
        self._queries_asked.update(run.options.message.asked)
        if not keep:
            return
        # A read-only campaign can be looked at, though what is printed is then not added to its log.
        # An app that serves the war also saves what it has posted and read, and must not lose that.
        with nullcontext() if run.changed_the_game or self.front_end.is_shared else suppress(ReadOnly):
            run.transaction.commit()
            self.has_saved |= run.changed_the_game
        # Copy only those that changed, as another thread may have changed the rest meanwhile.
        for name, value in asdict(run.options.preferences).items():
            if value != getattr(before, name):
                setattr(self.preferences, name, value)

    def _events_of(self, action: Callable[[Run], list[Event]], player: str | None, **how: Any) -> list[Event]:
        """Call an action in a transaction, and return its events: all, or those that the player may see."""
        reader = GAME_MASTER if player is None else Speaker("player", player)

        def resolved(run: Run) -> list[Event]:
            events = action(run)
            # This refuses a name that is no player's. The action itself may have declared them.
            for name in (player, how.get("reader")):
                run.speaker(name)
            return audiences.resolve(events, run.draft())

        try:
            events = self.transact(resolved, **how)
        except ScriptError as error:
            error.events = audiences.seen_by(reader, error.events) if player else error.events
            raise
        return audiences.seen_by(reader, events) if player else events

    @contextmanager
    def looking(self, player: str | None = None) -> Iterator[Interpreter]:
        """Give an interpreter on the present state, or on a player's view of it. Nothing done to it is kept."""
        with self._begin(writing=False, mode=Mode(may_release=False)) as run:
            yield run.view_for(run.speaker(player))

    # Playing. With `player`, it is they who speak, and what comes back is only what they may see.

    def parse(self, script: str | Source, name: str = "<script>") -> st.Block:
        return self.catalog.parser.parse(_source(script, name))

    def run(self, script: str | Source, *, player: str | None = None) -> list[Event]:
        """Parse a script whole, and run it until its first error. With a campaign, all or none is saved."""
        has_run = False
        try:
            statements = self.parse(script)
            has_run = not self.campaign and player is None
            return self.play(statements, player=player)
        except ScriptError as error:
            raise self.with_plain_hint(error, has_run=has_run, player=player) from None

    def play(
        self,
        statements: Sequence[st.Statement],
        *,
        first: st.Block = (),
        player: str | None = None,
        reader: str | None = None,
    ) -> list[Event]:
        """Run parsed statements, after the game master's statements `first`.

        With `reader`, the game master's `status` and the like show that player's view.
        """
        return self._events_of(
            partial(_play, first, statements, player), player, whole=bool(self.campaign), reader=reader
        )

    def paste(
        self,
        text: str | Source,
        *,
        trust: bool = False,
        player: str | None = None,
        first: st.Block = (),
        reader: str | None = None,
        then_round: bool = False,
    ) -> list[Event]:
        """Run the orders in text copied from chat, each under its writer's name."""
        from bannerman.service.intake.outcome import take_paste

        def play(run: Run) -> list[Event]:
            events, source = run.play(first), _source(text, "<paste>")
            return events + take_paste(run, source, sender=_named(run, player), trust=trust, then_round=then_round)

        return self._events_of(play, player, reader=reader)

    def evaluate(self, expression: str, *, player: str | None = None) -> PythonValue:
        """Return an int, a `Fraction`, a bool, a str, a list or a dict. Dice in it are thrown, and recorded."""
        node = self.catalog.parser.parse_expression(expression)

        def work_out(run: Run) -> Value:
            view = run.view_for(run.speaker(player))
            value = view.evaluate(node)
            if view.game.events:
                run.record(view, Entry(f"print {node.span.text}", secret=True))
            return value

        return to_python(self.transact(work_out))

    # Looking

    def check(self, sources: list[Source], first: st.Block = (), *, player: str | None = None) -> list[ScriptError]:
        """Return the errors that these scripts would have whatever the dice. Nothing is kept."""
        from bannerman.service import checking

        return self.transact(lambda run: checking.check(run, sources, first, run.speaker(player)), keep=False)

    def complete(self, text: str, *, player: str | None = None) -> "list[Suggestion]":
        """Suggest what could be typed after `text`."""
        from bannerman.completion.suggestions import complete

        with self.looking(player) as view:
            return complete(view, text)

    def guidance(self, *, player: str | None = None) -> Guidance:
        with self.looking(player) as view:
            return guidance_for(view)

    def preview(
        self, text: str | Source, *, trust: bool = False, player: str | None = None, for_posting: bool = False
    ) -> "Preview":
        """Return how each line of a paste would be understood. Nothing is run."""
        from bannerman.service.intake import previewing

        def look(run: Run) -> "Preview":
            source, speaker = _source(text, "<paste>"), _named(run, player)
            found = previewing.preview(run, source, trust=trust, player=speaker, for_posting=for_posting)
            return replace(found, lines=audiences.resolve(found.lines, run.draft()))

        return self.transact(look, keep=False)

    def plain_meaning(self, text: str, before: st.Block = (), *, player: str | None = None) -> str:
        """Return the statements for an order in plain English, if it is clear and is legal after `before`."""
        from bannerman.service.intake.previewing import plain_meaning

        return self.transact(lambda run: plain_meaning(run, run.speaker(player), before, text), keep=False)

    def with_plain_hint(self, error: ScriptError, *, has_run: bool, player: str | None = None) -> ScriptError:
        """Add a hint to an error whose line is an order in plain English, or a macro's name without its `/`.

        `has_run` says whether the lines before it have already changed the game.
        """
        from bannerman.service.checking import with_plain_hint

        with suppress(ScriptError):
            self.transact(lambda run: with_plain_hint(error, run, run.speaker(player), has_run=has_run), keep=False)
        return error

    def suppose(
        self,
        first: st.Block,
        statements: Sequence[st.Statement],
        question: st.Block,
        *,
        player: str | None = None,
        reader: str | None = None,
    ) -> list[Event]:
        """Answer a question as if these statements had been run first. Of their events, only prints are returned."""

        def ask(run: Run) -> list[Event]:
            if player:
                # Nothing is kept, so a player could otherwise look at the coming dice.
                run = run.fork(dice=fresh_secret())
            printed = [event for event in _play(first, statements, player, run) if isinstance(event, Printed)]
            return printed + _play((), question, player, run)

        return self._events_of(ask, player, keep=False, reader=reader) + ([] if player else self.drawn_seed())

    def battle_list(self, how_to_read_one: str, *, player: str | None = None) -> Listing:
        with self.looking(player) as view:
            return battle_list(view.game, how_to_read_one)

    def log(
        self,
        battle: int | None = None,
        round_number: int | None = None,
        *,
        player: str | None = None,
        undone: bool = True,
    ) -> list[Event]:
        """Return the events of the campaign, of one battle (0 is the current one), or of one round of it.

        Without `undone`, one line stands in the place of each round that was undone.
        """

        def read(run: Run) -> list[Event]:
            run.log.keeps_undone_rounds = undone
            if battle is None:
                return run.log.everything()
            view = run.view_for(run.speaker(player))
            number = battles.numbered(view.game, battle or view.current_battle() or 1).number
            if not (events := run.log.round(number, round_number) if round_number else run.log.battle(number)):
                raise Refusal(f"battle {number} has no round {round_number}")
            return events

        return self._events_of(read, player, keep=False)

    def loose_ends(self) -> list[Event]:
        """Return reminders for the end of a run: open battles, unused entered faces, and a seed that was drawn."""

        def gather(run: Run) -> list[Event]:
            view = run.interpreter()
            game, under_way = view.game, battles.open_battles(view.game)
            for each in under_way:
                there, sides = game.at(each.number), [side.names for side in each.sides]
                silent, player = players.silent(there), players.asked(there, each.question)
                others, was_undone = len(under_way) - 1, reopening.is_locked(view.whole, each)
                there.report(
                    StillOpen(sides, each.round, each.question, silent, others, player=player, was_undone=was_undone)
                )
            if question := game.encounter.question:
                game.report(StillOpen([], 0, question, contest=game.book.contest, player=players.asked(game, question)))
            if view.draft.stream.entered:
                game.report(FacesLeft(view.draft.stream.entered))
            return game.events or []

        return self._events_of(gather, None, keep=False) + self.drawn_seed()

    def unused_answers(self) -> list[str]:
        """List the prompts of the given answers that no query has asked for."""
        return [prompt for prompt in self.preferences.answers if prompt not in self._queries_asked]

    def drawn_seed(self) -> list[Event]:
        """Return an event that tells the seed, if it was drawn at random and dice have come from it."""
        return [SeedDrawn(self._seed, secret=True)] if self._seed_is_news and self._seed_was_used else []

    def last_change(self) -> int:
        """Return a number that grows whenever the game changes, and not when it is only looked at."""
        with self._begin(writing=False) as run:
            return run.history.head.last_change

    def as_script(self) -> str:
        with self._begin(writing=False) as run:
            return exports.as_script(run, self._first_dialect)

    def write_imported_files(self, folder: Path) -> Path | None:
        """Write the copies that a script from `as_script` needs, if kept in `folder`. Return where they are, if any."""
        with self._begin(writing=False) as run:
            return exports.write_copies(run, folder)

    def roster(self, script: st.Block = (), *, player: str | None = None) -> str:
        """Return the armies as CSV, as they would be after the script. Nothing is kept."""
        from bannerman.service.roster_export import as_csv

        def write(run: Run) -> str:
            run.play(script)
            return as_csv(run.view_for(run.speaker(player)))

        return self.transact(write, keep=False)

    def export(self) -> bytes:
        with self._begin(writing=False) as run:
            return exports.as_json(run)


def _play(first: st.Block, statements: Sequence[st.Statement], player: str | None, run: Run) -> list[Event]:
    if player is None:
        return run.play([*first, *statements])
    return run.play(first) + run.play_as(run.speaker(player), statements)


def _named(run: Run, player: str | None) -> Speaker | None:
    return None if player is None else run.speaker(player)


def back_up(campaign: Path, copy: Path) -> None:
    from bannerman.storage.campaign_file import CampaignFile

    with closing(CampaignFile(campaign)) as file:
        file.back_up(copy)


def _backend(path: Path | None) -> Backend:
    if path is None:
        return Memory()
    from bannerman.storage.campaign_file import CampaignFile

    return CampaignFile(path)


def _source(text: str | Source, name: str) -> Source:
    return Source(text, name, folder=Path()) if isinstance(text, str) else text
