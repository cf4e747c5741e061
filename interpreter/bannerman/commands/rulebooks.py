"""`rules`: choosing a rulebook, or loading one that is written in the language."""

import os

from msgspec import structs

from bannerman.commands.imports import keep_copy, path_of_file, run_script
from bannerman.commands.recurring import advise_on_sharing
from bannerman.engine import tracked
from bannerman.engine.state import Variable
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.resolver import Resolver, used_names
from bannerman.event import Notice
from bannerman.events.players import Advisory
from bannerman.events.table import RuleChanged
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import read_source
from bannerman.refusal import Mistake, Refusal
from bannerman.text.english import listed
from bannerman.text.names import fold
from bannerman.text.spelling import suggest


@command("rules BOOK", "rules dragons", Trait.MUSTERS, topic="Muster", who=Who.HOST)
def choose_rulebook(context: Interpreter, statement: st.Order) -> None:
    """Choose the rulebook, before the first army: dragons, warsystems, custom, a library one or a "FILE"."""
    written = context.scope.text_of(statement.subject)
    if (name := library.as_book_name(written)) in context.draft.books:
        _change_to(context, name, script="")
    else:
        _load_named(context, statement, written)
    context.report(Notice(f"Rulebook: {context.game.book.title_under(context.game.figures)}."))


def _change_to(context: Interpreter, book: str, script: str) -> None:
    """Change the rulebook, and refuse to once the game has begun under another."""
    draft, settings = context.draft, context.draft.settings
    if (book, script) == (settings.rulebook, settings.rulebook_script):
        return
    has_begun = draft.campaign.counters.battles or settings.house_rules or settings.rulebook_script
    if has_begun or draft.campaign.names or not context.transaction:
        in_force = settings.rulebook_script or settings.rulebook
        problem = f"the rulebook cannot change now: this game has begun under {in_force}"
        raise Refusal(problem, "put rules first, before any army, commander or house rule")
    settings.rulebook_script = script
    draft.change_rulebook(book)
    context.reload_rules()


def _load_named(context: Interpreter, statement: st.Order, written: str) -> None:
    """Load a rulebook from the library, or from a file."""
    name, in_library = fold(written), library.rulebooks(context.catalog)
    is_file = statement.subject.span.plain.startswith('"') or "." in written
    if not is_file and name not in in_library:
        known = [*context.catalog.books, *in_library]
        hint = suggest(written, known, f'it must be {listed(known, "or")}; a file needs quotes, like rules "ours.war"')
        raise Mistake(f'the rulebook cannot be "{written}"', hint)
    context.require(Who.GAME_MASTER, "load a rulebook")
    if not is_file:
        _load(context, statement, name, name, library.script(context.catalog, name))
        return
    path = path_of_file(statement, written)
    source = read_source(path)
    context.meter.work += len(source.text)
    _load(context, statement, path.name, os.path.realpath(path), context.catalog.parser.parse(source))
    keep_copy(context, statement, written, path, context.trace.text_to_replay(source.whole()).encode())


def _load(context: Interpreter, statement: st.Order, name: str, identity: str, script: st.Block) -> None:
    """Run a rulebook's script. Loading it again later puts its new text in place of the old."""
    base = library.base_of(context.catalog, script)
    if not base:
        hint = f"write {listed((f'rules {each}' for each in context.catalog.books), 'or')} above this"
        first = script[0] if script else statement
        raise ScriptError("a rulebook starts by saying which rules it builds on", first.span, hint)
    whole, events = context.whole, context.whole_game.events
    if events is None:
        raise Mistake("a rulebook cannot be loaded inside odds")
    _change_to(context, base, name)
    _forget_earlier_edition(context)
    _check(context, statement, script[1:])
    earlier, house_rules, first_event = _definitions(context), whole.settings.house_rules, len(events)
    run_script(context, statement, identity, script[1:])
    if whole.book.is_scripted:
        figures = whole.settings.house_rules.items() - house_rules.items()
        whole.settings.own_figures |= {name: value for name, value in figures if value}
    hidden = (Advisory, Notice, RuleChanged) if whole.book.is_scripted else (Advisory, Notice)
    events[first_event:] = [each for each in events[first_event:] if not isinstance(each, hidden)]
    _adopt(context, [key for key, row in _definitions(context).items() if row is not earlier.get(key)], script)


def _forget_earlier_edition(context: Interpreter) -> None:
    """Remove the events and figures that an earlier load of the rulebook's script defined."""
    recurring, settings = context.whole.recurring, context.whole.settings
    for key in [key for key, event in recurring.items() if event.is_of_the_rulebook]:
        del recurring[key]
    settings.house_rules = {
        name: value for name, value in settings.house_rules.items() if value != settings.own_figures.get(name, "")
    }
    settings.own_figures = {}
    context.reload_rules()


def _check(context: Interpreter, statement: st.Order, script: st.Block) -> None:
    """Refuse a rulebook with a mistake in any branch, which would otherwise show only in the middle of a battle."""
    statements = list(st.walk(script))
    if again := next((each for each in statements if each.verb == "rules"), None):
        raise ScriptError("a rulebook gives rules only once, as its first statement", again.span, "take this one out")
    # It may name troops that will be raised later.
    troops = (name.text for each in statements for name in used_names(context.catalog.verbs[each.verb], each))
    resolver = Resolver(context, script, {fold(name) for name in troops if isinstance(name, str)})
    if error := next(resolver.errors(statements), None):
        error.note_caller("loaded at", statement.span)
        raise error


def _definitions(context: Interpreter) -> dict[tuple[str, str], object]:
    """Return each thing that a script can define, by its table and key. Defining it again makes a new object."""
    tables = (context.whole.table_of_rows(kind) for kind in ("variables", "macros", "tracked", "recurring"))
    return {(table.kind, key): row for table in tables for key, row in table.items()}


def _adopt(context: Interpreter, defined: list[tuple[str, str]], script: st.Block) -> None:
    """Share with the players what a rulebook has defined, and mark its events as the rulebook's."""
    whole = context.whole
    for kind, key in defined:
        if kind == "variables":
            whole.variables[key] = Variable(whole.variables[key].slot, allowed=True)
        elif kind == "macros":
            whole.macros[key].sharing = whole.macros[key].sharing or "shared"
        elif kind == "tracked":
            tracked.share(whole, key.rpartition(":")[2])
    for key in (key for kind, key in defined if kind == "recurring"):
        event = whole.recurring[key]
        # What it takes from the library, such as matchups, must run before its own rolls.
        is_its_own = event.origin == script[0].span.source.name or not library.is_origin(event.origin)
        event = whole.recurring[key] = structs.replace(event, is_of_the_rulebook=is_its_own, secret=False)
        if event.is_a_rule:
            advise_on_sharing(context, event)


VERBS = [choose_rulebook]
