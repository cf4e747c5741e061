"""Reading a muster from a spreadsheet, and writing one."""

import csv
import io
import zipfile

import openpyxl
import pytest

from bannerman import ScriptError, Session, limits, report
from bannerman.commands.rosters import troops
from helpers import call, game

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
    "a formula's noise": CLEAN.replace("3000", "3000.0000000000005").replace("1500", "1499.9999999999998").encode(),
    "headings of their own": CLEAN.replace("army,unit,count,kind", "House,Unit Name,Size,Unit Type?").encode(),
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
        ("army,count\nA,1000\n#REF!,700", 'row 3, column "army": #REF! stands for an error'),
        ("army,count\nA,1000\nn/a,700", 'row 3, column "army": n/a'),
        ("army,count,leader\nA,1000,#BEZUG!", 'row 2, column "leader"'),
        ("army,count\nA,1000\n=A2,700", "formula with no saved value"),
        ("army,strength\nA,1000", "mean men"),
        ("army,count,Comander\nA,1000,Ned", 'close to "commander"'),
        ("army,count,Calvary\nA,1000,50", 'close to "cavalry"'),
        ("army,Men (thousands)\nA,3", 'close to "men"'),
        ("army,men,infantry,cavalry,mages\nA,1000,700,300,2", "sum of the columns"),
        ("army,count,race,kind\nA,1000,naga,archers", 'column "race"'),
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


@pytest.mark.parametrize(("name", "encoding"), [("Éowyn", "cp1252"), ("Přemysl", "cp1250"), ("Русь", "cp1251")])
def test_an_older_encoding_is_refused_and_never_guessed(folder, name, encoding):
    (folder / "short.csv").write_bytes(f"army,men\n{name},1000".encode(encoding))
    result = call("roster", "short.csv")
    assert result.exit_code == 1 and "line 2" in result.stderr and "CSV UTF-8" in result.stderr


@pytest.mark.parametrize(
    ("text", "script"),
    [
        (
            "Faction,House,Light Infantry,Heavy Cavalry,Mages,Lost Cavalry,#Units\nA,Umber,700,300,0,9,1",
            "army A: 700 light infantry, 300 heavy cavalry, family Umber",
        ),
        ("army,men,mages\nA,1000,2\nB,0,1", "army A: 1000 men, 2 mages; army B: 1 mage"),
        (
            "army,count,leader,strength,Military?\nA,1000,Ned,2,x",
            "commander Ned: str +2, military; army A 1000, led by Ned",
        ),
        ("army,count,kind\nHost,1000,archers\nHost,500,foot", "army Host: 1000 archers, 500 foot"),
    ],
)
def test_columns_are_read_as_people_head_them(folder, text, script):
    (folder / "roster.csv").write_text(text)
    assert game('import "roster.csv"').roster() == game(script).roster()


def ods_cell(value):
    return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'


def save_ods(rows):
    spaces = [
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in ("office", "table", "text")
    ]
    spaces.append('xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"')
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile("roster.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {' '.join(spaces)}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in [["army", "count"], ["A", 1000], *rows]:
        book.active.append(row)
    return book


@pytest.mark.parametrize(("cell", "words"), [("#REF!", "#REF!"), ("#N/A", "#N/A"), ("=A2", "no saved value")])
def test_a_workbook_cell_with_no_value_is_not_the_army_above(cell, words):
    workbook([cell, 700]).save("roster.xlsx")
    with pytest.raises(ScriptError, match=f'row 3, column "army".*{words}'):
        Session(1).run('import "roster.xlsx"')


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ('table:formula="of:=[.A2]"/>', "no saved value"),
        (
            'table:formula="of:=[#REF!]" office:value-type="string" office:string-value="" calcext:value-type="error">'
            "<text:p>#REF!</text:p></table:table-cell>",
            "#REF!",
        ),
    ],
)
def test_an_ods_cell_with_no_value_is_not_the_army_above(cell, words):
    first, second = (ods_cell(army) + ods_cell(count) for army, count in (("army", "count"), ("A", 1000)))
    save_ods([first, second, f"<table:table-cell {cell}{ods_cell(700)}"])
    with pytest.raises(ScriptError, match=f'row 3, column "army".*{words}'):
        Session(1).run('import "roster.ods"')


def test_a_hidden_sheet_is_named_and_not_mustered():
    book = workbook(["B", 700.0000000000001])
    old = book.create_sheet("Last year")
    old.sheet_state = "hidden"
    old.append(["army", "count"])
    old.append(["Old", 500])
    book.save("roster.xlsx")
    assert 'the hidden sheet "Last year"' in report(Session(1).run('import "roster.xlsx"'))
    assert muster('import "roster.xlsx"') == muster("army A 1000; army B 700")


@pytest.mark.parametrize("other", ["unit Scouts joins Reach: 1200 men", "commander Scouts"])
@pytest.mark.parametrize("then", ["", "deploy Stark vs Reach"])
def test_a_roster_with_two_of_one_name_imports_again(folder, other, then):
    script = f"""track ammo for units; army Stark 3000; army Reach 1000; {other}; player Al plays Stark
        as Al: unit Scouts from Stark: 2000 men
        set "Scouts (Stark)".2.ammo = 4; {then}"""
    written = game(script).roster()
    (folder / "roster.csv").write_text(written, newline="")
    again = game('track ammo for units; import "roster.csv"')
    assert sorted(again.roster().splitlines()) == sorted(written.splitlines())
    assert "has not changed" in report(again.run('import "roster.csv"'))


