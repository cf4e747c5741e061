"""Taking the field, leaving it, and the end of a battle."""

from collections.abc import Iterable

from msgspec import msgpack, structs

from bannerman.engine import battles, bonuses, players, roster
from bannerman.engine.figures import SharedFigures
from bannerman.engine.game import Game, GameOf, Selection
from bannerman.engine.state import Battle, Formation, Scene, Settings, Side, Unit, UnitT
from bannerman.events.field import FIGHTING, READY, Array, BattleEnded, BattleOpened, Left, Status, StayedBehind
from bannerman.events.record import END, Move
from bannerman.refusal import Mistake, Refusal
from bannerman.text.english import listed
from bannerman.text.names import typed


def deploy(
    game: Game, armies: tuple[list[Formation], list[Formation]], terrain: str, place: str, settings: Settings
) -> Game:
    """Open a battle, and return the game as seen from it."""
    named = [army for side in armies for army in side]
    for index, army in enumerate(named):
        if army in named[:index]:
            raise Mistake(f"{army.name} is named twice", "an army fights on one side, once")
    campaign = game.campaign
    number = campaign.counters.battles = campaign.counters.battles + 1
    first, second = (Side([army.name for army in side], [army.id for army in side]) for side in armies)
    campaign.battles[number] = Battle(
        number=number,
        sides=(first, second),
        terrain=terrain,
        place=place,
        week=campaign.counters.weeks,
        scene=game.book.scene_type(),
    )
    campaign.open_battles[number] = True
    campaign.contest.cited = []
    game = game.at(number)
    absent = {army: why for index in (0, 1) for army, why in _muster_side(game, index, armies[index]).items()}
    players.require_one_side_each(game, first.armies)
    game.book.take_the_field(game, on_field(game, first) + on_field(game, second))
    game.explain(_report_opening, absent, settings)
    return game


def _muster_side(game: Game, index: int, armies: list[Formation]) -> dict[str, dict[str, str]]:
    """Deploy all that can, and say for each army why the rest cannot."""
    absent: dict[str, dict[str, str]] = {}
    for army in armies:
        units = game.select(army).units
        unfit = {unit.name: why for unit in units if (why := game.book.why_unfit(game, unit))}
        bring_on(game, army, [unit for unit in units if unit.name not in unfit], index)
        absent |= {army.name: unfit} if unfit else {}
    form_line(game, game.battle.sides[index])
    if not game.battle.sides[index].deployed:
        name = armies[0].name
        reasons = listed((f"{unit} {why}" for unfit in absent.values() for unit, why in unfit.items()), most=3)
        recovery = f"status {typed(name)} says who can recover, and set can overrule it"
        problem = f"{name} has nothing that can deploy" + (f": {reasons}" if reasons else "")
        raise Refusal(problem, recovery if absent else "give it troops or a unit first")
    return absent


def bring_on(game: Game, army: Formation, units: list[Unit], side: int) -> None:
    """Put sub units of an army on one side of the field, and commit their leaders to it."""
    battles.commit(game, army, side)
    wave = len(game.battle.sides[side].deployed)
    for unit in units:
        unit.status, unit.battle, unit.side, unit.opponent, unit.wave = FIGHTING, game.number, side, 0, wave
    for formation in dict.fromkeys([army.id, *(unit.formation for unit in units)]):
        commit_leader(game, game.formations[formation], side)
        roster.tell_namesakes_apart(game, game.formations[formation])


def commit_leader(game: Game, formation: Formation, side: int) -> None:
    leader = game.commanders[formation.leader] if formation.leader else None
    if leader and leader.status == "free":
        contest = game.campaign.contest
        if contest.question and any(game.units[each].commander == leader.id for each in contest.contestants):
            raise Refusal(f"{leader.name} is in a {game.book.contest} that is paused", "answer it first")
        battles.commit(game, leader, side)


def opening(game: Game, absent: dict[str, str], settings: Settings) -> BattleOpened:
    battle, book = game.battle, game.book
    arrays = [array(game, side, side.deployed, full=True) for side in battle.sides]
    removed = [name for name, value in settings.house_rules.items() if value is None]
    circumstances = battle.terrain, battle.place, absent, settings.shown_house_rules, removed
    title, measure = book.title_under(game.figures), book.measure_under(game.figures)
    return BattleOpened(
        battle.number, title, measure, arrays, *circumstances, book.is_scripted, in_battle=battle.number
    )


def _report_opening(game: Game, absent: dict[str, dict[str, str]], settings: Settings) -> None:
    told = {} if settings.has_players else {unit: why for unfit in absent.values() for unit, why in unfit.items()}
    game.report(opening(game, told, settings))
    if game.referee:
        game.referee.battle_opened(game)
    for army in (game.formations[number] for side in game.battle.sides for number in side.armies):
        if settings.has_players and army.name in absent:
            game.report(StayedBehind(army.name, absent[army.name]), army.id)


def form_line(game: Game, side: Side) -> None:
    """Rebuild a side's lists of sub units, in the order that they arrived."""
    members = (game.units[member] for army in side.armies for member in game.formations[army].members)
    deployed = sorted((unit for unit in members if unit.battle == game.number), key=lambda unit: unit.wave)
    side.deployed = [unit.id for unit in deployed]
    side.line = dict.fromkeys(unit.id for unit in deployed if unit.status == FIGHTING and unit.in_line)
    side.roving = dict.fromkeys(unit.id for unit in deployed if unit.status == FIGHTING and not unit.in_line)


