"""Adding and removing players, speaking as them, and sharing with them."""

import re
from collections import defaultdict
from collections.abc import Container
from functools import partial

from bannerman import limits
from bannerman.engine import audiences, battles, held_orders, open_lines, players, rights, seats, tracked
from bannerman.engine.state import GAME_MASTER, GUEST, Formation, HeldOrder, Player, Speaker, Variable
from bannerman.engine.verbs import Trait, Who, command, compiled
from bannerman.evaluator.blocks import Jump, Step
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import all_macros, standing_order_text
from bannerman.event import Notice
from bannerman.events.players import Advisory, Delegated, OrdersCancelled, PlayerDeclared, PlayerLeft
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, pointing_at
from bannerman.language.source import Span
from bannerman.refusal import Mistake, Refusal, UnknownName
from bannerman.text.english import listed
from bannerman.text.names import fold
from bannerman.text.spelling import suggest

_GUEST = "guest"
NO_PLAYERS_NAMES = ("", "none", "gm", "game master", "spectators", _GUEST)
_MOST_DIGITS_IN_AN_ID = 20


def _player_name(context: Interpreter, name: st.Name) -> str:
    text = " ".join(context.scope.text_of(name).split())
    if fold(text) in NO_PLAYERS_NAMES or re.search('[":]', fold(text)) or len(text) > limits.NAME_CHARACTERS:
        hint = "choose another, with no colon or quotes"
        raise ScriptError(f'"{text}" cannot be the name of a player', name.span, hint)
    return text


def _player(context: Interpreter, name: st.Name) -> Player:
    with pointing_at(name.span):
        return players.named(context.scope.draft, context.scope.text_of(name))


def _declared(context: Interpreter, name: st.Name) -> Player:
    """Return the player with this name, who is added if they are new."""
    text = _player_name(context, name)
    if fold(text) not in context.whole.players:
        _require_unclaimed(context, text, None, name.span)
        context.whole.players[fold(text)] = Player(text)
        context.whole.settings.has_players = True
    return context.whole.players[fold(text)]


def _require_unclaimed(context: Interpreter, alias: str, claimant: Player | None, span: Span) -> None:
    """Refuse a name in chat that the game master, or another player than the claimant, already has."""
    holder = players.known_in_chat_as(context.whole, alias)
    is_the_game_masters = fold(alias) in map(fold, context.whole.settings.gamemaster_aliases)
    if (holder and holder is not claimant) or is_the_game_masters:
        problem = f'"{alias}" already stands for {holder.name if holder else "the game master"}'
        raise ScriptError(problem, span, "a name in chat can stand for only one person")


def _whole_formation(context: Interpreter, name: st.Name) -> Formation:
    force = context.scope.formation(name)
    if not force.whole:
        raise ScriptError(f"{force.name} is a numbered sub unit", name.span, "make it a unit first: unit NAME from …")
    return force.formation


@command("player NAME plays FORMATIONS", "player Alice plays Stark", topic="Players")
def declare(context: Interpreter, statement: st.Order) -> None:
    """Add a player, or give a player more troops to command."""
    player, game = _declared(context, statement.subject), context.game
    formations = [_whole_formation(context, name) for name in statement.names[1:] if name]
    former = sorted({each.player for each in formations} - {"", player.name})
    for formation in formations:
        formation.player = player.name
    players.require_one_side_each(game, (formation.army for formation in formations))
    plays = (each.name if each.kind == "army" else f"part of {game.formations[each.army].name}" for each in formations)
    game.report(PlayerDeclared(player.name, list(dict.fromkeys(plays)), former))
    _drop_orders_of_former_players(context)


def _is_given_by(player: str, order: HeldOrder) -> bool:
    return order.player == player


