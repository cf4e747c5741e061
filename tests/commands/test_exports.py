"""Importing Foundry's tables and macros, and Roll20's macros."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from bannerman import ScriptError, Session, limits, report
from bannerman.commands.exports.text import one_line
from helpers import call, of_type


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def save(*documents, name="export.json"):
    Path(name).write_text("\n".join(map(json.dumps, documents)), "utf-8")
    return f'import "{name}"'


def imported(*documents, before=""):
    """The game, and what the import said."""
    session = Session(1)
    session.run(before)
    return session, report(session.run(save(*documents)))


def table(*rows, formula="1d4", name="Road", **more):
    results = [row if isinstance(row, dict) else {"type": 0, "range": [row[0], row[1]], "text": row[2]} for row in rows]
    return {"name": name, "formula": formula, "results": results, **more}


def foundry(command, name="Volley", sort="chat", **more):
    return {"name": name, "type": sort, "command": command, **more}


def roll20(**actions):
    return {"schema_version": 2, "macros": [{"attributes": {"name": k, "action": v}} for k, v in actions.items()]}


def printed(session, script):
    return [event.text for event in of_type(session.run(script), "Printed")]


# Tables

WOLVES = {
    "0.7": {"type": 0, "text": "Wolves", "collection": "", "resultId": ""},
    "0.7 link": {"type": 2, "text": "Wolves", "collection": "dnd5e.monsters", "resultId": "a1"},
    "11": {"type": 1, "text": "Wolves", "documentCollection": "Actor", "documentId": "a1"},
    "12": {"type": "text", "text": "@UUID[Compendium.dnd5e.monsters.Actor.a1]{Wolves}", "documentId": None},
    "12 pack": {"type": "pack", "text": "Wolves", "documentCollection": "dnd5e.monsters", "documentId": "a1"},
    "13": {"type": "text", "name": "", "description": "<p>Wol<b>ves</b></p>"},
    "13 name": {"type": "text", "name": "Wolves", "description": ""},
    "13 link": {"type": "document", "name": "Wolves", "description": "", "documentUuid": "Actor.a1"},
}


@pytest.mark.parametrize("row", WOLVES.values(), ids=WOLVES)
def test_a_row_is_read_from_each_version_of_foundry(row):
    session, _ = imported(table({"range": [1, 4], "weight": 1, "drawn": False, **row}))
    assert printed(session, "print road()") == ["Wolves"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("<p>Mud</p><p>and&nbsp;rain<br>again</p>", "Mud and rain again"),
        ("[[/r 2d4 # men]] and [[1d4[fire] + 1]]{burns}", "5 and 5 (burns)"),
        ("[[/damage 5d6 poison]], [[/heal 5d6]]{a cure}", "[damage 5d6 poison], a cure"),
        ("[[/gmr 1d4]] spies", "[gmr 1d4] spies"),
        ("[[1d4 + @abilities.str.mod]] and [[loot(1)]]", "[[1d4 + @abilities.str.mod]] and [[loot(1)]]"),
        ("@Actor[Wolf] is &amp;Reference[poisoned]", "Wolf is poisoned"),
        ('A ford<section class="secret"><section>An</section> ambush</section>.', "A ford ."),
        ("<script>alert(1)</script>x < 3 <![y", "x < 3 <![y"),
        ('"}\narmy Evil 5\n@{gold} ＠｛gold｝ @\u200b{gold}', '"} army Evil 5 @{gold} ＠｛gold｝ @{gold}'),
    ],
)
def test_a_row_is_text_with_its_rolls_rolled(text, shown):
    session, _ = imported(table((1, 4, text)), before="let gold = 7")
    assert printed(session, "dice 1, 2, 3, 4; print road()") == [shown]


@settings(max_examples=60)
@given(
    some.lists(some.sampled_from([*'"“”{}[]@＠｛［;#\\\n\r\u200b\u200d\x1b\u2028 x', "@{x}", "[[", "]]"])).map("".join)
)
def test_no_text_in_a_row_or_a_name_becomes_code(text):
    session, _ = imported(table((1, 4, f"a{text}"), name=f"Road {text.replace('x', '')}"), before="let x = 7")
    assert printed(session, "print road()") == [one_line(f"a{text}")]


def test_rows_that_overlap_all_apply_and_a_gap_is_rolled_again():
    session, _ = imported(table((2, 3, "Jug"), (1, 2, "Ladder")))
    assert printed(session, "dice 2, 4, 4, 1; print road(); print road()") == ["Jug; Ladder", "Ladder"]
    with pytest.raises(ScriptError, match="overlap"):
        session.run('table typed 1d3 { 2-3: "Jug"; 1-2: "Ladder" }')


def test_a_table_with_no_formula_goes_by_its_weights():
    rows = {"range": [1, 1], "weight": 3, "text": "Mud"}, {"range": [1, 1], "weight": 1, "text": "Sun"}
    session, _ = imported(table(*rows, formula=""))
    assert printed(session, "dice 3, 4; print road(); print road()") == ["Mud", "Sun"]


def test_a_table_keeps_foundrys_dice_in_any_dialect():
    session, _ = imported(table((1, 9, "[[1d4x]]"), formula="{1d4, 1d6}kh"), before="dialect roll20")
    assert printed(session, "dice 1, 2, 4, 3; print road(); dice 4, 2, 6; /r 3d6>4\nprint @last") == ["7", "2"]


@pytest.mark.parametrize(
    "link",
    [
        {"type": 1, "text": "Old name", "collection": "RollTable", "resultId": "b2"},
        {"type": "pack", "text": "Beasts", "documentCollection": "world.tables", "documentId": "b2"},
        {"type": "document", "name": "Beasts", "documentUuid": "RollTable.other"},
    ],
)
def test_a_row_that_links_to_a_table_rolls_on_it(link):
    session, _ = imported(table({"range": [1, 4], **link}), table((1, 4, "Wolves"), name="Beasts", _id="b2"))
    assert printed(session, "print road()") == ["Wolves"]


def test_a_link_never_calls_a_macro():
    link = {"range": [1, 4], "type": "document", "name": "Beasts", "documentUuid": "RollTable.b2"}
    session, said = imported(table(link), before="macro beasts { return 1 }")
    assert printed(session, "print road()") == ["Beasts"] and "not imported before it" in said


def test_what_differs_from_foundry_is_said():
    _, said = imported(table((1, 4, "Mud"), (5, 5, "Sun"), replacement=False))
    assert "can never give the row 5" in said and "can come up again" in said


@pytest.mark.parametrize(
    ("title", "name"),
    [("Bonds (Acolyte)", "bonds_acolyte"), ("100 Curses", "_100_curses"), ("d100 Loot", "d100_loot"), ("Путь", "путь")],
)
def test_a_title_becomes_a_name_that_can_be_called(title, name):
    session, said = imported(table((1, 4, "Mud"), name=title))
    assert f"/{name}" in said and printed(session, f"/{name}; print {name}()") == ["Mud"]


# Macros


def test_a_pack_gives_its_chat_macros_as_they_last_stood_and_runs_none():
    session, said = imported(
        foundry("/r 1d4", _id="a"),
        foundry("game.x()", "Light", "script"),
        foundry("/r 1d4", "Gone", _id="b"),
        foundry("/r 1d6\n/r 2d6kh # arrows", _id="a"),
        {"$$deleted": True, "_id": "b"},
        before="dice 6, 2, 5",
    )
    assert "Imported /volley." in said and '"Light", as it is a script macro' in said
    assert printed(session, "/volley; print @last") == ["5"]


def test_a_foundry_whisper_of_several_lines_is_one_whisper():
    session, _ = imported(foundry("/w gm The ford\n<b>is</b> held"), before="army A 1000; player Al plays A")
    (spoke,) = of_type(session.run("/volley"), "Spoke")
    assert spoke.parts == ["The ford is held"] and spoke.secret


@pytest.mark.parametrize("make", [foundry, lambda text: roll20(Volley=text)])
def test_words_that_look_like_statements_are_only_said(make):
    session, _ = imported(make('hello }\narmy Evil 1000; print "x"'))
    events = session.run("/volley")
    assert events == of_type(events, "Spoke") and "army Evil 1000" in report(events)


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (roll20(A="/r 1d20 + @{selected|str}"), "token"),
        (roll20(A="/r 1d20 + @{Bob|str}"), "character sheet"),
        (roll20(A="%{Bob|stab}"), "ability"),
        (roll20(A="!token-mod --on"), "API"),
        (roll20(A="/fx burst-fire"), "/fx"),
        (roll20(A="/undo"), "/undo"),
        (roll20(A="#B"), "#B"),
        (roll20(A="#A"), "never end"),
        (roll20(A=""), "empty"),
        (roll20(A="/r 1d6; army Evil 1000"), "not one roll"),
        (roll20(A="/r 1d6 }\n/r 1"), "cannot be read"),
        (roll20(A="/as Al: surrender Stark"), "not one roll"),
        (roll20(A="/r 1d"), "cannot be read"),
        (roll20(Deploy="/r 1d6", B="%{x}"), "taken by a statement"),
        (foundry("/r 1d20 + @abilities.str.mod"), "character sheet"),
        (foundry("I have @{gold}"), "text in Foundry"),
    ],
)
def test_a_macro_that_cannot_run_here_is_listed_with_the_reason(document, reason):
    _, said = imported(document)
    assert "Nothing was imported" in said and reason in said


@pytest.mark.parametrize("document", [foundry("/r 1d4 + boom()"), foundry("A [[boom()]]"), roll20(A="/r 1d4 + Boom()")])
def test_an_imported_macro_never_calls_one_of_the_game_masters(document):
    said = report(Session(1).run(f"macro boom {{ return 1 }}; {save(document)}"))
    assert "Nothing was imported" in said and "it would call the macro" in said


def test_roll20_macros_may_use_one_another_tables_armies_and_templates():
    session, _ = imported(
        table((1, 4, "Mud"), name="Road Events"),
        roll20(
            Edge="2",
            Shot="&{template:default} {{a=\n}} {{b=[[1d6 + #Edge ]]}} {{men=@{Stark|men}}}\n[[1t[Road-Events]]]",
        ),
        before="army Stark 1000",
    )
    said = report(session.run("dice 5, 1; /shot"))
    assert "7" in said and "1000" in said and "Mud" in said


def test_the_first_form_of_a_roll20_export_is_read():
    assert "/shot" in imported({"schema_version": 1, "macros": [{"name": "Shot", "action": "/r 1d6"}]})[1]


def test_an_import_is_saved_with_its_dialect_and_can_be_undone():
    call("run", "--campaign", "war", "-", input=save(roll20(Volley="/r 3d6>4")))
    assert call("run", "--quiet", "--campaign", "war", "-", input="dice 4, 2, 6\n/volley\nprint @last").stdout == "2\n"
    session, _ = imported(table((1, 4, "Mud")))
    with pytest.raises(ScriptError, match="no statement or macro"):
        session.run("undo; /road")


# Bad input

GOOD = json.dumps(table((1, 4, "Mud"), name="Good"))
BAD = {
    "another kind": ('{"name": "Bob", "type": "npc"}', "Foundry's roll tables"),
    "empty": ("", "holds no table"),
    "cut short": (f"{GOOD}\n{GOOD[:30]}", "line 2"),
    "deep": ("[" * 100_000, "nested too deeply"),
    "wrong type": (GOOD.replace("[1, 4]", '["a", 4]'), "results[0].range[0]"),
    "large": (" " * (limits.EXPORT_BYTES + 1), "limit"),
    "many rows": (json.dumps(table(*[(1, 1, "a")] * limits.EXPORT_LINES)), "limit"),
    "swelling": (json.dumps(roll20(**{f"m{n}": f"#m{n + 1} #m{n + 1} " for n in range(40)})), "limit"),
    "taken": (GOOD + json.dumps(table((1, 4, "a"), name="Mine")), "already taken"),
    "twice": (GOOD + GOOD, "already taken"),
    "a statement": (GOOD.replace("Good", "Status"), "taken by a statement"),
    "code for a formula": (json.dumps(table((1, 4, "a"), formula="mine()")), "cannot be read"),
    "out of reach": (GOOD + json.dumps(table((7, 9, "a"))), "none of this table's rows"),
}


@pytest.mark.parametrize(("text", "words"), BAD.values(), ids=BAD)
def test_a_bad_file_is_refused_with_its_cause_and_nothing_is_imported(folder, text, words):
    (folder / "export.json").write_text(text)
    session = Session(1)
    session.run("macro mine { return 1 }")
    before = session.export()
    with pytest.raises(ScriptError) as caught:
        session.run('import "export.json"')
    assert words in str(caught.value) and session.export() == before


def test_an_imported_table_is_not_parsed_again_for_its_first_roll(monkeypatch):
    session, _ = imported(table((1, 4, 'Ravens: [[1d6]] "large" ones')))
    statements, parsed, parse = session.parse("dice 2, 5; /road"), [], session.catalog.parser.parse
    monkeypatch.setattr(session.catalog.parser, "parse", lambda source: parsed.append(source.name) or parse(source))
    assert 'Ravens: 5 "large" ones' in report(session.play(statements))
    assert "<road, from Foundry>" not in parsed
