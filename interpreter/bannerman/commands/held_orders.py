"""Showing and cancelling the orders that are held until the round, and saying `ready`."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import structs

from bannerman.engine import audiences, battles, held_orders, open_lines, players, reopening, rights, spares
from bannerman.engine.game import Force, Game
from bannerman.engine.state import GAME_MASTER, Player, Speaker, Unit
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator import orders
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import standing_order_text
from bannerman.event import Audience, Notice
from bannerman.events.players import Advisory, OrdersCancelled, PlayerReady, Receipt
from bannerman.language import statements as st
from bannerman.refusal import Mistake, Refusal
from bannerman.text.characters import TO_PLAIN
from bannerman.text.english import listed


def receipt(context: Interpreter, game: Game, side: int, to: str) -> Receipt:
    """Return the receipt for one side of a battle. `game` must hold nothing that the side may not know."""
    battle, friends = game.battle, players.on_side(game.campaign, game.battle.sides[side])
    standing = (each for _, each in sorted(context.draft.standing_orders(game.number).items()) if each.side == side)
    return Receipt(
        to,
        battle.title,
        battle.round,
        held=[held_orders.spell(game, context.catalog.verbs, each) for each in battle.held if each.side == side],
        standing=[standing_order_text(context.catalog, each) for each in standing],
        choices=list(_choices(game, side)),
        idle=held_orders.idle(game, side),
        ready=sorted(friends.intersection(battle.readiness).difference(players.not_ready(game))),
        silent=[] if battle.question else players.silent(game),
    )


def _choices(game: Game, side: int) -> Iterator[str]:
    """Yield a side's choices that are in force, such as its tactics and its sub units' assignments."""
    own = game.battle.sides[side]
    for army in (game.formations[number] for number in own.armies):
        yield from (f"{army.name}: {choice}" for choice in game.book.choices(army))
    ordered_anew = {member for order in game.battle.held for member in order.units}
    for member, given in spares.in_force(game).items():
        if (member in own.line or member in own.roving) and member not in ordered_anew:
            yield f"{game.units[member].name}: {given.kind} {spares.target_name(game, given)}".strip()
    for unit in (game.units[member] for member in (*own.line, *own.roving)):
        if choices := dict.fromkeys([*game.book.choices_of(unit), *game.book.secrets(game, unit)]):
            yield f"{unit.name}: {', '.join(choices)}"


def report_receipts(context: Interpreter, player: Player) -> None:
    """Report a receipt for each battle that the player is in. Each of their open lines is listed on one."""
    campaign = context.whole.campaign
    with context.speaking(Speaker("player", player.name)):
        for number in players.battles_of(campaign, player.name) or [0]:
            game, found = context.game.at(number), Receipt(player.name, "", 0, [], [], [], [], [])
            if number:
                side = players.side_of(campaign, campaign.battles[number], player.name)
                found = receipt(context, game, side or 0, player.name)
            for line in players.lines_in(campaign, player.name, number).values():
                (found.drafts if line.statements else found.refused).append(line.text)
            game.report(found)


@command("orders", "orders", Trait.LOOKS | Trait.SHOWS_THE_GAME, key="list orders", topic="Players", who=Who.PLAYER)
def list_orders(context: Interpreter, statement: st.Order) -> None:
    """Show the orders that your side has given; the game master sees both sides'."""
    if context.speaker.role == "player":
        report_receipts(context, players.named(context.whole, context.speaker.name))
        return
    game = context.game.at(context.current_battle())
    for index, side in enumerate(game.battle.sides):
        shown = receipt(context, game, index, listed(side.names))
        game.report(structs.replace(shown, audience=audiences.GAME_MASTER_ALONE))


@command("receipts", "receipts", Trait.LOOKS, topic="Players")
def list_receipts(context: Interpreter, statement: st.Order) -> None:
    """Show each player's orders as they were understood, ready to send to them."""
    known = [player for _, player in sorted(context.whole.players.items())]
    if not known:
        raise Refusal("there are no players", "declare one like this: player Alice plays Stark")
    campaign = context.whole.campaign
    due = [
        each for each in known if open_lines.of_player(campaign, each.name) or players.battles_of(campaign, each.name)
    ]
    for player in due:
        report_receipts(context, player)
    if not due:
        context.report(Advisory("No player is in an open battle."))


