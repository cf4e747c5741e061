"""The table over HTTP: links, rights, bad input, and faults."""

import base64
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from html import unescape
from re import findall, search
from urllib.request import urlopen

import pytest
from click.testing import CliRunner
from msgspec import json

from bannerman import Session, limits
from bannerman.apps.cli import main
from helpers import ROOT
from web_table import Client, Server

WAR = """army North: 3000 men, 1 mage; unit Vanguard joins North: 1000 men; army South 3000; army Hidden 1000
    army West 1000; player Alice plays North; player Bob plays South; player Cara plays West; rule rounds = 9
    deploy North vs South; let treasure = 777
    macro aim { /r 1d20 + ?{Range|Near,2|Far,-3} }; allow aim"""
GAME_MASTERS = {
    "sample": {"id": "1"},
    "upload": {"id": "2", "text": "a.war", "data": base64.b64encode(b"army Mine 1000").decode()},
    "paste": {"id": "3", "text": "Bob: retreat South"},
    "preview": {"text": "print @treasure"},
    "check": {"text": "print @treasure"},
    "code": {},
    "renew": {},
    "download": {"text": "backup"},
}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """For tests that leave the battle as it was."""
    with Server(tmp_path_factory.mktemp("war") / "war", WAR) as server:
        yield server


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "war", WAR) as server:
        yield server


def turns_of(client):
    client.poll()
    return json.decode(unescape(search(r'id="turns" value="(.*?)"', client.parts["turn"])[1]))


def test_links_are_printed_and_outlast_a_restart(server):
    printed = CliRunner().invoke(main, ["links", "--campaign", str(server.campaign)]).output
    links = dict(line.split() for line in printed.splitlines())
    assert list(links) == ["GM", "Alice", "Bob", "Cara", "Spectators"] and len(set(links.values())) == 5
    assert links["GM"] == server.printed and server.printed.startswith(f"http://127.0.0.1:{server.port}/#")
    server.kill()
    server.start()
    assert server.links() == links


def test_the_page_itself_holds_nothing_of_the_war(shared):
    with urlopen(shared.printed) as page, urlopen(f"http://127.0.0.1:{shared.port}/static/table.js") as script:
        assert "North" not in page.read().decode() and "default-src 'self'" in page.headers["Content-Security-Policy"]
        assert script.headers.get_content_type() == "text/javascript"


def test_wrong_links_get_nothing_and_lock_nobody_out(server):
    alice = server.client("Alice")
    wrong = [Client(server.port, token) for token in ("", "None", "address", alice.token[:-1], alice.token.swapcase())]
    answers = [each.request("poll", {"tab": "a", "seen": 0}) for each in wrong * 5]
    assert [status for status, _ in answers] == [401] * limits.WEB_WRONG_LINKS_A_MINUTE + [429] * 5
    assert all(text.startswith(b'{"error":"This link does not work') for _, text in answers) and alice.poll()


@pytest.mark.parametrize("ending", ["renew", "leave"])
def test_a_link_ends_at_once_even_for_a_waiting_poll(server, ending):
    gm, cara = server.client("GM"), server.client("Cara")
    cara.poll()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(cara.request, "poll", {"tab": cara.tab, "seen": 1})
        gm.ask("renew", text=cara.token) if ending == "renew" else gm.say("player Cara leaves")
        gm.say("/say after the end")
        assert b"after the end" not in waiting.result()[1]
    assert cara.request("say", {"id": "1", "text": "status", "turns": {}})[0] == 401


@pytest.mark.parametrize("name", ["Alice", "Spectators"])
def test_nobody_else_has_the_game_masters_rights(shared, name):
    gm, client = shared.client("GM"), shared.client(name)
    refusal = "only the game master can|a spectator can watch"
    with Session(campaign=shared.campaign) as session:
        before = session.last_change()
        for route, body in GAME_MASTERS.items():
            assert search(refusal, client.request(route, {"text": client.token} | body)[1].decode()), route
        for more in ({"as_game_master": True}, {"confirms_undo_of": before}):
            assert search(refusal, client.say("round now", **more)["html"])
        assert client.request("poll", {"tab": "a", "seen": 0, "look": {"player": "Bob"}})[0] == 403
        for panel in ("war", "players", "armies"):
            page = client.request("poll", {"tab": "a", "seen": 0, "look": {"panel": panel}})[1]
            assert gm.token.encode() not in page and b"Hidden.1" not in page and b"North.1" in page
        assert "777" not in client.say("print @treasure")["html"]
        assert "<button" not in client.ask("menu", text="South.1")["html"].partition("</header>")[2]
        assert session.last_change() == before


