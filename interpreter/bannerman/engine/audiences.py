"""Who sees an event. This is the only place that decides it.

`mark` gives an event its audience as it happens, and that is what is stored. `resolve` turns the audience into
names when the event is read, so that it follows the players of that day. `seen_by` then picks one reader's share.
"""

from collections.abc import Iterable, Sequence
from functools import cache, partial

from msgspec import structs

from bannerman.engine import names, players
from bannerman.engine.draft import Draft
from bannerman.engine.game import Force, Game, Selection
from bannerman.engine.roster import OUT_OF_THE_WAR
from bannerman.engine.state import Commander, Speaker, StandingOrder
from bannerman.event import Audience, Event, Notice
from bannerman.events.table import Undone
from bannerman.language.keywords import BLIND_ROLLS, HIDDEN_ROLLS, WHISPERS
from bannerman.text.names import fold

GAME_MASTER_ALONE = Audience()


def only(speaker: Speaker) -> Audience:
    return Audience((speaker.name,) if speaker.role == "player" else ())


def of_side(game: Game, side: int | None) -> Audience:
    return Audience(armies=() if side is None else tuple(game.campaign.battles[game.number].sides[side].armies))


def of_chat(draft: Draft, speaker: Speaker, command: str, to: Sequence[str] = ()) -> Audience | None:
    """Return who sees a whisper or a hidden roll, or None for open chat.

    A whisper is for its sender and addressees, and a hidden roll for its roller, unless it is blind.
    """
    if command in BLIND_ROLLS:
        return GAME_MASTER_ALONE
    if command not in (*HIDDEN_ROLLS, *WHISPERS):
        return None
    addressees = (player.name for name in to if (player := players.addressee(draft, name)))
    return Audience(tuple(dict.fromkeys([*only(speaker).players, *addressees])))


def of_statement(*, secret: bool, public: bool) -> Audience | None:
    """Return who may read the text of a statement that is undone, or None for everyone."""
    return GAME_MASTER_ALONE if secret else None if public else Audience(once_there_are_players=True)


def narrower(one: Audience | None, other: Audience | None) -> Audience | None:
    """Return the named players who are in both audiences. None stands for everyone."""
    if one is None or other is None:
        return other if one is None else one
    return Audience(tuple(name for name in one.players if name in other.players))


def of_standing_order(game: Game, order: StandingOrder) -> Audience:
    return of_side(game, None if order.secret else order.side)


def mark(event: Event, owner: int, game: Game, speaker: Speaker, secrets_read: Audience | None) -> None:
    """Give an event the audience that its privacy calls for.

    `game` is the whole game, and `secrets_read` says who may know all that the statement has read so far.
    """
    match event.privacy:
        case "game master":
            event.audience = GAME_MASTER_ALONE
        case "speaker":
            event.speaker = _shown_as(speaker)
            event.audience = narrower(event.audience, secrets_read)
        case "asker" if event.audience is None:
            event.audience = narrower(only(speaker), secrets_read) if speaker.role == "player" else secrets_read
        case "side":
            forces = (names.as_force(game, each) for each in _subjects(event, owner, game))
            event.audience = Audience(armies=tuple(army for force in forces for army in _with_allies(game, force)))
        case "army" if not _is_in_the_open(things := _subjects(event, owner, game), game):
            armies = {thing.formation.army for thing in things if isinstance(thing, Selection)}
            event.audience = Audience(armies=tuple(sorted(armies)), once_there_are_players=True)


def _shown_as(speaker: Speaker) -> str:
    if speaker.role == "guest":
        return f'Guest "{speaker.name}"' if speaker.name else "A guest"
    return speaker.name


def _subjects(event: Event, owner: int, game: Game) -> list[Force | Commander]:
    return [names.lookup(game, name, rank=lambda each: names.owner(game, each) == owner) for name in event.subjects()]


def _with_allies(game: Game, force: Force) -> list[int]:
    commitment = game.campaign.commitments.get(force.formation.army)
    if commitment and all(game.battle_of(unit) or unit.status in OUT_OF_THE_WAR for unit in force.units):
        return game.campaign.battles[commitment.battle].sides[commitment.side].armies
    return [force.formation.army]


def _is_in_the_open(things: list[Force | Commander], game: Game) -> bool:
    """Whether all of these stand on a field."""
    return bool(things) and all(
        thing.id in game.campaign.commitments
        if isinstance(thing, Commander)
        else thing.units and all(map(game.battle_of, thing.units))
        for thing in things
    )


def resolve(events: Iterable[Event], draft: Draft) -> list[Event]:
    """Turn each event's audience into the names of the players who see it today."""
    in_army = cache(partial(players.in_army, draft.campaign))
    resolved: list[Event] = []
    for event in events:
        if (audience := event.audience) is not None:
            event.audience = None
            event.secret = draft.settings.has_players or not audience.once_there_are_players
            readers = {*audience.players, *(name for army in audience.armies for name in in_army(army))}
            event.seen_by = tuple(sorted(readers, key=fold))
        if isinstance(event, Undone) and event.secret:
            # Everyone is told that something was taken back, as it moves the dice.
            resolved.append(structs.replace(event, statement="", secret=False))
            texts = event.statement.splitlines()[:1]
            resolved += (Notice(f"It was: {text}", secret=True, in_battle=event.in_battle) for text in texts)
        else:
            resolved.append(event)
    return resolved


def seen_by(reader: Speaker, events: Iterable[Event]) -> list[Event]:
    """Return the events that one reader may see. They must have been resolved."""
    name = fold(reader.name) if reader.role == "player" else ""
    shown, saw_the_last = [], False
    for event in events:
        sees = reader.role == "game master" or not event.secret or name in map(fold, event.seen_by)
        if sees and not (event.stand_in and saw_the_last):
            shown.append(structs.replace(event, stand_in=False) if event.stand_in else event)
        saw_the_last = sees
    return shown
