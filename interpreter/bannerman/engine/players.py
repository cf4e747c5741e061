"""Which player plays which troops, and whom a round waits for."""

from collections.abc import Iterable

from bannerman.engine import names, open_lines
from bannerman.engine.draft import Draft
from bannerman.engine.game import Game
from bannerman.engine.state import Battle, Campaign, Formation, OpenLine, Player, Scene, Side, Unit
from bannerman.events.field import Question
from bannerman.refusal import Refusal, UnknownName
from bannerman.text.english import listed
from bannerman.text.names import fold, typed
from bannerman.text.spelling import suggest


def player_of(game: Game, formation: Formation) -> str:
    """Return a formation's own player, or else its army's, or an empty name."""
    return formation.player or game.formations[formation.army].player


def player_of_unit(game: Game, unit: Unit) -> str:
    return player_of(game, game.formations[unit.formation])


def asked(game: Game, question: Question | None) -> str:
    """Return the player who must answer a question, with "" for the game master, or if there is no question."""
    return player_of_unit(game, names.as_force(game, names.lookup(game, question.unit)).units[0]) if question else ""


def question_for(game: Game, player: str) -> Question | None:
    """Return the first pause that waits for this player, in a battle or outside one."""
    fights = (game.at(number) for number in (*battles_of(game.campaign, player), 0))
    questions = ((each, each.encounter.question) for each in fights)
    return next((question for fight, question in questions if question and asked(fight, question) == player), None)


def in_army(campaign: Campaign, army: int) -> set[str]:
    """Return the players of an army, and of any part of it."""
    formation = campaign.formations.get(army)
    parts = [formation, *(campaign.formations[number] for number in formation.attached)] if formation else []
    return {part.player for part in parts} - {""}


def on_side(campaign: Campaign, side: Side) -> set[str]:
    return {name for army in side.armies for name in in_army(campaign, army)}


def side_of(campaign: Campaign, battle: Battle[Scene], player: str) -> int | None:
    return next((index for index, side in enumerate(battle.sides) if player in on_side(campaign, side)), None)


def in_battle(game: Game) -> bool:
    """Whether anything in this battle has a player, which is when its orders are held."""
    return game.in_battle and any(on_side(game.campaign, side) for side in game.battle.sides)


def battles_of(campaign: Campaign, player: str) -> list[int]:
    return [
        number
        for number in sorted(campaign.open_battles)
        if side_of(campaign, campaign.battles[number], player) is not None
    ]


def lines_in(campaign: Campaign, player: str, battle: int) -> dict[int, OpenLine]:
    """Return the open lines on a player's receipt for one battle, or all their lines if they are not in it."""
    own, lines = battles_of(campaign, player), open_lines.of_player(campaign, player)
    if battle not in own:
        return lines
    return {key: line for key, line in lines.items() if min(line.rounds.keys() & own, default=own[0]) == battle}


def fielded(game: Game) -> dict[int, str]:
    """Return the player of each formation that has something on the field, with "" for the game master."""
    members = (member for side in game.battle.sides for member in (*side.line, *side.roving))
    formations = dict.fromkeys(game.units[member].formation for member in members)
    return {number: player_of(game, game.formations[number]) for number in formations}


def silent(game: Game) -> list[str]:
    """List the players on the field who have not been heard from this round, or who have a line to settle."""
    if not in_battle(game):
        return []
    heard_from = game.battle.readiness.keys() - open_lines.writers_waited_for(game)
    return sorted({*fielded(game).values()} - {"", *heard_from}, key=fold)


def not_ready(game: Game) -> list[str]:
    """List those who have not said `ready`. The game master, as "", counts as the player of whatever has none."""
    ready = {name for name, state in game.battle.readiness.items() if state == "ready"}
    return sorted({*fielded(game).values()} - (ready - open_lines.writers_waited_for(game)), key=fold)


def require_one_side_each(game: Game, armies: Iterable[int]) -> None:
    """Refuse to let one player be on both sides of any open battle of these armies."""
    campaign = game.campaign
    for number in {campaign.commitments[army].battle for army in armies if army in campaign.commitments}:
        first, second = (on_side(campaign, side) for side in campaign.battles[number].sides)
        if both := sorted(first & second):
            problem = f"{listed(both)} would be on both sides of {campaign.battles[number].title}"
            raise Refusal(problem, "give one side's troops to another player")


def named(draft: Draft, name: str) -> Player:
    if player := draft.players.get(fold(name)):
        return player
    known = sorted(each.name for each in draft.players.values())
    hint = (
        f"the players are {listed(known, most=12)}" if known else f"declare them first: player {typed(name)} plays ARMY"
    )
    raise UnknownName(name, f'no player is called "{name}"', suggest(name, known, hint))


def addressee(draft: Draft, name: str) -> Player | None:
    """Return the player whom a whisper is for. People write `@Bob` out of habit."""
    return known_in_chat_as(draft, name) or known_in_chat_as(draft, name.removeprefix("@"))


def means_the_game_master(draft: Draft, name: str) -> bool:
    """Whether a whisper to this name is for the game master."""
    return fold(name) in ("gm", "dm", "gamemaster", "game master", *map(fold, draft.settings.gamemaster_aliases))


def known_in_chat_as(draft: Draft, name: str) -> Player | None:
    wanted = fold(name)
    return draft.players.get(wanted) or next(
        (each for each in draft.players.values() if wanted in map(fold, each.aliases)), None
    )