def test_the_game_masters_text_reads_no_file(shared, tmp_path):
    (tmp_path / "private.war").write_text('print "from the disk"')
    gm, statement = shared.client("GM"), f'import "{tmp_path / "private.war"}"'
    upload = gm.ask("upload", id="file", text="a.war", data=base64.b64encode(statement.encode()).decode())
    assert "cannot import a file" in gm.say(statement)["html"] and "cannot import a file" in upload["html"]
    assert "private.war" not in str(gm.ask("complete", text=f'import "{tmp_path}/'))


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b'{"id": 1}',
        b"\xff\xfe",
        b"[" * 7000,
        b'{"id": "a", "turns": {}, "text": "\\ud800"}',
        b'{"id": "a"}',
    ],
)
def test_malformed_json_is_refused(shared, body):
    status, text = shared.client("Bob").request("say", body)
    assert status == 400 and b"cannot be read" in text


@pytest.mark.parametrize("number", [-1, 0, 2, 10**30])
def test_a_battle_that_does_not_exist_is_no_fault(shared, number):
    for client in (shared.client("GM"), shared.client("Bob")):
        client.look = {"battle": number, "step": number}
        assert client.poll()["battle"] == 1
        assert "earlier round" in client.say("ready", turns={number: "1"})["html"]
        assert client.request("say", {"id": f"{number}", "text": "orders", "turns": {}, "battle": number})[0] < 500


def test_a_long_body_and_a_flood_are_refused_and_stop_nobody_else(server):
    alice, bob = server.client("Alice"), server.client("Bob")
    assert bob.request("say", {"id": "1", "turns": {}, "text": "a" * limits.WEB_MESSAGE_BYTES})[0] == 413
    statuses = [bob.request("rolls", {"number": 1})[0] for _ in range(limits.WEB_REQUESTS_A_MINUTE + 1)]
    assert statuses[0] == 200 and statuses[-1] == 429 and not alice.say("reserve Vanguard").get("failed")


def test_text_stays_text(shared):
    alice, bob, hostile = shared.client("Alice"), shared.client("Bob"), "<img src=x onerror=alert(1)>"
    bob.poll()
    answers = [alice.say(f"{start}{hostile}").get("html", "") for start in ("", "print ", "/r 1d6 # ", "/say ")]
    alice.say("/say over")
    bob.wait_for("over</p>")
    assert "".join(bob.chat).count("&lt;img") == 2 and "<img" not in "".join(answers + bob.chat)


def test_a_query_is_asked_before_any_die_and_its_answer_is_not_kept(shared):
    alice, rolls = shared.client("Alice"), len(shared.log("Rolled"))
    form = alice.say("/aim", id="aim")["query"]
    assert "Far" in form and "-3" not in form and len(shared.log("Rolled")) == rolls
    alice.say("/aim", id="aim", answers={"Range": "Far"})
    assert shared.log("Rolled")[-1].roll.formula == "1d20 + -3" and "query" in shared.client("Bob").say("/aim")


def test_a_lost_update_is_sent_again(shared):
    cara = shared.client("Cara")
    cara.poll()
    cara.say("/say only once")
    lost = cara.ask("poll", tab=cara.tab, seen=1)
    assert cara.poll() == lost and lost["number"] == 2 and lost["chat"]


