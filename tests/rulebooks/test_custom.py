"""Rulebooks that are written in the language."""

import random

import pytest

from bannerman import ScriptError, Session, report
from helpers import EXAMPLES, ROOT, call, game, of_type

SHIELD_WALL = """rules custom
rule title = Shield Wall
rule morale = 2
rule tactics = [charge, brace, "shield wall"]
let edges = [charge: 2]
track weary = 0 for units
macro edge(unit) { return get(@edges, @unit.tactic, 0) - @unit.weary }
every engagement "melee" {
  let margin = 1d10 + edge(@first) + @first.bonus - 1d10 - edge(@second)
  if @margin > 0 { set @second.morale -= 1 } else { set @first.morale -= 1 "outfought" }
  set @first.men -= 10
  set @first.weary += 1
}
"""
PLAYERS = "army A 2000; army B 1000; player Ann plays A; player Bob plays B; deploy A vs B"


@pytest.fixture
def load(tmp_path):
    def loading(text=SHIELD_WALL):
        (tmp_path / "ours.book").write_text(text, "utf-8")
        return f'rules "{tmp_path / "ours.book"}"'

    return loading


def value(session, expression, player=None):
    return of_type(session.run(f"print {expression}", player=player), "Printed")[0].text


def ruled(body, armies="army A 1000; army B 1000", figures=""):
    return game(f'rules custom\n{figures}\nevery engagement "rule" {{ {body} }}\n{armies}\ndeploy A vs B')


# The design, held against a built-in book


@pytest.mark.parametrize("seed", range(25))
def test_the_ground_fighting_example_gives_the_morale_of_the_built_in_book(seed):
    rng = random.Random(seed)
    men = [rng.choice([400, 1000, 1700, 2600, 4000]) for _ in range(2)]
    war = f"""commander Robb: int {rng.randint(-1, 3):+}, str +2, military; commander Walder: int {rng.randint(0, 2):+}
        army A: {men[0]} men, led by Robb; army B: {men[1]} men, led by Walder; unit Van joins B: 1000 men
        bonus A {rng.choice(["+0", "+2", "-1d20"])} "ground"; deploy A vs B
        dice {", ".join(str(rng.choice([1, 20, *range(1, 21)])) for _ in range(400))}; fight"""

    def fought(rules):
        session = game(rules)
        events = session.run(war)
        sides = [side for each in of_type(events, "RoundEnded") + of_type(events, "BattleEnded") for side in each.sides]
        return [(card.name, card.morale) for side in sides for card in side.cards], value(session, "@dice.left")

    assert fought(f'rules "{EXAMPLES / "ground-fighting.war"}"') == fought("rule loser = leaves")


# Figures


@pytest.mark.parametrize(
    ("size", "expected"), [(1000, [1000, 1500, 1000, 1200]), (2000, [2500, 2200]), ("none", [2500, 2200])]
)
def test_troops_are_cut_by_the_figure(size, expected):
    session = game(f"rules custom; rule sub_unit = {size}; army A 2500; unit Van joins A: 2200 archers")
    assert value(session, "[@u.men for u in A]") == str(expected)


def test_a_split_and_a_merge_keep_kinds_and_the_worse_morale():
    session = game("rules custom; rule sub_unit = none; army A: 900 archers, 100 mages; set A.men -= 10%")
    session.run("unit Bows from A: 300 archers; set Bows.morale = 2")
    assert value(session, "[@A.1.troops, @Bows.troops]") == "[[archers: 510, mages: 90], [archers: 300]]"
    session.run("merge Bows into A")
    assert value(session, "[@A.units, @A.troops, @A.morale]") == '[["A.1"], [archers: 810, mages: 90], 2]'


def test_the_score_counts_what_has_left_as_nothing_and_nobody_routs_at_the_end():
    session = ruled("set @second.morale -= 1", "army A 3000; army B 1000", "rule rounds = 1")
    session.run("retreat A.2; retreat A.3; round")
    assert value(session, "[@battle.winner, @A.1.status, @A.2.morale, @B.morale]") == '["B", "ready", 5, 4]'


def test_equal_scores_draw_and_a_game_with_no_rule_says_so():
    session = game("rules custom; army A 1000; army B 3000; deploy A vs B")
    assert "Nothing happens in an engagement" in report(session.run("fight"))
    assert value(session, "@battle.winner") == "draw"


