"""`verify` confirms every honest record, and no record in which a result has been edited."""

import copy
import json
import random
import re
from contextlib import suppress
from itertools import count

import pytest

from bannerman import ScriptError, Session, report
from bannerman.analysis.verification import verify
from bannerman.dice.source import Throw, face_at, stirred_key
from bannerman.event import found_in
from bannerman.language.source import Source
from bannerman.refusal import Mistake
from engine.test_properties import DRAGONS, NAMES_TO_TRY, SHARED, WARSYSTEMS, DragonsWar, WarSystemsWar, WarWithPlayers
from helpers import CASES, CATALOG, call, game, of_type

BATTLES = {
    "dragons": """army A: 2000 men, 1 mage, led by Ra; commander Sif: int +2; army B: 2600 men, 1 scorpion; army C 400
        dragon D joins A: rider Ra; dragon E joins B: rider Sif; bonus A +1d4 "luck"
        seal; stir "winter"; /r 4d6kh3 + 2; deploy A vs B and C; dragon attack E with D
        dragon attack A with E; fight""",
    "warsystems": """rules warsystems; army A: 150 elves level 5, 60 clerics; army B: 140 dwarves; tactic A wedge
        tactic B phalanx; seal; stir "winter"; deploy A vs B in woods; fight""",
}
# Words, and facts about the armies that no die decides.
NOT_RESULTS = {
    *("text", "reason", "notes", "opponent", "measure", "roll_number", "by_captain", "commanders", "max_morale"),
    *("extra_morale", "max_hit_points", "kills", "army", "by", "family", "role", "kind", "race", "level", "dialects"),
}
RESULTS = (
    *("sealed", "stirred", "revealed", "rolled", "round_began", "round_ended", "battle_ended", "engaged"),
    *("opposed_roll", "morale_lost", "overturned", "rout_roll", "duel_began", "initiative", "exchange", "flee_roll"),
    *("fatality_roll", "duel_ended", "clashed", "casualties", "scored"),
)


@pytest.fixture(autouse=True)
def repeatable_secrets(monkeypatch):
    secrets = count()
    monkeypatch.setattr("bannerman.commands.dice.fresh_secret", lambda: f"secret {next(secrets)}")


def published(session, battle=None, **how):
    return [json.loads(line) for line in report(session.log(battle), "json", **how).splitlines()]


def verdict(record):
    return verify(CATALOG, [Source("\n".join(map(json.dumps, record)), "record")])


def passes_unnoticed(record, honest):
    with suppress(Mistake):
        return len(verdict(record).cannot_vouch) <= len(honest.cannot_vouch)
    return False


def fields(value, path=()):
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from fields(part, (*path, key)) if key not in NOT_RESULTS else ()
    else:
        yield path, value


def edited(record, path, value):
    holder = record = [*record[: path[0]], copy.deepcopy(record[path[0]]), *record[path[0] + 1 :]]
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = (
        not value if isinstance(value, bool) else f"{value}1" if isinstance(value, str) else (value or 0) + 1
    )
    return record


@pytest.fixture(params=BATTLES)
def record(request):
    return published(game(f"{BATTLES[request.param]}; reveal"))


def test_an_edit_to_any_field_of_a_result_is_noticed(record):
    honest = verdict(record)
    by_sort = {}
    for path, value in fields(record):
        if (kind := record[path[0]]["type"]) in RESULTS:
            by_sort.setdefault((kind, *(key for key in path if isinstance(key, str))), []).append((path, value))
    chosen = [each for same in by_sort.values() for each in (same[0], same[-1])]
    assert len(chosen) > 100
    missed = [
        (record[path[0]]["type"], path)
        for path, value in chosen
        if passes_unnoticed(edited(record, path, value), honest)
    ]
    assert not missed, missed


def test_no_result_can_be_dropped_or_repeated(record):
    honest = verdict(record)
    # A battle may end in the middle of a round, so its last summary is no result.
    summary = max(place for place, event in enumerate(record) if event["type"] == "round_ended")
    for place in (place for place, event in enumerate(record) if event["type"] in RESULTS and place != summary):
        for forged in (record[:place] + record[place + 1 :], record[: place + 1] + record[place:]):
            assert not passes_unnoticed(forged, honest), (record[place], len(forged) - len(record))


def test_a_die_cannot_be_given_other_sides_and_the_face_that_they_would_have(record):
    key = next(event["key"] for event in record if event["type"] == "revealed")
    key = stirred_key(key, "winter")
    for path, _ in [each for each in fields(record) if each[0][-1] == "position"][::7]:
        forged = copy.deepcopy(record)
        die = forged
        for step in path[:-1]:
            die = die[step]
        die["sides"] += 1
        die["face"] = face_at(key, die["position"], die["sides"])
        with pytest.raises(Mistake):
            verdict(forged)


