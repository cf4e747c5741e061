"""`help`: on statements, macros and rules."""

from bannerman.engine import audiences, rights
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import all_macros, find_macro, may_read, saved_macro, signature, usage_of
from bannerman.event import Listing
from bannerman.language import statements as st
from bannerman.language.vocabulary import TOPICS
from bannerman.refusal import Mistake
from bannerman.text.names import fold
from bannerman.text.spelling import suggest

_WORK_OF_A_PAGE = 300


@command("help WORD", "help flank", Trait.LOOKS, who=Who.ANYONE)
def show_help(context: Interpreter, statement: st.Valued) -> None:
    """List the statements, or explain one."""
    context.meter.work += _WORK_OF_A_PAGE
    topic, book = statement.word.removeprefix("/").removeprefix("!"), context.game.book.name
    if not topic:
        _list_everything(context)
    elif verbs_found := context.catalog.vocabulary.lookup(topic):
        for each in verbs_found:
            rows = [[f"{each.summary}."], [f"Example: {each.example}"]]
            rows += [["Also: " + ", ".join(f"/{alias}" for alias in each.aliases)]] if each.aliases else []
            rows += [[f"Only under rules {' or '.join(each.books)}."]] if each.books else []
            context.report(Listing(each.usage, rows))
    elif home := _script_to_explain(context, topic):
        _explain_script(context, home)
    elif defined := find_macro(context, topic):
        text = defined.span.text if may_read(context, topic) else ""
        audience = audiences.only(context.speaker) if text else None
        lines = filter(None, [_help_of(context, topic), *text.splitlines()])
        context.report(Listing(usage_of(context, defined), [[line] for line in lines], audience=audience))
    elif topic in library.book_cells(context.catalog, book) or topic in context.game.book.rulings:
        context.execute(st.Valued(statement.span, "rule", word=topic))
    else:
        known = [
            *context.catalog.vocabulary.first_words,
            *(each.name for each in all_macros(context)),
            *library.names(),
        ]
        raise Mistake(f'there is no help on "{topic}"', suggest(topic, known, "help by itself lists the statements"))


def _list_everything(context: Interpreter) -> None:
    """List the statements that the speaker may give, their macros, and the library's scripts."""
    verbs = [each for each in context.catalog.verbs.values() if each.is_in(context.game.book.name)]
    allowed = [each for each in verbs if rights.may(context.speaker, each.who, context.draft.settings)]
    for title in TOPICS:
        if rows := [[each.usage, each.summary] for each in allowed if each.topic == title]:
            context.report(Listing(title, rows))
    if rows := [[usage_of(context, macro), _help_of(context, macro.name)] for macro in all_macros(context)]:
        context.report(Listing("Your macros", rows))
    note = "help WORD explains any statement, macro or script."
    context.report(Listing("The library", library.contents(context.catalog), note))


def _script_to_explain(context: Interpreter, topic: str) -> str:
    """Return the library's script that has this name, or that defines such a macro and is not imported yet."""
    if saved := saved_macro(context, topic):
        return topic if saved.origin == f"stdlib/{topic}.war" else ""
    homes = (home for home, macro in library.macros(context.catalog) if fold(macro.name) == topic)
    return topic if topic in library.names() else next(homes, "")


def _explain_script(context: Interpreter, name: str) -> None:
    catalog = context.catalog
    rows = [[signature(macro), library.comment_on(macro)] for home, macro in library.macros(catalog) if home == name]
    rows += [[each.span.text.replace("?=", "="), library.comment_on(each)] for each in library.settings(catalog, name)]
    # The kinds need no import.
    is_imported = name == "kinds" or library.is_imported(catalog, context.scope.draft.macros, name)
    note = f"To read or copy it, run: bannerman library {name}"
    if not is_imported:
        note = f"To load it, write: {library.how_to_load(catalog, name)}"
    context.report(Listing(library.summary(name), rows, note))


def _help_of(context: Interpreter, name: str) -> str:
    """Return the comment above a macro. The game master's is for others only once it is allowed or shared."""
    saved = saved_macro(context, name)
    return saved.help if saved and (saved.allowed or may_read(context, name)) else ""


VERBS = [show_help]
