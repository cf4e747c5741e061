"""How the war stands: the list of battles, which is public, and one reader's part in one of them."""

from collections.abc import Iterator

from msgspec import Struct

from bannerman.commands import held_orders as receipts
from bannerman.commands.tracked import in_brief
from bannerman.engine import battles, held_orders, names, open_lines, players, rights, tracked
from bannerman.engine.game import Game, Selection
from bannerman.engine.roster import OUT_OF_THE_WAR
from bannerman.engine.state import GAME_MASTER
from bannerman.engine.verbs import OWN
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import standing_order_text
from bannerman.events.field import Question
from bannerman.events.table import StatusShown
from bannerman.language.source import Source
from bannerman.service.run import Run
from bannerman.service.table import clock, ordering, turns
from bannerman.service.table.replies import Part
from bannerman.service.table.turns import Wait
from bannerman.service.table.visit import Visit
from bannerman.text.english import listed
from bannerman.text.names import typed

_MOST_ENDED_BATTLES = 3


class BattleSummary(Struct):
    """What everybody may know of a battle. It leaves out who has given orders, which would show when they did."""

    number: int
    title: str
    round: int
    outcome: str
    """How it ended, or nothing while it is open."""
    players: list[str]
    waits_for: list[str] = []
    """The players who are waited for, with "" for the game master."""
    question: Question | None = None
    was_undone: bool = False
    ends_at: float | None = None
    """The deadline, by `Host.now`."""
    paused_with: float | None = None
    """The seconds that are left while deadlines are paused. There is no `ends_at` then."""


class HeldOrder(Struct):
    statement: str
    take_back: str
    """The statement that cancels it, if the reader may."""
    giver: str
    """The player who gave it, or nothing if the game master did."""


class SideOrders(Struct):
    name: str
    side: int
    troops: list[str]
    """The formations and sub units on the field that the reader commands."""
    held: list[HeldOrder]
    standing: list[HeldOrder]
    in_force: list[str]
    idle: list[str]
    has_own: bool
    """Whether a player's `cancel` would take back any of these."""


class State(Struct):
    """One reader's part in the battle that they are looking at."""

    turns: dict[int, str]
    """The turn of each fight that the reader's text may be meant for, for `Offer.turns`."""
    sides: list[SideOrders]
    """The reader's own side, or both sides for the game master."""
    questions: list[Part]
    drafts: dict[str, list[str]]
    """The drafts that the reader may see, by player."""
    own_drafts: list[str]
    """The statements of the reader's drafts, for `Offer.drafts`."""
    not_taken: list[str]
    """The reader's refused lines that a round waits for."""
    problem: list[str]
    """For the game master: why the round could not be played."""


def overview(run: Run, waits: list[Wait]) -> list[BattleSummary]:
    """List the open battles, and then the last few that are over. `waits` is what `turns.all_waits` gives."""
    game, by_number = run.interpreter().game, {wait.number: wait for wait in waits}
    open_ones = sorted(game.campaign.open_battles)
    ended = [number for number in range(game.campaign.counters.battles, 0, -1) if number not in open_ones]
    return [_summary(run, game, number, by_number.get(number)) for number in open_ones + ended[:_MOST_ENDED_BATTLES]]


def summary_of(run: Run, number: int) -> BattleSummary:
    view = run.interpreter()
    return _summary(run, view.game, number, turns.wait_in(view, number))


def _summary(run: Run, game: Game, number: int, wait: Wait | None) -> BattleSummary:
    battle = game.campaign.battles[number]
    on_the_field = sorted(name for side in battle.sides for name in players.on_side(game.campaign, side))
    outcome = battles.state_of(game, battle) if battle.over else ""
    summary = BattleSummary(number, battle.title, battle.round, outcome, on_the_field)
    if wait:
        summary.waits_for, summary.question, summary.was_undone = wait.names, wait.question, wait.was_undone
        if not wait.was_undone and (turn := clock.turn_of(run, wait)):
            summary.ends_at, summary.paused_with = turn.ends_at(wait), turn.paused_with(wait)
    return summary