def test_older_chat_comes_in_pages_with_nothing_missed(shared):
    gm = shared.client("GM")
    gm.say("\n".join(f"/say line {number}." for number in range(70)))
    gm.ask("renew", text=shared.client("Spectators").token)
    gm.poll()
    pages = [gm.ask("older", tab=gm.tab, number=number)["chat"] for number in range(3)]
    said = [found[1] for page in pages for entry in page if (found := search(r"line (\d+)\.", entry))]
    assert len(pages[0]) == 30 and said == [str(number) for number in reversed(range(70))]


def test_a_repeat_a_second_tab_and_a_kill_play_no_round_twice(server):
    alice, bob = server.client("Alice"), server.client("Bob")
    turns = turns_of(alice)
    alice.say("flank South.1 with Vanguard", turns=turns)
    alice.say("/r 1d6", id="roll")
    bob.say("ready", turns=turns)
    server.kill()
    server.start()
    assert "arrived already" in alice.say("/r 1d6", id="roll")["html"] and len(server.log("Rolled")) == 1
    assert alice.poll()["number"] == 1 and "flank South.1 with Vanguard" in alice.parts["orders"]
    alice.say("ready", turns=turns, id="ready")
    server.kill()
    server.start()
    alice.poll()
    alice.wait_for("Round 2: your turn")
    assert "arrived already" in alice.say("ready", turns=turns, id="ready")["html"]
    assert all("earlier round" in each.say("ready", turns=turns)["html"] for each in (alice, bob))
    assert len(server.log("RoundEnded")) == 1


def test_a_round_with_no_players_is_not_played_twice_either(tmp_path):
    with Server(tmp_path / "war", "army North 3000; army South 3000; deploy North vs South") as server:
        gm = server.client("GM")
        turns = turns_of(gm)
        assert [bool(gm.say("round", turns=turns).get("failed")) for _ in range(2)] == [False, True]


def test_an_uploaded_rulebook_gives_its_own_orders(tmp_path):
    book = (ROOT / "tests/cases/library/shield-wall.book").read_bytes()
    with Server(tmp_path / "war") as server:
        gm = server.client("GM")
        for number, edition in enumerate((book, book.replace(b"brace]", b"brace, feint]"))):
            data = base64.b64encode(edition).decode()
            answer = gm.ask("upload", id=f"book {number}", text="../wall.book", data=data, is_a_rulebook=True)
            assert not answer.get("failed"), answer
        gm.say("army North 1000; army South 1000; player Alice plays North; deploy North vs South")
        alice = server.client("Alice")
        offered = findall(r'data-say="(.*?)"', alice.ask("menu", text="North.1")["html"])
        tactics = [f"tactic North.1 {each}" for each in ("charge", "brace", "feint")]
        assert {*tactics, "retreat North.1"} <= {*offered} and "withdraw North.1" not in offered
        assert 0 < alice.ask("chance", text=tactics[0], side=0)["win"] < 1
        alice.poll()
        alice.say(f"{tactics[0]}; ready")
        gm.say("ready")
        alice.wait_for("Round 1: North vs South")


def test_the_chance_of_a_choice_is_its_own_sides(shared):
    bob = shared.client("Bob")
    assert bob.ask("chance", text="surrender South", side=1)["win"] == 0
    assert shared.client("Alice").ask("chance", text="surrender North", side=1)["win"] == 1
    assert "win" not in bob.ask("chance", text="} ; retreat South; if true {", side=1)


def test_downloads(shared, tmp_path):
    gm = shared.client("GM")
    gm.say("/w Alice the ford is mined")
    files = {
        kind: gm.request("download", {"text": kind, "look": {"battle": 1}})[1]
        for kind in ("report", "picture", "backup", "roster", "record")
    }
    assert b"North vs South" in files["report"] and b"mined" not in files["report"]
    assert b"North,Vanguard" in files["roster"] and b"North" in files["record"] and b"mined" not in files["record"]
    assert files["picture"].startswith(b"\x89PNG")
    (tmp_path / "copy").write_bytes(files["backup"])
    with Session(campaign=tmp_path / "copy") as copy:
        assert copy.evaluate("@treasure") == 777