def _drop_orders_of_former_players(context: Interpreter) -> None:
    """Drop the held and standing orders whose giver no longer commands their troops, and tell their side."""
    for battle in battles.open_battles(context.game):
        game, dropped = context.game.at(battle.number), defaultdict[int | None, list[str]](list)
        for giver in sorted({order.player for order in battle.held} - {""}):
            deployed = (member for side in battle.sides for member in side.deployed)
            lost = {member for member in deployed if players.player_of_unit(game, game.units[member]) != giver}
            for held in held_orders.take_back(battle, lost, partial(_is_given_by, giver)):
                dropped[held.side].append(held_orders.spell(game, context.catalog.verbs, held))
        standing = context.whole.standing_orders(battle.number)
        for key, order in list(standing.items()):
            if order.giver.role == "player" and players.side_of(game.campaign, battle, order.giver.name) != order.side:
                text = standing_order_text(context.catalog, standing.pop(key))
                dropped[None if order.secret else order.side].append(text)
        for side, texts in dropped.items():
            game.report(OrdersCancelled(texts, audience=audiences.of_side(game, side)))
        present = players.on_side(game.campaign, battle.sides[0]) | players.on_side(game.campaign, battle.sides[1])
        battle.readiness = {name: state for name, state in battle.readiness.items() if name in {"", *present}}


@command('player NAME aka "TEXT"', 'player Alice aka "alice_77"', key="player aka", topic="Players")
def add_aliases(context: Interpreter, statement: st.Order) -> None:
    """Say which names a player uses in chat."""
    player = _declared(context, statement.subject)
    for name in filter(None, statement.names[1:]):
        _require_unclaimed(context, alias := context.scope.text_of(name), player, name.span)
        player.aliases += [] if alias in player.aliases else [alias]
    context.report(Advisory(f"In chat, {player.name} is also {listed(player.aliases)}."))


@command("player NAME discord ID", "player Alice discord 80351110224678912", key="player discord", topic="Players")
def set_account(context: Interpreter, statement: st.Order) -> None:
    """Link a player to their Discord account."""
    player, account = _declared(context, statement.subject), str(statement.names[1] and statement.names[1].text)
    if len(account) > _MOST_DIGITS_IN_AN_ID:
        raise Mistake("this is too long for a Discord ID", "in Discord, right-click the user and choose Copy User ID")
    seats.link(context.whole, player, "discord", str(int(account)))
    context.report(Advisory(f"{player.name}'s Discord account is {account}."))


@command("player NAME leaves", "player Alice leaves", key="player leaves", topic="Players")
def leave(context: Interpreter, statement: st.Order) -> None:
    """Remove a player; their troops go back to the game master."""
    player = _player(context, statement.subject)
    for formation in context.game.formations.values():
        formation.player = "" if formation.player == player.name else formation.player
    del context.whole.players[fold(player.name)]
    seats.unlink_all(context.whole, player)
    open_lines.drop(context.whole.campaign, player.name)
    context.game.report(PlayerLeft(player.name))
    _drop_orders_of_former_players(context)


@command('gamemaster aka "TEXT"', 'gamemaster aka "Mara"', topic="Players")
def add_own_aliases(context: Interpreter, statement: st.Order) -> None:
    """Say which names you use in chat, so that a paste with --trust knows your lines."""
    aliases = context.whole.settings.gamemaster_aliases
    for name in filter(None, statement.names):
        if fold(alias := context.scope.text_of(name)) not in map(fold, aliases):
            _require_unclaimed(context, alias, None, name.span)
            aliases.append(alias)
    context.report(Advisory(f"In chat, the game master is {listed(aliases)}."))


@command("delegate UNIT to PLAYER", "delegate Vanguard to Alice", Trait.GRAVE, topic="Players", who=Who.PLAYER)
def delegate(context: Interpreter, statement: st.Order) -> None:
    """Hand a unit to another player, or take it back, between battles."""
    assert statement.names[1]
    game, formation = context.game, _whole_formation(context, statement.subject)
    army, player = game.formations[formation.army], _player(context, statement.names[1])
    rights.require_command(game, context.speaker, context.whole.settings, army.name, army)
    if formation is army:
        problem = f"{army.name} is an army, and only a named unit can be delegated"
        raise Mistake(problem, "the game master gives out armies")
    if army.id in game.campaign.commitments:
        problem = f"{army.name} is in an open battle, and units are delegated between battles"
        raise Refusal(problem, "finish the battle first")
    is_new = player.name not in players.in_army(game.campaign, army.id)
    formation.player = "" if player.name == army.player else player.name
    game.report(Delegated(formation.name, player.name, army.name if is_new else ""), army.id)