def _own_battle(context: Interpreter, forces: list[Force], verb: str) -> tuple[Game, int | None]:
    """Return the battle that a statement is for, and the caller's side in it, which is None for the game master."""
    game = context.game_for(verb, forces) if forces else context.game.at(context.current_battle())
    battles.require_not_paused(game, (), verb)
    if context.mid_round:
        raise Mistake(f"a standing order cannot give {verb}", "it is carried out in the middle of a round")
    side = players.side_of(game.campaign, game.battle, context.caller.name) if context.caller.role == "player" else None
    if context.caller.role == "player" and side is None:
        raise Refusal(f"{context.caller.name} is not in battle {game.number}", "write battles to list the open ones")
    return game, side


@command("ready", "ready", topic="Players", who=Who.PLAYER)
def ready(context: Interpreter, statement: st.Order) -> None:
    """Say that your orders are complete: for the round or, between battles, for now."""
    campaign, name, unseen_from = context.whole.campaign, context.caller.name, context.options.message.unseen_from
    if context.caller.role == "player" and not players.battles_of(campaign, name):
        open_lines.note_ready(campaign, name, 0, unseen_from=unseen_from)
        context.report(PlayerReady(name, [], audience=audiences.only(context.caller)))
        return
    game, side = _own_battle(context, [], "ready")
    if side is None:
        _ready_as_game_master(game)
        return
    game.battle.readiness[name] = "ready"
    open_lines.note_ready(campaign, name, game.number, unseen_from=unseen_from)
    game.report(PlayerReady(name, held_orders.idle(game, side), audience=audiences.of_side(game, side)))


def _ready_as_game_master(game: Game) -> None:
    if not players.in_battle(game) or "" not in players.fielded(game).values():
        hint = "for a player, write as NAME: ready; round now goes on without them"
        raise Refusal("this battle is not waiting for the game master", hint)
    game.battle.readiness[""] = "ready"
    game.report(PlayerReady("The game master", [], audience=audiences.GAME_MASTER_ALONE))


@command("cancel FORMATION", "cancel Stark", topic="Players", who=Who.PLAYER, subject="known")
def cancel(context: Interpreter, statement: st.Order) -> None:
    """Take back your orders and tactics that have not been used yet: all, or those for one formation."""
    forces = [context.scope.formation(name) for name in statement.names if name]
    forces = [rights.own_part(context.game, context.speaker, context.whole.settings, force) for force in forces]
    units = {unit.id for unit in forces[0].units} if forces else None
    if context.caller.role == "player" and not players.battles_of(context.whole.campaign, context.caller.name):
        dropped = open_lines.drop(context.whole.campaign, context.caller.name, units=units)
        context.report(OrdersCancelled(dropped, audience=audiences.only(context.caller)))
        if not dropped:
            words = "Between battles an order takes effect at once. To change it, give a new one, such as to halt."
            context.report(Notice(words, audience=audiences.only(context.caller)))
        return
    game, side = _own_battle(context, forces, "cancel")
    giver, battle, standing = context.caller.name, game.battle, context.whole.standing_orders(game.number)

    def is_meant(name: str) -> bool:
        return name == giver or (context.caller is GAME_MASTER and units is not None)

    taken = held_orders.take_back(battle, units, lambda order: is_meant(order.player))
    texts = defaultdict[str, list[str]](list)
    for held in taken:
        texts[held.player].append(held_orders.spell(game, context.catalog.verbs, held))
    for key, order in sorted(standing.items()):
        is_hidden = order.secret and side is not None
        if is_meant(order.giver.name) and not is_hidden and (units is None or units.intersection(order.units)):
            owner = "" if order.secret else order.giver.name
            texts[owner].append(standing_order_text(context.catalog, standing.pop(key)))
    for text in _take_back_secret_orders(context, game, side, units):
        texts[giver].append(text)
    drafts = open_lines.drop(game.campaign, giver, game.number, units)
    _wait_again_for(context, game, {giver, *(order.player for order in taken)})
    if drafts or not texts:
        # Allies see each other's orders, but not their drafts.
        game.report(OrdersCancelled(drafts, audience=audiences.only(context.caller)))
    for name, own in texts.items():
        # A player is told of their orders that the game master cancels.
        audience = audiences.of_side(game, side) if name == giver else Audience((name,))
        game.report(OrdersCancelled(own, audience=audience))


