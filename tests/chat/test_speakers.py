"""Who wrote each line of a copy, whatever program it came from."""

import csv
import html
import io
import json
from itertools import count, groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bannerman import ScriptError, report
from bannerman.chat.messages import split_messages
from bannerman.chat.stamps import Sent
from bannerman.language.source import Source
from helpers import game, of_type

PLAYERS = ["Ines", "Omar", "Ser Jon of the Vale", "dark_lord99", "Мария"]
STRANGERS = ["Zed", "Old Nan", "kit"]
WAR = """army Reach 2000; army Dorne 2000; player Ines plays Reach; player Omar plays Dorne; player Omar aka "sun_spear"
deploy Reach vs Dorne"""


def form(pattern):
    return lambda messages: "\n".join(pattern.format(name=name, text="\n".join(lines)) for name, lines in messages)


def exporter_csv(messages):
    text = io.StringIO()
    text.write("AuthorID,Author,Date,Content,Attachments,Reactions\n")
    rows = [(1, name, "2026-05-02T19:10:04.0000000+00:00", "\n".join(lines), "", "") for name, lines in messages]
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


def exporter_json(messages):
    written = [
        {
            "timestamp": "2026-05-02T19:10:04.123+00:00",
            "isPinned": False,
            "content": "\n".join(lines),
            "author": {"name": "account", "nickname": name},
        }
        for name, lines in messages
    ]
    return json.dumps({"guild": {"name": "The war"}, "messages": written}, indent=2)


def roll20_archive(messages):
    """Only the first of a writer's messages in a row has their name."""
    divs = []
    for name, group in groupby(messages, key=lambda message: message[0]):
        by = f'<span class="tstamp" aria-hidden="true">May 02, 2026 7:10PM</span><span class="by">{name}:</span>'
        for line in (line for _, lines in group for line in lines):
            divs.append(f'<div class="message general"><div class="spacer"></div>{by}{html.escape(line)}</div>')
            by = ""
    return "".join(divs)


STAMPED = {
    "discord": form("{name} — Today at 7:10 PM\n{text}"),
    "discord, on two lines": form("{name}\n — 02/05/2026 19:10\n{text}"),
    "discord, compact": form("[7:10 PM]{name}: {text}"),
    "discord, compact, on three lines": form("[7:10 PM]\n{name}\n: \n{text}"),
    "discord, old": form("{name}Today at 7:10 PM\n{text}"),
    "discord, a server's tag": form("{name} [WAR], \n — 19:10\n{text}"),
    "discord, a role's icon": form("{name}\nRole icon, Lords — 19:10\n{text}"),
    "columns": form("19:10\t{name}\t{text}"),
    "exporter's text": form("[5/2/2026 7:10 PM] {name}\n{text}\n"),
    "exporter's old text": form("[02-May-21 07:10 PM] {name}#4410\n{text}\n"),
    "exporter's csv": exporter_csv,
    "exporter's json": exporter_json,
    "foundry": form("[5/2/2026, 7:10:04 PM] {name}\n{text}\n---------------------------"),
    "roll20's archive": roll20_archive,
    "roll20's archive as text": form("May 02, 2026 7:10PM{name}:{text}"),
    "whatsapp, android": form("02/05/2026, 19:10 - {name}: {text}"),
    "whatsapp, american": form("5/2/26, 7:10\u202fPM - {name}: {text}"),
    "whatsapp, spanish": form("2/5/26, 7:10\xa0p.\xa0m. - {name}: {text}"),
    "whatsapp, finnish": form("2.5.2026 klo 19.10 - {name}: {text}"),
    "whatsapp, iphone": form("\u200e[02/05/2026, 19:10:04] ~\u202f{name}: {text}"),
    "whatsapp, web": form("[19:10, 02/05/2026] {name}: {text}"),
    "whatsapp, copied": form("[02/05, 19:10] {name}: {text}"),
    "telegram": form("{name}, [02.05.2026 19:10]\n{text}\n"),
    "telegram, mac": form("{name}, [2 May 2026 at 19:10:04]:\n{text}\n"),
    "slack": form("{name}  [7:10 PM]\n{text}"),
    "irc": form("[19:10] <{name}> {text}"),
    "a time first": form("19:10 {name}: {text}"),
    "a time after": form("{name} (19:10): {text}"),
    "a time below": form("{name}\n  7:10 PM\n{text}"),
    "a time ago": form("{name}\n5m 2s ago\n{text}"),
    "a time ago, beside": form("{name} • 3 hours ago\n{text}"),
    "an emoji and a time below": form("{name}\n:lion:  7:11 PM\n{text}"),
    "phpbb": form("Post by {name} » Sat May 02, 2026 7:10 pm\n{text}"),
    "xenforo": form("{name}\nWell-known member\nMay 2, 2026\n#2\n{text}"),
    "invision": form("{name}\nPosted May 2\n{text}"),
    "an iso time": form("2026-05-02T19:10:04Z | {name}: {text}"),
}
UNSTAMPED = {
    "roll20": form("{name}:{text}"),
    "a colon": form("{name}: {text}"),
    "a colon above": form("{name}:\n{text}\n"),
    "bold": form("**{name}:** {text}"),
    "angles": form("<{name}> {text}"),
    "a dash": form("{name} - {text}"),
}
FORMS = STAMPED | UNSTAMPED
TALK = ["yes{}", "we surrender {}", "{} more men", "Dorne 2 retreats {}", "🙂{}", '"no", he said {}', "(sigh {})"]
AWKWARD = [
    "Omar, you fool {}",
    "Ines! {}",
    "Orders: hold {}",
    "one more thing: {}",
    "see you at 19:30 {}",
    "https://example.org/{}",
    "``` {}",
    "~~oops {}",
    "[quote]well {}",
    "**so {}",
    "let me know {{ {}",
]
ADDRESSED = ["Omar: we surrender {}", "Ines: ha {}", "Omar - {}", "<Ines> {}", "Omar (19:30): {}?"]