def test_a_routed_sub_unit_deploys_again_once_it_has_morale():
    session = ruled("set @second.morale -= 9", figures="rule recovery = 2")
    session.run("fight")
    with pytest.raises(ScriptError, match="has no morale"):
        session.run("deploy A vs B")
    session.run("advance 1 week; deploy A vs B")
    assert value(session, "[@B.status, @B.morale]") == '["fighting", 2]'


@pytest.mark.parametrize(
    "figure", ["tactics = [a, A]", "tactics = [a, none]", "tactics = [1]", "score = gold", "morale = 0"]
)
def test_a_figure_that_cannot_be_is_refused(figure):
    with pytest.raises(ScriptError, match="cannot be"):
        game(f"rules custom; rule {figure}")


def test_only_what_changes_a_rulebook_is_a_house_rule(load):
    session = game(f"{load()}; army A 1000; army B 1000; rule morale = 5; rule rounds = 2")
    assert "Played by Shield Wall, with house rules: morale = 5, rounds = 2\n" in report(session.run("deploy A vs B"))


# An engagement


@pytest.mark.parametrize(
    ("body", "statuses", "winner"),
    [
        ("set @first.morale = 0; set @second.morale -= @first.men", '["routed", "routed"]', "draw"),
        ("set @second.men -= 5000; set @second.morale = 0; set @second.men -= 5%", '["ready", "destroyed"]', "A"),
        ("set @first.morale = 0; set @first.morale += 1; surrender @second", '["ready", "surrendered"]', "A"),
    ],
)
def test_a_sub_unit_leaves_only_when_the_events_have_run(body, statuses, winner):
    session = ruled(body)
    session.run("round")
    assert (value(session, "[@A.status, @B.status]"), value(session, "@battle.winner")) == (statuses, winner)


def test_a_rout_is_followed_up_and_may_spread():
    session = ruled("if @second == B.1 { set @second.morale = 0 }", "army A 3000; army B 3000")
    session.run('set B.2.morale = 1; every rout "panic" { for u in @unit.army { set @u.morale -= 1 } }; round')
    assert value(session, "[[@u.status, @u.morale] for u in B]") == '[["routed", 0], ["routed", 0], ["fighting", 3]]'


def test_each_reading_of_a_bonus_throws_its_dice_once_even_with_players_and_a_seal():
    session = ruled("set @second.men -= 1d6 + @first.bonus; set @second.men -= [@first][1].bonus")
    session.run('player Ann plays A; seal; bonus A +1d4+10 "blessed"; bonus A.1 -1 "mud"; dice 6, 4, 1, 3; round now')
    assert value(session, "[@B.men, @dice.left]") == f"[{1000 - (6 + 4 + 9) - (1 + 9)}, 1]"


def test_a_bonus_for_one_engagement_counts_in_the_first_that_reads_it():
    body = """if @battle.round == 1 { bonus @first +100 "before" for 1 engagement }
        set @second.men -= @first.bonus
        if @battle.round == 1 { bonus @first +10 "after" for 1 engagement }"""
    losses = of_type(ruled(body).run('bonus A +1 "earlier" for 3 engagements; fight'), "Suffered")
    assert [each.amount for each in losses] == [101, 11, 1]


def test_the_rulebook_rolls_after_every_other_event(load):
    session = game(f"{load()}; army A 1000; army B 1000; deploy A vs B")
    session.run('every engagement "hill" { bonus @first +5 "hill" for 1 engagement }; dice 1, 5; round')
    assert value(session, "[@B.morale, @A.bonus]") == "[1, 0]"


def test_the_report_numbers_each_roll_and_marks_no_override(load):
    session = game(f"{load()}; {PLAYERS}; tactic A.1 charge; dice 1, 9")
    events = session.run("round now")
    assert """  A.1 engages B.1 (A.1: charge)
    1.1  margin: 1d10 [1*] + edge(@first) [2] + @first.bonus [0] - 1d10 [9*] - edge(@second) [0] = -6
    A.1 loses 1 morale (outfought)  ●○ 1
    A.1 loses 10 men, and has 990
    A.1: weary was 0, and is now 1
""" in report(events, player="Bob")
    brief = report(events, brief=True, player="Bob")
    assert "A.1 ●○ 1 (-1)" in brief
    assert "Losses: A.1 lost 10 men" in brief
    assert "verride" not in report(events) + report(events, "json") + brief
    assert "Override" in report(session.run("set A.1.morale = 2"))


# Errors


