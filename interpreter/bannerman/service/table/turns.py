"""What each fight waits for, and the offers that answer it."""

from collections.abc import Iterable
from hashlib import sha256

from msgspec import Struct, json

from bannerman.engine import held_orders, players, reopening
from bannerman.engine.state import GAME_MASTER, RoundsSeen, Speaker
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.options import Focus
from bannerman.event import Event, Notice
from bannerman.events.field import Asked, BattleRoll, Question
from bannerman.events.table import StillOpen
from bannerman.service.run import Run
from bannerman.service.table.replies import Offer, Part


class Wait(Struct, frozen=True):
    """What a fight waits for. The fight is a battle with players or, if `number` is 0, a contest outside any."""

    number: int
    turn: str
    """An id that differs for each round and each pause, and for each time that one is played again."""
    title: str
    question: Question | None
    names: list[str]
    """Those who are waited for, with "" for the game master."""
    silent: list[str]
    was_undone: bool = False
    is_due: bool = False
    minutes_extended: int = 0


def wait_in(view: Interpreter, number: int) -> Wait | None:
    """Return what a fight waits for, if anything. `view` is the game master's."""
    game = view.game.at(number)
    if not (game.in_battle or (not number and game.encounter.question)):
        return None
    encounter, seen = game.encounter, view.whole.rounds_seen.get(number) or RoundsSeen()
    turn, title, extended = f"{view.whole.stream.position}", f"The {game.book.contest}", 0
    if number:
        battle = game.battle
        turn, extended = f"{battle.round}.{seen.played}.{battle.reopened_after}.{battle.rolls}", battle.minutes_extended
        title = f"Round {battle.round} of {battle.title}"
    if question := encounter.question:
        turn = (turn if number else "") + sha256(json.encode([question, encounter.agenda, encounter.scene])).hexdigest()
        asked = players.asked(game, question)
        return Wait(number, turn, title, question, [asked], [asked], minutes_extended=extended)
    if not players.in_battle(game):
        return None
    was_undone = reopening.is_locked(view.whole, game.battle)
    names = players.not_ready(game)
    is_due = not (names or held_orders.why_not_due(view.whole, game, needs_ready=True))
    return Wait(number, turn, title, None, names, players.silent(game), was_undone, is_due, extended)


def all_waits(view: Interpreter) -> list[Wait]:
    return [wait for number in (0, *sorted(view.game.campaign.open_battles)) if (wait := wait_in(view, number))]


def turns_of(run: Run, numbers: Iterable[int]) -> dict[int, str]:
    """Return the turn that each of these fights is in, unless it is over."""
    view, found = run.interpreter(), {}
    campaign = view.whole.campaign
    for number in (each for each in numbers if not each or each in campaign.open_battles):
        if wait := wait_in(view, number):
            found[number] = wait.turn
        elif number:
            found[number] = str(campaign.battles[number].round)
    return found


def still_open(run: Run, number: int) -> list[Event]:
    """Return the public line that says whose orders a battle waits for, if it waits for any."""
    view = run.interpreter()
    if not (wait := wait_in(view, number)) or wait.question:
        return []
    battle, settings = view.game.at(number).battle, view.whole.settings
    minutes = 0 if settings.deadline_paused else settings.deadline
    sides = [side.names for side in battle.sides]
    return [StillOpen(sides, battle.round, None, called(wait.names), minutes=minutes, in_battle=number)]


def called(names: list[str]) -> list[str]:
    """Return names as they are shown, with "the game master" in place of the empty one."""
    return [*filter(None, names), *["the game master"] * ("" in names)]


def focus_on(run: Run, speaker: Speaker, battle: int | None) -> None:
    """Choose the speaker's current battle for this action only, as their next action may come days later."""
    run.options.preferences.focuses = {} if battle is None else {speaker.key: Focus(battle, on_contest=not battle)}


def offer(wait: Wait, name: str, text: str) -> Offer:
    return Offer(text.capitalize(), text, wait.number, {wait.number: wait.turn}, as_game_master=not name)


def ask(run: Run, wait: Wait, name: str, request: str = "") -> Part:
    """Return the question of a pause, with the roll that it is about; or else a call for orders."""
    events: list[Event] = [Notice(f"{wait.title}: {request}" if request else wait.title)]
    if wait.question:
        reader = Speaker("player", name) if name else GAME_MASTER
        so_far = run.seen_by(reader, run.log.round_so_far(wait.number)) if wait.number else []
        rolls = [each for each in so_far if isinstance(each, BattleRoll)]
        events += [*rolls[-1:], Asked(wait.question, name)]
    return Part(events, [offer(wait, name, each) for each in (wait.question.answers if wait.question else ["ready"])])
