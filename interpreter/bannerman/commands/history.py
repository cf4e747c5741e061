"""The `log`, `undo` and `redo` statements."""

import re
from itertools import takewhile

from msgspec import structs

from bannerman.engine import audiences, battles, checkpoints
from bannerman.engine.draft import GAME, SETTINGS, STREAM
from bannerman.engine.game import Game
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter
from bannerman.event import Audience, Event, Listing, Notice
from bannerman.events.field import BattleRoll, Combat, RulingApplied
from bannerman.events.record import DiceTakenBack
from bannerman.events.table import RuleChanged, Undone
from bannerman.language import statements as st
from bannerman.refusal import Mistake, Refusal
from bannerman.storage.event_log import EventLog
from bannerman.storage.history import Entry, History
from bannerman.text.names import fold

_ROLL_NUMBER = re.compile(r"[1-9]\d*\.[1-9]\d*")


def battle_list(game: Game, how_to_read_one: str) -> Listing:
    rows = [
        [str(number), f"week {battle.week}", battle.title, battles.state_of(game, battle)]
        for number, battle in sorted(game.campaign.battles.items())
    ]
    return Listing("Battles", rows, how_to_read_one if rows else "None has been fought yet.")


@command("log NUMBER", "log", Trait.LOOKS, who=Who.ANYONE)
def log(context: Interpreter, statement: st.Valued) -> None:
    """List the battles, show one battle again, or show one roll by its number, like 2.7."""
    if not statement.values:
        listing = battle_list(context.game, "log NUMBER shows one again.")
        context.meter.work += len(listing.rows)
        context.report(listing)
        return
    if context.calls.depth or not context.transaction or context.game.events is None:
        raise Mistake("log with a number must stand by itself", "take it out of the block or macro")
    written = statement.values[0].span.text
    is_a_roll = bool(_ROLL_NUMBER.fullmatch(written))
    if is_a_roll:
        number = context.current_battle() or 1
    else:
        number = context.whole_number(statement.values[0], "the number of a battle")
    battle = battles.numbered(context.game, number)
    logged = EventLog(context.transaction, context.catalog.events_record, keeps_undone_rounds=False).battle(number)
    seen = audiences.seen_by(context.speaker, audiences.resolve(logged, context.whole))
    context.game.events += _one_roll(seen, written, battle.title) if is_a_roll else seen


def _one_roll(events: list[Event], number: str, title: str) -> list[Event]:
    """Return the events of one numbered roll, and of what came of it."""
    places = {each.roll_number: place for place, each in enumerate(events) if isinstance(each, BattleRoll)}
    if number not in places:
        hint = f"its last roll is {[*places][-1]}" if places else "nothing has been rolled in it yet"
        raise Refusal(f"{title} has no roll {number}", hint)
    roll, *later = (each for each in events[places[number] :] if not isinstance(each, RulingApplied))
    # They belong to no battle, or a brief post would take them for a round that is being fought.
    quoted = (structs.replace(each, in_battle=0) for each in (roll, *takewhile(_is_an_outcome, later)))
    return [Notice(f"Roll {number} of {title}:", in_battle=roll.in_battle), *quoted]


def _is_an_outcome(event: Event) -> bool:
    return isinstance(event, Combat) and not (isinstance(event, BattleRoll) or event.strike())


@command("undo", "undo", Trait.STANDS_ALONE | Trait.REWINDS)
def undo(context: Interpreter, statement: st.Order) -> None:
    """Take back the last statement that changed the game or threw dice."""
    assert context.transaction
    _report_step(context, History(context.transaction).undo(), redo=False)


@command("redo", "redo", Trait.STANDS_ALONE | Trait.REWINDS)
def redo(context: Interpreter, statement: st.Order) -> None:
    """Put back what undo took back."""
    assert context.transaction
    entry = History(context.transaction).redo()
    # A player may have rolled since the undo, and those dice must not come again.
    before, stream = context.whole.stream, STREAM.decode(context.transaction.fetch(GAME, "dice"))
    if stream.key == before.key:
        stream.position = max(stream.position, before.position)
        stream.hidden_position = max(stream.hidden_position, before.hidden_position)
        context.transaction.write({(GAME, "dice"): STREAM.encode(stream)})
    _report_step(context, entry, redo=True)


def _report_step(context: Interpreter, entry: Entry, *, redo: bool) -> None:
    """Report an undo or a redo. The draft still holds the game as it was, and the transaction holds it as it is."""
    statement = re.sub(r"\A(?:answer .*\n)+", "", entry.script)
    position = STREAM.decode(context.draft.source.fetch(GAME, "dice")).position
    events = context.game.events
    assert events is not None and context.transaction
    log = EventLog(context.transaction, context.catalog.events_record)
    log.mark_undone(entry.rounds + entry.news, undone=not redo)
    audience = audiences.of_statement(secret=entry.secret, public=entry.public)
    events.append(Undone(statement, position, redo, in_battle=entry.battle, audience=audience))
    if context.whole.stream.seal and position < context.whole.stream.position:
        events.append(DiceTakenBack(position))
    if player := context.draft.players.get(fold(entry.speaker.removeprefix("as ").strip('"'))):
        notice = f"The game master has {'put back' if redo else 'taken back'} a statement of {player.name}'s: "
        own = statement.removeprefix(entry.speaker).strip(": ")
        events.append(Notice(notice + own, in_battle=entry.battle, audience=Audience((player.name,))))
    old, new = context.draft.settings, SETTINGS.decode(context.transaction.fetch(GAME, "settings"))
    if new.house_rules != old.house_rules and new.rulebook == old.rulebook:
        before, now = (library.cells_in_force(context.catalog, each.rulebook, each.house_rules) for each in (old, new))
        changes = {name: now.get(name, "none") for name in before | now if before.get(name) != now.get(name)}
        events.append(RuleChanged(changes, {name: before[name] for name in changes if name in before}, new.house_rules))


@command("undo round", "undo round", Trait.STANDS_ALONE | Trait.PUBLIC)
def undo_round(context: Interpreter, statement: st.Order) -> None:
    """Take back the current battle's last round, and everything done in that battle since."""
    if not (number := context.current_battle()):
        raise Refusal("no battle has begun", "undo takes back the last statement")
    checkpoints.undo_round(context.draft, context.game.at(number))


VERBS = [log, undo, redo, undo_round]
