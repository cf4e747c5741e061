"""Finding the battle that a statement means, and keeping each army and commander to one battle."""

from collections.abc import Iterable

from bannerman.engine import players
from bannerman.engine.game import Force, Game
from bannerman.engine.state import Battle, Commander, Commitment, Formation, Scene, Speaker
from bannerman.events.field import Question
from bannerman.refusal import Refusal
from bannerman.text.english import counted, listed
from bannerman.text.names import fold
from bannerman.text.spelling import suggest

_MOST_LISTED = 8


def open_battles(game: Game) -> list[Battle[Scene]]:
    return [game.campaign.battles[number] for number in sorted(game.campaign.open_battles)]


def numbered(game: Game, number: int) -> Battle[Scene]:
    fought = game.campaign.counters.battles
    if not 1 <= number <= fought:
        raise Refusal(f"there is no battle {number}", f"the log has {counted(fought, 'battle')}")
    return game.campaign.battles[number]


def at_place(game: Game, place: str) -> Battle[Scene]:
    """Return the open battle at a place, or else the latest there."""
    here = [battle for battle in open_battles(game) if fold(battle.place) == fold(place)]
    if len(here) > 1:
        raise Refusal(f'several battles are open at "{place}": {_listed(here)}', "choose one by its number")
    battles = here or [battle for _, battle in sorted(game.campaign.battles.items())]
    for battle in reversed(battles):
        if fold(battle.place) == fold(place):
            return battle
    hint = suggest(place, filter(None, (battle.place for battle in battles)), "battles lists those that are open")
    raise Refusal(f'no battle has been fought at "{place}"', hint)


def current(game: Game, chosen: int, speaker: Speaker) -> int:
    """Return the number of the battle that was chosen, or else the only open one, or else the latest, or 0.

    A player need choose only among the battles that they are in.
    """
    campaign = game.campaign
    if 0 < chosen <= campaign.counters.battles:
        return chosen
    own = players.battles_of(campaign, speaker.name) if speaker.role == "player" else []
    numbers = own or sorted(campaign.open_battles)
    if len(numbers) > 1:
        which = _listed([campaign.battles[number] for number in numbers])
        raise UnclearBattle(f"several battles are open: {which}", f"say which first, like battle {numbers[0]}")
    return numbers[0] if numbers else campaign.counters.battles


class UnclearBattle(Refusal):
    """Several battles are open, and none has been chosen."""


def _listed(battles: list[Battle[Scene]]) -> str:
    return listed((f"{battle.number} ({battle.title})" for battle in battles), most=_MOST_LISTED)


def battle_among(game: Game, forces: Iterable[Force]) -> int:
    """Return the open battle of the first of these forces that is in one, or 0."""
    for force in forces:
        commitment = game.campaign.commitments.get(force.formation.army)
        if commitment and (force.is_army or any(unit.battle == commitment.battle for unit in force.units)):
            return commitment.battle
    return 0


def require_not_paused(game: Game, forces: Iterable[Force], verb: str) -> None:
    """Refuse a verb while its battle is paused, or while any of its troops are in a paused contest."""
    contest = game.campaign.contest
    if contest.question and any(unit.id in contest.contestants for force in forces for unit in force.units):
        raise paused(game, contest.question, verb)
    if game.number and game.encounter.question:
        raise paused(game, game.encounter.question, verb)


def who_must_answer(game: Game, question: Question) -> str:
    return question.addressee(players.asked(game, question))


def paused(game: Game, question: Question, verb: str) -> Refusal:
    problem = f"the fighting is paused for {who_must_answer(game, question)} to choose, so {verb} must wait"
    return Refusal(problem, f"answer {listed(question.answers, 'or')} first")


def require_uncommitted(game: Game, who: Formation | Commander) -> None:
    if commitment := game.campaign.commitments.get(who.id):
        battle = game.campaign.battles[commitment.battle]
        problem = f"{who.name} is already in an open battle: {battle.number} ({battle.title})"
        raise Refusal(problem, "nobody fights in two at once; finish that one with fight, or retreat")


def require_free_to_join(game: Game, who: Formation | Commander, side: int) -> None:
    commitment = game.campaign.commitments.get(who.id)
    if not commitment or commitment.battle != game.number:
        require_uncommitted(game, who)
    elif commitment.side != side:
        hint = "give one side another leader" if isinstance(who, Commander) else "name a friend on its own side"
        raise Refusal(f"{who.name} would be on both sides of the battle", hint)


def commit(game: Game, who: Formation | Commander, side: int) -> None:
    """Keep an army or a commander to one side of this battle, until it ends."""
    require_free_to_join(game, who, side)
    if who.id not in game.campaign.commitments:
        game.campaign.commitments[who.id] = Commitment(game.number, side)
        game.battle.committed.append(who.id)


def waiting_for(game: Game) -> str:
    """Say who or what holds up this fight."""
    if asked := game.encounter.question:
        return f"{who_must_answer(game, asked)} to answer {listed(asked.answers, 'or')}"
    return listed(players.silent(game)) or ("the round" if players.in_battle(game) else "orders")


def state_of(game: Game, battle: Battle[Scene]) -> str:
    """Say what an open battle waits for, or how it ended."""
    if battle.over:
        result = "a draw" if battle.winner is None else f"won by {listed(battle.sides[battle.winner].names)}"
        return result + (f", {counted(battle.rounds_begun, 'round')}" if battle.rounds_begun else "")
    return f"round {battle.round}, waiting for {waiting_for(game.at(battle.number))}"
