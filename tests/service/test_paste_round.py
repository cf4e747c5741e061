"""`paste --round`: when a stretch of chat fights a round, and when it must not."""

import pytest

from bannerman import report
from helpers import EXAMPLES, call, game, of_type


def ford():
    return game((EXAMPLES / "ford.war").read_text("utf-8"))


def chat(*said, day="Today", hour=3):
    return "\n".join(f"{name} — {day} at {hour}:{minute:02} PM\n{text}" for minute, (name, text) in enumerate(said))


def rounds(session, text):
    return len(of_type(session.paste(text, then_round=True), "RoundBegan"))


def test_one_command_takes_a_paste_fights_the_rounds_that_are_due_and_draws_them(tmp_path):
    war = ["--campaign", tmp_path / "war"]
    armies = "".join(f"army {name} 2000; player {name}y plays {name}\n" for name in ("Ab", "Cod", "Ed", "Flo"))
    call("run", *war, "-", input=f"{armies}deploy Ab vs Cod; deploy Ed vs Flo")
    chat = "Aby: ready\nCody: hold the line\nEdy: ready\nFloy: retreat Ed"
    command = ["paste", *war, "--round", "--format", "discord", "--brief", "--pictures", tmp_path]
    first = call(*command, input=chat)
    assert "Round 1: Ab vs Cod" in first.stdout and "Round 1: Ed" not in first.stdout
    assert "Floy cannot order Ed" in first.stderr and [each.name for each in tmp_path.glob("*.png")] == ["battle-1.png"]
    assert "Round 1: Ed vs Flo" in call(*command, input="Floy: ready").stdout
    call("run", *war, "-", input="battle 2; undo round")
    assert "Battle 2 is not fought: its round was undone" in call(*command, input="Aby: ready").stderr


@pytest.mark.parametrize(
    "said",
    [
        ("vanguard retreats. vanguard surrenders", "caraxes burns kingsguard"),
        ("north 2 surrenders", "no wait dont"),
        ("caraxes burn kingsguard", "no wait lannister 2"),
        ("ready", "caraxes attacks lannister 1 or 2"),
    ],
)
def test_no_round_is_fought_over_a_question_that_its_player_has_not_seen(said):
    session = ford()
    assert rounds(session, chat(*(("Alice", each) for each in said), ("Bob", "ready"))) == 0
    assert rounds(session, chat(("Alice", "ready"), hour=4)) == 1


@pytest.mark.parametrize(
    ("first", "second", "fought", "remark"),
    [
        ("02/05/2026 3:55 PM", "02/05/2026 3:55 PM", 0, "Not run again"),
        ("02/05/2026 3:55 PM", "09/05/2026 3:55 PM", 1, ""),
        ("02/05/2026 3:55 AM", "02/05/2026 3:55 PM", 1, ""),
        ("Today at 3:55 AM", "Today at 3:55 PM", 1, ""),
        ("Today at 3:55 PM", "Today at 3:55 PM", 0, "no date to tell them apart"),
        ("Today at 3:55 PM", "02/05/2026 3:55 PM", 0, "no date to tell them apart"),
    ],
)
def test_a_message_is_skipped_only_if_the_copy_shows_that_it_is_the_same(first, second, fought, remark):
    session, said = ford(), "Alice — {0}\nreserve Vanguard\nBob — {0}\nready"
    assert rounds(session, said.format(first)) == 1
    events = session.paste(said.format(second), then_round=True)
    assert len(of_type(events, "RoundBegan")) == fought and remark in report(events)


@pytest.mark.parametrize("header", ["{0}: ", "{0}\n{1}m 3s ago\n"])
def test_a_copy_with_no_times_that_is_pasted_twice_fights_one_round(header):
    def copy(minutes):
        return f"{header.format('Alice', minutes)}reserve Vanguard\n{header.format('Bob', minutes)}ready"

    session = ford()
    assert [rounds(session, copy(minutes)) for minutes in (1, 5)] == [1, 0]


def test_a_copy_that_only_says_ready_is_new_each_time():
    session = ford()
    assert [rounds(session, "Alice: ready\nBob: ready") for _ in range(2)] == [1, 1]


def test_messages_that_were_pasted_without_round_are_known_again():
    session, said = ford(), chat(("Alice", "reserve Vanguard"), ("Bob", "ready"), day="02/05/2026")
    session.paste(said)
    session.run("round")
    assert rounds(session, said) == 0