def test_a_campaign_that_is_moved_away_is_told_of_on_every_page(server):
    alice = server.client("Alice")
    alice.poll()
    server.campaign.rename(server.campaign.with_name("elsewhere"))
    alice.wait_for("cannot be used just now")
    assert alice.request("say", {"id": "1", "text": "ready", "turns": {}})[0] == 500
    assert "moved" in server.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C is sent differently there")
def test_ctrl_c_ends_the_polls_and_the_server(server):
    alice = server.client("Alice")
    alice.poll()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(alice.poll)
        server.client("Bob").poll()
        server.process.send_signal(signal.SIGINT)
        assert waiting.result() is None
    assert (
        server.process.communicate(timeout=20)[1].startswith("The table is closed.") and not server.process.returncode
    )


@pytest.mark.parametrize(
    ("options", "words"), [(["--public-url", "example.org"], "is not an address"), ([], "cannot listen on 127.0.0.1")]
)
def test_what_stops_it_from_starting_is_explained(shared, tmp_path, options, words):
    command = [sys.executable, "-m", "bannerman", "serve", "--no-browser", "--port", str(shared.port), *options]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1 and words in result.stderr
    assert "Started" not in result.stderr and not list(tmp_path.iterdir())


def test_an_answer_tells_only_of_its_own_message(server):
    alice = server.client("Alice")
    assert "South.1" in alice.say("retreat South.1")["html"]
    assert "South.1" not in alice.say("retreat South.2")["html"] and "South.1" in alice.say("retreat South.1")["html"]
    alice.wait_for("Not taken: 2 lines")
    assert "Vanguard would stand idle" in alice.parts["turn"]


def test_news_is_not_buried_under_bookkeeping(server):
    gm = server.client("GM")
    gm.poll()
    gm.say('track gold; for n in 1..6 { set North.gold += 1; if @n == 3 { announce "A comet!" } }')
    gm.wait_for("A comet!")
    shown, _, folded = gm.chat[-1].partition("<details>")
    assert "A comet!" in shown and "North.gold" not in shown and folded.count("North.gold") == 6


def test_a_player_is_told_why_there_are_no_odds(server):
    server.client("GM").say('every engagement "luck" { bonus @first @treasure "luck" for 1 engagement }')
    assert "not shared" in server.client("Alice").ask("chance", side=0)["why_not"]


def test_an_error_in_an_upload_names_the_file_and_no_folder(shared):
    data = base64.b64encode(b"army,count\nVale,many\n").decode()
    answer = shared.client("GM").ask("upload", id="bad roster", text="my hosts.csv", data=data)
    assert answer["failed"] and "my-hosts.csv" in answer["html"] and "/my-hosts" not in answer["html"]


BORDER_WAR = f"""rules "{ROOT / "examples" / "border-wars.war"}"
    army North 1000; army South 1000; player Alice plays North; deploy North vs South"""


def test_a_custom_rulebooks_round_shows_its_rolls_without_chat_or_undone_ones(tmp_path):
    with Server(tmp_path / "war", f"{BORDER_WAR}; round now; undo round; round now; /r 1d77") as server:
        alice = server.client("Alice")
        alice.look = {"battle": 1}
        shown = alice.ask("rolls", number=1)["html"]
        assert findall(r">(1\.\d) ", shown) == ["1.1", "1.2"] and "d77" not in shown


def test_the_chance_for_idle_troops_says_that_it_counts_on_the_captain(shared):
    idle, in_line = (shared.client("Alice").ask("menu", text=name)["html"] for name in ("Vanguard", "North.1"))
    assert "Vanguard would stand idle" in idle and "if the captain chose" in idle and "no change" not in idle
    assert "no change" in in_line and "assumes that the captain" in in_line


def test_a_rough_chance_comes_from_few_trials_and_leaves_the_next_one_close(shared):
    rough, close = (shared.client("Alice").ask("chance", side=0, is_rough=each) for each in (True, False))
    assert close["margin"] < 0.02 < rough["margin"] and abs(rough["win"] - close["win"]) < rough["margin"]


