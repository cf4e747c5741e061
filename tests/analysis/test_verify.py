import json
import re

import pytest

from bannerman.events.record import RECORD_VERSION
from helpers import ROOT, call

SCRIPT = """
/r 1d6
army A: 2000 men, 1 mage; dragon D joins A: rider Ra; army B 3000
seal
/r 4d6r<3x + 4dF
stir "winter"
deploy A vs B
round
/gmr 3d6
undo; undo
dice 20
set B.1.morale = 4
/gmr 2d20
fight
reveal
/r 1d6
"""


@pytest.fixture
def war(tmp_path):
    assert call("run", "--campaign", tmp_path / "war", "-", input=SCRIPT).exit_code == 0
    return tmp_path / "war"


@pytest.fixture
def record(war):
    return [json.loads(line) for line in call("log", "--campaign", war, "--format", "json").stdout.splitlines()]


def verify(record):
    return call("verify", input="\n".join(map(json.dumps, record)))


def first(record, kind):
    return next(event for event in record if event["type"] == kind)


def test_an_honest_record_is_confirmed_and_the_rest_is_listed(record):
    result = verify(record)
    assert result.exit_code == 0, result.stderr
    for words in ("Confirmed", first(record, "sealed")["hash"], "undo of round", "override", "outside any seal"):
        assert words in result.stdout
    assert "B.1: morale was 5, and is 4" in result.stdout and "The rulebook fought again" in result.stdout
    assert re.search(r"battle 1 as it opened.*A\.2 +1,000 men; morale 6", result.stdout, re.DOTALL)


@pytest.mark.parametrize("selection", [["1"], ["--gm"]])
def test_one_battle_and_the_game_masters_own_record_are_confirmed(war, selection):
    published = call("log", "--campaign", war, "--format", "json", *selection).stdout
    assert call("verify", input=published).exit_code == 0


def test_an_entered_face_is_listed():
    published = call("run", "--format", "json", "-", input="seal; dice 20; /r 2d20; reveal").stdout
    assert "entered by hand: 20" in call("verify", input=published).stdout


def test_an_altered_die_is_named(record):
    event = first(record, "opposed_roll")
    die = event["first"]["dice"][0]
    die["face"] = die["face"] % 20 + 1
    result = verify(record)
    assert result.exit_code == 1
    assert f"<stdin>:{record.index(event) + 1}: die {die['position']} is wrong, in round 1" in result.stderr


def test_a_die_shown_as_another_face_is_named(record):
    sealed_roll = [event for event in record if event["type"] == "rolled"][1]
    sealed_roll["roll"]["terms"][0]["faces"][0]["value"] += 1
    assert "is shown as" in verify(record).stderr


def test_a_roll_that_was_left_out_is_noticed(record):
    record.remove([event for event in record if event["type"] == "opposed_roll"][1])
    assert "the order of the dice is wrong, in round 1" in verify(record).stderr


def test_another_secret_is_refused(record):
    first(record, "revealed")["key"] = "0" * 32
    assert "not the one that was sealed" in verify(record).stderr


def test_nothing_is_confirmed_before_the_reveal(record):
    assert "not been revealed" in verify([event for event in record if event["type"] != "revealed"]).stderr


def test_a_report_in_another_format_is_explained():
    assert "--format json" in call("verify", input="Round 1").stderr


def test_dice_after_a_reveal_do_not_follow_from_the_secret_or_the_seed():
    def last_roll():
        return call("run", "--seed", "1", "-", input="seal; reveal; /r 20d100").stdout.splitlines()[-1]

    assert last_roll() != last_roll()


EARLIER_RECORDS = [f"{version}-{book}.json" for version in ("0.1.0", "0.3.0") for book in ("dragons", "warsystems")]


@pytest.mark.parametrize("name", EARLIER_RECORDS)
@pytest.mark.parametrize("field", ["face", "total"])
def test_an_edit_to_a_record_of_an_earlier_release_is_noticed(name, field):
    lines = (ROOT / "tests" / "records" / name).read_text("utf-8").splitlines()
    place = max(at for at, line in enumerate(lines) if json.loads(line)["type"] in ("opposed_roll", "clashed"))
    lines[place] = re.sub(rf'"{field}":(\d+)', lambda found: f'"{field}":{int(found[1]) + 1}', lines[place], count=1)
    assert f"<stdin>:{place + 1}: " in call("verify", input="\n".join(lines)).stderr


@pytest.mark.parametrize("name", EARLIER_RECORDS)
def test_a_record_of_an_earlier_release_is_confirmed_as_far_as_it_can_be(name):
    result = call("verify", ROOT / "tests" / "records" / name)
    assert result.exit_code == 0 and "checks each die and each roll's total, and no more" in result.stdout


def test_a_roll_that_is_overturned_twice_is_refused():
    script = "seal; army A: 500 men, 1 mage; army B: 500 men, 1 mage; deploy A vs B; dice 3, 17; round; reveal"
    record = [json.loads(line) for line in call("run", "--format", "json", "-", input=script).stdout.splitlines()]
    assert verify(record).exit_code == 0
    overturn = first(record, "overturned")
    record.insert(record.index(overturn) + 1, overturn | {"unit": "B.1", "army": "B"})
    result = verify(record)
    assert result.exit_code == 1 and 'has "overturned", and the rules give "morale_lost"' in result.stderr


@pytest.mark.parametrize("book", ["dragons", "warsystems"])
def test_a_record_that_this_version_once_made_is_still_fought_the_same(book):
    """If this fails, the rules have changed: raise `RECORD_VERSION`, and record the same battles under the new one."""
    result = call("verify", ROOT / "tests" / "records" / f"version-{RECORD_VERSION}-{book}.json")
    assert result.exit_code == 0 and "The rulebook fought again" in result.stdout, result.stderr


def test_the_opening_field_is_told_in_plain_words(tmp_path):
    script = """commander Robb: int +2; army A: 1000 men, 1 mage, led by Robb; army B: 1000 men, 1 scorpion
        dragon Y joins B: rider Ae, age 60; seal; deploy A vs B; bonus B +3 "spy"; round; reveal"""
    call("run", "--campaign", tmp_path / "war", "-", input=script)
    shown = call("verify", input=call("log", "--campaign", tmp_path / "war", "--format", "json").stdout).stdout
    lines = {" ".join(each.split()) for each in shown.splitlines()}
    assert lines >= {
        "The fight overturns not yet used: A has mages; B has 1 scorpion",
        "Side 2 fielded by B; in its line: B.1; outside its line: Y",
        "A led by Robb; 1 mage",
        "Robb a commander; intelligence 2",
        "B.1 1,000 men; morale 6; 5 morale before the battle; 1 morale added for a dragon on its side",
    }
    assert "age 60" in shown and "+3 for spy (until its battle ends)" in shown and "on side" not in shown


def test_a_player_can_see_that_their_words_were_stirred_in():
    record = call("run", "--format", "json", "-", input=SCRIPT).stdout
    assert re.search("stirred with +winter", call("verify", "-", input=record).stdout)
