"""Declaring names, and finding what they stand for.

A player may give a unit a name that hidden troops already have, as a refusal would give those away. Such namesakes
are in different armies, and each has a full name, like `Scouts (Stark)`. A view holds only those that its reader knows.
"""

import re
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from typing import TypeAlias, TypeVar, cast

from msgspec import structs

from bannerman import limits
from bannerman.engine.game import Force, Game, Selection
from bannerman.engine.state import Campaign, Commander, Formation, Named, Unit
from bannerman.engine.verbs import Order, Parameter, Verb
from bannerman.language.statements import TAKEN_NAMES
from bannerman.refusal import Mistake, Refusal, UnknownName
from bannerman.text.english import listed, with_article
from bannerman.text.names import fold, split_number, typed
from bannerman.text.spelling import closest, did_you_mean

Argument: TypeAlias = Force | Formation | str | None
Rank: TypeAlias = Callable[[Named], int]
"""Chooses among namesakes: the highest is meant, and if there is a tie the reader is asked."""


def all_called(game: Game, text: str) -> list[Named]:
    """Return all that a name or a full name may stand for, oldest first."""
    if row := game.campaign.names.get(fold(text)):
        return in_row(row)
    for stem, _ in _as_full_name(text):
        if row := game.campaign.names.get(stem):
            return [each for each in in_row(row) if fold(_full_name(game, each)) == fold(text)]
    return []


def _as_full_name(text: str) -> list[tuple[str, str]]:
    """Return each way to read the text as a name and, in brackets, an army."""
    key = fold(text)
    brackets = re.finditer(r" \(", key[: 2 * limits.NAME_CHARACTERS]) if key.endswith(")") else ()
    return [(key[: each.start()], key[each.end() : -1]) for each in brackets]


def in_row(row: Named) -> list[Named]:
    """Return all the namesakes that one row of the names table holds."""
    return [structs.replace(row, namesakes=()), *row.namesakes] if row.namesakes else [row]


def as_row(namesakes: list[Named]) -> Named | None:
    """Return the row of the names table that holds these namesakes, or None if there are none."""
    return structs.replace(namesakes[0], namesakes=tuple(namesakes[1:])) if namesakes else None


def find(game: Game, text: str) -> Named | None:
    return next(iter(all_called(game, text)), None)


def exists(game: Game, text: str) -> bool:
    return bool(find(game, split_number(text)[0]))


def owner(game: Game, named: Named) -> int:
    """Return the id that tells it from its namesakes: a formation's army, or a commander's own."""
    return named.id if named.kind == "commander" else game.formations[named.id].army


def _full_name(game: Game, named: Named) -> str:
    return f"{named.name} ({named.kind if named.kind == 'commander' else game.formations[owner(game, named)].name})"


def entry_of(game: Game, thing: Formation | Commander) -> Named:
    return next(each for each in all_called(game, thing.name) if each.id == thing.id)


def full_name(game: Game, thing: Force | Commander) -> str:
    """Return a name that stands for this and nothing else, in any view that holds it."""
    holder = thing if isinstance(thing, Commander) else thing.formation
    return _full_name(game, entry_of(game, holder)) + thing.name.removeprefix(holder.name)


def unambiguous(game: Game, thing: Force | Commander) -> str:
    """Return its name, in full if this game holds a namesake."""
    return full_name(game, thing) if len(all_called(game, split_number(thing.name)[0])) > 1 else thing.name


def declare(game: Game, named: Named) -> None:
    older = in_row(row) if (row := game.campaign.names.get(fold(named.name))) else []
    if older and (named.kind != "unit" or any(owner(game, each) == owner(game, named) for each in older)):
        raise _taken(older[0])
    _keep(game, named.name, [*older, named])


def give_up(game: Game, thing: Formation | Commander) -> None:
    name = entry_of(game, thing).name
    _keep(game, name, [each for each in all_called(game, name) if each.id != thing.id])


def _keep(game: Game, name: str, namesakes: list[Named]) -> None:
    if row := as_row(namesakes):
        game.campaign.names[fold(name)] = row
    else:
        del game.campaign.names[fold(name)]


def _taken(known: Named) -> Mistake:
    hint = "every formation and commander needs a name of its own"
    return Mistake(f'"{known.name}" is already the name of {with_article(known.kind)}', hint)


def check_is_no_full_name(game: Game, text: str) -> None:
    """Refuse a name that would take the place of somebody's full name, whether or not they exist."""
    for _, army in _as_full_name(text):
        if army == "commander" or any(each.kind == "army" for each in all_called(game, army)):
            raise Mistake(f'"{text}" cannot be a name', "brackets like these tell two units of one name apart")


