"""Keeping a player's line as a draft or as not taken, and finding what a line that was not taken may mean."""

import re
from collections.abc import Iterator
from contextlib import suppress

from bannerman import limits
from bannerman.chat.reading import Reading
from bannerman.engine import open_lines, players, reopening
from bannerman.engine.game import Game
from bannerman.engine.state import OpenLine, Speaker
from bannerman.engine.verbs import Trait
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.progress import GivenOrder
from bannerman.event import Event
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.refusal import Refusal
from bannerman.service.intake.lines import TakenLine, spelled_out
from bannerman.service.run import Run
from bannerman.storage.history import Entry
from bannerman.text.english import listed
from bannerman.text.names import fold

_MOST_OFFERS = 5


def try_out(run: Run, speaker: Speaker, statements: st.Block) -> tuple[list[str], list[GivenOrder]]:
    """Run statements on a trial as if confirmed. Return them spelled out, and the orders that they give."""
    trial, events, orders = run.trial(), list[Event](), list[GivenOrder]()
    trial.options.message.is_unconfirmed = False
    for statement in statements:
        events += trial.execute(statement, speaker)
        orders += trial.last_trace.orders
    return spelled_out(statements, events), orders


def draft(run: Run, speaker: Speaker, reading: Reading, why: str) -> TakenLine:
    """Keep a line until it is confirmed. `why` stands on its receipt, unless its orders show what it would cost."""
    spelled, orders = try_out(run, speaker, reading.statements)
    line, context = TakenLine(reading, spelled, is_draft=True), run.interpreter()
    if len(open_lines.of_player(context.whole.campaign, speaker.name)) >= limits.OPEN_LINES:
        problem = f"{speaker.name} has reached the limit of {limits.OPEN_LINES} drafts and lines not taken"
        raise ScriptError.of(Refusal(problem, "confirm or cancel them first"), reading.chunk.span)
    costs = [_cost(context.game, speaker, each) for each in orders if each.units and Trait.GRAVE in each.verb.traits]
    remark = ". ".join(each[0].upper() + each[1:] for each in dict.fromkeys(costs or [why]))
    statements = "; ".join(spelled)
    meaning = "" if fold(line.own_words) == fold(statements) else f", read as {statements}"
    units = tuple(member for each in orders for member in each.units)
    kept = OpenLine(
        speaker.name,
        _rounds(context.game, speaker, units, run.chosen_battle(speaker)),
        f'"{line.own_words}"{meaning}. {remark}.',
        "\n".join(each.span.text for each in reading.statements),
        (units,),
        chooses=orders[0].chooses if len({each.chooses for each in orders}) == 1 else "",
    )
    if reading.corrects_a_call and kept.chooses:
        open_lines.drop_last_call_like(context.whole.campaign, kept)
    _keep(run, context, kept, f"# {speaker.name} wrote a draft.")
    return line


def _cost(game: Game, speaker: Speaker, order: GivenOrder) -> str:
    """Return what a grave order would do, such as "your whole army would surrender"."""
    on_the_field = {
        member
        for number in players.battles_of(game.campaign, speaker.name)
        for side in game.campaign.battles[number].sides
        for member in (*side.line, *side.roving)
        if players.player_of_unit(game, game.units[member]) == speaker.name
    }
    names = listed((game.units[member].name for member in order.units), most=8)
    cost = f"{'your whole army' if on_the_field.issubset(order.units) else names} would {order.verb.words}"
    return f"once its condition holds, {cost}" if order.is_standing else cost


def note_not_taken(run: Run, speaker: Speaker, line: TakenLine) -> None:
    """Make the round wait for a refused line, as the player may believe that the order was given."""
    context = run.interpreter()
    if len(open_lines.of_player(context.whole.campaign, speaker.name)) < limits.OPEN_LINES:
        reading = line.reading
        texts = [reading.chunk.text, *line.spelled, *(each.span.text for each in reading.statements)]
        troops = tuple(_troops_named(context.game, speaker, " ".join(texts)))
        units = tuple(member for members in troops for member in members)
        rounds = _rounds(context.game, speaker, units, run.chosen_battle(speaker))
        # A round that was undone has its orders, so a late line must not keep it from being fought again.
        battles = context.whole.campaign.battles
        if rounds and all(reopening.is_locked(context.whole, battles[number]) for number in rounds):
            return
        kept = OpenLine(speaker.name, rounds, line.why_not, troops=troops)
        _keep(run, context, kept, f"# A line of {speaker.name}'s was not taken.")


def _troops_named(game: Game, speaker: Speaker, text: str) -> Iterator[tuple[int, ...]]:
    """Yield the sub units of each of the player's own formations on a field that the text names."""

    def as_words(text: str) -> str:
        return " ".join(["", *re.findall(r"\w+", fold(text)), ""])

    words, by_name = as_words(text), dict[str, list[int]]()
    for battle in (game.campaign.battles[number] for number in players.battles_of(game.campaign, speaker.name)):
        for unit in (game.units[member] for side in battle.sides for member in (*side.line, *side.roving)):
            if players.player_of_unit(game, unit) == speaker.name:
                for name in {unit.name, game.formations[unit.formation].name, game.formations[unit.army].name}:
                    by_name.setdefault(name, []).append(unit.id)
    return (tuple(members) for name, members in sorted(by_name.items()) if as_words(name) in words)


def _rounds(game: Game, speaker: Speaker, units: tuple[int, ...], chosen: int) -> dict[int, int]:
    """Return the round that a line holds up: in its troops' battles, or the chosen one, or all of its writer's."""
    own = players.battles_of(game.campaign, speaker.name)
    meant = {game.units[member].battle for member in units if member in game.units}.intersection(own)
    meant = meant or {chosen}.intersection(own)
    return {number: game.campaign.battles[number].round for number in sorted(meant or own)}


def _keep(run: Run, context: Interpreter, line: OpenLine, script: str) -> None:
    open_lines.add(context.whole.campaign, run.history.head.entries + 1, line)
    run.history.record_without_undo(Entry(script), context.whole.changes())
    run.changed_the_game = True


def as_question(run: Run, speaker: Speaker, reading: Reading) -> TakenLine:
    """Return a line that is not taken, with those of its offers that the rules would accept."""
    assert reading.question
    offers = []
    for offer in reading.offers[:_MOST_OFFERS]:
        with suppress(ScriptError):
            try_out(run, speaker, reading.chunk.saying(offer).parse())
            offers.append(offer)
    if offers:
        # Brackets show where an offer of several orders ends.
        needs_brackets = len(offers) > 1 and any("; " in each for each in offers)
        reading.question.hint = (
            f"did you mean {listed((f'[{each}]' if needs_brackets else each for each in offers), 'or')}?"
        )
    return TakenLine(reading, offers, error=reading.question)
