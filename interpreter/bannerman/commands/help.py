"""`help`: on statements, macros and rules."""

from bannerman.engine import audiences, rights
from bannerman.engine.state import GAME_MASTER
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import all_macros, find_macro, saved_macro, signature
from bannerman.event import Listing
from bannerman.language import statements as st
from bannerman.language.vocabulary import TOPICS
from bannerman.refusal import Mistake
from bannerman.text.names import fold
from bannerman.text.spelling import suggest

_WORK_OF_A_PAGE = 300


@command("help", "help WORD", "List the statements, or explain one", "help flank", Trait.LOOKS, who=Who.ANYONE)
def show_help(run: Interpreter, statement: st.Valued) -> None:
    run.work += _WORK_OF_A_PAGE
    topic, book = statement.word.removeprefix("/").removeprefix("!"), run.game.book.name
    own = all_macros(run)
    if not topic:
        verbs = [
            each
            for each in run.catalog.verbs.values()
            if each.book in ("", book) and rights.may(run.speaker, each.who, run.draft.settings)
        ]
        for title in TOPICS:
            if rows := [[each.usage, each.summary] for each in verbs if each.topic == title]:
                run.report(Listing(title, rows))
        if own:
            run.report(Listing("Your macros", [[signature(macro), _help_of(run, macro.name)] for macro in own]))
        rows = [
            [f"import {home}", signature(macro), library.comment_on(macro)]
            for home, macro in library.macros(run.catalog)
        ]
        run.report(Listing("The library", rows, "help WORD gives an example of any statement."))
    elif verbs_found := run.catalog.vocabulary.lookup(topic):
        for each in verbs_found:
            rows = [[f"{each.summary}."], [f"Example: {each.example}"]]
            rows += [["Also: " + ", ".join(f"/{alias}" for alias in each.aliases)]] if each.aliases else []
            rows += [[f"Only under rules {each.book}."]] if each.book else []
            run.report(Listing(each.usage, rows))
    elif not saved_macro(run, topic) and (
        macros := [(home, macro) for home, macro in library.macros(run.catalog) if topic in (home, fold(macro.name))]
    ):
        for home, macro in macros:
            run.report(Listing(signature(macro), [[library.comment_on(macro)], [f"First write: import {home}"]]))
    elif (saved := saved_macro(run, topic)) and (defined := find_macro(run, topic)):
        text = defined.span.text if run.speaker is GAME_MASTER or saved.author == run.speaker else ""
        audience = audiences.only(run.speaker) if text else None
        lines = filter(None, [_help_of(run, topic), *text.splitlines()])
        run.report(Listing(signature(defined), [[line] for line in lines], audience=audience))
    elif topic in library.book_cells(run.catalog, book) or topic in run.game.book.rulings:
        run.execute(st.Valued(statement.span, "rule", word=topic))
    else:
        known = [*run.catalog.vocabulary.first_words, *(macro.name for macro in own), *library.names()]
        raise Mistake(f'there is no help on "{topic}"', suggest(topic, known, "help by itself lists the statements"))


def _help_of(run: Interpreter, name: str) -> str:
    """The game master's comment is for others only once the macro is allowed."""
    saved = saved_macro(run, name)
    return saved.help if saved and (run.speaker is GAME_MASTER or saved.allowed or saved.author == run.speaker) else ""


VERBS = [show_help]