@pytest.mark.parametrize("failure", ["print 1 / (2 - @battle.round)", "while @battle.round > 1 { local a = 1 }"])
def test_an_error_stops_the_fighting_changes_nothing_and_points_at_the_rule(load, failure):
    book = f'rules custom\nevery engagement "bad" {{\n  set @second.men -= 1d6\n  {failure}\n}}'
    session = game(f"{load(book)}; army A 1000; army B 1000; deploy A vs B; dice 3, 4")
    for statement in ("fight", "odds"):
        with pytest.raises(ScriptError, match=r"ours\.book:4:"):
            session.run(statement)
    assert value(session, "[@B.men, @battle.round, @dice.left]") == "[1000, 1, 2]"


def test_a_player_is_not_shown_the_text_of_a_rule_that_fails():
    session = game(f'rules custom; every engagement "bad" {{ local zebra = 1 / 0 }}; {PLAYERS}')
    with pytest.raises(ScriptError, match='the rule "bad" has failed') as caught:
        session.run("odds", player="Bob")
    assert "zebra" not in str(caught.value)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('every engagement "x" { if false { print @first.moral } }', 'nothing called "moral"'),
        ('every engagement "x" { if false { set @first.moral -= 1 } }', 'nothing called "moral"'),
        ("macro m() { return nothing_like_it(1) }", "nothing_like_it"),
        ("rule morale = 0", "cannot be"),
        ("print (", ""),
        ("hide Stark", "no use for hide"),
        ("rules dragons", "only once"),
    ],
)
def test_a_rulebook_with_an_error_is_refused_whole_at_its_own_line(load, line, problem):
    session = Session(1)
    with pytest.raises(ScriptError, match=rf"(?s){problem}.*ours\.book:3:"):
        session.run(load(f"rules custom\nlet kept = 1\n{line}"))
    assert "War and Dragon Combat" in report(session.run("status"))
    with pytest.raises(ScriptError, match="kept"):
        session.run("print @kept")


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ("rules siege", "the rulebook cannot be"),
        ("import combat_value", "write rules combat_value"),
        ("army A 1000; rules combat_value", "cannot change now"),
        ("rules combat_value; rules custom", "begun under combat_value"),
        ("rules custom; army A 1000; army B 1000; odds A.1 vs B.1", "only armies fight"),
    ],
)
def test_a_rulebook_in_the_wrong_place_is_refused(script, problem):
    with pytest.raises(ScriptError, match=problem):
        game(script)


# Loading


def test_a_campaign_keeps_its_rulebook_without_the_file(load, tmp_path):
    with Session(1, campaign=tmp_path / "war") as session:
        session.run(f"{load()}; {PLAYERS}")
    (tmp_path / "ours.book").unlink()
    with Session(campaign=tmp_path / "war") as session:
        session.run("dice 9, 1; round now")
        assert (
            value(session, "[@B.morale, @edges, @A.1.weary, edge(A.1), @margin]", "Bob") == "[1, [charge: 2], 1, -1, 8]"
        )
        assert of_type(session.run("odds if { retreat B }", player="Bob"), "FightOdds")[0].win == 1


def test_loading_a_rulebook_again_replaces_its_rules_and_keeps_the_house_rules(load):
    session = game(f"{load()}; army A 1000; army B 1000; rule rounds = 1; deploy A vs B")
    session.run(load('rules custom; every engagement "new" { set @second.men -= 7 }'))
    session.run("fight")
    assert value(session, "[@A.men, @B.men, @B.max_morale]") == "[1000, 993, 5]"


def test_a_rulebook_may_build_on_a_built_in_one(load):
    book = 'rules warsystems\nlet toll = 5\nevery engagement "toll" { set @first.men -= @toll }'
    session = game(
        f'{load(book)}; army A 100; army B 100; every engagement "see" {{ print @first.men }}; deploy A vs B'
    )
    events = session.run("round")
    assert (of_type(events, "Printed")[0].text, of_type(events, "Clashed")[0].first.men) == ("100", 95)


# What the built-in books have


def test_a_tactic_is_secret_until_its_engagement_begins(load):
    session = game(f"{load()}; {PLAYERS}")
    session.run("tactic A Shield-Wall", player="Ann")
    assert value(session, "[@A.1.tactic, @A.2.tactic]", "Bob") == '["none", "none"]'
    session.run("round now")
    assert value(session, "[@A.1.tactic, @A.2.tactic]", "Bob") == '["shield wall", "none"]'


@pytest.mark.parametrize(
    ("words", "tactic"), [("A.1 braces", "brace"), ("A.1 charges", "charge"), ("A.1 forms shield wall", "shield wall")]
)
def test_plain_orders_know_the_tactics(load, words, tactic):
    session = game(f"{load()}; {PLAYERS}")
    session.paste(words, player="Ann")
    session.paste("confirm", player="Ann")
    assert value(session, "@A.1.tactic") == tactic


