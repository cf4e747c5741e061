"""What CONTRIBUTING.md promises about the code."""

import subprocess
import sys

import msgspec
import pytest
from msgspec import Struct, inspect

from bannerman import Session, catalog, report
from bannerman.apps.discord import records as bots_records
from bannerman.engine import draft
from bannerman.engine.verbs import Plan, order
from bannerman.event import Notice
from bannerman.rulebooks.warsystems.book import WarSystems
from bannerman.service.table import clock
from bannerman.storage import event_log, history
from bannerman.storage.records import Record
from bannerman.storage.rows import Damaged
from helpers import CATALOG, ROOT, matches_file

SLIPS = """
from bannerman.engine.draft import Draft
from bannerman.engine.game import Game
from bannerman.engine.state import Player
from bannerman.engine.verbs import command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.language.statements import Order
from bannerman.rulebooks.dragons.state import DragonsGame
from bannerman.storage.records import Table

def shared(game: Game) -> None:
    print(game.units[1].oponent)  # slip
    game.units[1].status = "escapd"  # slip

def own(game: DragonsGame) -> bool:
    print(game.units[1].moral)  # slip
    return game.units[1].status == "escapd"  # slip

def rows(players: Table[str, Player]) -> None:
    if found := players.get("ann"):
        print(found.name)
        print(found.nmae)  # slip
    if removed := players.pop("ann"):
        print(removed.nmae)  # slip
    print([player.nmae for player in players.values()])  # slip
    print([player.nmae for _, player in players.items()])  # slip

def tables(draft: Draft) -> None:
    print(draft.players["ann"].name, draft.macros)
    print(draft.players["ann"].nmae)  # slip
    print(draft.macroz)  # slip

@command("rally", "rally")
def right_handler(context: Interpreter, statement: Order) -> None: ...

@command("rally", "rally")  # slip
def wrong_context(context: int, statement: Order) -> None: ...

@command("rally", "rally")  # slip
def wrong_statement(context: Interpreter, statement: str) -> None: ...
"""


def test_a_misspelled_name_or_a_wrong_handler_is_a_type_error(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "slips.py").write_text(SLIPS)
    result = subprocess.run(
        [sys.executable, "-m", "mypy", tmp_path / "slips.py"], cwd=ROOT, capture_output=True, text=True
    )
    errors = {int(line.split(":")[1]) for line in result.stdout.splitlines() if ": error:" in line}
    assert errors == {number for number, line in enumerate(SLIPS.splitlines(), 1) if line.endswith("# slip")}


def test_a_third_rulebook_is_one_folder_and_one_line(tmp_path, monkeypatch):
    from bannerman.engine.game import Force, Game

    @order("rally FORMATION", "rally Stark")
    def rally(game: Game, force: Force) -> Plan:
        """Shout at the troops."""
        return Plan(lambda: game.report(Notice(f"{force.name} rallies.")))

    class Third(WarSystems):
        name, title, folder, verbs = "third", "A Third Book", tmp_path, (rally,)

    (tmp_path / "grammar.lark").write_text('%extend battle: "rally" target -> rally\n')
    (tmp_path / "figures.war").write_bytes((WarSystems.folder / "figures.war").read_bytes())
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(catalog, "RULEBOOKS", [*catalog.RULEBOOKS, Third()])
    monkeypatch.setattr("bannerman.service.session.catalog", catalog.catalog.__wrapped__)

    session = Session(1)
    text = report(session.run("rules third; army A 100; army B 100; deploy A vs B; rally A; help rally; fight"))
    assert all(words in text for words in ("Played by A Third Book", "A rallies.", "Shout at the troops", "Outcome:"))
    assert [each.text for each in session.complete("rally ")] == ["A", "A.1", "B", "B.1"]


def stored_fields(shape, lines, within=()):
    if isinstance(shape, inspect.StructType):
        name = shape.tag or shape.cls.__name__
        lines.add(f"{name}: {' '.join(field.encode_name + '?' * (not field.required) for field in shape.fields)}")
        parts = [] if shape.cls in within else [field.type for field in shape.fields]
        within = (*within, shape.cls)
    else:
        parts = (
            msgspec.structs.astuple(shape) if isinstance(shape, Struct) else shape if isinstance(shape, tuple) else ()
        )
    for part in parts:
        stored_fields(part, lines, within)


def test_what_is_stored_changes_only_on_purpose():
    """A new field needs a default (`?`). Any other change to this snapshot needs an upgrade in its `Record`."""
    modules = (draft, history, event_log, clock, bots_records)
    records = {f"{name}": each for module in modules for name, each in vars(module).items() if isinstance(each, Record)}
    for name, book in CATALOG.books.items():
        records |= {f"{name} {kind}": record for kind, (_, record) in draft.tables_under(book).items()}
    records["events"] = CATALOG.events_record
    lines = {f"version {record.version} of {name}" for name, record in records.items()}
    for record in records.values():
        stored_fields(inspect.type_info(record.shape), lines)
    assert matches_file(ROOT / "tests" / "snapshots" / "records.txt", "".join(f"{line}\n" for line in sorted(lines)))


def test_an_old_record_is_upgraded_as_it_is_read():
    class Renamed(Struct):
        new: int

    record, old = Record(Renamed, lambda value: {"new": value["old"]}), b'[1,{"old":7}]'
    assert record.decode(old) == Renamed(7)
    assert not record.differs(record.encode(Renamed(7)), old)
    with pytest.raises(Damaged):
        record.decode(b'[3,{"new":7}]')


def test_an_event_is_about_one_of_its_own_fields():
    """`about` decides who may see an event, and mypy cannot check it."""
    named = [each for each in CATALOG.wording if each.about]
    assert named and all(each.about.partition(".")[0] in each.__struct_fields__ for each in named)
