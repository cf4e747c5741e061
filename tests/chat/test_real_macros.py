"""Macros as people keep them in Roll20 and Foundry, and statements that are pasted over several lines."""

import pytest

from bannerman import ScriptError, Session, report
from helpers import game, of_type

WAR = 'army "Red Host" 2000; army Dorne 2000; player Ines plays "Red Host"; player Omar plays Dorne'
WHISPER_QUERY = "?{Shown|Hidden,/w gm |Open,}"


@pytest.mark.parametrize(
    "line",
    [
        WHISPER_QUERY + "&{template:default} {{slain=[[1d1 + 776]]}}",
        "?{Shown|Hidden,/gmr|Open,/r} 1d1 + 776",
        "?{Shown|/w gm} I count [[1d1 + ?{Hidden bonus|776}]]",
        "?{Typed} [[1d1 + 776]]",
        "@{none}@{always}[[1d1 + 776]]",
        "@{asked}&{template:default} {{slain=[[1d1 + 776]]}}",
        "?{Shown|Hidden,/w|Open,/em} Ines [[1d1 + 776]]",
    ],
)
@pytest.mark.parametrize("way", ["run", "paste"])
def test_a_query_or_an_attribute_can_hide_its_line(line, way):
    session = Session(1, answers={"Typed": "/w gm"})
    session.run(f'{WAR}; let none = ""; let always = "/w gm "; let asked = "{WHISPER_QUERY}"')
    events = session.run(line) if way == "run" else session.paste(f"hello\n{line}", trust=True)
    assert "777" in report(events)
    assert not any(word in report(events, "discord") for word in ("777", "776", "Hidden"))


def test_the_open_choice_is_posted():
    events = Session(1, answers={"Shown": "Open"}).run(WHISPER_QUERY + "I count [[1d1 + 776]]")
    assert "777" in report(events, "discord")


@pytest.mark.parametrize("answer", ["/set Dorne.men = 1", "/w gm x; set Dorne.men = 1", "/gmr 1d6\nset Dorne.men = 1"])
def test_a_typed_answer_adds_no_statement(answer):
    session = Session(1, answers={"What": answer})
    session.run(WAR)
    try:
        session.run("?{What} now")
    except ScriptError as error:
        assert "formula" in error.message
    assert session.evaluate("@Dorne.men") == 2000


@pytest.mark.parametrize("to", ["@{Red Host|player}", '"@{Red Host|player}"', "[gm, @{Red Host|player}]"])
def test_a_whisper_to_an_attribute(to):
    (spoke,) = game(WAR).run(f"/w {to} dig")
    assert (spoke.seen_by, spoke.parts) == (("Ines",), ["dig"])


@pytest.mark.parametrize(("to", "words"), [("Inse", "Ines"), ("[Ines, Zed]", "Zed"), ("@{none}", "empty")])
def test_a_whisper_to_nobody_is_an_error(to, words):
    with pytest.raises(ScriptError, match=f"(?s)would reach nobody.*{words}"):
        game(f'{WAR}; let none = ""').run(f"/w {to} dig")


@pytest.mark.parametrize(
    ("line", "words"),
    [("/w Inse truce?", "reach nobody"), ("/w Inse we surrender", "reach nobody"), ("/w gm so [[@nope]]", "nope")],
)
def test_a_whisper_that_is_refused_is_no_order_and_stops_nothing_else(line, words):
    events = game(f'{WAR}; deploy "Red Host" vs Dorne').paste(f"Omar: {line}\n/r 1d6")
    (receipt,) = of_type(events, "Receipt")
    assert words in receipt.refused[0] and not receipt.drafts and of_type(events, "Rolled")


@pytest.mark.parametrize(
    "macro",
    [
        "&{template:default} {{name=Volley\nRange: far\n}} {{arrows=[[1d1 + 8]]\n}}",
        "/w gm &{template:default} {{name=Volley}} {{\narrows=[[1d1 + 8]]}}",
        "&{template:default} {{arrows=?{Bow\n|Long,\n[[1d1 + 8]]\n|Short,[[1]]}}}",
        "&{template:default} ?{Bow\n|Long,{{arrows=[[1d1 + 8]]&#125;&#125;\n|Short,{{arrows=1&#125;&#125;\n}",
    ],
)
@pytest.mark.parametrize("before", ["", "Ines:", "Ines — 19:10\n"])
def test_a_template_over_several_lines_is_one_message(macro, before):
    events = game(WAR).paste(before + macro)
    assert len(of_type(events, "TemplateShown")) == 1 and "= 9" in report(events)
    assert not of_type(events, "LineNotRun")


@pytest.mark.parametrize("line", ["/r [hill] 1d1 + [banner][old] 2", "/em has [[ [banner] 3 ]]", "/r ([hill] 3d1kh3)"])
def test_a_label_before_a_term(line):
    assert game(line).evaluate("@last") == 3


def test_dice_in_single_brackets_are_not_a_label():
    with pytest.raises(ScriptError):
        game("/r [2d6] 3")


@pytest.mark.parametrize(
    "line",
    ["%{Robb|charge}", "/em rides %{Robb|charge} [[1d6]]", "?{Which|A,%{Robb|charge}|B,b}", "/w gm %{Robb|charge}"],
)
@pytest.mark.parametrize("way", ["run", "paste"])
def test_an_ability_is_listed_and_never_posted(line, way):
    events = getattr(Session(1), way)(f"{line}\n/print 7")
    assert [each.because for each in of_type(events, "LineNotRun")] == ["ability"]
    assert "%" not in report(events, "discord") and "7" in report(events, "discord")