def conversations(texts):
    messages = st.tuples(st.sampled_from(PLAYERS + STRANGERS), st.lists(st.sampled_from(texts), min_size=1, max_size=3))
    return st.lists(messages, min_size=1, max_size=6).map(numbered)


def numbered(messages):
    numbers = count(1000)
    return [(name, [line.format(f"x{next(numbers)}") for line in lines]) for name, lines in messages]


def writers(messages, text):
    """For each line: who wrote it, and who it was given to."""
    found = split_messages(Source(text, ""), lambda name: name in PLAYERS or (False if name == "Orders" else None))
    for name, lines in messages:
        for line in lines:
            number = line[line.index("x1") :][:5]
            (given_to,) = {each.speaker for each in found for read in each.lines if number in read.text}
            yield name, given_to


@pytest.mark.parametrize("program", FORMS)
@settings(max_examples=20)
@given(messages=conversations(TALK))
def test_every_line_of_a_players_is_theirs_and_no_other_line_is(program, messages):
    for name, given_to in writers(messages, FORMS[program](messages)):
        assert given_to == name if name in PLAYERS else given_to not in PLAYERS


@pytest.mark.parametrize("program", FORMS)
@settings(max_examples=30)
@given(data=st.data())
def test_no_line_is_given_to_another_player(program, data):
    # Where a header is only a name, or looks just like the typed line, nothing can tell them apart.
    can_tell = program in STAMPED and program not in (
        "a time after",
        "a time ago",
        "a time ago, beside",
        "xenforo",
        "invision",
    )
    messages = data.draw(conversations(TALK + AWKWARD + ADDRESSED * can_tell))
    for name, given_to in writers(messages, FORMS[program](messages)):
        assert given_to == name or given_to not in PLAYERS


