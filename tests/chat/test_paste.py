import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from bannerman import ScriptError, Session, report
from helpers import EXAMPLES, call, game, of_type

ORDERS = [
    "flank Two Kings.1 with Stark.3",
    "reserve Stark.3",
    "when @Stark.1.morale <= 3: retreat Stark.1",
    "orders Stark: overturn never",
    "/r 2d6*2 + 1d4*3",
    "/r 3d6cs>=4 # volley",
    "!r 1d20+5 adv",
    "/em raises the banner for [[1d6]] men",
    "round",
]
MUSTER = [
    "commander Robb: int +2",
    "army Stark: 3000 men, led by Robb",
    "army Two Kings 2000",
    "deploy Stark vs Two Kings",
]


def each(before, after=""):
    return lambda lines: "\n".join(before + line + after for line in lines)


WRAPPERS = {
    "discord": each("Mara — Today at 3:52 PM\n"),
    "discord, a date": each("Dragon Queen — 7/11/2025 18:00\n", " (edited)"),
    "discord, a bot": each("Herald\nAPP\n — Yesterday at 9:47 PM\n"),
    "bold": lambda lines: each("**", "**")(line.replace("*", "\\*") for line in lines),
    "spoilers": each("||", "||"),
    "backticks": each("`", "`"),
    "bullets": each("- "),
    "fence": lambda lines: "Mara — 19:24\nhere:\n```text\n" + "\n".join(lines) + "\n```\nthanks all",
    "foundry": each("[7/11/2025, 6:00:00 PM] Gamemaster\n", "\n---------------------------"),
    "foundry html": lambda lines: "".join(f"<p>{html.escape(line)}</p>" for line in lines),
    "line breaks": lambda lines: "<br>".join(map(html.escape, lines)),
    "roll20": each("Mara Stone (GM): "),
    "roll20 player": each("Tom: "),
    "forum": each("[b]", "[/b]"),
    "forum code": lambda lines: "[quote=Tom]retreat Stark[/quote]\n[code]" + "\r\n".join(lines) + "[/code]",
    "forum spoiler": lambda lines: "[spoiler=Orders]\n" + "\n".join(lines) + "\n[/spoiler]",
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@given(
    orders=st.lists(st.sampled_from(ORDERS), max_size=5, unique=True).map(
        lambda chosen: sorted(chosen, key=ORDERS.index)
    )
)
@settings(max_examples=settings().max_examples // 6)
def test_wrapping_changes_nothing(wrapper, orders):
    lines = MUSTER + orders
    events = Session(1).paste(WRAPPERS[wrapper](lines))
    played = [
        replace(event, speaker="") for event in events if type(event).__name__ not in ("LineNotRun", "OrderPasted")
    ]
    assert played == Session(1).run("\n".join(lines))


def battle():
    return game(
        "army Stark 3000; army Lannister 2000; deploy Stark vs Lannister; macro mine() { set Stark.morale = 1 }"
    )


@pytest.mark.parametrize(
    "talk",
    [
        "Retreat is not an option!",
        "when do we start",
        "Fight?",
        "Rules are rules.",
        "> retreat Stark",
        "~~retreat Stark~~",
        "[s]retreat Stark[/s]",
        "Total: 18",
        "rolling 1d20 + 5",
        "see [[The Green Fork]] on the wiki",
        "let me know {ok",
        "good game. well played",
        "rest assured, we will hold.",
        "sound",
        "Note to self: retreat Stark",
        "Never: retreat Stark",
        "see you there - 7:30",
    ],
)
def test_talk_is_listed_and_not_run(talk):
    events = battle().paste(f"Tom — 3:52 PM\n{talk}")
    assert [(type(event).__name__, event.line) for event in events] == [("LineNotRun", 2)]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("retreat Stark.", "ambiguous"),
        ("Fight!", "ambiguous"),
        ("retraet Stark", "ambiguous"),
        ("flnk Lannister", "ambiguous"),
        ("retreat Strak", "did you mean retreat Stark"),
        ("Retreat: Stark", "did you mean retreat Stark"),
        ("retreat Stark - 3:52", "did you mean retreat Stark"),
        ("game.users.forEach(x)", "JavaScript"),
    ],
)
def test_a_doubtful_line_stops_the_whole_paste(line, words):
    session = battle()
    with pytest.raises(ScriptError, match=words) as caught:
        session.paste(f"Tom — 3:52 PM\nretreat Stark.1\n{line}")
    assert (caught.value.line, caught.value.events) == (3, [])
    assert session.evaluate("@Stark.1.status") == "fighting"


