"""Confirming and cancelling drafts, which are a player's orders that wait to be confirmed."""

from msgspec.structs import replace

from bannerman.engine import audiences, held_orders, open_lines, players
from bannerman.engine.state import GAME_MASTER, HeldOrder, OpenLine, Speaker
from bannerman.engine.tactics import UnitWithTactic
from bannerman.engine.verbs import Order, Who, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.progress import Trigger
from bannerman.evaluator.rollback import rollback_on_failure
from bannerman.event import Notice
from bannerman.events.players import OrdersCancelled
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source
from bannerman.refusal import Forbidden, Mistake, NotCounted
from bannerman.text.names import typed


@command("confirm NAME", "confirm", topic="Players", who=Who.PLAYER)
def confirm(context: Interpreter, statement: st.Order) -> None:
    """Confirm the orders that were kept as drafts; the game master may confirm any player's."""
    if context.calls.macros or context.calls.imports or context.trigger != Trigger() or context.is_supposing:
        raise Mistake("confirm cannot be in a macro, an import, a standing order or an event", "write it yourself")
    drafts = _drafts_meant(context, statement.names[0])
    if not drafts:
        words = "There is no draft to confirm."
        is_for_everybody = context.caller is GAME_MASTER and not statement.names[0]
        if is_for_everybody and (others := open_lines.drafts(context.whole.campaign)):
            words += f" For a player who is ready or in another battle, write confirm {typed(others[0].player)}."
        if any(each.player == context.caller.name for each in open_lines.drafts(context.whole.campaign)):
            words = "There is no draft to confirm in this battle. Yours is for another."
        context.report(Notice(words, audience=audiences.only(context.caller)))
    for name in {draft.player for draft in drafts}:
        for key in _seen_lines(context, name):
            del context.whole.campaign.open_lines[key]
    given = [script for draft in drafts if (script := _give(context, draft))]
    context.trace.replay[statement.span] = given[0] if len(given) == 1 else _block("if true", *given)


def _seen_lines(context: Interpreter, player: str) -> dict[int, OpenLine]:
    """Return a player's drafts and refused lines for which they have had a receipt."""
    return {key: line for key, line in _lines(context, player).items() if key < context.options.message.unseen_from}


def _lines(context: Interpreter, player: str) -> dict[int, OpenLine]:
    """Return a player's open lines. If they speak themselves and have chosen a battle, only its lines count."""
    return players.lines_in(
        context.whole.campaign, player, 0 if context.caller is GAME_MASTER else context.focus.battle
    )


def _drafts_meant(context: Interpreter, named: st.Name | None) -> list[OpenLine]:
    """Return the drafts that a `confirm` is for, and refuse a speaker who may not confirm them."""
    caller, everybodys = context.caller, open_lines.drafts(context.whole.campaign)
    name = players.named(context.scope.draft, context.scope.text_of(named)).name if named else caller.name
    if caller.role == "player" and name != caller.name:
        raise Forbidden(f"{caller.name} cannot confirm the drafts of {name}", "write confirm by itself")
    if name:
        meant = [line for line in _lines(context, name).values() if line.statements]
    else:
        battle = context.current_battle_if_clear() if context.whole.campaign.open_battles else 0
        # A player who has said ready after seeing a draft has passed it over, so it needs their name.
        meant = [draft for draft in everybodys if draft.is_waited_for and (not battle or battle in draft.rounds)]
    if meant and context.options.message.is_unconfirmed:
        hint = f"the game master can write confirm {typed(name)}"
        raise NotCounted("a pasted name cannot confirm, as anybody can type one", hint)
    seen = [draft for draft in meant if draft in _seen_lines(context, draft.player).values()]
    if meant and not seen:
        raise NotCounted("a draft cannot be confirmed before its receipt has been seen", "send confirm afterwards")
    return seen


def _give(context: Interpreter, draft: OpenLine) -> str:
    """Run a draft as its writer, and return a script that does the same. One that is now refused is reported."""
    writer, focuses, secrets_read = Speaker("player", draft.player), context.focuses, context.scope.secrets_read
    later, statements = _later_orders(context, draft), [draft.statements, *_later_tactics(context, draft)]
    try:
        with rollback_on_failure(context), context.speaking(writer), context.local_values({}):
            if len(draft.rounds) == 1:
                context.focus = replace(context.focus, battle=min(draft.rounds))
            context.execute_block(context.catalog.parser.parse(Source("\n".join(statements), "<draft>")))
    except ScriptError as error:
        problem = f'The draft "{draft.statements}" of {draft.player} is dropped: {error.message}.'
        context.report(Notice(problem, audience=audiences.only(writer)))
        return ""
    finally:
        context.focuses, context.scope.secrets_read = focuses, secrets_read
    for number, order in later:
        held_orders.hold(context.whole.campaign.battles[number], order)
        statements.append(context.catalog.verbs[order.verb].spell(Order(order.verb, order.arguments)))
    return _block("if true" if context.caller == writer else f"as {typed(draft.player)}", *statements)


def _later_orders(context: Interpreter, draft: OpenLine) -> list[tuple[int, HeldOrder]]:
    """Copy the held orders that were given to a draft's troops after it was written, each with its battle."""
    campaign = context.whole.campaign
    return [
        (number, replace(order, units=list(order.units)))
        for number in players.battles_of(campaign, draft.player)
        for order in campaign.battles[number].held
        if not set(draft.overtaken).isdisjoint(order.units)
    ]


def _later_tactics(context: Interpreter, draft: OpenLine) -> list[str]:
    """Return statements that choose again the tactics that a draft's troops were given after it was written."""
    units = map(context.whole_game.units.get, draft.with_later_tactics)
    return [
        f"tactic {typed(unit.name)} {typed(unit.tactic or 'none')}"
        for unit in units
        if isinstance(unit, UnitWithTactic)
    ]


def _block(head: str, *statements: str) -> str:
    """Write statements as a block, on several lines if speech or a comment would swallow the closing brace."""
    if any("/" in each or "#" in each for each in statements):
        return "\n".join([f"{head} {{", *statements, "}"])
    return f"{head} {{ {'; '.join(statements)} }}"


@command("cancel drafts", "cancel drafts", topic="Players", who=Who.PLAYER)
def cancel_drafts(context: Interpreter, statement: st.Order) -> None:
    """Drop your drafts and your lines that were not taken, but not your orders. The game master drops everybody's."""
    campaign, caller = context.whole.campaign, context.caller
    writers = {line.player for line in campaign.open_lines.values()} if caller is GAME_MASTER else set()
    for name in sorted(writers) or [caller.name]:
        audience = audiences.only(Speaker("player", name) if writers else caller)
        dropped = [campaign.open_lines.pop(key).statements for key in _lines(context, name)]
        context.report(OrdersCancelled(list(filter(None, dropped)), audience=audience))


VERBS = [confirm, cancel_drafts]
