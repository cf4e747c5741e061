"""Declaring names, and finding what they stand for."""

from itertools import zip_longest
from typing import TypeAlias, TypeVar, cast

from bannerman import limits
from bannerman.engine.game import Force, Game, Selection
from bannerman.engine.state import Commander, Formation, Named, Unit
from bannerman.engine.verbs import Order, Parameter, Verb
from bannerman.language.statements import TAKEN_NAMES
from bannerman.refusal import Mistake, Refusal, UnknownName
from bannerman.text.english import listed, with_article
from bannerman.text.names import fold, split_number, typed
from bannerman.text.spelling import closest, did_you_mean

Argument: TypeAlias = Force | Formation | str | None


def find(game: Game, text: str) -> Named | None:
    return game.campaign.names.get(fold(text))


def exists(game: Game, text: str) -> bool:
    return bool(find(game, split_number(text)[0]))


def check_new(game: Game, text: str) -> None:
    if known := find(game, text):
        hint = "every formation and commander needs a name of its own"
        raise Mistake(f'"{known.name}" is already the name of {with_article(known.kind)}', hint)
    if fold(text) in TAKEN_NAMES:
        raise Mistake(f'the name "{text}" is taken by @{fold(text)}', "choose another")
    if len(text) > limits.NAME_CHARACTERS:
        raise Mistake(f"this name is longer than the limit of {limits.NAME_CHARACTERS} characters")
    if not fold(text) or '"' in fold(text) or split_number(text)[1] is not None:
        hint = "a name cannot be empty, hold double quotes, or end like a numbered sub unit"
        raise Mistake(f'"{text}" cannot be a name', hint)


def lookup(game: Game, text: str, number: int | None = None) -> Force | Commander:
    if number is None:
        text, number = split_number(text)
    if not (named := find(game, text)):
        raise unknown(game, text, number)
    if named.kind == "commander":
        if number is not None:
            raise Mistake(f"{named.name} is a commander, and has no sub units")
        return game.commanders[named.id]
    formation = game.formations[named.id]
    if number is None:
        return game.select(formation)
    only = formation.members[0] if number == 1 and len(formation.members) == 1 else 0
    if member := formation.numbered.get(number, only):
        return single_unit(game, game.units[member])
    names = [game.units[member].name for member in formation.members]
    has = f"{names[0]} to {names[-1]}" if len(names) > 6 else listed(names) or "no troops"
    raise Refusal(f"there is no {formation.name}.{number}", f"{formation.name} has {has}")


def single_unit(game: Game, unit: Unit) -> Force:
    return Selection(unit.name, game.formations[unit.formation], [unit], whole=False)


def unknown(game: Game, text: str, number: int | None) -> UnknownName:
    suffix = "" if number is None else f".{number}"
    names = sorted((named.name for named in game.campaign.names.values()), key=fold)
    partly = (name for name in names if set(fold(text).split()) <= set(fold(name).split()))
    if match := closest(text, names) or next(partly, None):
        hint = did_you_mean(text + suffix, [typed(match + suffix)])
    else:
        hint = f"the names are {listed(names, most=8)}" if names else "raise an army first, like army Stark 3000"
    return UnknownName(text, f'nothing is called "{text}{suffix}"', hint)


def as_force(game: Game, thing: Force | Commander) -> Force:
    if isinstance(thing, Commander):
        led = [typed(each.name) for each in all_formations(game) if each.leader == thing.id]
        hint = did_you_mean(thing.name, led)
        raise Mistake(f"{thing.name} is a commander, and troops are needed here", hint)
    return thing


def as_army(game: Game, thing: Force | Commander) -> Formation:
    force = as_force(game, thing)
    if not force.is_army:
        raise Mistake(f"{force.name} is not an army", f"its army is {game.formations[force.formation.army].name}")
    return force.formation


def all_formations(game: Game) -> list[Formation]:
    """In the order declared."""
    ids = sorted(named.id for named in game.campaign.names.values() if named.kind != "commander")
    return [game.formations[number] for number in ids]


def arguments_of(game: Game, verb: Verb, given: Order) -> list[Argument]:
    """What the names in an order stand for in this game."""

    def argument(parameter: Parameter, text: str | None) -> Argument:
        if text is None or parameter.kind == "word":
            return text
        return (as_army if parameter.kind == "army" else as_force)(game, lookup(game, text))

    return [argument(parameter, text) for parameter, text in zip_longest(verb.parameters, given.arguments)]


Thing = TypeVar("Thing", bound=Argument | Commander)


def same_in(game: Game, thing: Thing) -> Thing:
    """The same formation or commander in another game: the whole one, or somebody's view of it."""
    if isinstance(thing, Selection):
        units = [game.units[unit.id] for unit in thing.units]
        return cast(Thing, Selection(thing.name, game.formations[thing.formation.id], units, thing.whole))
    if isinstance(thing, Formation | Commander):
        return cast(Thing, (game.formations if isinstance(thing, Formation) else game.commanders)[thing.id])
    return thing
