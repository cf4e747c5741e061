import html
import json
import os
import re
import shutil
import struct
import subprocess
from functools import cache

import pytest

from bannerman import ScriptError, Session, report
from bannerman.events.record import ForReplay
from bannerman.events.table import DiceUnseen
from bannerman.render.formats import FORMATS
from bannerman.render.narration import narrate
from helpers import CASES, CATALOG, EXAMPLES, call, game

POSTING = [format for format in FORMATS if format != "text"]
THE_REST = """
seal; stir "words"; /gmr 1d6; reveal; dice 1; seed 1; status; help
army A 2000; army B 1000; deploy A vs B; advise A
round; undo round; battle 1
player Alice plays A; player Alice aka "al"; deadline 1 hour; deadline extend 1 day
deadline pause; deadline resume
autoplay off; deadline now; undo round; reopen; receipts; player Alice leaves
army C 1000; unit D joins C: 1000 men; set D.status = captured; army E 1; deploy C vs E
commander Ned; set Ned.status = hostage; execute Ned; macro one { return 1 }; /one
announce 1; army F 1; rename F to G; disband G
every week "fails" { assert false }; advance 1 week
"""


@cache
def one_of_each_event():
    events = Session(1).paste("Tom — 3:52 PM\nhello\n/let n = 1\narmy A 1") + Session(1).preview("hello").lines
    events += game("army A 1; army B 1; seal; /r 1d6; deploy A vs B; round; undo; round").log(1)
    with_a_draft = game("army A 1; army B 1; player Al plays A; deploy A vs B")
    events += with_a_draft.paste("Al: surrender A") + with_a_draft.run("round now")
    events += game('rules custom; track tired = 0; every engagement "e" { set @first.army.tired += 1 }').run(
        "army A 1; army B 1; deploy A vs B; round"
    )
    session = Session()
    events.append(DiceUnseen(1, 2))
    events += session.run("/r 1d6; army A 1; army B 1; deploy A vs B; dice 1") + session.loose_ends()
    for script in [THE_REST, *(path.read_text("utf-8") for path in sorted(CASES.rglob("*.war")))]:
        try:
            events += Session(1).run(script)
        except ScriptError as error:
            events += error.events
    return list({type(event): event for event in events if not event.stand_in}.values())


def words_of(text):
    return re.findall(r"[^\W_]+", text)


def plain(text, format):
    """A report with its markup taken off."""
    if format == "html":
        return html.unescape(
            re.sub(r"<[^>]+>", "", re.sub(r"</(td|p|h\d|small|b|em)>|</span><span>", " ", text.partition("</h1>")[2]))
        )
    tags = r"\[/?(?:b|u|s|color(?:=\w+)?)\]" if format == "bbcode" else r"\*\*Part \d+/\d+\*\*|\*\*|~~"
    return re.sub(tags, "", text).replace("\u200b", "")


def test_the_samples_cover_every_kind_of_event():
    assert {type(event) for event in one_of_each_event()} == set(CATALOG.wording)


@pytest.mark.parametrize("format", ["text", "markdown", "discord", "bbcode", "html"])
def test_every_kind_of_event_appears(format):
    for event in one_of_each_event():
        if isinstance(event, ForReplay):
            assert report([event], format) == report([], format)
            continue
        ((_, lines),) = narrate(CATALOG.wording, [event])
        wanted = [
            " ".join("".join(run.text for run in cell) for cell in line.cells) for line in lines if line.kind != "card"
        ]
        shown = " ".join(words_of(plain(report([event], format, gm=True), format)))
        assert wanted and all(" ".join(words_of(line)) in shown for line in wanted), event


def test_json_has_one_typed_event_a_line():
    lines = report(one_of_each_event(), "json", gm=True).splitlines()
    assert len({json.loads(line)["type"] for line in lines}) == len(CATALOG.wording)


@pytest.mark.parametrize(
    "script", ["army A 20000; army B 20000; deploy A vs B; fight", "/r 2000d6kh1", "/em " + "*😀" * 3000]
)
def test_discord_parts_are_short_closed_and_whole(script):
    events = Session(1).run(script)
    parts = report(events, "discord").split("\n\n")
    assert len(parts) > 2
    for number, part in enumerate(parts, 1):
        assert part.startswith(f"**Part {number}/{len(parts)}**\n")
        assert len(part.encode("utf-16-le")) <= 4000
        assert all(re.sub(r"\\.", "", line).count(mark) % 2 == 0 for line in part.splitlines() for mark in ("**", "~~"))
    content = [
        re.sub(r"[\s#*~…\\-]", "", plain(text, "discord")) for text in ("".join(parts), report(events, "markdown"))
    ]
    assert content[0] == content[1]