@command("cancel when NUMBER", "cancel when 2", topic="Players", who=Who.PLAYER)
def cancel_standing_order(context: Interpreter, statement: st.Order) -> None:
    """Take back one standing order: by its number among yours in this battle, or by its words in quotes."""
    game, side = _own_battle(context, [], "cancel")
    standing, own = context.whole.standing_orders(game.number), cancellable_standing_orders(context, game.number)
    meant = context.scope.text_of(statement.subject)
    found = (key for number, (key, words) in enumerate(own.items(), 1) if meant in (str(number), words))
    if not (key := next(found, None)):
        problem = f"there is no such standing order: you have {len(own)} to take back"
        raise Refusal(problem, "orders lists them, oldest first")
    order = standing.pop(key)
    _wait_again_for(context, game, {order.giver.name})
    text = standing_order_text(context.catalog, order)
    audience = audiences.only(order.giver) if side is None and not order.secret else audiences.of_side(game, side)
    game.report(OrdersCancelled([text], audience=audience))


def cancellable_standing_orders(context: Interpreter, battle: int) -> dict[int, str]:
    """Return the words that `cancel when` takes for each standing order that the caller may take back, by its key."""
    standing, caller = sorted(context.whole.standing_orders(battle).items()), context.caller
    own = ((key, each) for key, each in standing if caller is GAME_MASTER or (each.giver == caller and not each.secret))
    texts = ((key, standing_order_text(context.catalog, each).removeprefix("when ")) for key, each in own)
    # The words stand in quotes, where neither a quote nor `@{` can be written.
    return {key: text.translate(TO_PLAIN).replace('"', "'").replace("@{", "{") for key, text in texts}


def _wait_again_for(context: Interpreter, game: Game, givers: set[str]) -> None:
    """Count as silent each of these players who has no order left."""
    standing = context.whole.standing_orders(game.number).values()
    still_ordering = {order.player for order in game.battle.held}
    still_ordering |= {order.giver.name for order in standing if not order.secret}
    orders.note_order(context, game.number)
    for name in givers - still_ordering:
        game.battle.readiness.pop(name, None)


def _take_back_secret_orders(
    context: Interpreter, game: Game, side: int | None, units: set[int] | None
) -> Iterator[str]:
    """Cancel a player's tactics and hiding that no clash has used, and yield a line for each."""
    for unit in with_secret_orders(game, side, context.caller.name) if side is not None else ():
        if units is None or unit.id in units:
            yield f"{unit.name}: {', '.join(game.book.secrets(game, unit))}"
            game.units[unit.id] = game.book.without_secrets(unit)


def with_secret_orders(game: Game, side: int, player: str) -> list[Unit]:
    """Return a player's sub units that have a tactic or hiding that no clash has used."""
    line = (game.units[member] for member in game.battle.sides[side].line)
    own = (unit for unit in line if players.player_of_unit(game, unit) == player)
    return [unit for unit in own if game.book.without_secrets(unit) is not unit]


@command("reopen", "reopen", topic="Players")
def reopen(context: Interpreter, statement: st.Order) -> None:
    """Let players change their orders after an undone round, which then gets new dice."""
    reopening.reopen(context.whole, _own_battle(context, [], "reopen")[0])


VERBS = [list_orders, ready, cancel, cancel_standing_order, list_receipts, reopen]
