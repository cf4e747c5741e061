"""What the nouns of a plain order stand for, in the speaker's view of their battles."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from bannerman.chat.plain.lexicon import A_TACTIC, NAMES
from bannerman.chat.plain.words import split_words
from bannerman.engine import battles, names, players, rights
from bannerman.engine.game import Force
from bannerman.engine.state import Formation, Side
from bannerman.evaluator.context import Context
from bannerman.events.field import FIGHTING
from bannerman.language.plain import Noun, Word
from bannerman.text.names import split_number
from bannerman.values.value import as_number

_SHORTEST_PART_OF_A_NAME = 3


class Troops:
    """A name in a `Word` is a key of `_called`, perhaps with the number of a sub unit."""

    def __init__(self, view: Context) -> None:
        self._game, self._speaker, self._settings = view.game, view.speaker, view.draft.settings
        game = view.game
        own = players.battles_of(view.whole.campaign, view.speaker.name) if view.speaker.role == "player" else []
        fought = [game.campaign.battles[number] for number in own] or battles.open_battles(game)
        in_battle = [game.formations[army] for battle in fought for side in battle.sides for army in side.armies]
        self._armies = [army for army in in_battle if self._commands_any(army)]
        self.has_a_side = view.speaker.role == "player" and bool(self._armies)
        self._called: dict[str, list[Formation]] = defaultdict(list)
        self.leaders: set[str] = set()
        self.phrases: dict[tuple[str, ...], Word] = {}
        present = [game.formations[number] for army in in_battle for number in (army.id, *army.attached)]
        self._learn(present or names.all_formations(game))
        self.measure = game.book.measure
        self.tactics = game.book.words(game.figures).get("tactics", [])
        for tactic, ending in product(self.tactics, ("", "es", "ing")):
            self.phrases.setdefault(tuple(split_words(tactic + ending)), Word("DEED", f"{A_TACTIC}:{tactic}"))
        for player in view.draft.players.values():
            owner = "own" if player.name == view.speaker.name else "enemy"
            self.phrases.setdefault(tuple(split_words(player.name)), Word("OWNER", owner))

    def _learn(self, formations: list[Formation]) -> None:
        """A whole name wins over a leader's, and that over a part of either."""
        game = self._game
        led = [(game.commanders[each.leader].name, each) for each in formations if each.leader in game.commanders]
        named = [(each.name, each) for each in formations]
        self._add("NAME", named)
        self._add("NAME", [(name.replace(" ", ""), each) for name, each in named])
        self.leaders |= self._add("NAME", led)
        self._add("KIND", [(word, each) for each in formations for word in self._kinds(each)])
        self._add("NAME", _parts(named))
        self.leaders |= self._add("NAME", _parts(led))

    def _kinds(self, formation: Formation) -> Iterator[str]:
        if formation.kind not in ("army", "unit"):
            yield formation.kind
        own_units = [self._game.units[member] for member in formation.numbered.values()]
        yield from {word for unit in own_units for word in self._game.book.kinds_in(unit)}

    def _add(self, kind: str, found: Iterable[tuple[str, Formation]]) -> set[str]:
        added = set()
        for text, formation in found:
            phrase = tuple(split_words(text))
            key = " ".join(phrase)
            if phrase and (phrase not in self.phrases or key in added):
                added.add(key)
                self._called[key] += [formation] if formation not in self._called[key] else []
                is_army = kind == "NAME" and all(each.kind == "army" for each in self._called[key])
                self.phrases[phrase] = Word("ARMY" if is_army else kind, key)
        return added

    def has_sub_unit(self, key: str, number: int) -> bool:
        return key not in self.leaders and bool(self._named(f"{key}.{number}", "NAME"))

    # Whose they are

    def commands(self, force: Force) -> bool:
        return self._commands_any(force.formation) if force.is_army else self._commands(force.formation)

    def _commands(self, formation: Formation) -> bool:
        return self._speaker.role != "player" or rights.commands(self._game, self._speaker, self._settings, formation)

    def _commands_any(self, army: Formation) -> bool:
        return any(self._commands(self._game.formations[number]) for number in (army.id, *army.attached))

    def _side(self, force: Force, *, enemy: bool) -> Side | None:
        commitment = self._game.campaign.commitments.get(force.formation.army)
        return self._game.campaign.battles[commitment.battle].sides[commitment.side ^ enemy] if commitment else None

    def is_enemy(self, force: Force, of: Force) -> bool:
        side = self._side(of, enemy=True)
        return side is not None and force.formation.army in side.armies

    def waits_behind_the_fighting(self, force: Force) -> bool:
        side = self._side(force, enemy=False)
        is_joined = side is not None and any(self._game.units[member].opponent for member in side.line)
        return is_joined and not any(unit.opponent for unit in force.units)

    # Nouns

    def own_armies(self) -> list[Force]:
        return [self._game.select(army) for army in self._armies]

    def own_part(self, army: Force) -> list[Force]:
        """The army itself if the speaker plays it, and otherwise the units in it that they play."""
        parts = (self._game.formations[number] for number in army.formation.attached)
        return [army] if self._commands(army.formation) else [*map(self._game.select, filter(self._commands, parts))]

    def army_of(self, force: Force) -> Force:
        return self._game.select(self._game.formations[force.formation.army])

    def enemy_armies(self, actor: Force) -> list[Force]:
        side = self._side(actor, enemy=True)
        return [self._game.select(self._game.formations[army]) for army in (side.armies if side else ())]

    def figure(self, force: Force, measure: str) -> float:
        """Its morale or its men as they stand, or 0 if the rulebook counts no such thing."""
        attribute = self._game.book.attributes.get(measure)
        return float(as_number(attribute.read(self._game, force))) if attribute else 0

    def own_among(self, words: Iterable[Word]) -> list[Force]:
        named = (force for word in words if word.kind in NAMES for force in self.candidates(Noun((word,))))
        return [force for force in named if self.commands(force)]

    def own_of_kind(self, kind: str) -> list[Force]:
        return [each for each in self._named(kind, "KIND") if self.commands(each)]

    def candidates(self, noun: Noun, actor: Force | None = None, *, enemy: bool = False) -> list[Force]:
        """All that it may stand for. Where it does not say whose it is, `enemy` says, as seen from `actor`."""
        enemy = {"own": False, "enemy": True}.get(noun.value_of("OWNER") or "", enemy)
        armies = [self.army_of(actor)] if actor else self.own_armies()
        armies = [each for army in armies for each in self.enemy_armies(army)] if enemy else armies
        found = [self._named(word.value, word.kind) for word in noun.words if word.kind in NAMES]
        if place := noun.value_of("PLACE"):
            return [each for army in (found[0] if found else armies)[:1] for each in self._at(place, army)]
        if not found:
            is_vague = {"one": True, "vague": not noun.value_of("OWNER")}.get(noun.value_of("GROUP") or "")
            return [] if is_vague and noun.value_of("ALL") is None else armies
        narrowest, *wider = sorted(found, key=lambda forces: any(each.is_army for each in forces))
        fitting = [each for each in narrowest if all(_is_among(each, forces) for forces in wider)]
        sides = {army for each in armies if (side := self._side(each, enemy=False)) for army in side.armies}
        on_that_side = [each for each in fitting if each.formation.army in sides]
        return on_that_side if on_that_side or noun.value_of("OWNER") in ("own", "enemy") else fitting

    def _named(self, value: str, kind: str) -> list[Force]:
        game, (key, number) = self._game, split_number(value)
        formations = self._called.get(key, [])
        if number is not None:
            members = (each.numbered[number] for each in formations if number in each.numbered)
            return [names.single_unit(game, game.units[member]) for member in members]
        if kind == "KIND":
            # An army's own troops are not the whole army.
            own = (member for each in formations if each.kind == "army" for member in each.numbered.values())
            units = [names.single_unit(game, game.units[member]) for member in own]
            return units + [game.select(each) for each in formations if each.kind != "army"]
        return [game.select(each) for each in formations]

    def _at(self, place: str, army: Force) -> list[Force]:
        side, other = self._side(army, enemy=False), self._side(army, enemy=True)
        if not (side and other and side.line):
            return []
        line = [self._game.units[member] for member in side.line]
        engaged = [unit for unit in line if unit.opponent] or line[: max(1, len(other.line))]
        middle = engaged[(len(engaged) - 1) // 2 : len(engaged) // 2 + 1]
        chosen = {"left": line[:1], "right": line[-1:], "centre": middle}[place]
        return [names.single_unit(self._game, unit) for unit in chosen]


def _parts(named: list[tuple[str, Formation]]) -> list[tuple[str, Formation]]:
    return [(part, each) for name, each in named for part in split_words(name) if len(part) >= _SHORTEST_PART_OF_A_NAME]


def _is_among(force: Force, others: list[Force]) -> bool:
    return any(each.formation.id in (force.formation.id, force.formation.army) for each in others)


def is_of_sort(force: Force, sort: str) -> bool:
    """`sort` is the `actor` of a meaning."""
    if sort == "troops":
        is_one_body = not force.is_army or len(force.units) == 1
        return is_one_body and all(unit.in_line for unit in force.units if unit.status == FIGHTING)
    return sort == "any" or (force.is_army if sort.endswith("army") else force.formation.kind == sort)
