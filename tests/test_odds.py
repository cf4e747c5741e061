import os
import signal
import subprocess
import sys
import time

import pytest

from bannerman import Session, report
from bannerman.analysis import exact
from bannerman.analysis.sampled import Sampler
from bannerman.analysis.scenario import Supposition, set_up
from bannerman.dice.distribution import margin_of
from bannerman.dice.weights import Budget
from bannerman.language.source import Source
from helpers import COMMAND, game, of_type, parse

DRAGONS = "army A; army B; dragon D joins A: rider Ra, veteran; dragon E joins B: rider Sif"
GROUPS = "rules warsystems; army A: 80 elves, 20 clerics; army B 100; tactic A flank; tactic B wedge"


@pytest.mark.parametrize(
    ("armies", "chance"),
    [
        ("army A 1000; army B 1000", 0.40),
        ("army A 1000; army B 500", 0.67),
        ('army A 1000; army B 1000; bonus A +2 "walls"', 0.59),
        ("rules warsystems; army A 105 dwarves level 5; army B 100 dwarves level 5", 0.515),
        ("army A 3000; army B 2000", 0.81),
        ("army A 2000; dragon D joins A: rider R; army B 3000", 0.78),
    ],
)
def test_the_reading_of_the_rules_gives_the_known_chances(armies, chance):
    assert float(game(f"{armies}; odds A vs B").evaluate("@odds.win")) == pytest.approx(chance, abs=0.02)


def position(session, orders):
    with session.looking() as view:
        return set_up(view, Supposition(parse(Source(orders, "test")))).position


@pytest.mark.parametrize(
    ("setup", "contest", "won"),
    [
        ("army A: 1000 men, 1 mage; army B 1400", "deploy A vs B; fight", "@battle.winner == A"),
        (DRAGONS, "duel D vs E", "@D.status == ready"),
        (GROUPS, "clash A vs B", "@B.men < @A.men"),
    ],
)
def test_exact_sampled_and_played_agree(setup, contest, won):
    session, plays = game(setup), 600
    chance = float(exact.solve(position(session, contest), Budget(10**7)).chance("win"))
    sampled = Sampler(1, 4000, None).sample(position(session, contest), 4000).chance("win")
    played = sum(game(f"{setup}; {contest}", seed).evaluate(won) for seed in range(plays)) / plays
    assert abs(sampled - chance) < margin_of(4000)
    assert abs(played - chance) < margin_of(plays)


def test_sampled_and_played_agree_for_a_war_systems_battle():
    setup, plays = "rules warsystems; army A: 100 elves; army B 100; deploy A vs B", 400
    chance = game(f"{setup}; odds").evaluate("@odds.win")
    played = sum(game(f"{setup}; fight", seed).evaluate("@battle.winner == A") for seed in range(plays)) / plays
    assert abs(played - chance) < margin_of(plays) + 0.01


def test_odds_neither_move_the_dice_nor_depend_on_them():
    setup = "army A 3000; army B 2000; deploy A vs B"
    assert game(f"{setup}; odds if {{ round }}").run("fight") == game(setup).run("fight")
    assert game(setup, seed=1).run("odds") == game(f"{setup}; dice 20, 20", seed=2).run("dice clear; odds")[1:]


def test_sharing_the_work_does_not_change_the_answer():
    start = position(game("army A 3000; army B 2000; deploy A vs B\nwhen @A.morale < 3: retreat A"), "")
    with Sampler(2, 10**6, None) as shared:
        assert shared.sample(start, 500) == Sampler(1, 500, None).sample(start, 500)


def test_a_standing_order_that_fails_lapses_in_the_odds_as_it_does_in_play():
    opening = "rule rounds = 1; army A 1; army B 1; deploy A vs B\n"
    plain, failing = (game(f"{opening}{more}\nodds") for more in ("", "when @battle.round == 1: print @typo"))
    assert failing.evaluate("@odds.draw") == pytest.approx(plain.evaluate("@odds.draw"), abs=0.01)


def test_house_rules_count():
    assert float(game("rule rounds = 1; army A 1; army B 1; odds A vs B").evaluate("@odds.draw")) == 18 / 400


def test_odds_on_a_secret_tactic_are_not_posted():
    events = game(GROUPS).run("odds clash A vs B; print @odds.win")
    assert "%" in report(events)
    assert "%" not in report(events, "markdown")
    assert "0." not in report(events, "json")


def test_advice_ranks_the_orders():
    (advice,) = game("rule rounds = 1; army A 1000; unit U joins A: 1000 men; army B 1000; deploy A vs B").run(
        "advise A"
    )
    orders = [choice.orders for choice in advice.choices]
    assert {"flank B.1 with U", "deploy U to A.1", "reserve U"} < set(orders)
    assert (orders[-1], advice.choices[-1].win, advice.choices[-1].risk) == ("retreat A", 0, 0)
    assert [choice.win for choice in advice.choices] == sorted((choice.win for choice in advice.choices), reverse=True)
    # The captain would flank too, so that is no better than holding.
    assert [choice.orders for choice in advice.choices if choice.as_good_as_above] == ["flank B.1 with U"]


def test_advice_is_blind_to_the_enemys_secrets():
    def advice(secrets):
        session = game(f"rules warsystems; army A 30; army B: 30 halflings; deploy A vs B\n{secrets}")
        return of_type(session.run("advise A"), "Advice")

    assert advice("tactic B ambush; hide B") == advice("when true: tactic B wedge")


def test_progress_is_shown_and_ends():
    session, seen = Session(1), []
    session.options.progress = seen.append
    session.run("army A 3000; army B 2000; odds A vs B")
    assert seen == sorted(seen) and len(seen) > 10 and seen[-1] == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_ctrl_c_stops_long_odds_cleanly():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "odds", "-"], **pipes, text=True, start_new_session=True) as process:
        process.stdin.write("army A 300k; army B 300k; deploy A vs B")
        process.stdin.close()
        time.sleep(4)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, "Stopped.\n")
