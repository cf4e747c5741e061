"""A player's orders, their receipts and their buttons."""

import re
from collections.abc import Iterator
from contextlib import suppress

from bannerman import limits
from bannerman.chat.reading import Reading
from bannerman.commands.held_orders import report_receipts
from bannerman.engine import players
from bannerman.engine.state import GAME_MASTER
from bannerman.engine.verbs import Who
from bannerman.event import Answer, Event, Listing, Notice
from bannerman.events.players import Receipt
from bannerman.events.table import StandingOrderGiven
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source
from bannerman.refusal import Forbidden, Refusal
from bannerman.service.hosting import game_master, turns
from bannerman.service.hosting.messages import compose
from bannerman.service.hosting.posting import IN_A_RECEIPT
from bannerman.service.hosting.records import Button, Message
from bannerman.service.hosting.request import Reply, Request
from bannerman.service.pasting import Pasting
from bannerman.text.english import listed

TOO_MANY = f"the limit is {limits.BOT_COMMANDS_A_MINUTE} commands a minute. Wait a little, and send it again."
_MOST_OFFERS = 5
_COMMAND_TYPED_AS_TEXT = re.compile(r"\A\s*/order\s+(?:text:\s*)?", re.I)


def order(request: Request, text: str, *, author: int | None = None, battle: int | None = None) -> Reply:
    if author not in (None, request.caller.account):
        raise Forbidden("only a message of your own can be read as your orders")
    request.require(Who.PLAYER, "give orders")
    source, speaker = Source(_COMMAND_TYPED_AS_TEXT.sub("", text), "<your message>"), request.speaker
    if speaker is GAME_MASTER:
        return game_master.run_script(request, source, battle=battle)
    request.focus_on_own(battle)
    with suppress(ScriptError):
        statements = request.parse(source)
        if [each.verb for each in statements] == ["list orders"]:
            return list_orders(request)
        if question := request.as_odds(speaker, statements):
            return question
    pasting = Pasting(request.run, source, trust=False, player=speaker)
    events = request.run.seen_by(speaker, pasting.play())
    readings = [each for message in pasting.messages for each in message.readings]
    events += (Notice(f'Not read as an order: "{each.chunk.text[:200]}"') for each in readings if each.not_run)
    offers = [request.account.offer(each) for each in _offers(request, source, readings)]
    return _with_receipts(request, events or [Notice("Done." if readings else "There is no text to read.")], offers)


def late_order(request: Request, text: str) -> Reply:
    """For a message that came while the bot was down. It must not count for another round than it was meant for."""
    view = request.run.interpreter()
    own = players.battles_of(view.game.campaign, request.speaker.name)
    for number, name in turns.turns_of(view, own).items():
        turn = request.records.turn(number, name)
        if turn is None or request.caller.id < turn.after_message:
            problem = f'"{text[:100]}" came while the bot was down, and the battle has moved on since'
            raise Refusal(problem, "send it again if you still mean it")
    return order(request, text)


def _offers(request: Request, source: Source, readings: list[Reading]) -> Iterator[Button]:
    """Nothing in a message with a question is taken, so each button sends all of it again, with one line mended."""
    asked = next(
        (each for each in readings if each.plain and each.question and (each.plain.doubt or each.plain.takes_back)),
        None,
    )
    if asked is None:
        return
    view, lines, place = request.run.interpreter(), source.text.split("\n"), asked.chunk.line.number - 1
    now = turns.turns_of(view, players.battles_of(view.game.campaign, request.speaker.name))
    is_alone = sum(each.chunk.line.number == asked.chunk.line.number for each in readings) == 1
    offers = asked.spelled[:_MOST_OFFERS] if is_alone else []
    for offer in offers:
        yield Button(
            _label(offer, offers), "\n".join([*lines[:place], offer, *lines[place + 1 :]]), request.thread, now
        )


def _label(offer: str, offers: list[str]) -> str:
    """A button is narrow, so it leaves out the orders that every offer has."""
    orders = offer.split("; ")
    own = [order for order in orders if not all(order in each.split("; ") for each in offers)]
    return f"{'; '.join(own)}, and the rest" if 0 < len(own) < len(orders) else offer


def _with_receipts(request: Request, events: list[Event], offers: list[tuple[int, str]]) -> list[Message]:
    """Each receipt is a message of its own, with the buttons of its battle."""
    receipts = [each for each in events if isinstance(each, Receipt)]
    messages = compose([each for each in events if not (receipts and _is_told_elsewhere(each))])
    view, name = request.run.interpreter(), request.speaker.name
    for receipt in receipts:
        wait = turns.wait_in(view, receipt.in_battle) if receipt.in_battle else None
        answers = []
        if wait and not wait.question:
            receipt.silent = turns.called(wait.names)
        if messages and not (wait or receipt.refused or receipt.read_as):
            continue
        if wait and not (wait.question or wait.was_undone):
            answers = ["ready"] * (name in wait.names) + ["cancel"] * bool(receipt.held or receipt.standing)
        messages += compose([receipt, *[Notice("You are not ready yet.")] * ("ready" in answers)])
        own = [request.account.offer(turns.button(wait, name, each)) for each in answers if wait]
        messages[-1].buttons, offers = [*offers, *own], []
        # The timekeeper is about to send the question of a new pause.
        if wait and wait.question and name in wait.names and request.records.turn(wait.number, wait.turn):
            messages += turns.ask(request.run, wait, name, request.account)
    return messages


def _is_told_elsewhere(event: Event) -> bool:
    """A receipt repeats the orders, and the fighting that an answer sets going is posted."""
    is_posted = event.in_battle and not (event.secret or event.speaker or isinstance(event, Answer))
    return (
        bool(is_posted)
        or (event.privacy == "side" and event.in_battle > 0)
        or isinstance(event, (Receipt, StandingOrderGiven, *IN_A_RECEIPT))
    )


def list_orders(request: Request) -> Reply:
    """Private answers vanish, so this repeats all that waits for the caller."""
    request.require(Who.PLAYER, "list orders")
    run, speaker, messages = request.run, request.speaker, list[Message]()
    view = run.interpreter()
    waits = turns.all_waits(view)
    if speaker.role == "player":
        report_receipts(view, players.named(view.whole, speaker.name))
        messages += _with_receipts(request, run.seen_by(speaker, view.game.events or []), [])
        for wait in (each for each in waits if not each.number and speaker.name in each.names):
            messages += turns.ask(run, wait, speaker.name, request.account)
    if request.is_game_master:
        rows = [[each.title, listed(name or "you" for name in each.names) or "nobody"] for each in waits]
        messages += compose([Listing("Who is not ready", rows, "In a battle's thread, /gm orders lists its orders.")])
        for wait in (each for each in waits if "" in each.names and not each.was_undone):
            messages += turns.ask(run, wait, "", request.account)
    return messages


def press(request: Request, number: int) -> Reply:
    button, view = request.account.buttons.get(number), request.run.interpreter()
    if button is None or turns.turns_of(view, button.turns) != button.turns:
        raise Refusal("this button belongs to an earlier round or pause", "/orders shows what waits for you now")
    if button.confirms_undo_of:
        return game_master.confirm_undo(request, button)
    if button.as_game_master:
        return game_master.run_script(request, Source(button.text, "<button>"), battle=button.battle)
    return order(request, button.text, battle=button.battle)


def refuse_flood(request: Request) -> Reply:
    raise Refusal(TOO_MANY)


def refuse_files(request: Request) -> Reply:
    raise Refusal(
        "nothing in a message with a file is read", "send orders as text; the game master attaches files to /gm"
    )
