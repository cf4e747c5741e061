"""`rule`: listing, explaining and changing the figures of a rulebook."""

from collections.abc import Iterable

from bannerman.dice.values import show
from bannerman.engine import figures
from bannerman.engine.rulings import FIELD_RULINGS
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter
from bannerman.event import Listing
from bannerman.events.table import RuleChanged
from bannerman.language import statements as st
from bannerman.language.errors import pointing_at
from bannerman.language.expressions import Node
from bannerman.language.source import Span
from bannerman.refusal import Mistake
from bannerman.text.names import fold
from bannerman.text.spelling import suggest

_WORK_OF_READING_FIGURES = 500


def cells_in_force(run: Interpreter) -> dict[str, str]:
    return library.cells_in_force(run.catalog, run.draft.settings.rulebook, run.draft.settings.house_rules)


@command("house rule", "rule NAME = VALUE", "Change a ruling or a figure", "rule rounds = 6")
def house_rule(run: Interpreter, statement: st.HouseRule) -> None:
    values = ((item, item.value) for item in statement.changes if isinstance(item.value, Node))
    change_rules(run, [(item.key, fold(show(run.evaluate(value))), item.span) for item, value in values])


def change_rules(run: Interpreter, changes: Iterable[tuple[str, str, Span]]) -> None:
    """The tables are checked when all the changes are in, so that one statement can move a boundary."""
    book, before = run.game.book, cells_in_force(run)
    cells, asked = dict(before), dict[str, str]()
    for name, value, span in changes:
        with pointing_at(span):
            _check_rulebook(run, name)
            figures.change(book.figures_type, cells, name, value)
        asked |= {name: value} if name in cells else {}
    printed = library.book_cells(run.catalog, book.name)
    differences = {name: cells.get(name) for name in {**printed, **cells} if not _as_printed(run, name, cells)}
    library.figures_in_force(run.catalog, book.name, tuple(differences.items()))
    run.draft.settings.house_rules = differences
    run.reload_rules()
    # A new maximum may leave any unit with something to recover.
    units = list(run.game.units) if book.heals_with_time else []
    run.game.campaign.recovering.update(dict.fromkeys(units, True))
    run.work += _WORK_OF_READING_FIGURES + len(units)
    asked |= dict.fromkeys((name for name in before if name not in cells), "none")
    run.report(RuleChanged(asked, {name: before[name] for name in asked if name in before}, differences))


def _as_printed(run: Interpreter, name: str, cells: dict[str, str]) -> bool:
    original = library.book_cells(run.catalog, run.game.book.name).get(name)
    if original is None or name not in cells or cells[name] == original:
        return cells.get(name) == original
    cell = figures.cell_at(run.game.book.figures_type, name)
    return cell is not None and cell.parse(cells[name]) == cell.parse(original)


def _check_rulebook(run: Interpreter, name: str) -> None:
    table = name.partition(".")[0]

    def has_it(rulebook: str) -> bool:
        return any(cell.partition(".")[0] == table for cell in library.book_cells(run.catalog, rulebook))

    if not has_it(run.game.book.name) and (other := next(filter(has_it, run.catalog.books), None)):
        raise Mistake(f"this rulebook has no use for {table}", f"it belongs to the other rulebook: rules {other}")


@command(
    "rule", "rule NAME", "List the rulebook's rulings and figures, or explain one", "rule", Trait.LOOKS, who=Who.ANYONE
)
def explain(run: Interpreter, statement: st.Valued) -> None:
    name, book, cells = statement.word, run.game.book, cells_in_force(run)
    rulings = {**FIELD_RULINGS, **book.rulings}
    chosen = {key: value for key, value in cells.items() if not name or f"{key}.".startswith(f"{name}.")}
    run.work += _WORK_OF_READING_FIGURES
    if not chosen and name not in rulings:
        _check_rulebook(run, name)
        raise Mistake(f'there is no rule called "{name}"', suggest(name, [*cells, *rulings], "rule lists them all"))
    if chosen:
        cell = figures.cell_at(book.figures_type, name)
        how = (
            f"It may be {cell.allowed}."
            if cell
            else "Change one like this: rule {} = {}".format(*next(iter(chosen.items())))
        )
        run.report(Listing(f"{book.title}: {name or 'figures'}", _rows(run, chosen), how))
    if name in rulings:
        run.report(Listing(f"Ruling: {name}", [[rulings[name].text], [f"Why: {rulings[name].reason}"]]))
    elif not name:
        rows = [[key, ruling.text] for key, ruling in rulings.items()]
        run.report(Listing("Rulings, where the book is silent", rows, "rule NAME gives the reason for one."))


def _rows(run: Interpreter, cells: dict[str, str]) -> list[list[str]]:
    """A figure has a line with its meaning; a row of a table has a line with all its cells."""
    book, changed = run.game.book, run.draft.settings.house_rules

    def shown(name: str) -> str:
        original = library.book_cells(run.catalog, book.name).get(name)
        was = f", book: {original}" if original else ""
        return cells[name] + (f" (house rule{was})" if name in changed else "")

    by_row: dict[str, list[str]] = {}
    for name in cells:
        by_row.setdefault(name.rpartition(".")[0], []).append(name)
    rows = []
    for row, names in by_row.items():
        if row and len(cells) > 1:
            rows.append([row, ", ".join(f"{name.rpartition('.')[2]} {shown(name)}" for name in names)])
        else:
            meanings = ((name, figures.cell_at(book.figures_type, name)) for name in names)
            rows += [[name, shown(name), cell.meaning] for name, cell in meanings if cell]
    return rows


VERBS = [explain, house_rule]
