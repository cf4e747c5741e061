"""Finding the names that can stand at a place in a statement. An order's own check says which are legal."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from bannerman.engine import battles, names, rights
from bannerman.engine.game import Force, Game, Selection
from bannerman.engine.names import Argument
from bannerman.engine.verbs import FOLLOWS_AN_ANSWER, SUB_UNIT, Order, Verb
from bannerman.evaluator import orders
from bannerman.evaluator.interpreter import Interpreter
from bannerman.language.expectation import Gap, Piece
from bannerman.refusal import Incomplete, Refusal
from bannerman.render.wording import phrases
from bannerman.text.english import men
from bannerman.text.names import fold, typed

Candidates: TypeAlias = Iterator[tuple[str, str]]
"""What to type, and a line about it."""


class _NotYetKnown(Exception):
    """Raised when an order's check reaches an argument that is not typed yet, and so is legal up to there."""


class _NotYetTyped(str):
    """A stand-in for an argument that is still to come. Any use of it raises `_NotYetKnown`."""

    def __getattribute__(self, name: str) -> Any:
        if name == "__class__":
            return _NotYetTyped
        raise _NotYetKnown


_NOT_YET_TYPED = _NotYetTyped("…")


def describe(game: Game, force: Force) -> str:
    """Return one line about a formation or a sub unit, to show beside its name."""
    if force.whole:
        return force.formation.kind + (
            f", {men(sum(unit.men for unit in force.units))}" if any(unit.men for unit in force.units) else ""
        )
    card = game.book.card(game, force.units[0], False)
    facts = [phrases.size(card), *card.notes]
    facts += [] if card.morale is None else [f"morale {card.morale}"]
    return ", ".join([*facts, f"facing {card.opponent}" if card.opponent else card.status])


def forces(game: Game, *, wholes: bool = True, matching: Callable[[str], bool] = bool) -> Iterator[Force]:
    """Yield each sub unit whose name is `matching`, and with `wholes` each such army or unit of several sub units."""
    for formation in names.all_formations(game):
        if wholes and (formation.kind == "army" or len(formation.members) > 1) and matching(formation.name):
            yield game.select(formation)
        for member in formation.numbered.values():
            if matching((unit := game.units[member]).name):
                yield Selection(unit.name, formation, [unit], whole=False)


def offer(game: Game, found: Iterable[Force]) -> Candidates:
    return ((typed(names.unambiguous(game, force)), describe(game, force)) for force in found)


def verbs(context: Interpreter) -> Iterator[Verb]:
    """Yield the verbs of this game's rulebook that the speaker may use."""
    in_force = (verb for verb in context.catalog.verbs.values() if verb.is_in(context.game.book.name))
    return (verb for verb in in_force if verb.words and rights.may(context.speaker, verb.who, context.draft.settings))


def order_verbs(context: Interpreter) -> Iterator[Verb]:
    """Yield the orders of the rulebook in force that the speaker has the right to give."""
    return (verb for verb in verbs(context) if verb.plan)


def for_orders(context: Interpreter, gap: Gap, *, only_legal: bool) -> Candidates:
    """Offer the arguments that would make a legal order, for each verb that the statement may be the start of."""
    pieces = gap.pieces[1:] if gap.words[:1] == ["odds"] else gap.pieces
    offered: set[tuple[int, str]] = set()
    for verb in order_verbs(context):
        if (given := _arguments_so_far(verb, pieces)) is not None:
            yield from _next_argument(context, verb, given, gap, offered, only_legal)


def _arguments_so_far(verb: Verb, pieces: list[Piece]) -> list[str] | None:
    """Return the arguments typed so far, or None unless the pieces fit the verb and an argument comes next."""
    usage = verb.usage.split()
    if not 0 < len(pieces) < len(usage) or not usage[len(pieces)].isupper():
        return None
    pairs = list(zip(usage, pieces, strict=False))
    if any(word.islower() and (piece.is_name or piece.text != word) for word, piece in pairs):
        return None
    return [piece.text for word, piece in pairs if word.isupper()]


