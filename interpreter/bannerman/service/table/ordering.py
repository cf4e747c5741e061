"""Taking a player's message, and answering it with receipts and buttons."""

from collections.abc import Iterator
from contextlib import suppress

from bannerman.chat.reading import requested_statement
from bannerman.commands.held_orders import report_receipts
from bannerman.engine import open_lines, players
from bannerman.engine.state import GAME_MASTER
from bannerman.engine.verbs import Who
from bannerman.evaluator.saved_code import reachable
from bannerman.event import Answer, Event, Listing, Notice
from bannerman.events.players import Receipt
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source
from bannerman.refusal import Refusal
from bannerman.service.intake.outcome import take_message
from bannerman.service.table import clock, feed, game_master, turns
from bannerman.service.table.replies import Offer, Part, notice
from bannerman.service.table.visit import Reply, Visit
from bannerman.text.english import listed

NOT_READY = Notice("You are not ready yet.")
_MOST_OFFERS = 5


def order(visit: Visit, text: str, *, battle: int | None = None) -> Reply:
    """Take a message. A player's may be in plain words, and the game master's is run as a script."""
    visit.require(Who.PLAYER, "give orders")
    source, speaker = Source(text, "<your message>"), visit.speaker
    if speaker is GAME_MASTER:
        return game_master.run_script(visit, source, battle=battle)
    visit.focus_on_own(battle)
    with suppress(ScriptError):
        statements = visit.parse(Source(requested_statement(source.text.strip()) or text, source.name))
        verbs = [each.verb for each in statements]
        if verbs == ["list orders"]:
            return list_orders(visit)
        if verbs == ["ready"] and _is_waited_for_as_game_master(visit, battle or visit.battle):
            return game_master.run_script(visit, source, battle=battle)
        if question := visit.as_odds(speaker, statements):
            return question
    outcome = take_message(visit.run, speaker, source)
    events = visit.run.seen_by(speaker, [*outcome.events, *outcome.receipts])
    now = own_turns(visit) if outcome.offers else {}
    offers = [Offer(_label(each, outcome.offers), each, visit.battle, now) for each in outcome.offers[:_MOST_OFFERS]]
    parts = _with_receipts(visit, events, offers) or notice("Done." if text.strip() else "There is no text to read.")
    parts[0].places = outcome.places
    return parts


def _is_waited_for_as_game_master(visit: Visit, battle: int | None) -> bool:
    """Return whether a game master who also plays is waited for, in a battle that their own troops are not in."""
    if not visit.is_game_master:
        return False
    own = own_turns(visit)
    meant = (each for each in turns.all_waits(visit.run.interpreter()) if each.number == battle or not (battle or own))
    return any(each.number not in own and "" in each.names for each in meant)


def own_turns(visit: Visit) -> dict[int, str]:
    """Return the turn that each of the visitor's battles is in."""
    return turns.turns_of(visit.run, players.battles_of(visit.run.draft().campaign, visit.speaker.name))


def _label(offer: str, offers: list[str]) -> str:
    """Shorten an offer to fit a button, by leaving out the orders that every offer has."""
    orders = offer.split("; ")
    own = [order for order in orders if not all(order in each.split("; ") for each in offers)]
    return f"{'; '.join(own)}, and the rest" if 0 < len(own) < len(orders) else offer


def _with_receipts(visit: Visit, events: list[Event], offers: list[Offer]) -> list[Part]:
    """Make each receipt a part of its own, with its buttons. The offers go with the first that has a refusal."""
    receipts = [each for each in events if isinstance(each, Receipt)]
    told = [each for each in events if not (receipts and _is_told_elsewhere(each))]
    parts, view, name = [Part(told)] if told else [], visit.run.interpreter(), visit.speaker.name
    with_offers = next((each for each in receipts if each.refused), None)
    for receipt in receipts:
        wait = turns.wait_in(view, receipt.in_battle) if receipt.in_battle else None
        if wait and not wait.question:
            receipt.silent = turns.called(wait.names)
        if parts and not (wait or receipt.refused or receipt.read_as or receipt.drafts or receipt.talk):
            continue
        own = [*(offers if receipt is with_offers else ()), *_buttons_for(visit, receipt, wait)]
        is_waited_for = any(each.text == "ready" for each in own)
        parts.append(Part([receipt, NOT_READY] if is_waited_for else [receipt], own))
        # The question of a new pause is about to be sent, as a call for orders is.
        if wait and wait.question and name in wait.names and clock.turn_of(visit.run, wait):
            parts.append(turns.ask(visit.run, wait, name))
    return parts


