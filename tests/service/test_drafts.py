"""Nothing grave happens on a guess, or under a name that anybody could have typed."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bannerman import ScriptError, Session, limits, report
from helpers import call, game, of_type

WAR = """
army North 3000; unit Vanguard joins North: 1000 men; army Frey 2000; army Reach 1000; unit Guard joins Reach: 1000 men
player Alice plays North; player Bob plays Frey; player Cleo plays Reach
deploy North vs Frey
"""


def receipt(events):
    return of_type(events, "Receipt")[0]


def waiting(session):
    return receipt(session.run("orders", player="Alice")).silent


def held(session, player="Alice"):
    return receipt(session.run("orders", player=player)).held


def test_a_receipt_lists_every_line_in_the_players_words():
    lines = ["what a day", "Vanguard flanks their left", "withdraw North.1", "retreat North.2"]
    found = receipt(game(WAR).paste("Alice: " + "\n".join(lines)))
    assert found.talk == lines[:1] and found.read_as == [(lines[1], "flank Frey.1 with Vanguard")]
    assert [each.split('"')[1] for each in (*found.refused, *found.drafts)] == lines[2:]
    assert found.drafts[0].endswith("North.2 would retreat.")


def test_a_receipt_says_why_a_line_that_is_more_than_talk_was_not_run():
    text = report(game(WAR).paste("Alice: ~~North 3 retreats~~\n/shrug"))
    assert 'Talk: "North 3 retreats" (quoted or struck out)' in text and "(another program's command)" in text


@pytest.mark.parametrize("name", ["Bob: you will regret this", "Alice G — Today at 7:10 PM\nyou will regret this"])
def test_a_players_own_lines_under_another_name_are_listed_and_an_order_is_asked_about(name):
    session = game(WAR)
    found = receipt(session.paste(f"Vanguard flanks their left\n{name}\nNorth 3 stays in reserve", player="Alice"))
    assert (found.held, found.talk) == (["flank Frey.1 with Vanguard"], ["you will regret this"])
    assert "it stands under the name" in found.refused[0] and "Alice" in waiting(session)


@pytest.mark.parametrize(
    ("line", "orders"),
    [
        ("Vanguard: flank their left", ["flank Frey.1 with Vanguard"]),
        ("North 3: reserve", ["reserve North.3"]),
        ("Frey: North 3 stays in reserve", []),
    ],
)
def test_a_players_own_troops_before_a_colon_are_no_other_speaker(line, orders):
    assert receipt(game(WAR).paste(f"Alice: my orders\n{line}\nBob: ready")).held == orders


@pytest.mark.parametrize("roll", [" [[1d20]]", ". For luck: [[1d20]]", " [roll]1d20[/roll]"])
def test_a_roll_in_an_order_is_not_dropped(roll):
    (refused,) = receipt(game(WAR).paste(f"Alice: Vanguard flanks their left{roll}")).refused
    assert "put the roll on a line of its own" in refused


def test_confirming_one_player_does_not_suggest_confirming_another():
    session = game(WAR)
    session.paste("Alice: we surrender")
    assert "Alice" not in report(session.run("confirm Bob"))


def test_dropping_a_draft_as_the_receipt_says_keeps_the_orders():
    session = game(WAR)
    text = report(session.paste("Vanguard flanks their left\nlol we surrender", player="Alice"))
    advised = text.split("To drop it, write ")[1].split(".")[0]
    found = receipt(session.paste(advised, player="Alice"))
    assert (found.held, list(found.drafts)) == (["flank Frey.1 with Vanguard"], [])


@pytest.mark.parametrize(
    ("message", "orders"),
    [
        ("reserve North.3\nNorth 3 gleefully flanks Frey 2", ["flank Frey.2 with North.3"]),
        ("North 3 gleefully flanks Frey 2\nreserve North.3", ["reserve North.3"]),
        (
            "North 3 gleefully flanks Frey 2 and North 2 retreats\nreserve North.3",
            ["retreat North.2", "reserve North.3"],
        ),
        ("we surrender\nreserve North.3", ["surrender North (only North.1, North.2 and Vanguard)", "reserve North.3"]),
    ],
)
def test_the_later_line_wins_when_a_draft_is_confirmed(message, orders):
    session = game(WAR)
    session.paste(message, player="Alice")
    session.paste("confirm", player="Alice")
    assert held(session) == orders


def test_a_receipt_says_each_thing_once():
    text = report(game(WAR).paste("Alice: reserve North.3\nready"))
    assert (text.count("reserve North.3"), text.count("stand idle")) == (1, 1)


@pytest.mark.parametrize("format", ["text", "discord", "markdown", "bbcode", "html", "json"])
def test_the_game_master_gets_each_receipt_and_last_what_waits(tmp_path, format):
    war = ["--campaign", tmp_path / "war"]
    call("run", *war, "-", input=WAR)
    done = call("paste", *war, "--format", format, input="Alice: reserve Vanguard\nBob: surrender Frey")
    told = done.stdout if format == "text" else done.stderr
    assert all(each in told for each in ("Orders of Alice", "Orders of Bob", "Your whole army would surrender"))
    assert "confirm Bob" in [each for each in told.splitlines() if "Left out" not in each][-1]
    assert format == "text" or "surrender" not in done.stdout


def test_a_dry_run_marks_a_draft(tmp_path):
    war = ["--campaign", tmp_path / "war"]
    call("run", *war, "-", input=WAR)
    done = call("paste", *war, "--dry-run", "--format", "json", "--as", "Bob", input="Frey 1 retreats\nretreat Frey.2")
    lines = [json.loads(each) for each in done.stdout.splitlines()]
    assert [(each["reading"], each.get("draft")) for each in lines] == [("order", True), ("order", None)]


@pytest.mark.parametrize(
    ("later", "is_waited_for"),
    [("ready", False), ("retreat North.1", False), ("reserve Vanguard", True), ("/r 1d6", True), ("hello", True)],
)
@pytest.mark.parametrize("first", ["withdraw North.1", "North 1 surrenders"])
def test_what_ends_the_wait_for_an_open_line(first, later, is_waited_for):
    session = game(WAR)
    session.paste(f"reserve North.3\n{first}\nready", player="Alice")
    assert "Alice" in waiting(session)
    session.paste(later, player="Alice")
    assert ("Alice" in waiting(session)) == is_waited_for


def test_ready_in_the_same_paste_does_not_end_the_wait():
    session = game(WAR)
    session.paste("Alice: retreat North.1\nBob: ready\nAlice: ready")
    assert waiting(session) == ["Alice"]


def test_a_draft_that_its_player_passed_over_needs_their_name():
    session = game(WAR)
    session.paste("Alice: surrender North")
    session.paste("Alice: ready")
    assert "write confirm Alice" in report(session.run("confirm")) and not held(session)
    session.run("confirm Alice")
    assert held(session) == ["surrender North"]


def test_a_later_order_for_the_same_troops_replaces_a_draft_but_not_a_standing_one():
    session = game(WAR)
    session.paste("Alice: retreat Vanguard\nwhen @Vanguard.morale <= 2: retreat Vanguard\nreserve Vanguard")
    session.run("confirm")
    found = receipt(session.run("orders", player="Alice"))
    assert (found.held, len(found.standing)) == (["reserve Vanguard"], 1)


def test_only_a_known_player_or_the_game_master_confirms():
    session = game(WAR)
    session.paste("Alice: retreat North.1")
    assert "cannot confirm" in receipt(session.paste("Alice: confirm")).refused[0]
    with pytest.raises(ScriptError, match="cannot confirm the drafts of Alice"):
        session.run("confirm Alice", player="Bob")
    assert "no draft" in report(session.run("confirm", player="Bob")) and not held(session)
    session.paste("Confirmed!", player="Alice")
    assert held(session) == ["retreat North.1"]


def test_a_draft_outside_any_battle_can_be_confirmed_or_cancelled():
    session = game(WAR)
    for answer, player in (("cancel", "Cleo"), ("confirm", "Bob")):
        session.paste("Cleo: delegate Guard to Bob")
        session.run(f"as Cleo: {answer}")
        assert session.evaluate("@Guard.player") == player


def test_a_draft_that_can_no_longer_be_obeyed_does_not_stop_the_others():
    session = game(WAR)
    session.paste("Alice: retreat Vanguard\nBob: retreat Frey.1")
    session.run("player Cleo plays Vanguard")
    assert "is dropped" in report(session.run("confirm"))
    assert (held(session), held(session, "Bob")) == ([], ["retreat Frey.1"])


@pytest.mark.parametrize("statement", ["round now", "fight now", "deadline now"])
def test_going_on_drops_drafts_and_tells_only_their_players(statement):
    session = game(WAR)
    session.paste("Alice: surrender North")
    events = session.run(statement)
    assert ["is dropped" in report(events, player=name) for name in ("Alice", "Bob")] == [True, False]
    assert "no draft" in report(session.run("confirm Alice"))


def test_undo_of_confirm_gives_the_draft_back():
    session = game(WAR)
    session.paste("Alice: retreat North.1")
    session.run("confirm; undo")
    assert not held(session) and receipt(session.run("orders", player="Alice")).drafts


@pytest.mark.parametrize("confirming", ["confirm", "as Alice: confirm", "as Alice { confirm; ready }"])
def test_a_saved_script_holds_the_confirmed_orders(confirming):
    session = game(WAR)
    session.paste("Alice: retreat North.1\nretreat North.2\nwithdraw Vanguard")
    session.run(f"{confirming}\nundo; redo")
    assert held(game(session.as_script())) == held(session) == ["retreat North.1", "retreat North.2"]


@pytest.mark.parametrize("text", ["withdraw North.1", "nice weather", "/r 3d6", "retreat North.1"])
def test_undo_and_redo_pass_over_a_refusal_talk_a_roll_and_a_draft(text):
    session = game(f"{WAR}set Frey.1.morale = 1")
    for statement, morale in (("undo", 5), ("redo", 1)):
        session.paste(f"Alice: {text}")
        session.run(statement)
        assert session.evaluate("@Frey.1.morale") == morale


def test_redo_does_not_bring_back_dice_that_a_player_has_seen():
    session = game(f"{WAR}/r 1d6; undo")
    seen = session.run("/r 1d1000000; /r 1d1000000", player="Alice")
    assert report(session.run("redo; /r 1d1000000")).split()[-1] not in report(seen)


def test_a_roll_is_passed_over_however_many_faces_are_entered():
    session = game(WAR + f"dice {', '.join(['10'] * 400)}; dice 1")
    session.run("/r 1d6", player="Alice")
    session.run("undo; undo; redo; redo")
    assert session.evaluate("@dice.left") == 401


def test_drafts_have_a_limit():
    lines = (f"when @North.men < {men}: retreat North" for men in range(limits.OPEN_LINES + 1))
    found = receipt(game(WAR).paste("Alice: " + "\n".join(lines)))
    assert len(found.drafts) == limits.OPEN_LINES and "limit" in found.refused[0]


PIECES = """\
lol we surrender|North 1 retreats|pull everyone back|retreat North|surrender Vanguard|withdraw North.1|/retreat North.2
confirm|Confirmed.|confirm Alice|ready|cancel|delegate Vanguard to Bob
when true: retreat North|when true { when true: surrender North }|if North 1 has under 5000 men, it retreats
/macro bye { surrender North }|/bye|/print bye()|/macro calm { print 1 }|when true: /calm|/macro calm { retreat North }
/table fate 1d2 { 1: "stay"; 2: retreat North }|/r 1t[fate]|/say [[1t[fate]]]|when true: /r 1t[fate]|/fate
/if 1d2 == 1 { surrender North }|/if 1d20 == 20 { surrender North }|/repeat 20 { if 1d6 == 6 { retreat North } }
/import cautious|/cautious North|/leave|/let limit = 9000|/dialect roll20|#bye|when true: /leave|/w gm we surrender
/macro wary { retreat North }|/for u in North { retreat @u }|as Alice: surrender North|hello there"""
LINES = st.sampled_from(PIECES.replace("\n", "|").split("|"))
PROSE = ("lol", "North", "pull", "if", "hello")


@settings(max_examples=120)
@given(st.lists(st.tuples(st.booleans(), st.lists(LINES, min_size=1, max_size=4)), min_size=1, max_size=3))
def test_no_claimed_or_plain_text_does_anything_grave_without_confirm(messages):
    session = Session(1)
    session.run(f"""{WAR}
        macro leave {{ retreat North }}; allow leave; set North.morale = 5; rule rounds = 9
        as Alice {{ let limit = 0; macro wary {{ print 1 }} }}
        as Alice: when @North.men < @limit: retreat North
        as Alice: when true: /wary
    """)
    for is_known, lines in messages:
        if is_known:
            # A known player's own statements and confirmation count at once, so they send only prose here.
            session.paste("\n".join(each for each in lines if each.split()[0] in PROSE) or "hm", player="Alice")
        else:
            session.paste("Alice — Today at 3:52 PM\n" + "\n".join(lines))
    session.run(f"dice {', '.join(['10'] * 40)}; round now")
    assert [session.evaluate(f"@{name}.status") for name in ("North.1", "North.2", "North.3", "Vanguard")] == [
        "fighting"
    ] * 4
    assert session.evaluate("@Vanguard.player") == "Alice"


@pytest.mark.parametrize(("verb", "status"), [("execute", "dead"), ("release", "free")])
@pytest.mark.parametrize("form", ["{} Ned", "/{} Ned", "/macro doom {{ {} Ned }}\n/doom", "/w gm {} Ned"])
def test_a_hostage_is_safe_until_it_is_confirmed(form, verb, status):
    session = game("army A 1000; army B: 1000 men, led by Ned; deploy A vs B; surrender B; player Alice plays A")
    session.paste(f"Alice: {form.format(verb)}")
    assert session.evaluate("@Ned.status") == "hostage"
    session.run("confirm")
    assert session.evaluate("@Ned.status") == status


@pytest.mark.parametrize(
    ("message", "in_force"),
    [
        ("Hold 1 gleefully forms a wedge\ntactic Hold.1 phalanx", ["Hold.1: tactic phalanx"]),
        ("Hold 1 gleefully forms a wedge\nHold 1 gleefully forms a phalanx", ["Hold.1: tactic phalanx"]),
        ("tactic Hold.1 phalanx\nHold 1 gleefully forms a wedge", ["Hold.1: tactic wedge"]),
        ("lol we form a wedge\ntactic Hold.1 phalanx", ["Hold.1: tactic phalanx", "Hold.2: tactic wedge"]),
    ],
)
def test_the_later_tactic_wins_when_a_draft_is_confirmed(message, in_force):
    session = game("rules warsystems; army Hold 200; army Horde 200")
    session.run("player Alice plays Hold; deploy Hold vs Horde")
    assert receipt(session.paste(message, player="Alice")).drafts or "\ntactic" in message
    assert receipt(session.paste("confirm", player="Alice")).choices == in_force


def test_the_later_choice_for_overturns_wins_over_a_draft():
    session = game(WAR.replace("North 3000", "North: 3000 men, 1 mage"))
    assert receipt(session.paste("lol never use my mage", player="Alice")).drafts
    assert not receipt(session.paste("orders North: overturn late", player="Alice")).drafts


def test_confirm_covers_every_battle_if_none_has_been_chosen(tmp_path):
    war = ["--campaign", tmp_path / "war"]
    call("run", *war, "-", input=f"{WAR}army Vale 1000; deploy Reach vs Vale")
    call("paste", *war, "--round", input="Alice: North 1 retreats\nBob: ready\nCleo: Guard retreats")
    fought = call("paste", *war, "--round", "--trust", input="confirm").stdout
    assert "Round 1 of battle 1" in fought and "Round 1 of battle 2" in fought


def test_a_brief_post_shows_a_disputed_roll_as_it_was():
    session = game(f"{WAR}round now")
    post = report(session.paste("Bob: /log 1.2"), "discord", brief=True)
    assert post.count("1.2") == 2 and "So far this round" not in post


def test_a_question_that_cannot_be_answered_does_not_hold_up_the_round():
    events = game(WAR).paste("Alice: ready\nlog 9.9\nstatus pls\nBob: ready", then_round=True)
    assert "has no roll 9.9" in receipt(events).refused[0] and ("status pls", "status") in receipt(events).read_as
    assert of_type(events, "RoundBegan")


def test_a_tactic_of_two_words_is_taken_in_plain_words():
    session = game(f'rules custom; rule tactics = ["full sail"]{WAR}')
    assert receipt(session.paste("Alice: vanguard goes full sail")).choices == ["Vanguard: tactic full sail"]


@pytest.mark.parametrize(("words", "orders"), [("confirm Alice", ["retreat North.2"]), ("confirm", [])])
def test_the_game_master_can_confirm_a_named_player_in_a_trusted_copy(words, orders):
    session = game(f'{WAR}gamemaster aka "Mara"')
    session.paste("Alice: North 2 retreats")
    session.paste(f"Mara — Today at 7:15 PM\n{words}", trust=True)
    assert held(session) == orders


def test_only_the_game_master_is_told_why_an_allowed_macro_failed():
    session = game(f"{WAR}macro hire(force, men) {{ print @men / 10 }}; allow hire")
    events = session.paste("Alice: /hire North, lots")
    assert "a number is needed" in report(events) and "a number is needed" not in report(events, player="Alice")


def test_a_library_macro_that_needs_the_game_masters_rights_says_how_to_lend_them():
    found = receipt(game(f"{WAR}import ransom; track gold = 50").paste("Alice: /pay North to Frey, 10"))
    assert "allow pay" in found.refused[0]