@pytest.mark.parametrize("format", POSTING)
def test_secrets_are_posted_only_with_gm(format):
    session = Session()
    events = session.run(
        "rules warsystems; army A: 100 halflings; army B 100; deploy A vs B\n"
        "tactic A ambush; status; print @A.pool\n"
        "when @A.men < 1: tactic A phalanx\ntactic B wedge; undo; status\n"
        "/w Tom the password\n/gmr 1d1 + 776 # scouts\nprint @last\n"
        "let kept = @last; print @kept\nmacro tell(n) { print @n }; /tell @kept\n/em [[/br 1d1 + 776]]"
    )
    events += session.run("macro guard(n) { when @A.men < @n: retreat A }\n/guard @kept")
    events += session.loose_ends()
    for secret in ("ambush", "phalanx", "wedge", "1d12", "password", "scouts", "777", "seed"):
        assert secret in report(events, format, gm=True)
        assert secret not in report(events, format)


def test_a_tactic_is_posted_once_it_is_used():
    session = game("rules warsystems; army A 100; army B 100; tactic A ambush")
    assert "ambush" in report(session.run("clash A vs B"), "discord")


HOSTILE = "@everyone <@1> [b]x[/b] <script>x</script> **x** [a](http://x) \x1b[2J \x9b1m"


@pytest.mark.parametrize(
    ("format", "forbidden"),
    [
        ("text", []),
        ("json", []),
        ("markdown", ["@everyone", "<script>", "**x**", "[a](", "http://"]),
        ("discord", ["@everyone", "<@1>", "**x**", "[a](", "http://"]),
        ("bbcode", ["@everyone", "[b]x", "<script>"]),
        ("html", ["<script>"]),
    ],
)
def test_names_and_speech_stay_text(format, forbidden):
    events = Session(1).run(
        f'army "{HOSTILE}" 1; army B 1; deploy "{HOSTILE}" vs B at "{HOSTILE}"\n/em {HOSTILE}\nfight'
    )
    text = report(events, format)
    assert [each for each in (*forbidden, "\x1b", "\x9b") if each in text] == []
    assert "everyone" in text