def test_a_block_and_a_continued_line_count_as_one():
    session = battle()
    text = "Tom — 3:52 PM\narmy Frey: 500 men,\n2 mages\nwhen @battle.round == 1 {\nretreat Stark\n}\nif only,\nround"
    assert [event.text for event in of_type(session.paste(text), "LineNotRun")] == ["if only,"]
    assert (session.evaluate("@Frey.mages"), session.evaluate("@battle.winner")) == (2, "Lannister")


@pytest.mark.parametrize(
    "line",
    [
        "Ser Bob of the North (GM): retreat Stark",
        "99Bob 🐉 [DM] (GM): retreat Stark",
        "Ser Bob of the North: retreat Stark",
        "Dragon Queen: hello\nArmy Guy: retreat Stark",
        "Army Frey: 500 men\nOrders Frey: flee never\nretreat Stark",
        "retreat Stark # agreed — 3:52 PM",
        "Tom — 3:52 PM\n/r ||1d6||\n/r **1d6**\nretreat Stark",
    ],
)
def test_these_are_orders(line):
    session = battle()
    session.paste(f"hello all\n{line}")
    assert session.evaluate("@Stark.status") == "retreated"


def test_a_quoted_chat_log_is_not_run():
    events = battle().paste("[quote]\nTom — 3:52 PM\nretreat Stark\n-----\nround\n[/quote]")
    assert [event.because for event in events] == ["quote", "quote"]


def test_a_quotation_copied_from_a_forum_page_is_not_run():
    events = battle().paste("Carl said:\nsurrender Stark\nClick to expand...\nI never said that")
    assert [(event.line, event.because) for event in events] == [(2, "quote"), (4, "talk")]


@pytest.mark.parametrize("line", ["(From Carl): retreat Stark", "Carl: /w gm retreat Stark", "/w gm retreat Stark"])
def test_a_whispered_order_is_pointed_out(line):
    session = battle()
    assert session.paste(line)[-1].because == "whispered order"
    assert session.evaluate("@Stark.status") == "fighting"


def test_several_doubtful_lines_are_named_at_once():
    with pytest.raises(ScriptError, match=r"(?s)also line 2.*also line 3"):
        battle().paste("flank Lanister\nretreet Stark\nStark 2 surrenders")
    with pytest.raises(ScriptError, match="if this line is talk"):
        battle().paste("Al: army Frey 3000 men led by Walder")


def test_marks_in_comments_and_quotes_are_not_wrapping():
    assert report(Session().paste('let n = 1 # the *big* `one`\nprint "*x* <b>"', trust=True)) == "*x* <b>\n"
    assert Session().paste('Tom — 3:52 PM\n**army "The *Stars*" 1**')[1].name == "The *Stars*"


def test_a_dry_run_for_posting_leaves_secrets_out():
    result = call("paste", "--dry-run", "--format", "discord", input="hello\n/w Bob poison\n/r 1d6")
    assert "1d6" in result.stdout and "poison" not in result.output and "secret entries" in result.stderr


def test_a_script_is_still_a_script_with_a_dated_comment_and_bold_speech():
    events = Session().paste("# Green Fork - 7/11/2025\n/em is **very** tired\nprint 1")
    assert report(events) == "A guest acts: is **very** tired\nA guest prints: 1\n"


@pytest.mark.parametrize(
    "statement",
    ["dice 20", "seed 1", "set Stark.morale = 1", "rule rounds = 1", 'import "x.war"', "undo", "seal", "when clear"],
)
@pytest.mark.parametrize("shape", ["/{}", "/if true {{ {} }}", "/macro later() {{ {} }}", "/when true {{ {} }}"])
def test_a_guest_cannot_use_the_game_masters_statements(statement, shape):
    with pytest.raises(ScriptError, match="--trust"):
        battle().paste(shape.format(statement))