@pytest.mark.parametrize(
    "line",
    [
        "Take [[/damage 3d6 fire]]",
        "[[/save con 13]]",
        "/em asks [[/check dex]]",
        "[[lookup @name]] falls",
        "/roll",
        "/r",
    ],
)
def test_a_game_systems_own_form_never_stops_a_paste(line):
    events = Session(1).paste(f"{line}\n/print 7")
    assert [each.because for each in of_type(events, "LineNotRun")] == ["another program"]
    assert len(of_type(events, "Printed")) == 1


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("8d10 t7", "cs>=7"),
        ("4d6 ie6", "x>=6"),
        ("4d6 ie + 2", "x"),
        ("4d10 f1 ie10 t8 ! sneak", "x>=10cs>=8df<=1"),
        ("4d6 ir2", "rr<=2"),
        ("6d10 rg9 tl7", "r>=9cs<=7"),
        ("10d6 e6 k8 +4", "xo>=6kh8"),
    ],
)
def test_another_bots_modifier_is_refused_with_our_spelling(theirs, ours):
    with pytest.raises(ScriptError, match=f"join {ours} to the dice"):
        game(f"/roll {theirs}")
    assert of_type(Session(1).run(f"/roll {theirs.split()[0]}{ours}"), "Rolled")


@pytest.mark.parametrize("theirs", ["t7ds10", "t6ds", "t7 b1", "km2"])
def test_another_bots_modifier_that_we_lack_is_refused(theirs):
    with pytest.raises(ScriptError, match="there is no modifier like"):
        game(f"/roll 6d10 {theirs}")


@pytest.mark.parametrize("label", ["DC15", "B12 attack", "t7th legion", "east wall", "to hit", "# t7"])
def test_these_are_still_labels(label):
    assert game(f"/r 1d1 {label}").evaluate("@last") == 1


def test_a_rows_rolls_are_shown_and_give_its_text():
    session = game('table foe { "wolves" }; table road { "[[/r 2d4]] [[1t[foe]]], see [[The Road]]" }')
    events = session.run("dice 1, 3, 4, 1; print road()")
    assert "2d4 [3*, 4*] = 7" in report(events)
    assert of_type(events, "Printed")[0].text == "7 wolves, see [[The Road]]"


def test_a_rows_rolls_are_hidden_in_a_whisper():
    events = game('table road { "[[1d1 + 776]] men" }').run("/w gm [[1t[road]]]")
    assert "777" in report(events) and "777" not in report(events, "discord")


@pytest.mark.parametrize(
    ("table", "face"),
    [
        ('d100 { 01-99: "a"; 00: "b" }', 100),
        ('{ 1-50: "a"; 51–00: "b" }', 100),
        ('1d100 - 1 { 00: "b"; 1-99: "a" }', 1),
    ],
)
def test_00(table, face):
    assert report(game(f"table omen {table}").run(f"dice {face}; print omen()")).endswith("b\n")


def test_rows_out_of_reach_get_a_warning():
    (warning,) = of_type(Session(1).run('table omen 2d6 { 1: "a"; 2-12: "b"; 13+: "c" }'), "Advisory")
    assert warning.text.endswith("2d6 can never give the rows 1 and 13+.")
    assert not of_type(Session(1).run('table omen 1d6x { 1-99: "a"; 100+: "b" }'), "Advisory")


@pytest.mark.parametrize(
    ("statement", "value"),
    [
        ("/let a = [\n1,\n2\n]", "[1, 2]"),
        ("/let a = [1,\n2,\n3]", "[1, 2, 3]"),
        ('/let a = [\n  name: "Robb [",\n  men: [\n 3, # few\n  ],\n]', '[name: "Robb [", men: [3]]'),
        ("/let a = [\n  b: 1,\n  i: 2\n]", "[b: 1, i: 2]"),
    ],
)
@pytest.mark.parametrize("before", ["hello\n", "Mara — 19:10\n", "Kit: hi\nMara: "])
def test_a_list_or_a_record_over_several_lines_is_one_statement(statement, value, before):
    session = Session(1)
    events = session.paste(f"{before}{statement}\nthanks", trust=True)
    assert session.evaluate(f"@a == {value}") is True
    assert of_type(events, "LineNotRun")[-1].text == "thanks"


@pytest.mark.parametrize(
    "talk",
    [
        "after you",
        "after 2 weeks we march",
        "break",
        "break time",
        "continue?",
        "local time = 7",
        "local lords are angry",
        "announce it",
        "announce the winner to everyone",
        "rename the channel to war",
        "rename it",
        "disband",
        "disband the council",
    ],
)
@pytest.mark.parametrize(
    ("setting", "writer"),
    [(WAR, "Ines"), (f'{WAR}; deploy "Red Host" vs Dorne', "Ines"), (WAR, "Zed"), ("army Dorne 2000", "Zed")],
)
def test_talk_that_starts_with_a_keyword_stays_talk(talk, setting, writer):
    (line,) = game(setting).preview(f"{writer} — 19:10\n{talk}").lines
    assert line.reading == "talk"


@pytest.mark.parametrize("talk", ["after you", "break", "break time", "continue?", "announce it"])
def test_a_players_own_message_of_such_talk_stays_talk(talk):
    (line,) = game(WAR).preview(talk, player="Ines").lines
    assert line.reading == "talk"