def on_field(game: GameOf[UnitT, Formation, Scene, SharedFigures], side: Side) -> list[UnitT]:
    """Return a side's sub units in line order, and then those that are not in the line."""
    return [game.units[member] for member in (*side.line, *side.roving)]


def distinct_units(game: Game, units: list[UnitT]) -> list[UnitT]:
    """Return one sub unit for each set that differ only in name, and whose opponents do too."""

    def nameless(unit: Unit) -> Unit:
        return structs.replace(game.book.without_secrets(unit), id=0, name="", opponent=0)

    first_of_each: dict[bytes, UnitT] = {}
    for unit in units:
        pair = [nameless(game.units[member]) for member in (unit.id, unit.opponent) if member]
        first_of_each.setdefault(msgpack.encode(pair), unit)
    return list(first_of_each.values())


def fighting(game: Game, selection: Selection[UnitT, Formation]) -> list[UnitT]:
    """Return the sub units of a formation that are on this field. Refuse if there are none."""
    if game.number or not game.campaign.open_battles:
        number = game.battle.number
        if units := [unit for unit in selection.units if unit.status == FIGHTING and unit.battle == number]:
            return units
    statuses = dict.fromkeys(unit.status for unit in selection.units if game.number and unit.battle == game.number)
    if statuses:
        why = f"it is {listed(statuses)}"
    elif elsewhere := battles.battle_among(game, [selection]):
        why = f"it is in battle {elsewhere}, and this order is for battle {game.number}"
    else:
        why = "it is not in this battle" if game.number else "it is in no open battle"
    raise Refusal(f"{selection.name} is not on the field: {why}", "status shows who is")


def first_army(game: Game, side: int) -> Formation:
    return game.formations[game.battle.sides[side].armies[0]]


def leave(game: Game, unit: Unit, status: Status) -> None:
    """Take a unit off the field. The caller ends the battle, once all who go together have gone."""
    battle = game.battle
    side = battle.sides[unit.side]
    if game.referee:
        game.referee.unit_will_leave()
    (side.line if unit.in_line else side.roving).pop(unit.id, None)
    battle.orders.pop(unit.id, None)
    if unit.opponent:
        game.units[unit.opponent].opponent = unit.opponent = 0
    unit.status = status
    if status in ("captured", "surrendered"):
        unit.held_by = battle.sides[1 - unit.side].names[0]


def leave_as(game: Game, units: Iterable[Unit], status: Status, because: str = "") -> None:
    """Take some units off the field with no roll or penalty, and report each."""
    for unit in units:
        leave(game, unit, status)
        if game.events is not None:
            game.report(Left(unit.name, status, because))


def end_if_a_side_is_gone(game: Game) -> None:
    """Run the events of any routs, and end the battle if a side has nothing left on the field.

    Call it only after all who leave together have left.
    """
    if (not game.referee or game.referee.follow_up_routs(game)) and game.in_battle:
        first, second = game.battle.sides
        holds = bool(first.line or first.roving), bool(second.line or second.roving)
        if not all(holds):
            winner, because = (holds.index(True), "holds the field") if any(holds) else (None, "empty field")
            with game.move(Move(END)):
                finish(game, winner, because)


def finish(game: Game, winner: int | None, because: str) -> None:
    battle, campaign = game.battle, game.campaign
    # The report gives the scores as they stood before the loser's rout.
    scores = [] if game.events is None else [array(game, side, []).score for side in battle.sides]
    game.book.conclude(game, winner)
    for side in battle.sides:
        for unit in on_field(game, side):
            leave(game, unit, READY)
    battle.over, battle.winner, battle.agenda, battle.held, battle.readiness = True, winner, [], [], {}
    del campaign.open_battles[battle.number]
    if campaign.counters.has_bonuses:
        bonuses.end_with_the_battle(game, battle)
    for number in battle.committed:
        campaign.commitments.pop(number, None)
    game.explain(_report_ending, battle, because, scores)
    if game.referee:
        game.referee.battle_ends(game)


def _report_ending(game: Game, battle: Battle[Scene], because: str, scores: list[float]) -> None:
    arrays = [
        structs.replace(array(game, side, side.deployed, full=True), score=score)
        for side, score in zip(battle.sides, scores, strict=True)
    ]
    present = (game.units[member].formation for side in battle.sides for member in side.deployed)
    present_in = {*present, *(army for side in battle.sides for army in side.armies)}
    armies = [game.formations[army] for side in battle.sides for army in side.armies]
    formations = (game.formations[each] for army in armies for each in (army.id, *army.attached) if each in present_in)
    leaders = (game.commanders[formation.leader] for formation in formations if formation.leader)
    fates = {leader.name: leader.fate for leader in leaders}
    where = battle.terrain, battle.place
    game.report(BattleEnded(battle.number, battle.rounds_begun, battle.winner, because, arrays, fates, *where))


def arrays_now(game: Game) -> list[Array]:
    """Return what each side has on the field, and what has left it."""
    arrays = [array(game, side, [*side.line, *side.roving]) for side in game.battle.sides]
    for shown, side in zip(arrays, game.battle.sides, strict=True):
        deployed = (game.units[member] for member in side.deployed if member in game.units)
        shown.gone = {unit.name: unit.status for unit in deployed if unit.status != FIGHTING}
    return arrays


def array(game: Game, side: Side, shown: Iterable[int], *, full: bool = False) -> Array:
    """Return a side as a report shows it, with a card for each sub unit in `shown`."""
    cards = [game.book.card(game, game.units[member], full) for member in shown]
    return Array(side.names[:], cards, game.book.score(game.figures, [game.units[member] for member in side.deployed]))