def state_for(reader: Visit) -> State:
    """Return the reader's part in the battle that they are looking at."""
    run, speaker, view = reader.run, reader.speaker, reader.run.interpreter()
    campaign, number = view.whole.campaign, reader.battle or 0
    if speaker.role == "guest":
        return State({}, [], [], {}, [], [], [])
    numbers = [number] if speaker is GAME_MASTER else players.battles_of(campaign, speaker.name)
    waits = [wait for each in {0, number} if (wait := turns.wait_in(view, each))]
    questions = [turns.ask(run, wait, speaker.name) for wait in waits if wait.question and speaker.name in wait.names]
    drafts: dict[str, list[str]] = {}
    own_lines = players.lines_in(campaign, speaker.name, number).values()
    for draft in open_lines.drafts(campaign):
        if speaker is GAME_MASTER or draft in own_lines:
            drafts.setdefault(draft.player, []).append(draft.text)
    failed = [turn for wait in waits if speaker is GAME_MASTER and (turn := clock.turn_of(run, wait))]
    with view.speaking(speaker):
        sides = list(_sides(view, number)) if number in campaign.open_battles else []
    not_taken = [line.text for line in own_lines if line.rounds and line.is_waited_for and not line.statements]
    if any(wait.number and (wait.question or (wait.was_undone and speaker is not GAME_MASTER)) for wait in waits):
        # `cancel` would be refused.
        for order in (each for side in sides for each in (*side.held, *side.standing)):
            order.take_back = ""
    problem = [line for turn in failed for line in turn.problem]
    return State(
        turns.turns_of(run, numbers), sides, questions, drafts, ordering.own_drafts(reader, number), not_taken, problem
    )


def _sides(view: Interpreter, number: int) -> Iterator[SideOrders]:
    game, speaker = view.game.at(number), view.speaker
    for index, side in enumerate(game.battle.sides):
        if speaker is GAME_MASTER or speaker.name in players.on_side(game.campaign, side):
            receipt = receipts.receipt(view, game, index, speaker.name)
            troops, held = list(_troops(view, game, index)), list(_held(view, game, index))
            standing = list(_standing(view, number, index))
            secrets = receipts.with_secret_orders(game, index, speaker.name)
            has_own = any(each.take_back for each in (*held, *standing)) or bool(secrets)
            yield SideOrders(listed(side.names), index, troops, held, standing, receipt.choices, receipt.idle, has_own)


def _troops(view: Interpreter, game: Game, index: int) -> Iterator[str]:
    side = game.battle.sides[index]
    units = [game.units[member] for member in (*side.line, *side.roving)]
    for formation in (game.formations[number] for number in dict.fromkeys(unit.formation for unit in units)):
        if rights.commands(game, view.speaker, view.whole.settings, formation):
            own = [
                Selection(unit.name, formation, [unit], whole=False) for unit in units if unit.formation == formation.id
            ]
            forces = [game.select(formation), *own] if len(formation.members) > 1 else own
            yield from (names.unambiguous(game, force) for force in forces)


def _held(view: Interpreter, game: Game, index: int) -> Iterator[HeldOrder]:
    for order in (each for each in game.battle.held if each.side == index):
        parameters = view.catalog.verbs[order.verb].parameters
        actor = next(text for each, text in zip(parameters, order.arguments, strict=True) if OWN in each.marks)
        is_theirs = view.speaker is GAME_MASTER or order.player == view.speaker.name
        take_back = f"cancel {typed(actor)}" if actor and is_theirs else ""
        yield HeldOrder(held_orders.spell(game, view.catalog.verbs, order), take_back, order.player)


def _standing(view: Interpreter, battle: int, index: int) -> Iterator[HeldOrder]:
    # A number would mean another order as soon as an earlier one had been taken back.
    words = receipts.cancellable_standing_orders(view, battle)
    for key, order in sorted(view.draft.standing_orders(battle).items()):
        if order.side == index:
            take_back = f'cancel when "{words[key]}"' if key in words else ""
            yield HeldOrder(standing_order_text(view.catalog, order), take_back, order.giver.name)


def armies_for(reader: Visit) -> StatusShown:
    """Return what `status` shows the reader, with their own armies first.

    Its remarks are left out, as they say who has given orders.
    """
    events = reader.play(reader.speaker, reader.parse(Source("status", "<command>")))
    status = next(each for each in events if isinstance(each, StatusShown))
    game = reader.run.interpreter().game
    own = {
        army.name for army in names.all_armies(game) if reader.speaker.name in players.in_army(game.campaign, army.id)
    }
    status.armies.sort(key=lambda army: army.name not in own)
    status.remarks = []
    return status


def ledger_for(reader: Visit) -> list[dict[str, str]]:
    """Return a row for each army whose muster the reader knows, with its player, men, battle and tracked values."""
    view = reader.run.view_for(reader.speaker)
    game, draft, rows = view.game, view.draft, []
    columns = tracked.names_for(draft, "armies")
    for army in (each for each in names.all_armies(game) if draft.knows_muster_of(each.id)):
        men = sum(unit.men for unit in game.select(army).units if unit.status not in OUT_OF_THE_WAR)
        commitment = game.campaign.commitments.get(army.id)
        row = {"Army": army.name, "Player": army.player, "Men": f"{men:,}"}
        row["In battle"] = game.campaign.battles[commitment.battle].title if commitment else ""
        rows.append(row | {name: in_brief(value) for name, value in tracked.known_values(draft, army, columns)})
    return rows
