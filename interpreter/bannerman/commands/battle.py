"""The orders that both rulebooks share."""

from bannerman.engine import calendar, field, rounds
from bannerman.engine import spares as orders
from bannerman.engine.attributes import as_within
from bannerman.evaluator.interpreter import Interpreter, verb
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.refusal import Mistake, Refusal
from bannerman.storage.tables import shelf

_WORK_OF_A_BATTLE = 70


@verb("deploy")
def deploy(run: Interpreter, statement: st.Deploy) -> None:
    game, scope = run.game, run.scope
    first, second = ([scope.formation(name) for name in side] for side in statement.sides)
    named = first + second
    on_the_field = all(any(map(game.in_open_battle, selection.units)) for selection in named)
    whole_armies = all(selection.is_army and len(selection.units) > 1 for selection in named)
    if len(named) == 2 and on_the_field and not (whole_armies or statement.terrain or statement.place):
        orders.pair(game, *named)
        return
    if game.open_battle and not all(selection.is_army for selection in named):
        for selection in named:
            field.fighting(game, selection)
    if run.in_standing_order:
        raise Refusal("a standing order cannot open a battle")
    armies = ([scope.army(name) for name in statement.sides[0]], [scope.army(name) for name in statement.sides[1]])
    place = scope.text_of(statement.place) if statement.place else ""
    house_rules = run.state.settings.shown_house_rules
    run.work += _WORK_OF_A_BATTLE
    field.deploy(game, armies, terrain_of(run, statement.terrain), place, house_rules)


def terrain_of(run: Interpreter, name: st.Name | None) -> str:
    if name is None:
        return ""
    try:
        return run.game.book.read_terrain(run.game, run.scope.text_of(name))
    except Refusal as refusal:
        raise ScriptError.of(refusal, name.span) from None


@verb("reinforce")
def reinforce(run: Interpreter, statement: st.Order) -> None:
    orders.reinforce(run.game, run.scope.formation(statement.subject), run.scope.formation(statement.other))


@verb("reserve")
def reserve(run: Interpreter, statement: st.Order) -> None:
    orders.reserve(run.game, run.scope.formation(statement.subject))


@verb("flank")
def flank(run: Interpreter, statement: st.Order) -> None:
    enemy = run.scope.formation(statement.subject)
    orders.flank(run.game, enemy, run.scope.formation(statement.second) if statement.second else None)


@verb("round", "fight")
def fight(run: Interpreter, statement: st.Order) -> None:
    rounds.schedule(run.game, to_the_end=statement.verb == "fight")
    rounds.play(run.game)


@verb("retreat", "surrender")
def leave(run: Interpreter, statement: st.Order) -> None:
    game, selection = run.game, run.scope.formation(statement.subject)
    (game.book.retreat if statement.verb == "retreat" else game.book.surrender)(game, field.fighting(game, selection))
    field.end_if_a_side_is_gone(game)


@verb("advance")
def advance(run: Interpreter, statement: st.Valued) -> None:
    count = run.convert(statement.values[0], lambda value: as_within(value, "the time", 0, 1_000_000))
    unit = statement.word.removesuffix("s")
    if unit not in ("week", "real day"):
        problem = '"days" is ambiguous here' if unit == "day" else f'time is not counted in "{statement.word}"'
        days = run.game.figures.real_days_in_a_week
        raise Mistake(
            problem, f"write weeks for the campaign's time, or real days for yours: {days} real days are a week"
        )
    run.work += len(shelf(run.state.recovering).load_all())
    calendar.advance(run.game, *((count, 0) if unit == "week" else (0, count)))