def _next_argument(
    context: Interpreter, verb: Verb, given: list[str], gap: Gap, offered: set[tuple[int, str]], only_legal: bool
) -> Candidates:
    """Offer what may follow the arguments given. Forces that another verb has `offered` are not checked again."""
    game, parameter = context.game, verb.parameters[len(given)]
    later = [None if each.optional else _NOT_YET_TYPED for each in verb.parameters[len(given) + 1 :]]
    try:
        earlier = names.arguments_of(game, verb, Order(verb.key, tuple(given)))[: len(given)]
    except Refusal:
        return

    def is_legal(argument: Argument) -> bool:
        try:
            if only_legal:
                orders.check(context, verb, [*earlier, argument, *later])
        except (_NotYetKnown, Incomplete):
            pass
        except Refusal:
            return False
        return True

    if parameter.kind == "formation":
        for force in forces(game, wholes=SUB_UNIT not in parameter.marks, matching=gap.may_become):
            key = force.formation.id, force.name
            if key not in offered and is_legal(force):
                offered.add(key)
                yield typed(names.unambiguous(game, force)), describe(game, force)
    elif parameter.kind == "army":
        yield from offer(game, (each for each in all_armies(game) if is_legal(each.formation)))
    elif FOLLOWS_AN_ANSWER in parameter.marks:
        waiting = (each.question for each in (game.encounter, *battles.open_battles(game)) if each.question)
        words = dict.fromkeys(word for question in waiting for word in question.families)
        yield from ((typed(word), "not yet used") for word in words if is_legal(word))
    else:
        yield from (candidate for sort in parameter.marks for candidate in book_words(context, sort))


def all_armies(game: Game) -> Iterator[Force]:
    return (game.select(formation) for formation in names.all_armies(game))


def armies(context: Interpreter, gap: Gap) -> Candidates:
    named = set(map(fold, gap.names))
    return offer(context.game, (army for army in all_armies(context.game) if fold(army.name) not in named))


def armies_to_deploy(context: Interpreter, gap: Gap) -> Candidates:
    game, named = context.game, set(map(fold, gap.names))
    if not is_in_battle(context, gap):
        free = (army for army in all_armies(game) if army.formation.id not in game.campaign.commitments)
        fit = (army for army in free if not all(game.book.why_unfit(game, unit) for unit in army.units))
        yield from offer(game, (army for army in fit if fold(army.name) not in named))


def is_in_battle(context: Interpreter, gap: Gap) -> bool:
    """Return whether the statement's first name stands for something in an open battle."""
    thing = context.scope.thing_called(gap.names[0]) if gap.names else None
    return isinstance(thing, Selection) and bool(battles.battle_among(context.game, [thing]))


def formations(context: Interpreter, gap: Gap) -> Candidates:
    return offer(context.game, forces(context.game, matching=gap.may_become))


def commanders(context: Interpreter, gap: Gap) -> Candidates:
    return ((typed(each.name), f"commander, {each.status}") for each in names.all_commanders(context.game))


def everything(context: Interpreter, gap: Gap) -> Candidates:
    yield from formations(context, gap)
    yield from commanders(context, gap)


def open_battles(context: Interpreter, gap: Gap) -> Candidates:
    for battle in battles.open_battles(context.game):
        yield str(battle.number), f"{battle.title}: {battles.state_of(context.game, battle)}"
        yield from [(f'"{battle.place}"', f"battle {battle.number}")] if battle.place else ()


def player_names(context: Interpreter, gap: Gap) -> Candidates:
    return ((typed(player.name), "a player") for _, player in sorted(context.draft.players.items()))


def book_words(context: Interpreter, sort: str) -> Candidates:
    return ((typed(word), f"one of the {sort}") for word in context.game.book.words(context.game.figures).get(sort, ()))


def whole_formations(context: Interpreter, gap: Gap) -> Candidates:
    return offer(context.game, map(context.game.select, names.all_formations(context.game)))
