"""`verify` confirms no record in which a result has been edited, and none from an engine that cheats."""

import copy
from contextlib import suppress

import pytest

from analysis.records import published, verdict
from bannerman import Session, report
from bannerman.dice.source import Throw, face_at, stirred_key
from bannerman.engine import bonuses, rounds
from bannerman.engine.state import GivenBonus
from bannerman.event import found_in
from bannerman.refusal import Mistake
from bannerman.rulebooks.dragons import engagement, rolls
from helpers import CATALOG, call, game, of_type

BATTLES = {
    "dragons": """army A: 2000 men, 1 mage, led by Ra; commander Sif: int +2; army B: 2600 men, 1 scorpion; army C 400
        dragon D joins A: rider Ra; dragon E joins B: rider Sif; bonus A +1d4 "luck"
        seal; stir "winter"; /r 4d6kh3 + 2; deploy A vs B and C; dragon attack E with D
        dragon attack A with E; fight""",
    "warsystems": """rules warsystems; army A: 150 elves level 5, 60 clerics; army B: 140 dwarves; tactic A wedge
        tactic B phalanx; seal; stir "winter"; deploy A vs B in woods; fight""",
}
# Words that the rules do not choose, and a flag that only earlier versions read.
NOT_RESULTS = {"dialects", "covers_results"}
RESULTS = (
    *("sealed", "stirred", "revealed", "rolled", "round_began", "round_ended", "battle_ended", "engaged"),
    *("opposed_roll", "morale_lost", "overturned", "rout_roll", "duel_began", "initiative", "exchange", "flee_roll"),
    *("fatality_roll", "duel_ended", "clashed", "casualties", "scored", "battle_opened", "left", "waited"),
    *("order_given", "commander_taken"),
)


def disclosures(result):
    """All that it tells the players to compare with what was posted."""
    openings = ((name, *row) for _, name, rows in result.openings for row in rows)
    return {*(what for _, what in result.given), *result.not_proved, *openings}


def passes_unnoticed(record, honest):
    with suppress(Mistake):
        return disclosures(verdict(record)) <= disclosures(honest)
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
    for place in (place for place, event in enumerate(record) if event["type"] in (*RESULTS, "move")):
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


@pytest.mark.parametrize("seed", range(12))
def test_unmatched_rolls_after_an_arrival_are_confirmed(seed):
    armies = 'army A: 1000 men, 1 mage; army B 1999; army R 400; bonus B +5 "x"'
    session = Session(seed)
    session.run(f"{armies}; seal; deploy A vs B; deploy R to A; fight; reveal")
    assert call("verify", input=report(session.log(), "json")).exit_code == 0


@pytest.mark.parametrize("book", BATTLES)
def test_a_field_that_is_edited_in_mid_battle_is_refused_or_listed(book):
    script = BATTLES[book].removesuffix("fight")
    record = published(game(f"{script} round; set A.1.men = 149; round; reveal"))
    honest, place = verdict(record), max(at for at, event in enumerate(record) if event["type"] == "field_shown")
    # The calendar decides only the words of a card. The rest is dropped, as no honest record has it.
    unread = {"days", "victor", "minutes_extended", "reopened_after", "overturn", "flee", "own_flee", "player"}
    paths = [
        (path, value)
        for path, value in fields(record[place], (place,))
        if path[-1] not in {*unread, "tactic", "hidden"} and path[1] != "week" and value != ""
    ]
    assert len(paths) > 60
    assert not [path for path, value in paths if passes_unnoticed(edited(record, path, value), honest)]


# Engines that cheat. Each is put right again before the record is verified.

THREE_PAIRS = {
    "dragons": "army A 3000; army B 3000",
    "warsystems": "rules warsystems; army A 100; army B 100; "
    + "; ".join(f"unit {army}{number} joins {army}: 100" for army in "AB" for number in "xy"),
}


def with_agenda(change):
    def cheat(patch):
        honest = rounds._begin_round

        def begin_round(game, step):
            honest(game, step)
            end, *engagements = game.battle.agenda
            game.battle.agenda = [end, *change(engagements)]

        for book in CATALOG.books.values():
            patch.setitem(rounds._steps_under(book), "begin round", begin_round)

    return cheat


def plus_19_for_one_round(patch):
    def is_favoured(game, unit):
        return game.battle.round == 2 and not unit.side

    honest_modifier, honest_bonuses = engagement.battle_modifier, bonuses.on
    patch.setattr(
        engagement,
        "battle_modifier",
        lambda game, unit, *rest: (
            rolls.modifier((19, "Int")) if is_favoured(game, unit) else honest_modifier(game, unit, *rest)
        ),
    )
    patch.setattr(
        bonuses,
        "on",
        lambda game, unit: [GivenBonus(1, "Int", 19, (), 1)] if is_favoured(game, unit) else honest_bonuses(game, unit),
    )


CHEATS = {
    "two of three pairs never fight": with_agenda(lambda steps: steps[:1]),
    "one pair fights three times": with_agenda(lambda steps: steps[:1] * 3),
    "nobody fights": with_agenda(lambda steps: []),
    "an army has +19 for one round": plus_19_for_one_round,
}


@pytest.mark.parametrize("book", THREE_PAIRS)
@pytest.mark.parametrize("cheat", CHEATS)
def test_an_engine_that_cheats_is_caught(book, cheat):
    script = f'{THREE_PAIRS[book]}; bonus B +1 "hill"; seal; deploy A vs B; round; round; reveal'
    assert verdict(published(game(script))).replayed > 10
    with pytest.MonkeyPatch.context() as patch:
        CHEATS[cheat](patch)
        record = published(game(script))
    with pytest.raises(Mistake, match="does not follow from the dice and the rules"):
        verdict(record)


@pytest.mark.parametrize("book", THREE_PAIRS)
@pytest.mark.parametrize("when", ['bonus A +19 "Int" for 1 round', 'every engagement "x" { bonus A +19 "Int" }'])
def test_a_bonus_that_is_never_announced_is_listed(book, when):
    record = published(game(f"{THREE_PAIRS[book]}; seal; deploy A vs B; round; {when}; round; reveal"))
    result = verdict([event for event in record if event["type"] != "bonus_given"])
    assert any("A: bonuses was none, and is +19 for Int" in what for _, what in result.given)


def test_a_round_that_is_fought_again_cannot_pick_among_its_dice(monkeypatch):
    monkeypatch.setattr("bannerman.dice.source.Draws.take", lambda draws: (draws.to_repeat[0].key, 2))
    session = game("army A 1000; army B 1000; seal; deploy A vs B; round; undo round; round; reveal")
    assert any("not where the record first has it" in what for _, what in verdict(published(session)).given)


def test_a_custom_rulebook_has_its_dice_and_totals_proved_and_no_more():
    record = published(game("rules combat_value; army A 2000; army B 2000; seal; deploy A vs B; fight; reveal"))
    result = verdict(record)
    assert result.confirmed and not result.replayed and "and no more" in report(result.report())
    next(event for event in record if event["type"] == "rule_rolled")["roll"]["total"] += 1
    with pytest.raises(Mistake, match="does not give these dice and this total"):
        verdict(record)


def test_a_round_that_is_taken_back_under_cover_of_another_undo_is_listed():
    record = published(game("army A 1000; army B 1000; seal; deploy A vs B; round; undo; round; reveal"))
    next(event for event in record if event["type"] == "undone")["statement"] = "let n = 1"
    assert "battle 1 is put back as it stood in round 1" in [what for _, what in verdict(record).given]
