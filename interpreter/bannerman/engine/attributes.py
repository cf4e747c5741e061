"""The attributes that a formation has under any rulebook, and the parts from which a rulebook builds its own."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from typing import TypeAlias

from bannerman.engine import battles, field, names, players
from bannerman.engine.changes import Change
from bannerman.engine.figures import SharedFigures
from bannerman.engine.game import Force, Game, GameOf, Selection
from bannerman.engine.roster import OUT_OF_THE_WAR
from bannerman.engine.rulebook import AnyRulebook, Attribute, F, N, S, U
from bannerman.engine.state import Formation, Scene, Unit, UnitT
from bannerman.engine.troops import kind_of, share_out
from bannerman.events.field import FIGHTING, READY, STATUSES, Status
from bannerman.refusal import Mistake, Refusal
from bannerman.text.english import listed, men
from bannerman.text.names import typed
from bannerman.values.value import Choice, ListValue, Number, RecordValue, Value, as_option, as_whole

AnyAttribute: TypeAlias = Attribute[Unit, Formation, Scene, SharedFigures]

FLAGS = ("true", "false")

_RANK = {status: rank for rank, status in enumerate(STATUSES)}
_STATUS_CHOICES = [Choice.among(status, STATUSES) for status in STATUSES]


def mean(numbers: Iterable[Number]) -> Number:
    values = list(numbers)
    result = values[0] if len(values) == 1 else Fraction(sum(values), len(values) or 1)
    return result.numerator if result.denominator == 1 else result


def as_flag(value: Value, what: str) -> bool:
    return as_option(value, FLAGS, what) == "true"


def as_within(value: Value, what: str, least: int, most: int) -> int:
    if type(value) is int and least <= value <= most:
        return value
    number = as_whole(value, what, least)
    if number > most:
        raise Mistake(f"{what} cannot be {number:,}: the limit is {most:,}")
    return number


def only_unit(selection: Selection[UnitT, Formation], what: str) -> UnitT:
    if len(selection.units) != 1:
        hint = f"name one, such as {selection.units[0].name}" if selection.units else ""
        raise Refusal(f"{selection.name} has {len(selection.units):,} sub units, and {what} belongs to one", hint)
    return selection.units[0]


def _read_player(game: Game, selection: Force) -> Value:
    return players.player_of(game, selection.formation) or "none"


def prisoners_in(selection: Force) -> list[Unit]:
    """Return the sub units that are held prisoner, less any whose men have all been enlisted."""
    held = (unit for unit in selection.units if unit.status in ("captured", "surrendered"))
    return [unit for unit in held if unit.men or not unit.in_line]


def _read_captor(game: Game, selection: Force) -> Value:
    held = {unit.held_by: unit.name for unit in prisoners_in(selection) if unit.held_by}
    if len(held) > 1:
        hint = f"name one sub unit, such as {typed(next(iter(held.values())))}"
        raise Refusal(f"{selection.name} has several captors: {listed(held)}", hint)
    return next(iter(held), "none")


def read_men(game: Game, selection: Force) -> Value:
    units = selection.units
    return units[0].men if len(units) == 1 else sum([unit.men for unit in units])


def status_attribute(
    after: Callable[[GameOf[U, F, S, N], U], None], statuses: tuple[Status, ...]
) -> Attribute[U, F, S, N]:
    """Build the `status` attribute. `after` lets the rulebook keep its own fields in step with a new status."""

    def read(game: Game, selection: Force) -> Value:
        if len(units := selection.units) == 1:
            return _STATUS_CHOICES[_RANK[units[0].status]]
        return _STATUS_CHOICES[min([_RANK[unit.status] for unit in units], default=_RANK[READY])]

    def write(game: GameOf[U, F, S, N], selection: Selection[U, F], value: Value) -> None:
        status = as_option(value, statuses, "a status")
        for unit in selection.units:
            if status == FIGHTING and not game.battle_of(unit):
                raise Refusal(f"{unit.name} was not deployed in an open battle, so it cannot be fighting")
            if status == READY and unit.status == FIGHTING:
                raise Refusal(f"{unit.name} is on the field", "to take it off without a penalty, set it to retreated")
            if unit.status == FIGHTING and status != FIGHTING:
                field.leave(game, unit, status)
            unit.status = status
            unit.held_by = unit.held_by if status in ("captured", "surrendered") else ""
            after(game, unit)
        if status == FIGHTING and selection.units:
            field.form_line(game, game.battle.sides[selection.units[0].side])

    return Attribute("What it is doing; for a mixed formation, its most active part", read, write, "a word", statuses)


def leader_attribute(
    meaning: str, after: Callable[[GameOf[U, F, S, N], U], None] | None = None
) -> Attribute[U, F, S, N]:
    """Build an attribute for a leader. `after` is called for each sub unit on the field whose leader has been set."""

    def read(game: Game, selection: Force) -> Value:
        leader = selection.formation.leader
        return game.commanders[leader].name if leader else "none"

    def write(game: GameOf[U, F, S, N], selection: Selection[U, F], value: Value) -> None:
        if not selection.whole:
            raise Mistake("a numbered sub unit has no leader of its own", "make it a unit first: unit NAME from …")
        selection.formation.leader = as_whole(value, "a commander's id")
        if game.in_battle:
            field.commit_leader(game, selection.formation, game.campaign.commitments[selection.formation.army].side)
        for unit in selection.units:
            if after and unit.status == FIGHTING:
                after(game, unit)

    return Attribute(meaning, read, write, "a commander")


def at_liberty(selection: Selection[UnitT, Formation]) -> list[UnitT]:
    """Return the sub units that a change reaches: not the prisoners or the dead, unless there are no others."""
    return [unit for unit in selection.units if unit.status not in OUT_OF_THE_WAR] or selection.units


def change_men(
    write: Callable[[GameOf[U, F, S, N], Selection[U, F], Value], None],
) -> Callable[[GameOf[U, F, S, N], Selection[U, F], Change], None]:
    """Build `+=` and `-=` for men. A percentage is of each sub unit, and a plain number is shared in proportion."""

    def change(game: GameOf[U, F, S, N], selection: Selection[U, F], by: Change) -> None:
        units = [unit for unit in at_liberty(selection) if unit.men]
        counts = [unit.men for unit in units]
        difference = by.whole(sum(counts), "a count of men") - sum(counts)
        if not units or -difference > sum(counts):
            raise Refusal(f"{selection.name} has {'only ' * bool(units)}{men(sum(counts))}", "status shows what it has")
        if difference > 0 and selection.whole and units[0].status in OUT_OF_THE_WAR:
            raise Refusal(f"{selection.name} has no men at liberty for these to join", "raise them as a new unit")
        shares = share_out(abs(difference), counts)
        for unit, share in zip(units, shares, strict=True):
            after = by.applied_to(unit.men) if by.is_percent else unit.men + (share if difference > 0 else -share)
            write(game, Selection(unit.name, game.formations[unit.formation], [unit], whole=False), after)

    return change


def _name_of(game: Game, unit: Unit) -> str:
    return names.unambiguous(game, names.single_unit(game, unit))


def _read_units(game: Game, force: Force) -> Value:
    return ListValue([_name_of(game, unit) for unit in force.units if unit.in_line])


def _read_dragons(game: Game, force: Force) -> Value:
    return ListValue([_name_of(game, unit) for unit in force.units if not unit.in_line])


def _read_opponent(game: Game, force: Force) -> Value:
    opponent = only_unit(force, "an opponent").opponent
    return _name_of(game, game.units[opponent]) if opponent else "none"


def _men_by_kind(game: Game, force: Force) -> dict[str, int]:
    counts: dict[str, int] = {}
    for unit in force.units:
        for troops in game.book.made_of(game, unit):
            kind = kind_of(troops)
            counts[kind] = counts.get(kind, 0) + troops.count
    return counts


_as_record = lru_cache(maxsize=4096)(RecordValue)
"""A record never changes, and the trials of the odds read the same ones again and again."""


def _read_kind(game: Game, force: Force) -> Value:
    if counts := _men_by_kind(game, force):
        return max(counts, key=counts.__getitem__) if len(counts) > 1 else next(iter(counts))
    return next((game.formations[unit.formation].kind for unit in force.units if not unit.in_line), "none")


def _leaders_modifier(field_name: str) -> AnyAttribute:
    def read(game: Game, force: Force) -> Value:
        number = force.formation.leader or game.formations[force.formation.army].leader
        leader = game.commanders.get(number) if number else None
        return int(getattr(leader, field_name)) if leader and leader.status == "free" else 0

    return Attribute(f"The {field_name} of its leader, or else its army's; 0 if they are not free", read)


SHARED: dict[str, AnyAttribute] = {
    "name": Attribute("Its name", names.unambiguous, is_public=True),
    "army": Attribute("Its army", lambda game, force: names.of_army(game, force.formation.army), is_public=True),
    "player": Attribute("Who plays it, or none", _read_player, is_public=True),
    "in_battle": Attribute(
        "The number of its open battle, or 0", lambda game, force: battles.battle_among(game, [force]), is_public=True
    ),
    "units": Attribute("A list of its sub units, without its dragons", _read_units),
    "dragons": Attribute("A list of its dragons", _read_dragons),
    "opponent": Attribute("A sub unit's present opponent, or none", _read_opponent),
    "troops": Attribute(
        "A record of its men by kind", lambda game, force: _as_record(tuple(_men_by_kind(game, force).items()))
    ),
    "kind": Attribute("The kind that has most men, and the first among equals; or dragon, or none", _read_kind),
    "int": _leaders_modifier("intelligence"),
    "str": _leaders_modifier("strength"),
    "deception": _leaders_modifier("deception"),
    "captor": Attribute("The army that holds its prisoners, or none", _read_captor),
}


@cache
def attributes_under(book: AnyRulebook) -> Mapping[str, AnyAttribute]:
    return {**book.attributes, **SHARED}