def check_new(game: Game, text: str) -> None:
    if known := game.campaign.names.get(fold(text)):
        raise _taken(known)
    if fold(text) in TAKEN_NAMES:
        raise Mistake(f'the name "{text}" is taken by @{fold(text)}', "choose another")
    if len(text) > limits.NAME_CHARACTERS:
        raise Mistake(f"this name is longer than the limit of {limits.NAME_CHARACTERS} characters")
    if not fold(text) or '"' in fold(text) or split_number(text)[1] is not None:
        hint = "a name cannot be empty, hold double quotes, or end like a numbered sub unit"
        raise Mistake(f'"{text}" cannot be a name', hint)


def _nearness(game: Game, named: Named) -> int:
    """Rank namesakes for the rules, which mean the one in this fight, or else one on a field."""
    units = [] if named.kind == "commander" else game.select(game.formations[named.id]).units
    battles = set(map(game.battle_of, units)) - {0}
    is_here = game.number in battles or any(unit.id in game.encounter.contestants for unit in units)
    return 2 * is_here + bool(battles)


def _the_one_meant(game: Game, namesakes: list[Named], rank: Rank, number: int | None) -> Named:
    best = max(map(rank, namesakes))
    first, *others = (each for each in namesakes if rank(each) == best)
    if others:
        suffix = "" if number is None else f".{number}"
        choices = listed((typed(_full_name(game, each) + suffix) for each in (first, *others)), "or")
        raise Mistake(f'"{first.name}" is the name of more than one', f"say which, with the quotes: {choices}")
    return first


def lookup(game: Game, text: str, number: int | None = None, rank: Rank | None = None) -> Force | Commander:
    """Return the troops or the commander that a name stands for. Refuse one that is unknown or ambiguous."""
    if number is None:
        text, number = split_number(text)
    if not (found := all_called(game, text)):
        raise unknown(game, text, number)
    named = _the_one_meant(game, found, rank or partial(_nearness, game), number) if len(found) > 1 else found[0]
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
    """Return the error for a name that stands for nothing, with the nearest name as its hint."""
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
        led = [typed(each.name) for each in led_by(game.campaign, thing.id)]
        hint = did_you_mean(thing.name, led)
        raise Mistake(f"{thing.name} is a commander, and troops are needed here", hint)
    return thing


def as_army(game: Game, thing: Force | Commander) -> Formation:
    force = as_force(game, thing)
    if not force.is_army:
        raise Mistake(f"{force.name} is not an army", f"its army is {game.formations[force.formation.army].name}")
    return force.formation


def all_formations(game: Game) -> list[Formation]:
    """Return every formation, in the order declared."""
    return [game.formations[named.id] for named in _everything(game) if named.kind != "commander"]


def all_armies(game: Game) -> list[Formation]:
    return [game.formations[named.id] for named in _everything(game) if named.kind == "army"]


def all_commanders(game: Game) -> list[Commander]:
    return [game.commanders[named.id] for named in _everything(game) if named.kind == "commander"]


def _everything(game: Game) -> list[Named]:
    return sorted((named for row in game.campaign.names.values() for named in in_row(row)), key=lambda each: each.id)


def led_by(campaign: Campaign, commander: int) -> list[Formation]:
    """Return the formations that a commander leads or rides, oldest first."""
    led = (each for each in campaign.formations.values() if each.leader == commander)
    return sorted((each for each in led if each.members or each.kind == "army"), key=lambda each: each.id)


def of_army(game: Game, army: int) -> str:
    """Return an army's name as a value, without loading its sub units."""
    formation = game.formations[army]
    return unambiguous(game, Selection(formation.name, formation, []))


def arguments_of(game: Game, verb: Verb, given: Order) -> list[Argument]:
    """Look up the names in an order."""

    def argument(parameter: Parameter, text: str | None) -> Argument:
        if text is None or parameter.kind == "word":
            return text
        return (as_army if parameter.kind == "army" else as_force)(game, lookup(game, text))

    return [argument(parameter, text) for parameter, text in zip_longest(verb.parameters, given.arguments)]


Thing = TypeVar("Thing", bound=Argument | Commander)


def same_in(game: Game, thing: Thing) -> Thing:
    """Return the same formation or commander in another game: the whole one, or somebody's view of it."""
    if isinstance(thing, Selection):
        units = [game.units[unit.id] for unit in thing.units]
        return cast(Thing, Selection(thing.name, game.formations[thing.formation.id], units, thing.whole))
    if isinstance(thing, Formation | Commander):
        return cast(Thing, (game.formations if isinstance(thing, Formation) else game.commanders)[thing.id])
    return thing