def test_a_guest_can_call_a_macro_that_is_allowed_but_not_replace_it():
    session = battle()
    with pytest.raises(ScriptError, match="cannot use set"):
        session.paste("/mine")
    session.run("allow mine")
    session.paste("/mine")
    assert session.evaluate("@Stark.morale") == 1
    for attempt in ("macro MINE() { print 1 }", "macro later() { macro mine() { print 1 } }; /later"):
        with pytest.raises(ScriptError, match="--trust"):
            session.paste(attempt)
    assert report(session.paste("macro mine() { print 1 }; /mine", trust=True)) == "1\n"


def test_a_dry_run_shows_the_orders_and_saves_nothing(tmp_path):
    result = call("paste", "--dry-run", "--campaign", tmp_path / "war", EXAMPLES / "discord.txt")
    assert result.exit_code == 0
    assert re.search(r"line 11 +Tom +order +flank Lannister.2 with Stark.3", result.stdout)
    assert "Round 1" not in result.stdout
    assert list(tmp_path.iterdir()) == []


def test_the_game_master_is_told_what_was_not_run_even_when_posting():
    result = call("paste", "--format", "discord", EXAMPLES / "discord.txt")
    assert "Retreat is not an option!" in result.stderr
    assert "Retreat is not an option!" not in result.stdout


@pytest.mark.parametrize(
    "header",
    [
        "Al — 4/14/2026 9:01 PMTuesday, April 14, 2026 9:01 PM",
        "Al — heute um 15:47 Uhr",
        "Al — Aujourd’hui à 14:32",
        "Al — ayer a las 9:05",
        "Al — 14.04.2026 21:01Dienstag, 14. April 2026 21:01",
        "Al — 今日 15:47",
        "Al\n — hier à 14 h 32",
        "[2026. 4. 14. 오후 9:02] Al#1234 (pinned)",
        "[14/04/2026 21:02] Al",
    ],
)
@pytest.mark.parametrize("ending", ["", " (modifié)", " (edited)Tuesday, April 14, 2026 9:05 PM"])
def test_a_header_in_any_language(header, ending):
    (line,) = battle().preview(f"{header}\nretreat Stark.1{ending}").lines
    assert (line.speaker, line.statements) == ("Al", ["retreat Stark.1"])


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("tom b.: retreat Stark", ["order"]),
        ("||my plan:\nretreat Stark.1||", ["talk", "order"]),
        ("**retreat Stark.1\nretreat Stark.2**", ["order", "order"]),
        ("[s]first\nretreat Stark\nno[/s]", ["talk"] * 3),
        ("{Embed}\nretreat Stark", ["talk"] * 2),
        ("To: Gamemaster\nretreat Stark", ["talk"]),
        ("Dragon eggs are worth more\nOrders:\nfight me bro\narmy looks good\nflank with", ["talk"] * 5),
        ("/calc 5 - 2\n!check\n!wd [[4d6]]\n#Initiative\nhi", ["talk"] * 5),
        ("/retreet Stark\n!flank Lannister\n/min", ["question"] * 3),
        ("retreat Stark — by 7:30", ["question"]),
        ("army Frey 3000 men led by Walder", ["question"]),
    ],
)
def test_what_each_line_is(text, readings):
    assert [line.reading for line in battle().preview(text).lines] == readings


@pytest.mark.parametrize(
    ("text", "rolls"), [("/r 1d8; 1d6", 2), ("/r 3#1d6", 3), ("!r 1d20 if low we yield; surrender Stark", 1)]
)
def test_rolls_as_other_bots_take_them(text, rolls):
    session = battle()
    assert len(of_type(session.paste(text), "Rolled")) == rolls
    assert session.evaluate("@Stark.status") == "fighting"


def test_a_whispered_roll_stays_hidden():
    assert "777" not in report(Session().paste("(To GM):\n/r 1d1 + 776\nI get [[777]]"), "discord")


def test_roll20s_markup_holds_for_its_whole_message():
    events = Session(1).paste("Al — 3:52 PM\n/r ?{Bonus|1}\n/r 3d6>4\nBo — 3:53 PM\n/r 1d6", trust=True)
    assert int(of_type(events, "Rolled")[1].roll.result) <= 3


def test_an_order_is_reported_with_its_speaker():
    assert 'Guest "Al" orders: retreat Stark.1' in report(battle().paste("Al: retreat Stark.1"), "markdown")
