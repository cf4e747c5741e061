"""Taking back a statement or a block whose failure must not stop the game."""

from collections.abc import Iterator
from contextlib import contextmanager

from bannerman.engine import checkpoints
from bannerman.engine.verbs import Trait, Verb
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.table import Rolled
from bannerman.language.errors import ScriptError
from bannerman.refusal import Refusal

_VALUES = ("variables", "macros", "recurring", "tracked")
_TROOPS = ("units", "formations", "commanders", "names", "declared", "battles", "commitments", "tracked")


@contextmanager
def watching(context: Interpreter, verb: Verb) -> Iterator[None]:
    """A statement that fails must leave no troops half changed. What it changes outside its battle, in the middle
    of a round, must go back with that round."""
    must_be_noted = context.whole_game.events is not None
    kinds: tuple[str, ...] = ()
    if not context.mid_round:
        # A weekly event is outside every battle, except for the rounds that it fights.
        may_change_troops = verb.changes_troops or (verb.is_an_order and Trait.PLAYS not in verb.traits)
        kinds = _TROOPS if may_change_troops and context.whole.campaign.open_battles else ()
    elif verb.changes_troops:
        kinds = _TROOPS
    elif must_be_noted and Trait.DEFINES in verb.traits:
        kinds = _VALUES
    if not kinds:
        yield
        return
    events = context.whole_game.events or []
    earlier, first_event, context.trace.acted_in = context.whole.changes(kinds), len(events), 0
    context.meter.work += len(earlier)
    try:
        yield
    except (Refusal, ScriptError):
        context.whole.roll_back(earlier, kinds)
        events[first_event:] = [event for event in events[first_event:] if isinstance(event, Rolled)]
        raise
    if must_be_noted and (not context.mid_round or context.trace.acted_in != context.mid_round):
        checkpoints.note_changes(context.whole, context.mid_round, earlier, context.whole.changes(kinds))


@contextmanager
def rollback_on_failure(context: Interpreter) -> Iterator[None]:
    """Take back all that a block has changed and reported, if it fails. Its dice stay thrown."""
    whole, events, focuses = context.whole, context.whole_game.events or [], context.focuses
    earlier, first_event, position, book = whole.changes(), len(events), whole.stream.position, whole.book
    checkpoint = checkpoints.latest(whole, whole.campaign.battles[context.mid_round]) if context.mid_round else None
    changes_noted = len(checkpoint.outside) if checkpoint else 0
    context.meter.work += len(earlier)
    try:
        yield
    except (ScriptError, RecursionError):
        if whole.book is not book:
            whole.change_rulebook(book.name)
        # The dice of the round that is being fought are written to its checkpoint.
        whole.roll_back(earlier, but=("checkpoints",) if context.mid_round else ())
        if checkpoint:
            del checkpoint.outside[changes_noted:]
        context.reload_rules()
        context.focuses = focuses
        del events[first_event:]
        context.account_for_dice(position, first_event)
        raise
