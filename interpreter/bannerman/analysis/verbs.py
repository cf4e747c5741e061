"""The verbs that ask for odds. What they need is slow to import, so it is imported when they are used."""

from collections.abc import Iterator
from contextlib import contextmanager

from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.recurring import RuleNeedsSecret
from bannerman.language import statements as st
from bannerman.refusal import NotCounted


@contextmanager
def _refusing_secret_rules() -> Iterator[None]:
    try:
        yield
    except RuleNeedsSecret:
        problem = "no figure can be given: a rule of the fighting uses something that is not shared"
        raise NotCounted(problem, "ask the game master to share it") from None


@command("odds", "odds if { reserve Stark.3 }", Trait.SLOW | Trait.PLAYS | Trait.SHOWS_THE_GAME, who=Who.ANYONE)
def _fight_odds(context: Interpreter, statement: st.Odds) -> None:
    """Show the chances of winning: in the current battle, in A vs B, or if { ORDERS } were given."""
    from bannerman.analysis import odds

    with _refusing_secret_rules():
        odds.fight_odds(context, statement)


@command("odds FORMULA", "odds 1d20 + 1 > 15", Trait.SLOW, key="odds formula", who=Who.ANYONE)
def _formula_odds(context: Interpreter, statement: st.Valued) -> None:
    """Show the chances of each result of a roll, or of a condition being true."""
    from bannerman.analysis import formula_odds

    formula_odds.formula_odds(context, statement)


@command(
    "advise ARMY", "advise Stark", Trait.SLOW | Trait.PLAYS | Trait.SHOWS_THE_GAME, who=Who.ANYONE, subject="known"
)
def _advise(context: Interpreter, statement: st.Order) -> None:
    """List an army's best orders for the coming round; a player need not name their own army."""
    from bannerman.analysis import advice

    with _refusing_secret_rules():
        advice.advise(context, statement)


VERBS = [_fight_odds, _formula_odds, _advise]
