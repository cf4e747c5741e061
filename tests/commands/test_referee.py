"""Bonuses, arrivals, captives, tables, functions and recurring events, beyond the scripts in cases/referee."""

from fractions import Fraction

import pytest

from bannerman import ScriptError, Session, report
from helpers import game, of_type

TWO = "army A 1000; army B 1000"
FIGHTING = f"{TWO}; army C: 1000 men, 1 mage; deploy A vs B"


def refusal(script, session=None, **how):
    with pytest.raises(ScriptError) as caught:
        (session or Session(1)).run(script, **how)
    return f"{caught.value.message} = {caught.value.hint}"


def told(session, script, **how):
    return report(session.run(script, **how), gm=True)


@pytest.mark.parametrize("book", ["dragons", "warsystems"])
def test_a_bonus_is_named_in_each_roll_and_in_status(book):
    session = game(f'rules {book}; army A 100; army B 100; bonus A +2 "holds the bridge"; deploy A vs B')
    assert "holds the bridge" in told(session, "status")
    assert "holds the bridge" in told(session, "dice 5, 5; round")


@pytest.mark.parametrize(
    ("lasts", "wanted"),
    [("for 1 round", [1, 0, 0]), ("for 2 rounds", [1, 1, 0]), ("", [1, 1, 0]), ("always", [1, 1, 1])],
)
def test_a_bonus_lasts_as_long_as_it_says(lasts, wanted):
    session = game(f'army A 500; army B 500; bonus A +1 "luck" {lasts}; deploy A vs B')
    scripts = ["dice 9, 9; round", "dice 9, 9; round", "truce; deploy A vs B; dice 9, 9; round"]
    assert ["+1 luck" in told(session, script) for script in scripts] == wanted


def test_the_same_reason_replaces_a_bonus_and_clear_ends_one():
    session = game(f'{TWO}; bonus A +1 "walls"; bonus A +3 "Walls"; bonus A -1d4 "night"; bonus A clear "night"')
    status = told(session, "status A")
    assert "+3 for Walls" in status and "+1" not in status and "night" not in status


def test_a_bonus_die_is_not_thrown_after_a_natural():
    session = game('army A 500; army B 500; bonus A +1d4 "luck"; deploy A vs B; dice 20, 3; round')
    assert session.evaluate("@dice.left") == 1


def test_exact_odds_count_a_bonus_die():
    plain, helped = (
        game(f"{TWO}; {bonus}; odds A vs B").evaluate("@odds.win") for bonus in ("", 'bonus A +1d4 "luck"')
    )
    low, high = (game(f'{TWO}; bonus A +{n} "luck"; odds A vs B').evaluate("@odds.win") for n in (2, 3))
    assert plain < low < helped < high


def test_undoing_a_round_gives_back_a_bonus_that_it_used_up():
    session = game(f'{FIGHTING}; bonus A +1 "luck" for 1 round; round; undo round')
    assert "luck" in told(session, "status A")


def test_an_army_arrives_with_its_own_overturns():
    session = game(f"{FIGHTING}; dice 9, 9, 9, 9; round; deploy C to A")
    assert (session.evaluate("@C.status"), session.evaluate("@C.overturns")) == ("fighting", 1)


def test_undoing_a_round_sends_home_what_arrived_after_it():
    session = game(f"{FIGHTING}; round; deploy C to A; undo round; army D 1000; deploy C vs D")
    assert [session.evaluate(f"@{army}.status") for army in "ABCD"] == ["fighting"] * 4


def test_what_has_left_does_not_return():
    session = game("army A 2000; army B 1000; deploy A vs B; retreat A.2")
    assert "A.2" in refusal("deploy A.2 to A.1", session)
    assert session.evaluate("@A.2.status") == "retreated"


def test_a_truce_is_a_draw_in_which_nobody_routs():
    session = game(f'{FIGHTING}; dice 20, 20; round; truce "nightfall"')
    assert [session.evaluate(each) for each in ("@battle.winner", "@B.status", "@B.morale")] == ["draw", "ready", 3]


def test_odds_accept_a_flank_whose_target_was_merged_away():
    session = game("""rules warsystems; army A 400; army B 100; unit Rear joins B: 50 men
        deploy A vs B; flank Rear with A.4; merge Rear into B.1""")
    assert of_type(session.run("odds"), "FightOdds")


PLAYERS = f"{TWO}; army C 1; player Al plays A; player Bo plays B; player Cy plays C; track gold = 100"


@pytest.mark.parametrize(
    "order",
    [
        'bonus A +9 "luck"',
        "bonus B clear",
        "track silver",
        "set A.gold += 5",
        "kind giants: mages",
        'every week "pay" { }',
        'stop "pay"',
        "dice ask",
        'import "roster.csv"',
        "truce",
        "deploy C to A",
    ],
)
def test_a_player_cannot_referee(order):
    session = game(f'{PLAYERS}; every week "pay" {{ }}; deploy A vs B')
    before = session.export()
    refusal(order, session, player="Al")
    assert session.export() == before


def test_only_the_captor_frees_or_kills_a_hostage():
    session = game(f"{PLAYERS}; commander Ned; set B.leader = Ned; deploy A vs B; surrender B; round now")
    for player in ("Bo", "Cy"):
        for order in ("release B", "release Ned", "execute Ned"):
            refusal(order, session, player=player)
    session.run("release B; execute Ned", player="Al")
    assert (session.evaluate("@B.status"), session.evaluate("@Ned.status")) == ("ready", "dead")


