"""Running the game master's scripts, pastes and files, and listing the choices for their forms."""

import re
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from bannerman.engine import names, players, tracked
from bannerman.engine.state import GAME_MASTER, Settings
from bannerman.evaluator import library
from bannerman.evaluator.saved_code import how_to_call
from bannerman.event import Listing, Notice
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source, decode_source, is_data
from bannerman.refusal import Refusal
from bannerman.service import checking, roster_export
from bannerman.service.intake import previewing
from bannerman.service.intake.outcome import take_paste
from bannerman.service.table.replies import Offer, Part, explain, notice
from bannerman.service.table.visit import Reply, Visit


class Options(Struct):
    """The names and words that a game master's form can offer."""

    rulebooks: dict[str, str]
    """The title of each rulebook, by its name."""
    rulebook: str
    """The title of the one in force."""
    armies: list[str]
    free_armies: list[str]
    formations: dict[str, str]
    """The player of each, or nothing if it has none."""
    verbs: list[str]
    """The keys of the verbs that the rulebook in force has."""
    terrains: list[str]
    tracked: list[str]
    """The values that are tracked for armies."""
    scripts: dict[str, str]
    """What each script of the library is for, by the statement that imports it."""
    settings: Settings
    is_sealed: bool
    week: int


def run_script(visit: Visit, source: Source, *, battle: int | None = None) -> Reply:
    visit.require_game_master()
    try:
        statements = visit.parse(source)
    except ScriptError as error:
        if error.span.start == error.span.line_start and error.span.text.strip():
            error.hint = how_to_call(visit.run.interpreter(), error.span.text) or error.hint
        raise
    return _question_undo(visit, source, statements) or _run(visit, statements, battle)


def _question_undo(visit: Visit, source: Source, statements: st.Block) -> list[Part]:
    """Ask before `undo` takes back a change that is not the game master's own, as they may not have seen it come."""
    history = visit.run.history
    entries = history.next_to_undo(len(list(takewhile(lambda each: each.verb == "undo", statements))))
    if not any(each.speaker or each.rounds or each.script.startswith("#") for each in entries):
        return []
    rows = [[each.script.removeprefix("# ")[:200], f"battle {each.battle}" if each.battle else ""] for each in entries]
    note = "undo takes back the last change by anybody; undo round takes back the round of the battle that you are in."
    offer = Offer("Undo it", source.text, visit.battle, {}, True, history.head.last_change)
    return [Part([Listing("Not done yet: this would take back", rows, note)], [offer])]


def confirm_undo(visit: Visit, offer: Offer) -> Reply:
    visit.require_game_master()
    if offer.confirms_undo_of != visit.run.history.head.last_change:
        raise Refusal("the game has changed since you were asked", "give undo again")
    return _run(visit, visit.parse(Source(offer.text, "<your text>")), offer.battle)


def _run(visit: Visit, statements: st.Block, battle: int | None = None) -> Reply:
    visit.focus(GAME_MASTER, battle)
    return visit.as_odds(GAME_MASTER, statements) or [Part(visit.play(GAME_MASTER, statements) or [Notice("Done.")])]


def run_file(visit: Visit, name: str, data: bytes, *, first: str = "", is_a_rulebook: bool = False) -> Reply:
    """Run an uploaded script, load a rulebook, or import any other file. The statements in `first` run before it."""
    visit.require_game_master()
    statements = visit.parse(Source(first, "<your text>"))
    if not (is_a_rulebook or is_data(Path(name))):
        return _run(visit, (*statements, *visit.parse(decode_source(data, name))))
    # The campaign keeps its own copy of what it reads. A rulebook is known by its file's name, so that is kept.
    with TemporaryDirectory() as folder:
        path = Path(folder, re.sub(r"[^0-9A-Za-z.]+", "-", name)[-60:].strip(".") or "file")
        path.write_bytes(data)
        source = Source(f'{"rules" if is_a_rulebook else "import"} "{path.name}"', "<command>", folder=path.parent)
        try:
            return _run(visit, (*statements, *visit.parse(source)))
        except ScriptError as error:
            error.message, error.hint, *error.notes = (
                text.replace(str(path), name) for text in (error.message, error.hint, *error.notes)
            )
            raise


def check_script(visit: Visit, source: Source) -> Reply:
    visit.require_game_master()
    visit.focus(GAME_MASTER)
    errors = checking.check(visit.run, [source], (), GAME_MASTER)
    return [_as_part(visit, error) for error in errors] or notice("No errors found.")


def _as_part(visit: Visit, error: ScriptError) -> Part:
    return Part([Notice(line) for line in explain(error, visit.hints, "Error")], places=[error.excerpt()])


def preview_paste(visit: Visit, source: Source) -> Reply:
    """Say how each line of copied chat would be read. Nothing is run."""
    visit.require_game_master()
    visit.focus(GAME_MASTER)
    found = previewing.preview(visit.run, source, trust=False, player=None, for_posting=False)
    lines = visit.run.seen_by(GAME_MASTER, found.lines) or [Notice("There is no text to read.")]
    return [Part(lines), *([_as_part(visit, found.error)] if found.error else [])]


def paste(visit: Visit, source: Source) -> Reply:
    visit.require_game_master()
    visit.focus(GAME_MASTER)
    events = take_paste(visit.run, source, sender=None, trust=False, then_round=False)
    return [Part(visit.run.seen_by(GAME_MASTER, events) or [Notice("No order was run.")])]


def roster(visit: Visit) -> str:
    """Return the armies as CSV."""
    visit.require_game_master()
    return roster_export.as_csv(visit.run.interpreter())


def options_for(visit: Visit) -> Options:
    visit.require_game_master()
    view = visit.run.interpreter()
    game = view.game
    armies = names.all_armies(game)
    built_in = {name: book.title for name, book in view.catalog.books.items() if not book.is_scripted}
    return Options(
        built_in | {name: name.replace("_", " ").title() for name in library.rulebooks(view.catalog)},
        game.book.title_under(game.figures),
        [army.name for army in armies],
        [army.name for army in armies if army.id not in game.campaign.commitments],
        {
            names.unambiguous(game, game.select(each)): players.player_of(game, each)
            for each in names.all_formations(game)
        },
        [key for key, verb in view.catalog.verbs.items() if verb.is_in(game.book.name)],
        list(game.book.words(game.figures).get("terrains", ())),
        tracked.names_for(view.draft, "armies"),
        {how: summary for how, summary in library.contents(view.catalog) if how.startswith("import")},
        view.whole.settings,
        bool(view.whole.stream.seal),
        game.campaign.counters.weeks,
    )
