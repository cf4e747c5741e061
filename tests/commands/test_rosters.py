"""Reading a muster from a spreadsheet, and writing one."""

import csv
import io

import openpyxl
import pytest

from bannerman import ScriptError, Session, limits, report
from helpers import call

ROWS = [
    ["army", "unit", "count", "kind", "leader", "int"],
    ["Hêtre", "", 3000, "archers", "René", 2],
    ["", "", 2, "scorpions", "", ""],
    ["", "Van", 1500, "", "Jon", -1],
    ["Birch", "Ash", "", "dragon", "Sif", ""],
]
SCRIPT = """commander René: int +2; commander Jon: int -1; commander Sif
    army Hêtre: 3000 archers, 2 scorpions, led by René; unit Van joins Hêtre: 1500 men, led by Jon
    army Birch; dragon Ash joins Birch: rider Sif"""


def as_text(rows, delimiter=","):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter).writerows(rows)
    return output.getvalue()


def muster(script):
    session = Session(1)
    session.run(script)
    return report(session.run("status"))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


CLEAN = as_text(ROWS)
SAVED = {
    "clean": CLEAN.encode(),
    "semicolons": as_text(ROWS, ";").encode(),
    "windows": CLEAN.encode("cp1252"),
    "with a mark": CLEAN.encode("utf-8-sig"),
    "unicode text": as_text(ROWS, "\t").encode("utf-16"),
    "title and gaps": as_text([["Muster, spring"], [], ROWS[0], ROWS[1], [""] * 6, *ROWS[2:], []]).encode(),
    "numbers": CLEAN.replace("3000", '"3,000"').replace("1500", "1500.0").encode(),
    "other headings": CLEAN.replace("count,kind,leader", "MEN , Type,Commander").encode(),
    "copied from chat": f"```csv\n{CLEAN}```\n".encode(),
    "a total": f"{CLEAN}Total,,4502,,,1\n".encode(),
    "padded": CLEAN.replace("Van", "Van\0").encode(),
    "other order": as_text([row[::-1] for row in ROWS]).encode(),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_a_roster_gives_the_same_muster_however_it_was_saved(folder, data):
    (folder / "roster.csv").write_bytes(data)
    assert muster('import "roster.csv"') == muster(SCRIPT)


def test_a_workbook_gives_the_same_muster():
    book = openpyxl.Workbook()
    for row in [["Muster"], [], *ROWS]:
        book.active.append(row)
    book.save("roster.xlsx")
    assert muster('import "roster.xlsx"') == muster(SCRIPT)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("army,count\nA,1000\nB,many", 'row 3, column "count"'),
        ("army,count\nA,1000\nB,1.500", "more than one way"),
        ("army,count\nA,1000\nB,3,000", "more cells than the header"),
        ("army,count,leader,int\nA,1000,Ned,14", "probably a score"),
        ("army,count,kind\nA,1000,\nB,5,centaurs", 'row 3, column "kind"'),
        ("army,count,leader\nA,1000,Ned\n,500,Jon", 'differs from "Ned"'),
        ("name,size\nA,1000", "no roster was found"),
        ("army,count\n" + "A,1\n" * limits.ROSTER_ROWS, "limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_cell_is_named_and_nothing_is_imported(folder, text, words):
    (folder / "roster.csv").write_text(text)
    session = Session(1)
    before = session.export()
    with pytest.raises(ScriptError) as caught:
        session.run('import "roster.csv"')
    assert words in caught.value.message and session.export() == before


def test_a_damaged_workbook_is_refused(folder):
    (folder / "roster.xlsx").write_bytes(b"PK\x03\x04 not a workbook")
    with pytest.raises(ScriptError, match="cannot be read"):
        Session(1).run('import "roster.xlsx"')


def test_a_column_that_is_not_read_is_named(folder):
    (folder / "roster.csv").write_text("army,count,Notes\nA,1000,tired")
    assert 'the column "Notes"' in report(Session(1).run('import "roster.csv"'))


@pytest.mark.parametrize(
    ("before", "script"),
    [
        ("track gold", f"{SCRIPT}; set Birch.gold = -5; player Al plays Birch"),
        ("rules dragons", 'army "=1+1": 1000 men, family Umber, led by "@Ned"; unit "-Van" joins "=1+1": 1000 men'),
        ("rules warsystems", "army A: 150 elf archers level 3, 30 clerics; unit Van joins A: 40 dwarves, 3 mages"),
    ],
)
def test_a_written_roster_imports_to_the_same_muster_and_holds_no_formula(folder, before, script):
    assert call("run", "--campaign", "war", "-", input=f"{before}; {script}").exit_code == 0
    written = call("roster", "--campaign", "war").stdout
    (folder / "roster.csv").write_text(written, "utf-8")
    assert muster(f'{before}; import "roster.csv"') == muster(f"{before}; {script}")
    cells = [cell for row in csv.reader(io.StringIO(written)) for cell in row]
    assert [cell for cell in cells if cell.startswith(tuple("=+-@")) and not cell[1:].isdigit()] == []


def test_every_wrong_cell_is_named_at_once_each_by_its_own_column(folder):
    rows = "army,count,race,kind,level\nA,100,gnoll,fighters,2\nB,100,elf,wizzards,2\nC,lots,,,x"
    (folder / "muster.csv").write_text(rows)
    with pytest.raises(ScriptError) as caught:
        Session(1).run('rules warsystems; import "muster.csv"')
    assert [each.partition(":")[0] for each in (caught.value.message, *caught.value.notes)] == [
        'row 2, column "race"',
        'also row 3, column "kind"',
        'also row 4, column "count"',
        'also row 4, column "level"',
    ]


@pytest.mark.parametrize(("name", "encoding"), [("Éowyn", "cp1252"), ("Å", "cp1252"), ("Русь", "utf-8")])
@pytest.mark.parametrize("text", ["army,men\n{},1000\n", "army,men\r\n{},1000", "army,men\r\n{},100\r\n"])
def test_a_very_short_roster_is_read_in_its_own_encoding(tmp_path, name, encoding, text):
    (tmp_path / "short.csv").write_bytes(text.format(name).encode(encoding))
    assert f"\n{name}," in call("roster", tmp_path / "short.csv").stdout
