"""`every`, `after`, `stop` and `announce`. evaluator/recurring.py runs the events."""

from bannerman import limits
from bannerman.engine import players
from bannerman.engine.audiences import GAME_MASTER_ALONE
from bannerman.engine.state import GAME_MASTER, Recurring
from bannerman.engine.values import stored
from bannerman.engine.verbs import Trait, command
from bannerman.evaluator import library, unshared
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.resolver import Resolver
from bannerman.evaluator.saved_code import to_save
from bannerman.event import Audience
from bannerman.events.players import Advisory
from bannerman.events.referee import Announced
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, pointing_at
from bannerman.language.expressions import Reference
from bannerman.language.formula import nodes_in
from bannerman.language.keywords import WEEKS_IN
from bannerman.refusal import Mistake, Refusal, Runaway
from bannerman.text.english import listed
from bannerman.text.names import fold

_WHEN = {
    "week": "as each week turns",
    "round": "before each round",
    "battle": "at the end of each battle",
    "engagement": "before each engagement",
    "rout": "after each rout",
    "merge": "before each merge between two armies",
}
_LONGEST_DELAY = 1_000_000


@command(
    'every week "NAME" { … }',
    'every week "news" { print @campaign.week }',
    Trait.SECRET | Trait.DEFINES,
    key="every",
    topic="Values and macros",
)
def every(context: Interpreter, statement: st.Every) -> None:
    """Do something every week; or every round, battle, engagement, rout or merge."""
    event, known = _new_event(context, statement), context.whole.recurring
    replaces = fold(event.name) in known
    if not replaces and len(known) >= limits.RECURRING_EVENTS:
        raise Mistake(
            f"this would go over the limit of {limits.RECURRING_EVENTS} recurring events", 'stop "NAME" ends one'
        )
    event.is_of_the_rulebook = _is_of_the_rulebook(context, event)
    known[fold(event.name)] = event
    context.report(Advisory(f'"{event.name}" runs {_WHEN[event.period]}{", in place of the earlier one" * replaces}.'))
    if event.is_a_rule:
        advise_on_sharing(context, event)


def _is_of_the_rulebook(context: Interpreter, event: Recurring) -> bool:
    """Return whether an event replaces one of the rulebook's, or is the rule of a game under a plain `rules custom`."""
    whole = context.whole
    if whole.settings.rulebook_script:
        earlier = whole.recurring.get(fold(event.name))
        return earlier is not None and earlier.is_of_the_rulebook
    return whole.book.is_scripted and event.period == "engagement" and not library.is_origin(event.origin)


def advise_on_sharing(context: Interpreter, event: Recurring) -> None:
    """Warn the game master if a rule reads something secret or unset, so that players cannot get odds."""
    if unset := unshared.not_yet_set(context, event):
        problem = f'"{event.name}" reads {listed(f"@{name}" for name in unset)}, which nothing has set yet.'
        context.report(Advisory(f"{problem} For players to get odds, a variable must also be shared."))
    if event.secret:
        problem = f'"{event.name}" was given by a statement that had read a secret, so players get no odds or advice.'
        context.report(Advisory(f"{problem} To mend that, share what it read, and give it again."))
    elif needed := unshared.to_share(context, event):
        commands = "; ".join(f"share {name}" for name in needed)
        problem = f'Players get no odds or advice while "{event.name}" needs a secret.'
        context.report(Advisory(f"{problem} If every player may know it, write: {commands}"))


@command(
    'after COUNT weeks "NAME" { … }',
    'after 3 weeks "raven" { announce "Winter is here" }',
    Trait.SECRET | Trait.DEFINES,
    topic="Values and macros",
)
def after(context: Interpreter, statement: st.Every) -> None:
    """Do something once, after a number of weeks or moons."""
    assert statement.delay
    count = context.number_within(statement.delay, "the time to wait", 1, _LONGEST_DELAY)
    event, waiting = _new_event(context, statement), context.whole.delayed
    if len(waiting) >= limits.DELAYED_EVENTS:
        problem = f"this would go over the limit of {limits.DELAYED_EVENTS:,} events that wait"
        raise Runaway(problem, f'stop "{event.name}" ends those of this name')
    player = event.values.get("player")
    if (
        player
        and sum(each.values.get("player") == player for each in waiting.values()) >= limits.PLAYERS_DELAYED_EVENTS
    ):
        raise Mistake(f"{player[1]} has reached the limit of {limits.PLAYERS_DELAYED_EVENTS} events that wait")
    event.week = context.whole.campaign.counters.weeks + count * WEEKS_IN[statement.unit]
    waiting[event.id] = event
    context.report(Advisory(f'"{event.name}" runs once, in week {event.week:,}.'))