def _buttons_for(visit: Visit, receipt: Receipt, wait: turns.Wait | None) -> Iterator[Offer]:
    name = visit.speaker.name
    if receipt.drafts:
        battle = receipt.in_battle or None
        now = turns.turns_of(visit.run, [battle]) if battle else {}
        for label, text in (("Confirm", "confirm"), ("Drop the draft", "cancel drafts")):
            yield Offer(label, text, battle, now, drafts=own_drafts(visit, battle))
    if wait and not (wait.question or wait.was_undone):
        if receipt.held or receipt.standing:
            yield turns.offer(wait, name, "cancel")
        if name in wait.names:
            yield turns.offer(wait, name, "ready")


def own_open_lines(visit: Visit) -> set[tuple[int, str]]:
    """Return the key and the text of each of the visitor's drafts and refused lines. A repeated one has a new key."""
    return {
        (key, line.text) for key, line in open_lines.of_player(visit.run.draft().campaign, visit.speaker.name).items()
    }


def own_drafts(visit: Visit, battle: int | None) -> list[str]:
    """Return the statements that the visitor's `confirm` would run in a battle, or in the one that they look at."""
    lines = players.lines_in(visit.run.draft().campaign, visit.speaker.name, battle or visit.battle or 0)
    return [each.statements for each in lines.values() if each.statements]


def _is_told_elsewhere(event: Event) -> bool:
    """Return whether an event can be left out of an answer, because a receipt or the feed has it."""
    is_in_the_feed = not (event.secret or event.speaker or isinstance(event, Answer))
    is_repeated = isinstance(event, (Receipt, *feed.IN_A_RECEIPT))
    return is_repeated or (event.in_battle > 0 and (is_in_the_feed or event.privacy == "side"))


def list_orders(visit: Visit) -> list[Part]:
    """List the visitor's receipts and open questions, and for a game master who is not ready."""
    visit.require(Who.PLAYER, "list orders")
    run, speaker, parts = visit.run, visit.speaker, list[Part]()
    view = run.interpreter()
    waits = turns.all_waits(view)
    if speaker.role == "player":
        report_receipts(view, players.named(view.whole, speaker.name))
        parts += _with_receipts(visit, run.seen_by(speaker, view.game.events or []), [])
        parts += (
            turns.ask(run, each, speaker.name) for each in waits if not each.number and speaker.name in each.names
        )
    if visit.is_game_master:
        rows = [[each.title, listed(name or "you" for name in each.names) or "nobody"] for each in waits]
        parts.append(Part([Listing("Who is not ready", rows, visit.hints.listing_orders)]))
        parts += (turns.ask(run, each, "") for each in waits if "" in each.names and not each.was_undone)
    return parts


def _is_talk(visit: Visit, text: str) -> bool:
    """Return whether text is only speech and rolls, which belong to no round."""
    try:
        statements = visit.parse(Source(text, "<your message>"))
    except ScriptError:
        return False
    with_macros = list(reachable(visit.run.view_for(visit.speaker), statements))
    return bool(with_macros) and all(isinstance(each, st.Chat) for each in with_macros)


def accept(visit: Visit, offer: Offer | None) -> Reply:
    """Send an offer's text, unless its turn is over. None stands for an offer that is no longer kept."""
    if offer is None or not (turns.turns_of(visit.run, offer.turns) == offer.turns or _is_talk(visit, offer.text)):
        raise Refusal("this belongs to an earlier round or pause", visit.hints.stale_offer)
    if offer.drafts and offer.drafts != own_drafts(visit, offer.battle):
        raise Refusal("your drafts have changed since this receipt", visit.hints.stale_offer)
    if offer.confirms_undo_of:
        return game_master.confirm_undo(visit, offer)
    if offer.as_game_master:
        return game_master.run_script(visit, Source(offer.text, "<button>"), battle=offer.battle)
    if visit.speaker.role == "guest":
        return visit.run_one(offer.text)
    return order(visit, offer.text, battle=offer.battle)
