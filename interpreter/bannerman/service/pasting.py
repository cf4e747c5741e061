"""Running the orders of a paste, or only showing them."""

from bannerman.chat.paste import TALK_HINT, Paste
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import holds_secrets
from bannerman.evaluator.trust import require_no_trust
from bannerman.event import Event, Listing, Notice
from bannerman.events.table import LineNotRun
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import line_numbers
from bannerman.service import checking
from bannerman.service.run import Run


def play(run: Run, paste: Paste, trust: bool, first: st.Block) -> list[Event]:
    if not trust:
        require_no_trust(run.catalog, paste.orders)
    events = run.play(first)
    run.options.trusted = trust
    try:
        events += run.play(paste.orders)
    except ScriptError as error:
        error.events = []
        error.notes += [TALK_HINT] if error.span.source in paste.might_be_talk else []
        raise
    # Talk may come from a private message, so it is not posted back.
    return events + [LineNotRun(line.line, line.text, line.because, secret=True) for line in paste.not_run]


def describe(view: Interpreter, paste: Paste) -> list[Event]:
    """What was understood, for the game master to look over."""
    found: dict[bool, list[list[str]]] = {False: [], True: []}
    for first, given in zip(line_numbers(each.span for each in paste.orders), paste.orders, strict=True):
        lines = enumerate(given.span.text.split("\n"), first)
        found[holds_secrets(view, (given,))] += ([f"line {number}", text] for number, text in lines)
    skipped = [[f"line {each.line}", each.because, each.text] for each in paste.not_run]
    listings = [
        Listing("Orders found", found[False]),
        Listing("Secret orders found", found[True], secret=True),
        Listing("Not run", skipped, secret=True),
    ]
    return [*(each for each in listings if each.rows), *([] if paste.orders else [Notice("No orders were found.")])]


def dry_run(run: Run, paste: Paste, trust: bool) -> None:

    if not trust:
        require_no_trust(run.catalog, paste.orders)
    checking.make_dry(run)
    try:
        run.play(paste.orders)
    except ScriptError as error:
        if error.certain or not run.keys_drawn_from:
            raise
