"""Taking back a statement or a block whose failure must not stop the game."""

from collections.abc import Iterator
from contextlib import contextmanager

from bannerman.engine import checkpoints
from bannerman.engine.verbs import Trait, Verb, Who
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.table import Rolled
from bannerman.language.errors import ScriptError
from bannerman.refusal import Refusal
from bannerman.storage.journal import Journal
from bannerman.storage.records import overwrite

_VALUES = ("variables", "macros", "recurring", "delayed", "tracked")
_TROOPS = ("units", "formations", "commanders", "names", "declared", "battles", "commitments", "tracked")
LONG_FIELDS = ("agenda", "deployed", "line", "orders", "members", "numbered")
"""The fields of a battle and a formation that grow with its size. Most events leave them alone."""


def before_rearranging_troops(context: Interpreter) -> None:
    """Copy the long fields into every open journal, before a line or an army is changed in place."""
    for journal in context.whole.journals:
        journal.copy_long_fields()


def _may_rearrange_troops(verb: Verb) -> bool:
    """Return whether a verb may change one of the `LONG_FIELDS`.

    `set` is not counted. It does so only by taking a unit off the field, and the referee is told of that.
    """
    only_handles_values = (
        verb.who in (Who.ANYONE, Who.AUTHOR) or Trait.DEFINES in verb.traits or Trait.TALKS in verb.traits
    )
    return not (only_handles_values or verb.key in ("set", "bonus")) or verb.key == "import"


@contextmanager
def guard_statement(context: Interpreter, verb: Verb) -> Iterator[None]:
    """Take back a statement's changes to troops if it fails inside a standing order or an event.

    What it changes outside its battle in the middle of a round is noted, so that `undo round` takes that back too.
    """
    whole, must_be_noted = context.whole, context.whole_game.events is not None
    kinds: tuple[str, ...] = ()
    if rearranges := _may_rearrange_troops(verb):
        before_rearranging_troops(context)
    if not context.mid_round:
        # A weekly event is outside every battle, except for the rounds that it fights.
        may_change_troops = verb.changes_troops or (verb.is_an_order and Trait.PLAYS not in verb.traits)
        kinds = _TROOPS if may_change_troops and whole.campaign.counters.battles else ()
    elif verb.changes_troops:
        kinds = _TROOPS
    elif must_be_noted and Trait.DEFINES in verb.traits:
        kinds = _VALUES
    if not kinds:
        yield
        return
    events = context.whole_game.events or []
    first_event, context.trace.acted_in = len(events), 0
    with whole.journaling(Journal(kinds, long_fields=() if rearranges else LONG_FIELDS)) as journal:
        try:
            yield
        except (Refusal, ScriptError):
            journal.roll_back(whole.table_of_rows)
            events[first_event:] = [event for event in events[first_event:] if isinstance(event, Rolled)]
            raise
    context.meter.work += len(journal.before)
    if must_be_noted and (not context.mid_round or context.trace.acted_in != context.mid_round):
        checkpoints.note_changes(whole, context.mid_round, list(journal.changes(whole.table_of_rows)))


@contextmanager
def rollback_on_failure(context: Interpreter) -> Iterator[None]:
    """Take back all that a block has changed and reported, if it fails. Its dice stay thrown."""
    # The journal must see the first use of each variable.
    context.scope.forget()
    whole, events, focuses = context.whole, context.whole_game.events or [], context.focuses
    first_event, position, book = len(events), whole.stream.position, whole.book
    checkpoint = checkpoints.latest(whole, whole.campaign.battles[context.mid_round]) if context.mid_round else None
    changes_noted, rows = (len(checkpoint.outside), checkpoint.rows) if checkpoint else (0, b"")
    # The dice of the round that is being fought are written to its checkpoint, so that must not go back.
    journal = Journal(but=checkpoint, long_fields=LONG_FIELDS if context.trigger.guard else ())
    headers = journal.duplicate((whole.settings, whole.campaign.counters, whole.campaign.contest))
    with whole.journaling(journal):
        try:
            yield
        except (ScriptError, RecursionError):
            if whole.book is not book:
                whole.change_rulebook(book.name)
            journal.roll_back(whole.table_of_rows)
            for header, earlier in zip(
                (whole.settings, whole.campaign.counters, whole.campaign.contest), headers, strict=True
            ):
                overwrite(header, earlier)
            if checkpoint:
                del checkpoint.outside[changes_noted:]
                checkpoint.rows = rows
            context.reload_rules()
            context.focuses = focuses
            del events[first_event:]
            context.account_for_dice(position, first_event)
            raise