@pytest.mark.parametrize(
    ("added", "fought"), [("actually scratch that", 0), ("if North 1 has under 2 morale", 0), ("good luck all", 1)]
)
def test_a_line_added_to_a_message_that_was_pasted_can_hold_its_order_up(added, fought):
    session, order = ford(), "Vanguard flanks their left"
    rounds(session, chat(("Alice", order), day="02/05/2026"))
    assert rounds(session, chat(("Alice", f"{order}\n{added}"), ("Bob", "ready"), day="02/05/2026")) == fought


def test_an_order_that_may_be_a_repeat_can_be_confirmed():
    session, said = ford(), [("Alice", "reserve Vanguard"), ("Bob", "ready")]
    assert [rounds(session, chat(*said)) for _ in range(2)] == [1, 0]
    assert of_type(session.run("confirm Alice"), "OrderHeld")[0].statement == "reserve Vanguard"


def test_a_reopened_round_waits_for_each_player_again():
    session = ford()
    rounds(session, chat(("Alice", "caraxes burns kingsguard"), ("Bob", "ready")))
    session.run("undo round; reopen")
    assert rounds(session, chat(("Bob", "ready"), hour=4)) == 0
    assert rounds(session, chat(("Alice", "ready"), hour=5)) == 1


@pytest.mark.parametrize("question", ["what are my odds?", "advice pls"])
def test_a_players_odds_and_advice_stay_out_of_the_post(tmp_path, question):
    war = ["--campaign", tmp_path / "war"]
    call("run", *war, EXAMPLES / "ford.war")
    result = call("paste", *war, "--format", "discord", input=chat(("Alice", question)))
    assert "%" in result.stderr and "%" not in result.stdout


def test_an_old_refused_line_in_an_overlapping_copy_does_not_silence_its_writer():
    session, said = ford(), [("Alice", "withdraw North.1"), ("Alice", "ready"), ("Bob", "ready")]
    assert [rounds(session, chat(*said[:count])) for count in (1, 2, 3)] == [0, 0, 1]


def test_a_refusal_is_not_repeated_once_its_round_is_fought():
    session = ford()
    assert of_type(session.paste("withdraw North.1", player="Alice"), "Receipt")[0].refused
    session.run("round now")
    assert not of_type(session.run("orders", player="Alice"), "Receipt")[0].refused


def test_the_post_of_a_round_holds_no_secret_of_the_player_whose_text_completed_it(tmp_path):
    war = ["--campaign", tmp_path / "war"]
    call("run", *war, EXAMPLES / "ford.war")
    call("paste", *war, "--as", "Alice", input="ready")
    order = "when @Lannister.1.men <= 77: surrender Lannister"
    result = call("paste", *war, "--as", "Bob", "--round", "--format", "discord", input=order)
    assert "Round 1" in result.stdout and "<= 77" not in result.stdout.replace("\\", "") and "<= 77" in result.stderr


def test_a_whisper_and_a_payment_are_printed_apart_for_the_player_who_gets_them(tmp_path):
    war = ["--campaign", tmp_path / "war"]
    call("run", *war, EXAMPLES / "ford.war")
    call("run", *war, "-", input="import ransom; track gold = 100; allow pay")
    result = call("paste", *war, "--format", "discord", input="Alice: /w Bob an alliance?\n/pay North to Lannister, 17")
    assert "whispers to Bob: an alliance?" in result.stderr and "News for Bob: North has paid 17" in result.stderr
    assert "alliance" not in result.stdout and "17" not in result.stdout


def test_a_call_that_was_edited_after_it_was_taken_is_not_paid_for_twice():
    session = ford()
    session.run("track gold = 100; macro hire(force, men) { set @force.gold -= @men }; allow hire")
    for text in ("/hire North, 10", "/hire North, 20 (edited)"):
        events = session.paste(chat(("Alice", text), day="02/05/2026"), then_round=True)
    assert session.evaluate("@North.gold") == 90 and "was edited" in of_type(events, "Receipt")[0].drafts[0]


@pytest.mark.parametrize(("before", "after"), [("", "deploy A vs B"), ("deploy A vs B", "undo")])
def test_a_line_of_a_plain_paste_that_was_refused_or_undone_is_taken_again(before, after):
    session = game(f"army A 2000; army B 1000; player Alice plays A; player Bob plays B\n{before}")
    session.paste(said := chat(("Alice", "reserve A.2"), day="02/05/2026"))
    session.run(after)
    assert of_type(session.paste(said, then_round=True), "OrderHeld")[0].statement == "reserve A.2"