def test_a_negative_number_may_stand_in_brackets(folder):
    (folder / "roster.csv").write_text('army,count,gold\nOak,1000,(40)\nAsh,1000,"(1,250.5)"\n')
    session = game('track gold; import "roster.csv"')
    assert [session.evaluate(f"@{army}.gold") for army in ("Oak", "Ash")] == [-40, -1250.5]


@pytest.mark.parametrize("rows", ["Oak,,1000,\nOak.,Van,1000,", "Oak,,1000,Jon\nAsh,,1000,**Jon**"])
def test_stray_punctuation_does_not_make_a_second_army_or_leader(folder, rows):
    (folder / "roster.csv").write_text(f"army,unit,count,leader\n{rows}\n")
    with pytest.raises(ScriptError, match=r"row 3, .* differs only in punctuation from .* in row 2"):
        game('import "roster.csv"')


def test_each_kind_of_troops_is_looked_up_once_however_many_rows_have_it(folder, monkeypatch):
    looked_up, read_troops = [], troops.read_troops
    monkeypatch.setattr(troops, "read_troops", lambda *given: looked_up.append(given[2]) or read_troops(*given))
    (folder / "roster.csv").write_text("army,count,kind\n" + "".join(f"A{n},{1000 + n},archers\n" for n in range(50)))
    assert game('import "roster.csv"').evaluate("@A49.men") == 1049
    assert looked_up == ["archers"]


@pytest.mark.parametrize("total", ["A Total,,1500", "Subtotal (West),,1500", "Total: A,,1500", ",Total,1500"])
def test_a_row_of_totals_raises_no_men(folder, total):
    (folder / "roster.csv").write_text(f"army,kind,men\nA,infantry,1000\nA,archers,500\n{total}\nTotal War,,700")
    assert muster('import "roster.csv"') == muster("army A: 1000 infantry, 500 archers; army Total War 700")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("army,kind,men\nB,,50\nA,infantry,1000\n,archers,500\n,,1500", "sum of the rows above"),
        ("army,men\nA,1000\nB,2000\n,3000", "sum of the rows above"),
        ("army,men,infantry,Cavalry (Light)\nA,1200,1000,200", 'close to "cavalry"'),
        ("army,infantry,Cav\nA,1000,200", 'close to "cavalry"'),
        ("army,Strength,Archers\nA,3000,500", "mean men"),
    ],
)
def test_men_that_may_be_counted_twice_or_not_at_all_are_asked_about(folder, text, words):
    (folder / "roster.csv").write_text(text)
    with pytest.raises(ScriptError, match=words):
        Session(1).run('import "roster.csv"')


def test_a_column_of_totals_beside_the_kinds_is_left_out(folder):
    (folder / "roster.csv").write_text("army,Total Men,infantry,archers,Cavalry lost\nA,1500,1000,500,3")
    assert muster('import "roster.csv"') == muster("army A: 1000 infantry, 500 archers")


def test_the_same_troops_on_two_sheets_are_refused():
    book = workbook()
    book.copy_worksheet(book.active).title = "Week 2"
    book.save("roster.xlsx")
    with pytest.raises(ScriptError, match="also counted in"):
        Session(1).run('import "roster.xlsx"')


MERGED = [["army", "unit", "kind", "count"], ["A", "Van", "infantry", 1000], ["", "", "archers", 500]]


def test_a_merged_name_counts_for_each_of_its_rows():
    book = openpyxl.Workbook()
    for row in MERGED:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save("roster.xlsx")
    save_ods(
        "".join(map(ods_cell, row)).replace("><text:p>Van", ' table:number-rows-spanned="2"><text:p>Van')
        for row in MERGED
    )
    wanted = muster("army A; unit Van joins A: 1000 infantry, 500 archers")
    assert muster('import "roster.xlsx"') == muster('import "roster.ods"') == wanted


def test_a_row_that_is_two_rows_high_is_one_row():
    book = openpyxl.Workbook()
    for row in (["House", "kind", "count"], [], ["A", "archers", 1000], [], ["B", "", 1000], ["C"], ["", "", 2000]):
        book.active.append(row)
    for cells in ("A1:A2", "A3:A4", "B3:B4", "C3:C4"):
        book.active.merge_cells(cells)
    book.save("roster.xlsx")
    assert muster('import "roster.xlsx"') == muster("army A: 1000 archers; army B 1000; army C 2000")


@pytest.mark.parametrize("merged", ["A2:A4", "A2:A4 B2:B4"])
def test_a_total_under_a_merged_name_is_not_counted_as_more_men(merged):
    book = openpyxl.Workbook()
    for row in (*MERGED, ["", "", "", 1500]):
        book.active.append(row)
    for cells in merged.split():
        book.active.merge_cells(cells)
    book.save("roster.xlsx")
    with pytest.raises(ScriptError, match="sum of the rows above"):
        Session(1).run('import "roster.xlsx"')
    book.active["C4"] = "Total"
    book.save("roster.xlsx")
    assert report(game('import "roster.xlsx"').run("print @A.men")).strip() == "1500"