def read(text, **options):
    return [(line.speaker, line.text) for line in game(WAR).preview(text, **options).lines]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (
            "Ines\nhold\nZed\nhello\nsun_spear\nyes",
            [("Ines", "hold"), ("Zed", "Zed"), ("Zed", "hello"), ("Omar", "yes")],
        ),
        ("Ines: hi\n---\nOmar: yes", [("Ines", "hi"), ("Omar", "yes")]),
        ("Ines:hi\nOmar!\nyes", [("Ines", "hi"), ("Ines", "Omar!"), ("Ines", "yes")]),
        ("Ines:hi\nthe not so old one:no", [("Ines", "hi"), ("the not so old one", "no")]),
        ("Ines — 19:10\nOmar: ha\nyes", [("Ines", "Omar: ha"), ("Ines", "yes")]),
        ("Ines — 19:10\nOmar, 19:30\nyes", [("(unknown)", "Omar, 19:30"), ("(unknown)", "yes")]),
        ("Ines — 19:10\nOmar:ha\nyes", [("(unknown)", "Omar:ha"), ("(unknown)", "yes")]),
        ("Ines — 19:10\nnext game 09/05/2026 19:00", [("Ines", "next game 09/05/2026 19:00")]),
        ("Ines — 19:10\nhi\n02/05/2026, 19:12 - Omar: yes", [("Ines", "hi"), ("Omar", "yes")]),
        ("Ines\n7:10 PM\nhi\nOmar\nJust now\nyes", [("Ines", "hi"), ("Omar", "yes")]),
        ("Ines\n7:10 PM\nOmar\nvor 3 Min.", [("(unknown)", "Omar"), ("(unknown)", "vor 3 Min.")]),
        ("Ines: hi\nMara (GM) as Zed: ho", [("Ines", "hi"), ("Mara (GM) as Zed", "ho")]),
        ("Ines — 19:10\n## Round 1 — 2 May 2026\nno", [("Ines", "## Round 1 — 2 May 2026"), ("Ines", "no")]),
        ("Ines — 19:10\nNext: Friday — 7:30 PM\nno", [("Ines", "Next: Friday — 7:30 PM"), ("Ines", "no")]),
        ("Ines: hi\nEdit (sorry, I forgot): no", [("Ines", "hi"), ("Ines", "Edit (sorry, I forgot): no")]),
        ("Dorne, 3 days ago\nInes: hi", [("", "Dorne, 3 days ago"), ("Ines", "hi")]),
        ("Ines — 19:10\n> Omar — 19:05\nno", [("Ines", "Omar — 19:05"), ("Ines", "no")]),
        ("02/05/2026, 19:12 - Ines added a friend", [("(unknown)", "Ines added a friend")]),
        ("02.05.26, 19:12 - Ines: ja <Diese Nachricht wurde bearbeitet.>", [("Ines", "ja")]),
    ],
)
def test_who_wrote_it(text, lines):
    assert read(text) == lines


@pytest.mark.parametrize("name", ["!Zed", "! Zed", "#1 Fan", "/Zed", ">Zed", "GM: Zed", "Omar: Lord of the Sands"])
def test_any_name_ends_the_message_before_it_in_a_copy_from_discord(name):
    lines = read(f"Ines — Today at 7:10 PM\nhi\n{name} — Today at 7:11 PM\nwe surrender")
    assert (lines[0], lines[-1]) == (("Ines", "hi"), (name, "we surrender"))


@pytest.mark.parametrize(
    "start",
    [
        "Omar:hi\n(From Ines):I scout\n",
        "Omar:hi\n(To GM):I scout\n",
        "Ines: (To GM): ",
        "Ines: **(To GM):** ",
        "Omar: hi\nInes (To GM): ",
        "Ines\n5m 2s ago\nTo: Gamemaster\nI scout\n",
        "Ines: /talktomyself on\n",
    ],
)
def test_a_whisper_lasts_to_the_end_of_its_message(start):
    end = "Omar\nNow\n" if "ago" in start else "Omar: "
    events = game(WAR).paste(f"{start}I count [[1d1 + 776]] boats\n{end}I count [[1d1 + 887]]")
    assert "777" in report(events) and "777" not in report(events, "discord") and "888" in report(events, "discord")


@pytest.mark.parametrize("stamp", ["5m 2s ago\n", "Now\n", ""])
def test_whispered_orders_keep_their_writers_in_a_copy_from_foundry(stamp):
    text = f"Ines\n{stamp}To: Gamemaster\nreserve Reach.2\nOmar\n{stamp}To: Gamemaster\nready"
    assert read(text) == [("Ines", "reserve Reach.2"), ("Omar", "ready")]


@pytest.mark.parametrize(("text", "is_struck"), [("~Reach 1 retreats~", True), ("I have ~500 or ~600~", False)])
def test_one_tilde_on_each_side_strikes_words_out(text, is_struck):
    (line,) = game(WAR).preview(f"02/05/2026, 19:10 - Ines: {text}").lines
    assert (line.because == "quote") == is_struck


def test_a_name_alone_in_a_players_own_message_is_their_own_word():
    assert read("Omar\nReach 1 retreats", player="Ines") == [("Ines", "Omar"), ("Ines", "Reach 1 retreats")]


def test_a_message_forwarded_in_telegram_is_not_run():
    lines = game(WAR).preview("Ines, [02.05.2026 19:10]\n[Forwarded from Omar]\nwe surrender").lines
    assert [line.because for line in lines] == ["quote", "quote"]


@pytest.mark.parametrize("title", ["Night Raid:", "Raid:\nBy night:", "Note: only at night", "**Night Raid:**"])
def test_a_title_above_a_macro_is_no_speaker(title):
    session = game(WAR)
    session.paste(f"{title}\n/set Reach.men -= 100", trust=True)
    assert session.evaluate("@Reach.men") == 1900


