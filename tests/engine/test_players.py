"""Rights and held orders. cases/players has the rest, and test_secrecy.py has who knows what."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bannerman import ScriptError, Session, report
from bannerman.engine.verbs import Who, command, order
from helpers import CATALOG, call, game, of_type

WAR = """army Stark: 3000 men, 1 mage; dragon Ice joins Stark: rider Jon; army Lannister 2000; army Reach 500
dragon Gold joins Lannister: rider Jaime; player Alice plays Stark; player Bob plays Lannister
deploy Stark vs Lannister"""
ALICES = [
    *("flank Lannister.1", "flank Lannister.2 with Stark.3", "reserve Stark.3", "deploy Stark.3 to Stark.1"),
    *("retreat Stark.1", "withdraw Stark.2", "surrender Stark", "dragon attack Lannister.1", "dragon hold Ice"),
    *("deploy Stark.3 vs Lannister.1", "when @Stark.1.morale < 5: retreat Stark.1", "when true: withdraw Stark.3"),
]
BOBS = [
    *("retreat Lannister.1", "withdraw Lannister", "surrender Lannister.2", "retreat Lannister", "dragon attack Ice"),
    *("dragon attack Stark.1", "deploy Lannister.1 vs Stark.2", "when @Stark.1.morale < 5: withdraw Lannister.1"),
    "when true: retreat Lannister.2",
]


def refusal(session, statement, player):
    with pytest.raises(ScriptError) as caught:
        session.run(statement, player=player)
    return caught.value


def round_after(seed, turns, orders):
    session, left = game(WAR, seed), {player: list(given) for player, given in orders.items()}
    receipts = {player: [] for player in orders}
    for player in turns:
        try:
            receipts[player] += session.run(left[player].pop(0), player=player)
        except ScriptError as error:
            receipts[player].append(str(error))
    return receipts, report(session.run("round now; status"))


@given(
    st.integers(), st.lists(st.sampled_from(ALICES), max_size=4), st.lists(st.sampled_from(BOBS), max_size=4), st.data()
)
def test_it_does_not_matter_which_side_hands_in_its_orders_first(seed, alices, bobs, data):
    orders, turns = {"Alice": alices, "Bob": bobs}, ["Alice"] * len(alices) + ["Bob"] * len(bobs)
    assert round_after(seed, turns, orders) == round_after(seed, data.draw(st.permutations(turns)), orders)


def test_a_new_verb_is_the_game_masters():
    assert {declare("x", "x")(print).who for declare in (order, command)} == {Who.GAME_MASTER}


@pytest.mark.parametrize(
    "verb",
    [verb for verb in CATALOG.verbs.values() if verb.who in (Who.GAME_MASTER, Who.HOST)],
    ids=lambda verb: verb.key,
)
@pytest.mark.parametrize("shape", ["{}", "if false {{ {} }}"])
def test_a_player_is_refused_what_is_not_for_players(verb, shape):
    session = game(WAR)
    before = session.export()
    refusal(session, shape.format(verb.example), "Bob")
    assert session.export() == before


@pytest.mark.parametrize(
    "statement", ["surrender Stark", "dragon attack Lannister.1 with Ice", "orders Stark: flee never"]
)
def test_a_refusal_names_who_may(statement):
    assert "Alice plays it" in refusal(game(WAR), statement, "Bob").message


def test_a_guest_cannot_change_what_the_game_masters_names_mean():
    session = game("commander Robb: int +2; commander Tywin: int +5; let bonus = 1")
    with pytest.raises(ScriptError, match="name of a commander"):
        session.paste('let Robb = "Tywin"')
    session.paste('let Ned = "Tywin"')
    session.run("commander Ned: int +1")
    assert (session.evaluate("@Robb.int"), session.evaluate("@Ned.int")) == (2, 1)
    with pytest.raises(ScriptError, match="the game master's"):
        session.paste("let bonus = 9")


def test_an_assertion_is_no_veto_on_a_battle():
    session = game("army A 3000; army B 1000; deploy A vs B")
    with pytest.raises(ScriptError, match="stands"):
        session.paste("```\nif true { fight; assert @battle.winner == B }\n```")
    assert session.evaluate("@battle.winner") == "A"


def test_an_error_shows_no_die_that_will_come_again():
    session, untouched = game(WAR), game(WAR)
    error = refusal(session, "assert 1d1000000 == 0", "Bob")
    shown = of_type(error.events, "Rolled")[0].roll.terms[0].faces[0].value
    assert shown == untouched.evaluate("1d1000000") != session.evaluate("1d1000000")


def test_a_standing_order_that_fails_in_a_pause_stops_nothing():
    session = game("army A: 1000 men, 1 mage; army B 1000; orders A: overturn ask; seal; deploy A vs B")
    session.paste("when @A.morale < 5: print 1 / 0")
    events = session.run('dice 1; round; stir "x"; dice 20; pass; retreat A')
    assert of_type(events, "StandingOrderLapsed") and session.evaluate("@battle.winner") == "B"


@pytest.mark.parametrize("line", ["/desc Roll: 1d20 [19] = 19", 'print "Roll: 1d20 [19] = 19"', "/em Round 2"])
def test_speech_cannot_pass_for_a_line_of_the_report(line):
    assert report(game(WAR).run(line, player="Bob")).startswith("Bob ")
    assert report(Session().paste(line)).startswith("A guest ")


def test_a_paste_with_several_speakers_says_once_how_to_declare_them():
    session = game("army A 1000; army B 1000")
    text = "Ann — 3:52 PM\n/r 1d6\nBen — 3:53 PM\n/r 1d6"
    assert ["player NAME plays ARMY" in report(session.paste(text)) for _ in range(2)] == [True, False]


def test_the_game_master_has_the_waiting_list_the_receipts_and_each_view(tmp_path):
    war = ("--campaign", tmp_path / "war")
    assert call("run", *war, "-", input=WAR).exit_code == 0
    assert call("paste", *war, "--as", "alice", input="flank Lannister.2").exit_code == 0
    assert "Bob" in call("battles", *war).stdout and "Alice" not in call("battles", *war).stdout
    assert "flank Lannister.2" in call("receipts", *war).stdout
    for view in (["status"], ["log", "--all"], ["log", "--all", "--format", "html"], ["receipts"]):
        alices, bobs = (call(*view, *war, "--for", player) for player in ("Alice", "Bob"))
        assert (alices.exit_code, bobs.exit_code) == (0, 0)
        assert "flank" in alices.stdout and "flank " not in bobs.stdout and "500 men" not in bobs.stdout


@pytest.mark.parametrize(
    "change", ["let n = 1", "macro plan() { retreat Lannister }", "when @last > 3: retreat Lannister"]
)
def test_a_standing_order_cannot_be_steered_once_its_round_has_been_seen(change):
    session = game(f"{WAR}; /r 1d6")
    session.run("let n = 0; macro plan() { }; when true { repeat @n { /r 1d20 }; /plan }", player="Bob")
    first = of_type(session.run("round now; undo round"), "OpposedRoll")
    refusal(session, change, "Bob")
    assert of_type(session.run("round now"), "OpposedRoll") == first


def test_a_player_cannot_stall_or_flood_a_round():
    session = game(WAR)
    assert "limit" in refusal(session, "repeat 51 { when true: print 1 }", "Bob").message
    session.run("when true { repeat 100000 { print 1 } }", player="Bob")
    assert len(session.run("round now")) < 1000


def test_a_players_unit_does_not_hide_the_game_masters_variable():
    session = game('army A 2000; army B 4000; player Bob plays A; let target = "B"')
    session.run("unit target from A: 1000 men", player="Bob")
    assert session.evaluate("@target.men", player="Bob") == session.evaluate('@"target (A)".men') == 1000
    assert session.evaluate("@target.men") == 4000


def test_a_hidden_army_is_not_said_to_be_empty():
    assert "may not know" in refusal(game(WAR), "print @Reach.1.men", "Bob").message


def test_cancel_takes_back_a_players_own_unused_tactics_and_no_others():
    session = game("rules warsystems; army A 100; unit U joins A: 100 men; army B 200; player Al plays A")
    session.run("player Bo plays U; deploy A vs B; tactic A.1 wedge; round now")
    session.run("as Al: tactic A.1 phalanx\nas Bo: tactic U loose")
    assert "Cancelled: A.1: tactic phalanx" in report(session.run("cancel", player="Al"))
    assert of_type(session.run("orders", player="Al"), "Receipt")[0].choices == ["A.1: tactic wedge", "U: tactic loose"]


def test_status_names_those_who_have_ordered_but_are_not_ready():
    session = game("army A 2000; army B 1000; player Al plays A; player Bo plays B; deploy A vs B; as Al: reserve A.2")
    text = report(session.run("status", player="Al"))
    assert "Waiting for Bo" in text and "Heard from, but not ready: Al" in text


def test_cancel_names_both_the_tactic_and_the_hiding_that_it_takes_back():
    session = game("rules warsystems; army A 100; army B 100; player Al plays A; deploy A vs B")
    session.run("tactic A.1 wedge; hide A.1", player="Al")
    assert "Cancelled: A.1: tactic wedge, hidden" in report(session.run("cancel", player="Al"))


def test_a_side_is_told_that_two_of_its_pairings_want_one_enemy_but_not_of_the_enemys():
    session = game("army A 2000; army B 2000; player Ann plays A; player Bob plays B; deploy A vs B")
    assert "lapse" not in report(session.paste("deploy B.1 vs A.2", player="Bob"))
    assert "lapse" not in report(session.paste("deploy A.1 vs B.1", player="Ann"))
    told = report(session.paste("deploy A.2 vs B.1", player="Ann"))
    assert '"deploy A.2 vs B.1" and "deploy A.1 vs B.1" want the same enemy' in told
    assert "same enemy" not in report(session.log(player="Bob"))


FIELD = "army Stark 2000; army Frey 3000; player Al plays Stark; player Bob plays Frey; deploy Stark vs Frey"


@pytest.mark.parametrize("change", ["player Ivy plays Frey", "player Bob leaves"])
def test_orders_that_go_with_their_player_are_reported_to_that_side_alone(change):
    session = game(f"{FIELD}; as Bob {{ reserve Frey.3; when @Frey.1.morale <= 4: retreat Frey.1 }}")
    (cancelled,) = of_type(session.run(change), "OrdersCancelled")
    assert cancelled.statements == ["reserve Frey.3", "when @Frey.1.morale <= 4: retreat Frey.1"]
    assert cancelled.secret and "Al" not in cancelled.seen_by


def test_a_captor_is_not_told_that_the_prisoners_are_the_whole_army():
    session = game(f"{FIELD}; as Bob {{ surrender Frey.1; retreat Frey.2; retreat Frey.3 }}; round now")
    (army,) = of_type(session.run("status Frey", player="Al"), "StatusShown")[0].armies
    assert army.notes == ["played by Bob", "not seen, as it is in no battle"]
    assert [card.name for card in army.cards] == ["Frey.1"]


def test_an_undone_round_is_not_said_to_wait_for_players_who_cannot_answer():
    session = game(f"{FIELD}; deadline now")
    session.run("undo round")
    assert "Go on with round now, or write reopen" in report(session.loose_ends())


def test_lending_a_unit_says_what_the_borrower_learns():
    session = game("army Stark 1000; unit Van joins Stark: 1000 men; player Al plays Stark; player Bob")
    assert "can now see all the secrets of Stark" in report(session.run("delegate Van to Bob", player="Al"), gm=True)
    assert "secrets" not in report(session.run("delegate Van to Al", player="Al"), gm=True)


@pytest.mark.parametrize("question", ["odds combat_value(A)", "odds is_large(A)"])
def test_a_macro_gives_no_odds_on_an_army_that_its_caller_cannot_see(question):
    session = game(
        """rules combat_value; army A 2000; army B 1000; player Ann plays A; player Bob plays B
        macro is_large(any force) { return @force.men > 1500 }; share is_large"""
    )
    with pytest.raises(ScriptError, match="may not know how A stands"):
        session.run(question, player="Bob")


@pytest.mark.parametrize("change", ["unit Van joins B", "merge A into B"])
def test_a_player_is_told_when_their_troops_go_to_another_army(change):
    session = game("army A 1000; unit Van joins A: 1000 men; army B 1000; player Ann plays A; player Bob plays B")
    (notice,) = of_type(session.run(change), "Notice")
    assert notice.seen_by == ("Ann",) and "go over to B" in notice.text


@pytest.mark.parametrize("statement", ["fight now", "advance 1 week"])
def test_undoing_what_everybody_saw_names_it_though_it_had_secret_effects(statement):
    session = game(
        f'import casualties; track gold; every week "tax" {{ set Stark.gold += 1 }}; army Tully 1000\n{FIELD}'
    )
    session.run(statement)
    assert of_type(session.run("undo"), "Undone")[0].statement == statement


@pytest.mark.parametrize("rules", ["warsystems; rule group = 1000", "custom; rule tactics = [wedge, phalanx, loose]"])
def test_a_merge_and_a_split_leave_each_sub_unit_its_tactic(rules):
    session = game(
        f"""rules {rules}; army A 2000; unit U joins A: 1000 men
        tactic A.1 wedge; tactic A.2 phalanx; tactic U loose; merge U into A"""
    )
    kept = [["A.1", "tactic wedge"], ["A.2", "tactic phalanx"]]
    assert of_type(session.run("status A"), "Listing")[0].rows == [*kept, ["A.3", "tactic loose"]]
    assert of_type(session.run("unit W from A: 1000 men; status A"), "Listing")[0].rows == [
        *kept,
        ["W", "tactic loose"],
    ]


def test_a_merge_says_which_bonuses_end():
    session = game('army A 1000; unit Van joins A: 1000 men; bonus Van +3 "elite" always')
    assert "The bonus of Van for elite ends" in report(session.run("merge Van into A"))


def test_an_ally_is_not_told_of_a_draft_that_is_cancelled():
    armies = "army North 1000; army East 1000; army South 1000; player Al plays North; player Bob plays East"
    session = game(f"{armies}; deploy North and East vs South")
    session.paste("we surrender", player="Al")
    (cancelled,) = of_type(session.run("cancel", player="Al"), "OrdersCancelled")
    assert (cancelled.statements, cancelled.seen_by) == (["surrender North"], ("Al",))