PROBE = """<iframe src="report.html" width="375" height="700" onload="
const page = this.contentDocument, count = selector => page.querySelectorAll(selector).length;
document.body.textContent = JSON.stringify({
  overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  requests: this.contentWindow.performance.getEntriesByType('resource').length,
  fields: count('.field'), lines: count('svg polyline'), rolls: count('.roll'), scripts: count('script, img'),
  chart: page.querySelector('figure svg').getBoundingClientRect().width,
  styled: this.contentWindow.getComputedStyle(page.querySelector('.roll')).display})"></iframe>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="there is no chromium on the PATH")
@pytest.mark.parametrize("example", ["field-of-fire", "woods"])
def test_the_page_in_a_browser_the_width_of_a_phone(example, tmp_path):
    events = Session().run((EXAMPLES / f"{example}.war").read_text("utf-8") + f"/em {HOSTILE} <img src=x>")
    (tmp_path / "report.html").write_text(report(events, "html"), "utf-8")
    (tmp_path / "probe.html").write_text(PROBE)
    flags = ["headless", "disable-gpu", "no-first-run", "disable-background-networking", "disable-component-update"]
    flags += ["disable-sync", "allow-file-access-from-files", f"user-data-dir={tmp_path / 'profile'}", "dump-dom"]
    flags += ["no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = ["chromium", *(f"--{flag}" for flag in flags), (tmp_path / "probe.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = json.loads(re.search(r"\{.*\}", dom)[0])
    rounds = sum(type(event).__name__ == "RoundEnded" for event in events)
    assert seen.pop("rolls") > 10 and seen.pop("chart") > 300
    assert seen == {"overflow": 0, "requests": 0, "fields": rounds + 2, "lines": 2, "scripts": 0, "styled": "flex"}


@pytest.mark.parametrize("format", ["markdown", "discord", "bbcode"])
@pytest.mark.parametrize("brief", [False, True])
@pytest.mark.parametrize("player", [None, "Al"])
def test_a_report_pasted_back_gives_no_order_and_no_question(format, brief, player):
    muster = "army A 3000; army B 2000; army Stark 1000; " + ("player Al plays A; " if player else "")
    events = [*one_of_each_event(), *Session(1).run('print "retreat A"; /em A flanks B\nprint "/r 1d6"')]
    events += Session(1).run(f"{muster}deploy A vs B; flank B; when @A.men < 5: retreat A\nfight now")
    preview = game(f"{muster}deploy A vs B").preview(report(events, format, gm=True, brief=brief), player=player)
    assert len(preview.lines) > 50 and [each.text for each in preview.lines if each.reading != "talk"] == []


def brief_messages(script):
    session = Session(1)
    return report(session.run(script) + session.loose_ends(), "discord", brief=True).split("\n\n")


@pytest.mark.parametrize("first", ["A 20000", f'"{"Long Name " * 9}" 20000', "A 500000"])
def test_a_brief_round_is_one_message_and_starts_with_any_outcome(first):
    messages = brief_messages(f"army {first}; army B 18000; deploy {first.rpartition(' ')[0]} vs B; fight")
    starts = [message.split(":")[0] for message in messages[2:]]
    assert starts == [*(f"### Round {number}" for number in range(1, len(starts))), "### Outcome"]
    assert all(len(message.encode("utf-16-le")) <= 4000 and "Part 1" not in message for message in messages)


def test_a_brief_round_says_what_changed_who_left_and_who_is_waited_for():
    script = "army A 2000; army B 1000; player Al plays A; deploy A vs B; retreat A.2; dice 20, 20; round now"
    text = brief_messages(script)[-1].replace("\u200b", "")
    assert "B.1 ●●●○○ 3 (-2)" in text and "Retreated: A.2" in text and text.endswith("Waiting for **Al**\n")


def test_rolls_are_numbered_through_a_pause_and_name_both_rollers():
    session = game(
        "army A: 1000 men, 1 mage; army B 1000; orders A: overturn ask; deploy A vs B; dice 10, 10, 9, 9; round"
    )
    assert "2.1  A.1: 3*  vs  B.1: 8*" in report(session.run("dice 3, 8; round"))
    assert "2.2  A.1: 7*  vs  B.1: 7*" in report(session.run("dice 7, 7; pass"))


@pytest.mark.parametrize(
    ("steps", "rounds"),
    [("undo round", 1), ("undo", 1), ("undo; redo", 2), ("undo round; undo", 2), ("undo round; round; undo round", 1)],
)
def test_the_log_leaves_undone_rounds_out_and_says_so(steps, rounds):
    session = game(f"army A 1000; army B 1000; deploy A vs B; round; round; {steps}")
    text, whole = (report(session.log(1, undone=undone)) for undone in (False, True))
    assert (text.count("After round"), "left out" in text) == (rounds, rounds == 1)
    assert whole.count("After round") >= 2 and "left out" not in whole


def test_the_page_opens_with_the_outcome():
    page = report(Session(1).run("army A 1000; army B 1; deploy A vs B; surrender B"), "html")
    assert page.index("Outcome: A wins") < page.index("<svg") < page.index("Battle 1")


@pytest.mark.parametrize("men", [1000, 20000, 900000])
def test_the_picture_is_a_png_as_wide_as_a_phone(men, tmp_path):
    script = f'army "{HOSTILE}" {men}; army B {men}; deploy "{HOSTILE}" vs B; round'
    assert call("run", "-", "--format", "png", "--output", tmp_path / "field.png", input=script).exit_code == 0
    data = (tmp_path / "field.png").read_bytes()
    width, height = struct.unpack(">II", data[16:24])
    assert data.startswith(b"\x89PNG") and width == 3 * 360 and height < 3 * 2000


def test_the_picture_shows_flanks_and_who_has_left():
    page = report(Session(1).run("army A 3000; army B 1000; deploy A vs B; retreat A.3; flank B; round"), "html")
    last = page[page.rindex('class="field"') :]
    assert ">flanks<" in last and ">retreated<" in last and "arrow flank" in last


def test_output_is_utf_8_and_never_overwrites_what_is_read(tmp_path):
    script, war = tmp_path / "a.war", tmp_path / "war"
    script.write_text("army Ærø 1000", "utf-8")
    result = call("run", script, "--campaign", war, "--format", "markdown", "--output", tmp_path / "out.md")
    assert result.stdout == "" and (tmp_path / "out.md").read_bytes() == "Army **Ærø**: 1,000 men\n".encode()
    assert [call("run", script, "--campaign", war, "--output", each).exit_code for each in (script, war)] == [2, 2]


def test_a_brief_round_shows_fatigue():
    session = game("rules warsystems; army A 100; army B 100; set A.1.fatigue = severe; deploy A vs B")
    assert re.search(r"A\.1 \d+ men.*, severe fatigue", report(session.run("round"), "discord", brief=True))


def test_a_departure_between_rounds_is_no_pause():
    session = game("army A 2000; army B 1000; deploy A vs B")
    assert "mid-round" not in report(session.run("retreat A.2"), brief=True)


def test_a_brief_pause_names_its_battle_and_shows_the_roll():
    session = game("army A: 500 men, 1 mage; army B 500; orders A: overturn ask; deploy A vs B")
    text = report(session.run("dice 3, 17; round"), brief=True)
    assert re.search(r"Battle 1, in mid-round\s+1\.1 +A\.1: 3\* +vs +B\.1: 17\*\s+Paused", text)