def test_an_armys_tracked_numbers_and_bonuses_off_the_field_are_its_own():
    session = game(f'{PLAYERS}; set A.gold = 4321; bonus A +2 "hidden stakes"')
    for player, knows in (("Al", True), ("Bo", False)):
        seen = report(session.run("status", player=player) + session.log(player=player), gm=True)
        assert ("4321" in seen.replace(",", ""), "hidden stakes" in seen) == (knows, knows)
    assert "4321" not in refusal("print @A.gold", session, player="Bo")


@pytest.mark.parametrize(
    ("script", "expression", "wanted"),
    [
        ("army A 2500; set A.men -= 10%", "@A.2.men", 1350),
        ("army A 3000; set A.men += 100", "@A.1.men", 1034),
        ("army A 2000; set A.1.morale = 1; set A.morale -= 2", "@A.morale", Fraction(3, 2)),
        ("army A 1; track gold = 105; set A.gold -= 10%", "@A.gold", 94),
        ("let n = 1; let n += 2", "@n", 3),
        ("macro f(n) { if @n < 2 { return 1 }; return @n * f(@n - 1) }", "f(5)", 120),
        ("macro f { for i in 1..9 { if @i == 3 { return @i } } }", "f()", 3),
        ('table t { "a"; "b" }; dice 2; let x = 1t[t]', "@x", "b"),
        ('table t 2d6 { 2-6: "low"; 7+: "high" }; dice 6, 6; let x = t()', "@x", "high"),
        ('let n = 0; every week "w" { let n += @campaign.week }; advance 1 moon', "@n", 10),
        ('let n = 0; every week "w" { let n += 1 }; advance 7 real days', "@n", 2),
        ('let n = 0; every week "w" { let n += 1 }; advance 1 week; stop "w"; advance 1 week', "@n", 1),
        (f'let n = 0; every round "r" {{ let n += 1 }}; {FIGHTING}; round; round', "@n", 2),
        (f'let n = 0; every battle "b" {{ let n += 1 }}; {FIGHTING}; fight', "@n", 1),
        (
            'let n = 0; every week "a" { assert false; let n = 9 }; every week "b" { let n += 1 }; advance 1 week',
            "@n",
            1,
        ),
        ("army Greywater - 12,000 men", "@Greywater.men", 12000),
        ("army A: 600 men-at-arms, 400 men at arms, 1 knight", "@A.men", 1001),
        ("import ransom; army A 1; army B 1; set A.gold = 5; /pay A, B, 2", "@B.gold", 2),
        ("import siege; army A 1000; /besiege A, stores = 1; advance 2 weeks", "@A.men", 900),
        ("import supply; army A 1000; /provision A, 1; advance 2 weeks", "@A.men", 950),
        (f"import weather; {FIGHTING}; dice 1, 1; let sky = weather_for(A, B)", "@sky", "storm"),
    ],
)
def test_values(script, expression, wanted):
    assert game(script).evaluate(expression) == wanted


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ('table t 2d6 { 2-5: "a"; 7-12: "b" }', "6"),
        ('table t 1d6 { 1-4: "a"; 4-6: "b" }', "4"),
        ("let r = 1; if @r == 1 or 2 { }", "in (1, 2)"),
        ("let r = 1; if @r == 1-3 { }", "in 1..3"),
        ("army A 1000; set A.men = +10", "+= 10"),
        ("army A 1000; set A.men = @A.men - 10%", "-= 10%"),
        ("army Keep 1; army Horde 1; Keep.1 attacks Horde.1", "deploy Keep.1 vs Horde.1"),
        ("macro dawn { }\ndawn", "/dawn"),
        ("1d20+5", "/r 1d20+5"),
        ("/siege", "import siege"),
        ("/secretroll 1d20", "/gmroll"),
        ("macro f { return f() }; print f()", "limit"),
        ("macro f { }; print f()", "return"),
        ("return 1", "macro"),
        ("for i in 1..999999999999 { }", "limit"),
    ],
)
def test_a_slip_gets_the_spelling_that_was_meant(script, words):
    assert words in refusal(script)


def test_a_hint_is_never_a_look_alike():
    assert "seed" not in refusal("siege")


def test_all_of_it_is_saved(tmp_path):
    with Session(1, campaign=tmp_path / "war") as session:
        session.run(f"""{TWO}; track gold = 9; kind lancers: soldiers; bonus A +2 "walls" always; table t {{ "x" }}
            every week "pay" {{ set A.gold -= 1 }}""")
    with Session(campaign=tmp_path / "war") as session:
        assert "walls" in told(session, "army C: 5 lancers; advance 2 weeks; status")
        assert (session.evaluate("@A.gold"), session.evaluate("t()")) == (7, "x")


def test_a_ransom_that_cannot_be_paid_says_why():
    with pytest.raises(ScriptError, match="does not have that much gold"):
        game("import ransom; army A 1; army B 1; /pay A, B, 5")


def test_everyone_hears_of_a_siege_but_not_of_its_stores():
    session = game("import siege; army Keep 1000; player Al plays Keep")
    post = report(session.run("/besiege Keep, 2, 7; /lift_siege Keep"), "discord")
    assert "Keep is besieged" in post and "siege of Keep is lifted" in post and "7" not in post


def test_one_roll_is_shown_with_its_result_though_a_ruling_was_cited_between_them():
    session = game("army A 3000; army B 2000; deploy A vs B; flank B.2 with A.3; round")
    assert "B.2 loses 1" in report(session.run("log 1.5"))


def test_recruits_do_not_join_an_army_that_is_all_in_enemy_hands():
    session = game("army A 3000; army B 2000; deploy A vs B; surrender B")
    with pytest.raises(ScriptError, match="no men at liberty"):
        session.run("set B.men += 500")
    session.run("set B.men -= 100; set B.1.men += 50")
    assert session.evaluate("@B.men") == 1950
