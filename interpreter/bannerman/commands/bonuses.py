"""`bonus`: a named modifier on a formation's fighting rolls."""

from collections.abc import Callable
from functools import lru_cache, partial

from bannerman import limits
from bannerman.dice.source import spell_dice
from bannerman.engine import bonuses
from bannerman.engine.attributes import as_within
from bannerman.engine.game import Force, Game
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

_MOST = 1_000_000


def _prepare(context: Interpreter, statement: st.Bonus) -> Callable[[], None]:
    force = context.scope.formation(statement.target)
    return partial(_give, context, statement, context.game_for("bonus", [force]), force)


@command('bonus FORMATION VALUE "REASON"', 'bonus Stark +2 "holds the bridge"', Trait.CHANGES_TROOPS, prepare=_prepare)
def give(context: Interpreter, statement: st.Bonus) -> None:
    """Add to a formation's rolls in one battle; it can also last for 2 rounds, for 1 engagement, or always."""
    _prepare(context, statement)()


def _give(context: Interpreter, statement: st.Bonus, game: Game, force: Force) -> None:
    reason = " ".join(context.text(statement.reason).split())
    if not 0 < len(reason) <= limits.NAME_CHARACTERS:
        problem = f"a bonus needs a reason, within the limit of {limits.NAME_CHARACTERS} characters"
        raise Mistake(problem, "the reason is shown in each roll that has the bonus")
    amount, dice = 0, tuple[int, ...]()
    for sign, node, is_dice in _terms(statement.value, 1):
        if is_dice:
            dice += _dice_of(context, node, sign)
        else:
            amount += sign * context.whole_number(node, "a bonus")
    lasts, what = statement.lasts, "the engagements" if statement.counts_engagements else "the rounds"
    rounds = lasts if isinstance(lasts, str) else context.number_within(lasts, what, 1, limits.ROUNDS)
    amount, number = as_within(amount, "a bonus", -_MOST, _MOST), bonuses.next_id(game, force)
    if statement.counts_engagements and isinstance(rounds, int):
        bonus = GivenBonus(number, reason, amount, dice, "always", rounds)
    else:
        bonus = GivenBonus(number, reason, amount, dice, rounds)
    holders = bonuses.give(force, bonus)
    if len(dice) > limits.BONUS_DICE or any(len(holder.bonuses) > limits.BONUSES for holder in holders):
        raise Mistake(f"the limit is {limits.BONUS_DICE} dice in a bonus, and {limits.BONUSES} bonuses on a formation")
    game.campaign.counters.has_bonuses = True
    if game.events is not None:
        given = BonusGiven(force.name, spell_dice(dice, amount), reason, how_long(bonus), bonus.engagements or 0)
        game.report(given, force.formation.army)


@lru_cache(maxsize=1024)
def _terms(node: ast.Node, sign: int) -> list[tuple[int, ast.Node, bool]]:
    """Split a bonus into its terms, each with its sign and whether it is dice, which every roll throws afresh."""
    match node:
        case ast.Function(_, "+" | "-" as symbol, (operand,)):
            return _terms(operand, sign if symbol == "+" else -sign)
        case ast.Chain(_, first, rest) if all(symbol in "+-" for symbol, _ in rest):
            signed = ((operand, sign if joined_by == "+" else -sign) for joined_by, operand in (("+", first), *rest))
            return [term for each in signed for term in _terms(*each)]
        case ast.Embedded(span) if _is_plain_dice(dice := parse_formula(span.text).root):
            return [(sign, dice, True)]
        case _ if any(found_in(node, ast.Embedded)):
            hint = "write it like +2, -1d4 or +1d6+1; to roll it once and keep the result, use let first"
            raise ScriptError("the dice of a bonus can only be added or taken off", node.span, hint)
    return [(sign, node, False)]


def _dice_of(context: Interpreter, dice: ast.Node, sign: int) -> tuple[int, ...]:
    """Return the sides of each die in a term such as `2d6`. They are negative if the term is taken off."""
    assert isinstance(dice, ast.Dice) and isinstance(dice.sides, ast.Node)
    count = as_within(context.evaluate(dice.count), "the number of dice", 0, limits.BONUS_DICE) if dice.count else 1
    return (sign * as_within(context.evaluate(dice.sides), "the number of sides", 1, limits.SIDES),) * count


def _is_plain_dice(node: ast.Node) -> bool:
    return isinstance(node, ast.Dice) and not node.modifiers and not isinstance(node.sides, str)


def how_long(bonus: GivenBonus) -> str:
    """Say how long a bonus lasts, as in `for 2 rounds`."""
    if bonus.engagements is not None:
        return f"for {counted(bonus.engagements, 'engagement')}" if bonus.engagements else "until this engagement ends"
    if isinstance(bonus.rounds, int):
        return f"for {counted(bonus.rounds, 'round')}"
    return "until it is cleared" if bonus.rounds == "always" else "until its battle ends"


@command('bonus FORMATION clear "REASON"', "bonus Stark clear", Trait.CHANGES_TROOPS, key="bonus clear")
def clear(context: Interpreter, statement: st.Order) -> None:
    """Remove one of a formation's bonuses, or all of them."""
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
