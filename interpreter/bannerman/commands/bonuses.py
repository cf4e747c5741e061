"""`bonus`: a named modifier on a formation's fighting rolls."""

from collections.abc import Iterator

from msgspec import structs

from bannerman import limits
from bannerman.dice.source import spell_dice
from bannerman.engine import bonuses
from bannerman.engine.attributes import as_within
from bannerman.engine.state import GivenBonus
from bannerman.engine.verbs import Trait, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.event import found_in
from bannerman.events.referee import BonusEnded, BonusGiven
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.formula import parse_formula
from bannerman.refusal import Mistake, Refusal
from bannerman.text.english import counted, listed
from bannerman.text.names import fold
from bannerman.values.value import as_whole

_MOST = 1_000_000


@command(
    "bonus",
    'bonus FORMATION VALUE "REASON"',
    "Modify its fighting rolls for one battle; add for 2 rounds, for 1 engagement, or always",
    'bonus Stark +2 "holds the bridge"',
    Trait.CHANGES_TROOPS,
)
def give(context: Interpreter, statement: st.Bonus) -> None:
    force, reason = context.scope.formation(statement.target), " ".join(context.text(statement.reason).split())
    game = context.game_for("bonus", [force])
    if not 0 < len(reason) <= limits.NAME_CHARACTERS:
        raise Mistake(
            f"a reason has from 1 to the limit of {limits.NAME_CHARACTERS} characters",
            "it names the bonus in each roll",
        )
    total, dice = 0, tuple[int, ...]()
    for number, signed in _terms(context, statement.value, 1):
        total, dice = total + number, dice + signed
    lasts, what = statement.lasts, "the engagements" if statement.counts_engagements else "the rounds"
    rounds = lasts if isinstance(lasts, str) else context.convert(lasts, lambda n: as_within(n, what, 1, limits.ROUNDS))
    amount = as_within(total, "a bonus", -_MOST, _MOST)
    bonus = GivenBonus(bonuses.next_id(game, force), reason, amount, dice, rounds)
    if statement.counts_engagements and isinstance(rounds, int):
        bonus = structs.replace(bonus, rounds="always", engagements=rounds)
    holders = bonuses.give(force, bonus)
    if len(dice) > limits.BONUS_DICE or any(len(holder.bonuses) > limits.BONUSES for holder in holders):
        raise Mistake(
            f"this passes the limit of {limits.BONUS_DICE} dice in a bonus, or {limits.BONUSES} bonuses on a formation"
        )
    game.campaign.counters.has_bonuses = True
    if game.events is not None:
        given = BonusGiven(force.name, spell_dice(dice, amount), reason, how_long(bonus), bonus.engagements or 0)
        game.report(given, force.formation.army)


def _terms(context: Interpreter, node: ast.Node, sign: int) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Each is a number, or dice to be thrown afresh in every roll."""
    match node:
        case ast.Number(_, int(number)):
            yield sign * number, ()
        case ast.Function(_, "+" | "-" as symbol, (operand,)):
            yield from _terms(context, operand, sign if symbol == "+" else -sign)
        case ast.Chain(_, first, rest) if all(symbol in "+-" for symbol, _ in rest):
            for joined_by, operand in (("+", first), *rest):
                yield from _terms(context, operand, sign if joined_by == "+" else -sign)
        case ast.Embedded(span) if _is_plain(dice := parse_formula(span.text).root) and isinstance(dice, ast.Dice):
            assert isinstance(dice.sides, ast.Node)
            count = (
                as_within(context.evaluate(dice.count), "the number of dice", 0, limits.BONUS_DICE) if dice.count else 1
            )
            yield 0, (sign * as_within(context.evaluate(dice.sides), "the number of sides", 1, limits.SIDES),) * count
        case _ if any(found_in(node, ast.Embedded)):
            hint = "write it like +2, -1d4 or +1d6+1; to roll it once and keep the result, use let first"
            raise ScriptError("the dice of a bonus can only be added or taken off", node.span, hint)
        case _:
            yield sign * context.convert(node, lambda value: as_whole(value, "a bonus")), ()


def _is_plain(node: ast.Node) -> bool:
    return isinstance(node, ast.Dice) and not node.modifiers and not isinstance(node.sides, str)


def how_long(bonus: GivenBonus) -> str:
    if bonus.engagements is not None:
        return f"for {counted(bonus.engagements, 'engagement')}" if bonus.engagements else "until this engagement ends"
    if isinstance(bonus.rounds, int):
        return f"for {counted(bonus.rounds, 'round')}"
    return "until it is cleared" if bonus.rounds == "always" else "until its battle ends"


@command(
    "bonus clear", 'bonus FORMATION clear "REASON"', "End one bonus, or all", "bonus Stark clear", Trait.CHANGES_TROOPS
)
def clear(context: Interpreter, statement: st.Order) -> None:
    force, reason = context.scope.formation(statement.subject), statement.names[1]
    game, wanted = context.game_for("bonus", [force]), fold(context.scope.text_of(reason)) if reason else ""
    parts = (game.formations[number] for number in force.formation.attached) if force.whole else ()
    holders: list[bonuses.Holder] = [bonuses.holder_of(force), *parts, *force.units]
    present = [each.reason for holder in holders for each in holder.bonuses]
    if wanted and wanted not in map(fold, present):
        hint = f"it has {listed(present)}" if present else "status shows the bonuses"
        raise Refusal(f'{force.name} has no bonus of its own for "{wanted}"', hint)
    for holder in holders:
        if ended := [each.reason for each in holder.bonuses if wanted in ("", fold(each.reason))]:
            holder.bonuses = tuple(each for each in holder.bonuses if each.reason not in ended)
            game.report(BonusEnded(holder.name, ended), holder.army)


VERBS = [give, clear]