def _new_event(context: Interpreter, statement: st.Every) -> Recurring:
    """Check the block of an `every` or an `after`, and return it as an event, with the present values of the locals."""
    name, body = context.text(statement.name), list(st.walk(statement.body))
    for each in body:
        verb = context.catalog.verbs[each.verb]
        plays_in_a_battle = statement.period not in ("week", "after") and Trait.PLAYS in verb.traits
        if plays_in_a_battle or Trait.STANDS_ALONE in verb.traits or verb.key == "advance":
            head = "after" if statement.delay else f"every {statement.period}"
            raise ScriptError(
                f"{head} cannot give {verb.words}", each.span, "take it out of the block, and give it yourself"
            )
    if mistake := next(Resolver(context, statement.body, is_complete=False).errors(body), None):
        raise mistake
    context.scope.require_clear_names(statement.body)
    if not fold(name):
        raise Mistake("an event needs a name", 'stop "NAME" ends it by that name')
    values = context.locals_to_keep()
    if context.caller.role == "player":
        values["player"] = stored(context.caller.name)
    secret = context.scope.secrets_read is not None
    event = Recurring(*to_save(statement), context.game.new_id(), name, statement.period, values, secret)
    if statement.period in ("week", "after"):
        event.meant = context.scope.ids_in_locals()
    if own := st.EVENT_LOCALS.get(statement.period):
        _refuse_mistaken_locals(body, unshared.not_yet_set(context, event), list(own))
    return event


def _refuse_mistaken_locals(body: list[st.Statement], unset: list[str], own: list[str]) -> None:
    """Refuse one of an event's own locals with its letters swapped, or the local of another sort of event."""
    of_any_event = {name for names in st.EVENT_LOCALS.values() for name in names}
    for node in (node for each in body for node in nodes_in(each) if isinstance(node, Reference)):
        name = fold(node.head)
        if name in unset and (name in of_any_event or sorted(name) in map(sorted, own)):
            hint = f"this event has {listed(f'@{each}' for each in own)}"
            raise ScriptError(f'nothing is called "@{node.head}"', node.span, hint)


@command('stop "NAME"', 'stop "news"', Trait.SECRET | Trait.DEFINES, topic="Values and macros")
def stop(context: Interpreter, statement: st.Valued) -> None:
    """Cancel what every or after set up under that name."""
    name, known, waiting = context.text(statement.values[0]), context.whole.recurring, context.whole.delayed
    stopped = [waiting.pop(each.id) for each in list(waiting.values()) if fold(each.name) == fold(name)]
    if recurring := known.pop(fold(name), None):
        stopped.append(recurring)
    if not stopped:
        names = sorted({f'"{each.name}"' for each in (*known.values(), *waiting.values())})
        hint = f"there is {listed(names, most=12)}" if names else "stop cancels what every or after has set up"
        raise Refusal(f'nothing called "{name}" is running', hint)
    context.report(Advisory(f'"{name}" is stopped{f", all {len(stopped):,} of them" * (len(stopped) > 1)}.'))


@command(
    "announce VALUE to PLAYER",
    'announce "The harvest has failed"',
    Trait.SECRET | Trait.TALKS,
    topic="Values and macros",
)
def announce(context: Interpreter, statement: st.Announce) -> None:
    """Tell everyone, or one player, some news, even if it comes from a secret."""
    event = Announced(context.text(statement.value))
    if statement.to:
        name = context.scope.text_of(statement.to)
        if fold(name) in ("none", GAME_MASTER.role) and fold(name) not in context.whole.players:
            event.to, event.audience = "the game master", GAME_MASTER_ALONE
        else:
            with pointing_at(statement.to.span):
                event.to = players.named(context.whole, name).name
            event.audience = Audience((event.to,))
    context.meter.work += len(event.text) // 100
    context.account.spend_characters(len(event.text))
    # News of the campaign is no part of whichever battle happens to be open.
    context.whole_game.at(context.mid_round).report(event)


VERBS = [every, after, stop, announce]