@command("allow NAME", "allow volley", topic="Players")
def allow(context: Interpreter, statement: st.Order) -> None:
    """Let players run one of your macros, even if it does what only you may do.

    For anything but a macro, it does what `share` does.
    """
    name, kind = _thing_to_share(context, statement)
    if kind != "macro":
        _share(context, name, kind)
        return
    macro = context.whole.macros[name]
    macro.author, macro.allowed = GAME_MASTER, True
    context.report(Notice(f"Anyone may call /{name}, with the game master's rights."))


@command("share NAME", "share volley", topic="Players")
def share(context: Interpreter, statement: st.Order) -> None:
    """Let everybody read a variable, macro, table or tracked value."""
    _share(context, *_thing_to_share(context, statement))


def _share(context: Interpreter, name: str, kind: str) -> None:
    whole = context.whole
    if kind == "macro":
        whole.macros[name].sharing = "shared"
        context.report(Notice(f"Everyone may read and call /{name}."))
    elif kind == "variable":
        # A macro may share a variable each time that it sets it, and that is news only once.
        if not (context.calls.depth and whole.variables[name].allowed):
            context.report(Notice(f"Everyone may read @{name}."))
        whole.variables[name] = Variable(whole.variables[name].slot, allowed=True)
    else:
        tracked.share(whole, name)
        context.report(Notice(f"Everyone may read everybody's {name}."))


def _thing_to_share(context: Interpreter, statement: st.Order) -> tuple[str, str]:
    """Return the folded name that `share` or `allow` gives, and whether it is a variable, macro or tracked value."""
    name, whole = fold(context.scope.text_of(statement.subject).removeprefix("@")), context.whole
    tables: dict[str, Container[str]] = {
        "variable": whole.variables,
        "macro": whole.macros,
        "tracked value": tracked.names_for(whole),
    }
    kinds = [kind for kind, table in tables.items() if name in table]
    if statement.verb == "allow" and len(kinds) > 1 and "tracked value" in kinds:
        kinds.remove("tracked value")
    if len(kinds) > 1:
        problem = f'"{name}" is both a {kinds[0]} and a {kinds[1]}'
        raise Mistake(problem, "rename one, so that only the one you mean is shared")
    if not kinds:
        known = [*context.scope.variable_names(), *tracked.names_for(whole)]
        known += (each.name for each in all_macros(context))
        problem = f'no variable, macro, table or tracked value is called "{name}"'
        raise UnknownName(name, problem, suggest(name, known, "define it first"))
    return name, kinds[0]


def speaker_of(context: Interpreter, statement: st.As) -> Speaker:
    is_guest = fold(context.scope.text_of(statement.speaker)) == _GUEST
    return GUEST if is_guest else Speaker("player", _player(context, statement.speaker).name)


@compiled("as NAME: STATEMENT", "as Alice: status", topic="Players", who=Who.GAME_MASTER)
def speak_as(statement: st.As, catalog: Catalog) -> Step:
    """Give a statement as a player or as guest, with only their rights and their knowledge."""
    return partial(_speak_as, statement)


def _speak_as(statement: st.As, context: Interpreter) -> Jump:
    speaker, outer = speaker_of(context, statement), (context.options.message.own_dialect, context.scope.secrets_read)
    try:
        with context.speaking(speaker), context.local_values(context.scope.copy_of_locals()):
            return context.run_block(statement.body)
    finally:
        context.options.message.own_dialect, context.scope.secrets_read = outer


VERBS = [declare, add_aliases, set_account, leave, add_own_aliases, delegate, allow, share, speak_as]
