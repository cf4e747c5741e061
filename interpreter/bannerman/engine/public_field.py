"""A fight as a sealed record shows it to everyone.

It holds only what stands on the field, without secret choices. Names stand in place of ids, because the gaps
between ids would give away how many hidden troops have been raised.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from hashlib import sha256
from typing import Any

from msgspec import json, structs, to_builtins

from bannerman.engine.draft import Draft
from bannerman.engine.game import Game, Selection
from bannerman.engine.names import Argument
from bannerman.engine.state import Battle, Commander, Encounter, Formation, Scene, Unit
from bannerman.engine.verbs import Plan, Verb
from bannerman.events.record import FieldShown, NamedForce, OrderObeyed, Row

_FIELDS_WITH_IDS = frozenset(
    (
        *("id", "army", "formation", "opponent", "commander", "leader", "members", "attached", "unit", "actor"),
        *("target", "armies", "deployed", "line", "roving", "orders", "committed", "contestants"),
        "left_to_the_captain",
    )
)
_FIELDS_WITH_NO_IDS = ("bonuses", "question")


def relabelled(value: Any, label: Callable[[Any], Any], books_own: Collection[str], *, is_id: bool = False) -> Any:
    """Return plain data with `label` applied to each id. In a dict of ids, it is the keys that are ids."""
    if isinstance(value, list | tuple):
        return [relabelled(each, label, books_own, is_id=is_id) for each in value]
    if not isinstance(value, dict):
        return label(value) if is_id and value is not None else value
    if is_id:
        return {label(key): relabelled(each, label, books_own) for key, each in value.items()}
    result = dict(value)
    for key, each in value.items():
        if key == "numbered":
            result[key] = {int(number): label(member) for number, member in each.items()}
        elif key in _FIELDS_WITH_IDS or key in books_own:
            result[key] = relabelled(each, label, books_own, is_id=True)
        elif isinstance(each, list | tuple | dict) and key not in _FIELDS_WITH_NO_IDS:
            result[key] = relabelled(each, label, books_own)
    return result


class PublicField:
    """The public part of one battle, or of a contest between `parties`. It is good until the game changes."""

    def __init__(self, game: Game, parties: Sequence[int] = ()) -> None:
        self._game = game
        self._parties = parties

    def whole(self, house_rules: dict[str, str | None]) -> FieldShown:
        game, counters = self._game, self._game.campaign.counters
        units, (fight,), formations, commanders = map(self._as_rows, self._parts)
        return FieldShown(
            units, fight, formations, commanders, game.book.name, dict(house_rules), counters.weeks, counters.days
        )

    def digest(self, draft: Draft) -> str:
        """Return a hash that changes whenever `whole` does, but is much quicker to make, as it keeps the ids.

        It changes with the seal too, because a record may begin at any seal, and must then show the field anew.
        """
        counters, settings = draft.campaign.counters, draft.settings
        context = draft.stream.seal, settings.rulebook, settings.house_rules, counters.weeks, counters.days
        return sha256(json.encode([context, self._parts])).hexdigest()

    def rows(self, things: Sequence[object]) -> list[Row]:
        """Return a row for each of these that is in the fight."""
        return self._as_rows(self._public(things))

    def _public(self, things: Iterable[object]) -> list[object]:
        return [each for each in map(self._in_public, things) if each is not None]

    def _as_rows(self, shown: list[object]) -> list[Row]:
        rows: list[Row] = relabelled(to_builtins(shown), self._label, self._game.book.fields_with_ids)
        return rows

    @cached_property
    def _parts(self) -> list[list[object]]:
        """The sub units, the fight, the formations and the commanders, without their secrets."""
        game = self._game
        formations = [game.formations[number] for number in self._formations]
        commanders = [game.commanders[number] for number in self._commanders]
        return [self._public(part) for part in (self._units, [game.encounter], formations, commanders)]

    def order(self, verb: Verb, arguments: Sequence[Argument], plan: Plan, *, was_held: bool = False) -> OrderObeyed:
        def shown(argument: Argument) -> NamedForce | str | None:
            if not isinstance(argument, Selection):
                return argument.name if isinstance(argument, Formation) else argument
            units = [self._label(unit.id) for unit in argument.units if self._holds(unit)]
            return NamedForce(argument.name, self._label(argument.formation.id), units, argument.whole)

        actors = [self._label(unit.id) for unit in plan.actors]
        return OrderObeyed(verb.key, list(map(shown, arguments)), actors, was_held)

    def _label(self, number: int) -> str:
        game = self._game
        if not number:
            return ""
        thing = game.units.get(number) or game.formations.get(number) or game.commanders.get(number)
        if isinstance(thing, Unit | Formation) and self._are_namesakes:
            return f"{thing.name} ({game.formations[thing.army].name})"
        return thing.name if thing else ""

    @cached_property
    def _are_namesakes(self) -> bool:
        """Whether two parties share a name. In a battle none do, as namesakes have been given their full names."""
        formations = {self._game.units[member].formation for member in self._parties}
        return len({self._game.formations[number].name for number in formations}) < len(formations)

    def _holds(self, unit: Unit | None) -> bool:
        number = self._game.number
        return unit is not None and (unit.battle == number if number else unit.id in self._parties)

    @cached_property
    def _units(self) -> list[Unit]:
        fight = self._game.encounter
        sides = [side.deployed for side in fight.sides] if isinstance(fight, Battle) else [self._parties]
        return [self._game.units[member] for side in sides for member in side]

    @cached_property
    def _formations(self) -> dict[int, None]:
        fight = self._game.encounter
        armies = [army for side in fight.sides for army in side.armies] if isinstance(fight, Battle) else []
        return dict.fromkeys([*armies, *(number for unit in self._units for number in (unit.army, unit.formation))])

    @cached_property
    def _commanders(self) -> list[int]:
        game, fight = self._game, self._game.encounter
        if isinstance(fight, Battle):
            numbers = [*fight.committed, *(game.formations[number].leader for number in self._formations)]
        else:
            numbers = [game.book.as_contestant(game, unit).commander for unit in self._units]
        return [number for number in dict.fromkeys(numbers) if number and number in game.commanders]

    def _in_public(self, thing: object) -> object:
        game = self._game
        match thing:
            case Unit() if self._holds(thing):
                return game.book.without_secrets(thing) if game.number else game.book.as_contestant(game, thing)
            case Formation() if thing.id in self._formations:
                return self._formation(thing)
            case Commander(id=number, name=name, intelligence=intelligence) if number in self._commanders:
                return thing if game.number else Commander(id=number, name=name, intelligence=intelligence)
            case Encounter() if not isinstance(thing, Battle) or thing.number == game.number:
                return self._fight(thing)
        return None

    def _formation(self, formation: Formation) -> Formation:
        game = self._game
        if game.number:
            shown = game.book.without_choices(formation)
        else:
            shown = type(formation)(id=formation.id, name=formation.name, kind=formation.kind, army=formation.army)
            shown.bonuses = formation.bonuses
            shown.leader = formation.leader if formation.kind != "army" and formation.leader in self._commanders else 0
        members = dict.fromkeys(each for each in formation.members if self._holds(game.units.get(each)))
        return structs.replace(
            shown,
            player="",
            members=list(members),
            numbered={number: member for number, member in formation.numbered.items() if member in members},
            attached=[number for number in formation.attached if number in self._formations],
        )

    def _fight(self, fight: Encounter[Scene]) -> Encounter[Scene]:
        if not isinstance(fight, Battle):
            # Others may be paused in the contest that these parties have no part in.
            shown = fight if self._parties else Encounter(scene=self._game.book.scene_type())
            return structs.replace(shown, cited=[], victor=0, contestants=tuple(self._parties))
        return structs.replace(
            fight, cited=[], victor=0, contestants=(), held=[], readiness={}, minutes_extended=0, reopened_after=0
        )
