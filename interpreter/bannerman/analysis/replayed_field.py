"""A game that holds only what a record has shown of one fight."""

from typing import Any

from msgspec import convert, json

from bannerman import limits
from bannerman.dice.source import Dice
from bannerman.engine.game import Game, GameOf, Referee, Selection
from bannerman.engine.names import Argument
from bannerman.engine.public_field import PublicField, relabelled
from bannerman.engine.state import Battle, CampaignOf, Commander, Commitment, Counters, Encounter, Named
from bannerman.engine.verbs import Plan, Verb
from bannerman.evaluator import library
from bannerman.evaluator.catalog import Catalog
from bannerman.events.record import FieldShown, NamedForce, OrderObeyed, Row
from bannerman.refusal import Refusal
from bannerman.storage.records import overwrite
from bannerman.text.names import fold


class ReplayedField:
    def __init__(self, catalog: Catalog, first: FieldShown, dice: Dice, referee: Referee) -> None:
        self._catalog = catalog
        self._ids = {"": 0}
        self.house_rules = first.house_rules
        book, number = catalog.books[first.rulebook], first.in_battle
        self._book = book
        self._fight_type: Any = (Battle if number else Encounter)[book.scene_type]
        fight = self._read(first.fight, self._fight_type)
        campaign: Any = CampaignOf(counters=Counters(has_bonuses=True), contest=Encounter(scene=book.scene_type()))
        if number:
            campaign.battles[number] = fight
        self.game: Game = GameOf(book, self._figures(), campaign, dice, [], referee, number)
        self.take(first)

    def take(self, field: FieldShown) -> None:
        """Make the game as the record shows it."""
        self._put_all(field)
        if field.fight is not None:
            # This drops whatever an honest record leaves out, so that the rules read nothing that is not listed.
            self._put_all(self.shown())

    def _put_all(self, field: FieldShown) -> None:
        """Write a field's rows into the game in place, as the rules may be holding them."""
        game, book, campaign = self.game, self._book, self.game.campaign
        is_whole = field.fight is not None
        self._put(field.units, book.unit_type, game.units, is_whole=is_whole)
        if not is_whole:
            return
        self._put(field.formations, book.formation_type, game.formations, is_whole=True)
        self._put(field.commanders, Commander, game.commanders, is_whole=True)
        overwrite(game.encounter, self._read(field.fight, self._fight_type))
        campaign.names = {fold(each.name): Named(each.name, each.kind, each.id) for each in game.formations.values()}
        campaign.counters.weeks, campaign.counters.days = field.week, field.days
        self.house_rules = field.house_rules
        game.figures = self._figures()
        if game.number:
            campaign.open_battles = {game.number: True}
            sides = enumerate(game.battle.sides)
            campaign.commitments = {army: Commitment(game.number, at) for at, side in sides for army in side.armies}

    def shown(self, *, only: list[Row] | None = None) -> FieldShown:
        """Return the game as a record would show it, or `only` the sub units of these rows."""
        game = self.game
        public = PublicField(game, () if game.number else game.encounter.contestants)
        if only is None:
            field = public.whole(self.house_rules)
        else:
            field = FieldShown(public.rows([game.units[self._id(row["id"])] for row in only]))
        return json.decode(json.encode(field), type=FieldShown)

    def plan(self, verb: Verb, order: OrderObeyed) -> Plan:
        """Check a recorded order against the game, and return its plan."""
        assert verb.plan
        game, actors = self.game.at(self.game.number), set(map(self._id, order.actors))
        game.obeys_held_order, game.prefers = order.was_held, lambda unit: unit.id in actors
        return verb.plan(game, *map(self._argument, order.arguments))

    def _argument(self, given: NamedForce | str | None) -> Argument:
        if not isinstance(given, NamedForce):
            return given
        units = [self.game.units[self._id(name)] for name in given.units]
        return Selection(given.name, self.game.formations[self._id(given.formation)], units, given.whole)

    def _figures(self) -> Any:
        return library.figures_in_force(self._catalog, self._book.name, tuple(self.house_rules.items()))

    def _id(self, name: str) -> int:
        return self._ids.setdefault(name, len(self._ids))

    def _read(self, row: Row | None, shape: Any) -> Any:
        return convert(relabelled(row, self._id, self._book.fields_with_ids), shape)

    def _put(self, rows: list[Row], shape: Any, table: dict[int, Any], *, is_whole: bool) -> None:
        things = {thing.id: thing for thing in (self._read(row, shape) for row in rows)}
        for number in table.keys() - things.keys() if is_whole else ():
            del table[number]
        for number, thing in things.items():
            if sum(each.count for each in getattr(thing, "contingents", ())) > limits.MEN_IN_AN_ARMY:
                raise Refusal(f"{thing.name} passes the limit of {limits.MEN_IN_AN_ARMY:,} men")
            overwrite(table.setdefault(number, thing), thing)
