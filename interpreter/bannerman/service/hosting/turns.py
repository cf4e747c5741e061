"""What each fight waits for, and the buttons that answer it."""

from collections.abc import Iterable
from hashlib import sha256

from msgspec import Struct, json

from bannerman.engine import held_orders, players
from bannerman.engine.state import GAME_MASTER, RoundsSeen, Speaker
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.options import Focus
from bannerman.event import Event, Notice
from bannerman.events.field import Asked, BattleRoll, Question
from bannerman.service.hosting.messages import compose
from bannerman.service.hosting.records import Account, Button, Message
from bannerman.service.run import Run


class Wait(Struct, frozen=True):
    """A battle with players, or with 0 for its number a contest outside any."""

    number: int
    turn: str
    """It is different for each round and each pause, and each time that one is played again."""
    title: str
    question: Question | None
    names: list[str]
    """Those who are waited for, with "" for the game master."""
    silent: list[str]
    was_undone: bool = False
    minutes_extended: int = 0


def wait_in(view: Interpreter, number: int) -> Wait | None:
    """`view` is the game master's."""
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
    was_undone = held_orders.is_locked(view.whole, game.battle)
    return Wait(number, turn, title, None, players.not_ready(game), players.silent(game), was_undone, extended)


def all_waits(view: Interpreter) -> list[Wait]:
    return [wait for number in (0, *sorted(view.game.campaign.open_battles)) if (wait := wait_in(view, number))]


def turns_of(view: Interpreter, numbers: Iterable[int]) -> dict[int, str]:
    """The turn that each of these fights is in, if it waits for anything."""
    return {number: wait.turn for number in numbers if (wait := wait_in(view, number))}


def called(names: list[str]) -> list[str]:
    return [*filter(None, names), *["the game master"] * ("" in names)]


def focus_on(run: Run, speaker: Speaker, battle: int | None) -> None:
    """No choice of battle outlasts a command, as the next may come days later."""
    run.options.preferences.focuses = {} if battle is None else {speaker.key: Focus(battle, on_contest=not battle)}


def button(wait: Wait, name: str, text: str) -> Button:
    return Button(text.capitalize(), text, wait.number, {wait.number: wait.turn}, as_game_master=not name)


def ask(run: Run, wait: Wait, name: str, account: Account, request: str = "") -> list[Message]:
    """The question of a pause, with the roll that it is about; or else a call for orders."""
    events: list[Event] = [Notice(f"{wait.title}: {request}" if request else wait.title)]
    if wait.question:
        reader = Speaker("player", name) if name else GAME_MASTER
        so_far = run.seen_by(reader, run.log.round_so_far(wait.number)) if wait.number else []
        rolls = [each for each in so_far if isinstance(each, BattleRoll)]
        events += [*rolls[-1:], Asked(wait.question, name)]
    messages = compose(events)
    answers = wait.question.answers if wait.question else ["ready"]
    messages[-1].buttons = [account.offer(button(wait, name, each)) for each in answers]
    return messages