def test_advice_and_completion_know_the_tactics(load):
    session = game(f"{load()}; rule rounds = 1; army A 1000; army B 1000; deploy A vs B")
    assert of_type(session.run("advise A"), "Advice")[0].choices[0].orders == "tactic A charge"
    assert [each.text for each in session.complete("tactic A.1 br")] == ["brace"]
    assert "combat_value" in [each.text for each in Session().complete("rules c")]


def test_a_round_is_undone_with_all_that_its_rule_changed_and_throws_the_same_dice(load):
    session = game(f"{load()}; {PLAYERS}; let margin = 0; share margin")
    state = "[@A.1.men, @A.1.morale, @B.morale, @A.1.weary, @margin]"
    before = value(session, state)
    session.run("round now")
    after = value(session, state)
    session.run("undo round")
    assert value(session, state) == before != after
    session.run("round now")
    assert value(session, state) == after


def test_standing_orders_and_several_battles_work_as_ever():
    session = ruled("set @second.morale -= 1", "army A 1000; army B 1000; army C 1000; army D 1000")
    session.run("when @B.morale <= 3: retreat B\ndeploy C vs D; round; battle 1; fight")
    assert value(session, "[@B.status, @B.morale, @D.status, @D.morale]") == '["retreated", 3, "fighting", 4]'


def test_sealed_dice_are_verified(load, tmp_path):
    script = f'{load()}; army A 2000; army B 1000; bonus A +1d4 "luck"; seal; deploy A vs B; fight; reveal'
    (tmp_path / "record.json").write_text(report(Session(1).run(script), "json"), "utf-8")
    assert call("verify", tmp_path / "record.json").exit_code == 0


def test_combat_value_picks_its_dice_by_the_share():
    session = game("rules combat_value; army A 1000 cavalry; army B 1000; deploy A vs B; dice 1, 2, 3, 4, 5, 6; round")
    assert value(session, "[@A.men, @B.men, combat_value(A)]") == "[890, 900, 2670]"


# Odds


@pytest.mark.parametrize("sets_a_variable", [False, True])
def test_sampled_odds_agree_with_a_model_and_no_trial_leaves_anything_for_the_next(sets_a_variable):
    body = f"""{"let" if sets_a_variable else "local"} roll = 2d4 - @first.weary
        if @roll > 4 {{ set @second.morale -= 1; set @first.weary += 1 }} else {{ set @first.morale -= 1 }}"""
    figures = "rule morale = 9; rule rounds = 3; track weary = 0 for units"
    odds = of_type(ruled(body, "army A 3000; army B 3000", figures).run("odds"), "FightOdds")[0]
    rng, wins = random.Random(1), 0
    for _ in range(20_000):
        weary = [0, 0, 0]
        for unit in (0, 1, 2) * 3:
            weary[unit] += rng.randint(1, 4) + rng.randint(1, 4) - weary[unit] > 4
        wins += sum(weary) > 4
    assert odds.samples
    assert odds.margin <= 0.02
    assert odds.win == pytest.approx(wins / 20_000, abs=odds.margin + 0.007)


def test_the_odds_of_a_formula_count_the_dice_of_a_bonus():
    session = game('rules custom; army A 1000; bonus A +1d4+1 "luck"; dice 4; odds 1d2 + @A.bonus')
    assert value(session, "[@odds.mean, @dice.left]") == "[5, 1]"


def test_the_manual_shows_the_example_file():
    assert (EXAMPLES / "border-wars.war").read_text("utf-8") in (ROOT / "docs" / "rulebooks.md").read_text("utf-8")


def test_a_rulebook_has_its_own_rounds_and_takes_matchups_from_the_library(load):
    book = """rules custom
        rule rounds = 1
        every round "arrows" { for a in @battle.armies { set @a.men -= 1%; set @a.morale = 5 } }
        every engagement "melee" { set @second.morale -= @first.bonus; set @first.status = fighting }
        import matchups
        /matchup men against men, 2"""
    session = game(f"{load(book)}; army A 1000; army B 1000; player Bob plays B; deploy A vs B")
    odds = of_type(session.run("odds", player="Bob"), "FightOdds")[0]
    assert (odds.win, [each.men_lost for each in odds.units]) == (1, [10, 10])
    events = session.run("round now")
    assert [(each.unit, each.amount) for each in of_type(events, "Suffered")] == [("A.1", 10), ("B.1", 10), ("B.1", 2)]
    assert not of_type(events, "Affected") + of_type(events, "Overridden")