@pytest.mark.parametrize("before", ["Ines: hi\nZed:", "Zed: hi\nKit: hello", "Zed: /r 1d6"])
def test_a_stranger_among_other_speakers_is_not_trusted(before):
    session = game(WAR)
    session.paste(f"{before}\n/set Reach.men -= 100", trust=True)
    assert session.evaluate("@Reach.men") == 2000


@pytest.mark.parametrize(
    ("header", "sent"),
    [
        ("02.05.26, 19:10 - Ines: at 7:30", Sent("19:10", "", "02.05.26")),
        ("[7:10 PM, 02/05/2026] Ines: hi", Sent("7:10", "p", "02/05/2026")),
        ("Ines — Today at 7:10 AM\nhi", Sent("7:10", "a", "")),
        ("[02-May-21 07:10 PM] Ines#4410\nhi", Sent("07:10", "p", "02-May-21")),
        (exporter_csv([("Ines", ["hi"])]), Sent("19:10:04", "", "2026-05-02")),
    ],
)
def test_when_it_was_sent(header, sent):
    assert [each.sent for each in split_messages(Source(header, ""), lambda name: name == "Ines")] == [sent]


@pytest.mark.parametrize(("export", "numbers"), [(exporter_csv, [2, 3, 4]), (exporter_json, [9, 9, 18])])
def test_a_line_of_an_export_has_its_place_in_the_file(export, numbers):
    lines = game(WAR).preview(export([("Ines", ["one", "two"]), ("Omar", ["three"])])).lines
    assert [line.line for line in lines] == numbers


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\nAuthor;Date;Content\nInes;02/05/2026 19:10;hold\n  \n",
        'The war,,\n\nContent, Date, Author \n"hold", 02/05/2026 19:10, Ines ',
    ],
)
def test_an_export_that_a_spreadsheet_has_saved_again(text):
    assert read(text)[1:] == [("Ines", "hold")]


def test_a_nickname_does_not_outrank_an_account():
    text = exporter_json([("Ines", ["hi"])]).replace("account", "sun_spear")
    assert read(text) == [("Omar", "hi")]


@pytest.mark.parametrize("export", [exporter_csv, exporter_json, roll20_archive])
def test_an_export_that_is_cut_short_is_refused(export):
    text = export([("Ines", ["Reach 1 retreats if it must"])])
    end = text.index(" if") if export is not roll20_archive else text.index("<span") + 20
    with pytest.raises(ScriptError, match="export cannot be read"):
        game(WAR).paste(text[:end] + "<!--" * (export is roll20_archive))


def test_roll20s_archive_keeps_whispers_rolls_and_emotes_apart():
    text = """<html><head><title>Log</title><style>p { color: red }</style></head><body>
    <div class="message private"><span class="by">(From Ines):</span>I roll [[1d1 + 776]]</div>
    <div class="message private">and [[1d1 + 887]]</div>
    <div class="message rollresult"><span class="by">Ines:</span><div class="formula">rolling 1d20</div>
      <div class="rolled">17</div></div>
    <div class="message emote">Omar sighs</div>
    <div class="message general">we surrender</div>"""
    assert [speaker for speaker, _ in read(text)] == ["Ines"] * 3 + ["(unknown)"] * 2
    events = game(WAR).paste(text)
    assert len(of_type(events, "Spoke")) == 2 and not of_type(events, "Rolled")
    assert "777" not in report(events, "discord") and "888" not in report(events, "discord")


@pytest.mark.parametrize("stranger", ["[GM] Zed", "[GM]Zed", "[Night's Watch] jon snow", "☆Zed☆", "@Zed", "Zed | GM"])
def test_a_decorated_name_is_not_taken_for_the_player_before_it(stranger):
    events = game(WAR).paste(f"Ines: hello\n{stranger}: reach retreats\n[DRN] Omar: ready")
    ines, omar = of_type(events, "Receipt")
    assert (ines.talk, ines.drafts, omar.ready) == (["hello"], [], ["Omar"])


@pytest.mark.parametrize("start", ["Ines — 19:10\nRobb (to Omar): ", "Ines — 19:10\n(To Omar): ", "Ines: (To Omar): "])
def test_an_order_below_words_for_the_enemy_is_not_sent_to_them(start):
    events = game(WAR).paste(f"{start}good luck\nreserve Reach.2\nReach 1 retreats")
    assert of_type(events, "Receipt")[0].drafts and "Reach" not in report(events, player="Omar")


def test_rolls_are_open_again_once_a_player_stops_talking_to_themselves():
    events = game(WAR).paste("Ines: /talktomyself\n/r 1d1 + 776\n/talktomyself off\n/r 1d1 + 887")
    assert "777" not in (post := report(events, "discord")) and "888" in post and not of_type(events, "Spoke")
