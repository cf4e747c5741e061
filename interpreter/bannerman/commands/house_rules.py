"""`rule`: listing, explaining and changing the figures of a rulebook."""

from collections.abc import Iterable

from bannerman.engine import figures
from bannerman.engine.rulings import rulings_under
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter
from bannerman.event import Listing, Notice
from bannerman.events.table import RuleChanged
from bannerman.language import statements as st
from bannerman.language.errors import pointing_at
from bannerman.language.expressions import Node
from bannerman.language.source import Span
from bannerman.refusal import Mistake
from bannerman.text.names import fold
from bannerman.text.spelling import suggest

_WORK_OF_READING_FIGURES = 500


def cells_in_force(context: Interpreter) -> dict[str, str]:
    return library.cells_in_force(context.catalog, context.draft.settings.rulebook, context.draft.settings.house_rules)


@command("rule NAME = VALUE", "rule rounds = 6", key="house rule")
def house_rule(context: Interpreter, statement: st.HouseRule) -> None:
    """Make a house rule, by changing one of the rulebook's numbers or rulings."""
    values = ((item, item.value) for item in statement.changes if isinstance(item.value, Node))
    change_rules(context, [(item.key, context.text(value), item.span) for item, value in values])


def change_rules(context: Interpreter, changes: Iterable[tuple[str, str, Span]]) -> None:
    """Change figures of the rulebook, each given as its name, its value and where it was written.

    The tables are checked only when all the changes are in, so that one statement can move the boundary between two
    rows.
    """
    book, before = context.game.book, cells_in_force(context)
    cells, asked = dict(before), dict[str, str]()
    settings = context.draft.settings
    for name, written, span in changes:
        cell = figures.cell_at(book.figures_type, name)
        value = " ".join(written.split()) if cell and cell.keeps_capitals else fold(written)
        with pointing_at(span):
            _check_rulebook(context, name)
            figures.change(book.figures_type, cells, name, value)
        asked |= {name: value} if name in cells else {}
    printed = library.book_cells(context.catalog, book.name)
    differences = {
        name: cells.get(name)
        for name in {**printed, **cells}
        if name in settings.own_figures or not _as_printed(context, name, cells)
    }
    library.figures_in_force(context.catalog, book.name, tuple(differences.items()))
    settings.house_rules = differences
    context.reload_rules()
    game = context.game
    units = list(game.units.values()) if book.heals_with_time else []
    for unit in units:
        # A new maximum may leave any unit above it, or with something to recover.
        game.campaign.recovering[unit.id] = True
        if not game.battle_of(unit):
            book.cut_morale(game.figures, unit)
    context.meter.work += _WORK_OF_READING_FIGURES + len(units)
    if book.is_scripted and not (settings.rulebook_script or context.game.campaign.names):
        # Before the first army, the figures are the rulebook itself.
        settings.own_figures |= asked
        context.report(Notice("Rule: " + ", ".join(f"{name} = {value}" for name, value in asked.items())))
        return
    asked |= dict.fromkeys((name for name in before if name not in cells), "none")
    context.report(RuleChanged(asked, {name: before[name] for name in asked if name in before}, differences))


def _as_printed(context: Interpreter, name: str, cells: dict[str, str]) -> bool:
    """Return whether a figure has the value that the rulebook gives it, however that is spelt."""
    original = library.book_cells(context.catalog, context.game.book.name).get(name)
    if original is None or name not in cells or cells[name] == original:
        return cells.get(name) == original
    cell = figures.cell_at(context.game.book.figures_type, name)
    return cell is not None and cell.parse(cells[name]) == cell.parse(original)


def _check_rulebook(context: Interpreter, name: str) -> None:
    """Refuse the name of a figure that only another rulebook has."""
    table = name.partition(".")[0]

    def has_it(rulebook: str) -> bool:
        return any(cell.partition(".")[0] == table for cell in library.book_cells(context.catalog, rulebook))

    if not has_it(context.game.book.name) and (other := next(filter(has_it, context.catalog.books), None)):
        raise Mistake(f"this rulebook has no use for {table}", f"it belongs to another rulebook: rules {other}")


@command("rule NAME", "rule", Trait.LOOKS, who=Who.ANYONE)
def explain(context: Interpreter, statement: st.Valued) -> None:
    """List the rulebook's numbers and rulings, or explain one."""
    name, book, cells = statement.word, context.game.book, cells_in_force(context)
    rulings = rulings_under(book, context.game.figures)
    chosen = {key: value for key, value in cells.items() if not name or f"{key}.".startswith(f"{name}.")}
    context.meter.work += _WORK_OF_READING_FIGURES
    if not chosen and name not in rulings:
        _check_rulebook(context, name)
        raise Mistake(f'there is no rule called "{name}"', suggest(name, [*cells, *rulings], "rule lists them all"))
    if chosen:
        cell = figures.cell_at(book.figures_type, name)
        title, first = f"{book.title_under(context.game.figures)}: {name or 'figures'}", next(iter(chosen))
        how = f"It may be {cell.allowed}." if cell else f"Change one like this: rule {first} = {chosen[first]}"
        context.report(Listing(title, _rows(context, chosen), how))
    if name in rulings:
        context.report(Listing(f"Ruling: {name}", [[rulings[name].text], [f"Why: {rulings[name].reason}"]]))
    elif not name:
        rows = [[key, ruling.text] for key, ruling in rulings.items()]
        context.report(Listing("Rulings, where the book is silent", rows, "rule NAME gives the reason for one."))


def _rows(context: Interpreter, cells: dict[str, str]) -> list[list[str]]:
    """Return a line for each figure, with its meaning, and one for each row of a table, with all its cells."""
    book, settings = context.game.book, context.draft.settings

    def shown(name: str) -> str:
        original = settings.own_figures.get(name) or library.book_cells(context.catalog, book.name).get(name)
        was = f", book: {original}" if original else ""
        return cells[name] + (f" (house rule{was})" if name in settings.shown_house_rules else "")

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