def test_an_old_error_is_not_added_to_later_answers_in_any_battle(server):
    server.client("GM").say("player Alice plays West; deploy West vs Hidden")
    alice = server.client("Alice")
    assert "Not taken" in alice.say("retreat West.9")["html"]
    for text in ("good evening to you all", "reserve Vanguard"):
        assert not search("Not taken|Orders of", alice.say(text).get("html", ""))
    listing = alice.say("orders")["html"]
    assert "reserve Vanguard" in listing and "Not taken" not in listing


def test_advice_fits_the_page_and_not_the_command_line_or_the_bot(shared):
    for text in ("ready", "retreat North"):
        told = shared.client("Spectators").say(text)["html"]
        assert "a spectator can watch" in told and not search("--as|--trust|pasted", told)
    for text in ('import "armies.csv"', 'rules "ours.war"'):
        told = shared.client("GM").say(text)["html"]
        assert "Upload a file" in told and not search("/gm|bot", told)


def test_a_round_of_war_systems_is_one_short_card_for_the_game_master(tmp_path):
    script = "rules warsystems; army Host 3000; army Raiders 1000; player Alice plays Host; deploy Host vs Raiders"
    with Server(tmp_path / "war", script) as server:
        gm = server.client("GM")
        gm.poll()
        assert "clashes" not in gm.say("deadline now").get("html", "")
        gm.wait_for("Round 1: Host")
        assert "lost in all" in gm.chat[-1] and " · " not in gm.chat[-1]


def test_a_rulebooks_own_macros_have_no_buttons(tmp_path):
    with Server(tmp_path / "war", f"{BORDER_WAR}; macro volley {{ /r 2d6 }}; share volley") as server:
        for client in map(server.client, ("Alice", "GM")):
            client.poll()
            assert findall(r">(/\w+)…?</button>", client.parts["macros"]) == ["/volley"]


@pytest.mark.parametrize(("name", "data"), [("my army.csv", b""), ("a.xlsx", b"xx"), ("a.json", b"{")])
def test_a_failed_upload_is_called_by_its_own_name(shared, name, data):
    answer = shared.client("GM").ask("upload", id=name, text=name, data=base64.b64encode(data).decode())
    assert answer["failed"] and f'"{name}"' in unescape(answer["html"])


def test_names_are_not_cut_where_there_is_room(tmp_path):
    script = """army "Night's Watch" 1000; dragon Vhagar joins "Night's Watch": rider Jon; army Lannister 2000
        player Al plays "Night's Watch"; deploy "Night's Watch" vs Lannister; dragon attack Lannister.2"""
    with Server(tmp_path / "war", script) as server:
        al = server.client("Al")
        al.look = {"panel": "armies"}
        al.poll()
        assert "Night's Watch.1" in unescape(al.parts["armies"]) and ">attack Lannister.2<" in al.parts["field"]


def test_ending_start_py_ends_the_server(tmp_path):
    launch = "import start, sys; start.set_up = print; start.PYTHON = sys.executable; start.main(sys.argv[1:])"
    command = [sys.executable, "-c", launch, "serve", "--no-browser", "--port", "0", "--campaign", tmp_path / "war"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        listening = next(line for line in process.stderr if "Listening on port" in line)
        process.terminate()
        process.wait()
    with pytest.raises(OSError, match="refused"):
        urlopen(f"http://127.0.0.1:{search(r'port ([0-9]+)', listening)[1]}/")


def test_an_allys_order_bears_their_name_and_only_ones_own_can_be_taken_back(tmp_path):
    script = """rules warsystems; army North 300; army West 300; army South 300; player Alice plays North
        player Cara plays West; player Bob plays South; deploy North and West vs South
        as Cara: retreat West.1"""
    with Server(tmp_path / "war", script) as server:
        alice = server.client("Alice")
        alice.poll()
        assert "by Cara" in alice.parts["orders"] and "Take back" not in alice.parts["orders"]
        alice.say("tactic North.1 wedge")
        alice.wait_for("Take back all")


@pytest.mark.parametrize("name", ["Spectators", "GM", "Game master"])
def test_no_player_can_have_the_name_of_another_link(shared, name):
    assert "cannot be the name" in shared.client("GM").say(f'player "{name}" plays Hidden')["html"]