def test_two_rollers_cannot_swap_their_dice(record):
    roll = next(each for each in record if each["type"] in ("opposed_roll", "clashed") and each["second"])
    roll["first"], roll["second"] = roll["second"], roll["first"]
    with pytest.raises(Mistake):
        verdict(record)


def test_the_last_round_cannot_be_dropped(record):
    start = max(place for place, event in enumerate(record) if event["type"] == "round_began")
    with pytest.raises(Mistake, match="is missing"):
        verdict([*record[:start], record[-1]])


@pytest.mark.parametrize("seed", [*range(60), 68, 308, 571, 609, 1213, 1535])
def test_an_honest_war_is_confirmed(seed):
    war, own = [(DragonsWar, DRAGONS), (WarSystemsWar, WARSYSTEMS), (WarWithPlayers, DRAGONS)][seed % 3]
    chance, session = random.Random(seed), game(f"{war.muster}; seal; deploy A vs B")
    templates = re.split(r"[|\n]", f'{SHARED}|{own}|round now|round now|reopen|stir "x"|/gmr 2d6|/r 3d6x')
    for template in chance.choices(templates, k=60):
        with suppress(ScriptError):
            session.run(template.format(*chance.choices(NAMES_TO_TRY, k=3)))
    session.run("reveal")
    for record in (published(session), published(session, gm=True), published(session, 1)):
        assert verdict(record).hashes


@pytest.mark.parametrize("folder", ["dragons", "warsystems", "dice", "referee", "language"])
def test_each_case_is_confirmed_when_played_under_a_seal(folder):
    for path in sorted((CASES / folder).glob("*.war")):
        script = path.read_text("utf-8")
        session = game("rules warsystems; seal" if "rules warsystems" in script else "seal")
        with suppress(ScriptError):
            session.run(re.sub(r"(?m)^(?:odds|advise|seed|dice \d|rules).*", "", script))
        session.run("reveal")
        try:
            assert verdict(published(session, gm=True)).hashes
        except Mistake as error:
            pytest.fail(f"{path.name}: {error.message}")


def test_dice_in_a_function_in_a_formula_are_confirmed():
    session = game("macro f { return 1d8 }; seal; print 1d6 + f() + 1d4; reveal")
    assert verdict(published(session)).confirmed == 3


HIDDEN = [
    "/gmr 9d100",
    "/w Al [[9d100]]",
    "/em sees [[9d100]] and [[/gmr 1d6]]",
    "/r 9d100 + @secret",
    "print 9d100 + @secret",
    "/em [[9d100]] and [[@secret]]",
    "/gmr 1t[omen]",
    "when 9d100 > 0: retreat A",
]


@pytest.mark.parametrize("statement", HIDDEN)
def test_the_revealed_secret_says_nothing_of_a_hidden_roll(statement):
    session = game(
        'army A 1; army B 1; player Al plays A; let secret = 1; table omen { "a"; "b" }; deploy A vs B; seal'
    )
    events = session.run(f"{statement}\nround now\nreveal")
    hidden = [die for event in events if event.secret for die in found_in(event, Throw)]
    assert hidden and {die.position for die in hidden} == {0} and not of_type(events, "DiceUnseen")


def test_hidden_rolls_come_again_after_undo_and_in_a_saved_script():
    session = game("army A 1; army B 1; deploy A vs B; seal; when true { /gmr 9d100 }")
    first = of_type(session.run("round"), "Rolled")
    assert first and of_type(session.run("undo round; round"), "Rolled") == first
    assert of_type(Session().run(session.as_script()), "Rolled") == first * 2


@pytest.mark.parametrize(
    "script", ["round now; undo round; reopen; undo; round now", "surrender A.2; round now; release A.2; round now"]
)
def test_what_is_taken_back_or_set_free_is_no_forgery(script):
    session = game(f"army A 2000; army B 2000; player Al plays A; seal; deploy A vs B; {script}; reveal")
    assert verdict(published(session, 1)).confirmed


def test_a_release_that_is_slipped_into_a_record_is_listed(record):
    honest = verdict(record)
    record.insert(-2, {"type": "released", "names": ["A.1"], "by": "B"})
    assert not passes_unnoticed(record, honest)


@pytest.mark.parametrize("seed", range(12))
def test_unmatched_rolls_after_an_arrival_are_confirmed(seed):
    armies = 'army A: 1000 men, 1 mage; army B 1999; army R 400; bonus B +5 "x"'
    session = Session(seed)
    session.run(f"{armies}; seal; deploy A vs B; deploy R to A; fight; reveal")
    assert call("verify", input=report(session.log(), "json")).exit_code == 0
