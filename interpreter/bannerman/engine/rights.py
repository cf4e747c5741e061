"""Who may do what. Every right is decided here."""

from collections.abc import Sequence

from msgspec import structs

from bannerman.engine import players
from bannerman.engine.game import Force, Game
from bannerman.engine.state import GAME_MASTER, Commander, Formation, SavedMacro, Settings, Speaker
from bannerman.engine.verbs import Who
from bannerman.refusal import Forbidden
from bannerman.text.names import fold

_ASK = "ask the game master to do it"
_TRUST_HINT = "if you have read the paste and want this, add --trust"


def may(speaker: Speaker, who: Who, settings: Settings) -> bool:
    if speaker.role == "game master" or who is Who.ANYONE:
        return True
    if speaker.role == "player":
        return who in (Who.COMMANDER, Who.AUTHOR, Who.PLAYER)
    return who in (Who.HOST, Who.COMMANDER, Who.AUTHOR) and not settings.has_players


def require(speaker: Speaker, who: Who, settings: Settings, what: str) -> None:
    """Refuse a speaker who may not do something. `what` follows "cannot" in the message, as in `use seed`."""
    if may(speaker, who, settings):
        return
    players_may = who in (Who.COMMANDER, Who.AUTHOR, Who.PLAYER)
    problem = f"{called(speaker)} cannot {what}: only {'a player or ' * players_may}the game master can"
    raise Forbidden(problem, _hint(speaker, settings))


def _hint(speaker: Speaker, settings: Settings) -> str:
    if speaker.role == "player":
        return _ASK
    if not settings.has_players:
        return _TRUST_HINT
    if speaker.name:
        return f'if this is a player, the game master can write player NAME aka "{speaker.name}"'
    return "to say who speaks, add --as NAME; for the game master's own text, add --trust"


def called(speaker: Speaker) -> str:
    return speaker.name or {"guest": "pasted text"}.get(speaker.role, "the game master")


def commands(game: Game, speaker: Speaker, settings: Settings, formation: Formation) -> bool:
    if speaker.role == "player":
        return players.player_of(game, formation) == speaker.name
    return may(speaker, Who.COMMANDER, settings)


def require_command(game: Game, speaker: Speaker, settings: Settings, name: str, formation: Formation) -> None:
    if not commands(game, speaker, settings, formation):
        player = players.player_of(game, formation)
        problem = f"{called(speaker)} cannot order {name}: {player or 'the game master'} plays it"
        raise Forbidden(
            problem, _hint(speaker, settings) if speaker.role == "guest" else "orders lists what you have given"
        )


def require_may_answer(game: Game, speaker: Speaker, settings: Settings) -> None:
    """Refuse an answer to a pause that waits for somebody else."""
    if question := game.encounter.question:
        player = players.asked(game, question)
        if not (player == speaker.name if speaker.role == "player" else may(speaker, Who.COMMANDER, settings)):
            waits_for = f"{player or 'the game master'} ({question.army})"
            problem = f"{called(speaker)} cannot answer: the fighting is paused for {waits_for} to choose"
            raise Forbidden(problem, _hint(speaker, settings) if speaker.role == "guest" else "wait for their answer")


def own_part(game: Game, speaker: Speaker, settings: Settings, force: Force) -> Force:
    """Return as much of a formation as the speaker commands. Refuse if that is nothing."""
    if speaker.role == "game master":
        return force
    own = [unit for unit in force.units if commands(game, speaker, settings, game.formations[unit.formation])]
    if not own:
        holder = game.formations[force.units[0].formation] if force.units else force.formation
        require_command(game, speaker, settings, force.name, holder)
    return structs.replace(force, units=own)


def for_macro(caller: Speaker, macro: SavedMacro) -> Speaker:
    """Return whose rights a macro runs with: its caller's, and never more than its author's, unless it is allowed."""
    if macro.allowed:
        return GAME_MASTER
    return macro.author if macro.author.role == "guest" and caller.role != "guest" else caller


def may_read(reader: Speaker, macro: SavedMacro) -> bool:
    """Whether a reader may see a macro's source."""
    return reader.role == "game master" or macro.author == reader or macro.is_shared


def may_call(macro: SavedMacro, settings: Settings) -> bool:
    """Whether a macro that is no player's own exists for players and guests."""
    return macro.is_shared or macro.allowed or macro.author.role == "guest" or not settings.has_players


def require_own_argument(game: Game, caller: Speaker, settings: Settings, thing: Force | Commander) -> None:
    """Refuse to hand somebody else's troops to an allowed macro, which has the game master's rights."""
    if isinstance(thing, Commander):
        holders = [each for each in game.formations.values() if each.leader == thing.id]
    else:
        holders = [thing.formation]
    if not (may(caller, Who.HOST, settings) or any(commands(game, caller, settings, each) for each in holders)):
        hint = "to allow anybody's troops here, the game master can write any before the macro's parameter"
        raise Forbidden(f"{called(caller)} can name only their own troops here, and {thing.name} is not theirs", hint)


def own_key(speaker: Speaker, name: str) -> str:
    """Return the key of a speaker's variable or macro. A guest's stand among the game master's."""
    return f"{speaker.key}:{fold(name)}" if speaker.role == "player" else fold(name)


def require_may_define(speaker: Speaker, name: str, *, taken: bool) -> None:
    """Refuse a guest a name that is `taken` by a variable or a macro of the game master's."""
    if speaker.role == "guest" and taken:
        raise Forbidden(f'{called(speaker)} cannot change "{name}": it is the game master\'s', _TRUST_HINT)


def require_own_muster(game: Game, speaker: Speaker, settings: Settings, forces: Sequence[Force]) -> None:
    """Refuse a split or a merge unless the speaker plays the troops, and both armies if there are two."""
    for force in forces:
        require_command(game, speaker, settings, force.name, force.formation)
    armies = {force.formation.army for force in forces}
    for army in (game.formations[number] for number in sorted(armies) if len(armies) > 1):
        require_command(game, speaker, settings, army.name, army)


def require_between_battles(speaker: Speaker, battle: int, verb: str) -> None:
    if battle and speaker.role == "player":
        raise Forbidden(f"{speaker.name} cannot give {verb} until the battle is over: only the game master can", _ASK)
