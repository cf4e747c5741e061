"""Orders in plain English. The lines in orders/ are model-written and model-labelled."""

import pytest

from bannerman import ScriptError, report
from helpers import call, game, of_type
from order_scores import FOLDER, scene, score


def read(text, player="Alice", name="ford"):
    return scene(name).preview(text, player=player).lines


def test_the_lines_that_it_was_tuned_on():
    found = score(FOLDER / "tuning.tsv")
    assert (found["misread"], found["missed"]) == (0, 0)
    assert found["understood"] >= 0.9 * found["orders"] and found["talk questioned"] <= 0.2 * found["talk lines"]


@pytest.mark.parametrize(
    ("text", "statements"),
    [
        ("My vanguard flanks their left.", ["flank Lannister.1 with Vanguard"]),
        ("flank lannister 1 with tully 2 pls", ["flank Lannister.1 with Tully.2"]),
        ("Send Greatjon to help North 1, and keep Tully in reserve", ["deploy Vanguard to North.1", "reserve Tully"]),
        ("we surrender", ["surrender North"]),
        ("hold the line", ["ready"]),
        ("fight on", ["ready"]),
        ("retreat if we drop to 2", ["when @North.morale <= 2: retreat North"]),
        ("only use my mage to stop a rout", ["orders North: overturn late"]),
        ("retreat North 1 and 2", ["retreat North.1", "retreat North.2"]),
        ("Vanguard: flank left", ["flank Lannister.1 with Vanguard"]),
        ("dragon attack Lannister.2", ["dragon attack Lannister.2 with Caraxes"]),
        ("retreat ~~North 1~~ North 2", ["retreat North.2"]),
        ("/w gm North 1 retreats", ["retreat North.1"]),
    ],
)
def test_orders(text, statements):
    assert [each.statements for each in read(text) if each.reading != "talk"] == [statements]


@pytest.mark.parametrize(
    "text",
    [
        "retreat North 1 if its morale is over 2",
        "retreat North 1 if it takes 2 morale",
        "retreat North 1 if it drops 2 morale",
        "retreat if we drop to 500",
        "retreat North 1 unless they flank",
        "retreat North 1 tomorrow",
        "retreat North 1. jk",
        "retreat North 1\nscratch that",
        "retreat North.1\nbut only if it goes badly",
        "only if we drop to 2:\nretreat North",
        "retreat North # if we are losing",
        "if we lose: retreat North",
        "North 1 retreats behind Tully",
        "Kingsguard flanks Vanguard",
        "Vanguard covers the retreat",
        "retreat everyone except Tully",
        "don't ask me before using the mage",
        "retreat North 1 and withdraw North 2 if morale is 2",
        "help North 1",
        "at army morale 3 or less, general withdrawal",
        "Vanguard reinforces my right",
        "retreat Kingsguard",
    ],
)
def test_questions(text):
    readings = {each.reading for each in read(text)}
    assert "question" in readings and "order" not in readings


@pytest.mark.parametrize(
    "text",
    [
        "Should I flank?",
        "I wish I had retreated",
        "Northerners don't surrender",
        "me too",
        "Well done!",
        "Round 1",
        "Orders:",
    ],
)
def test_talk(text):
    assert [each.reading for each in read(text)] == ["talk"]


def test_a_question_offers_what_is_legal():
    assert read("pull North 1 back")[0].statements == ["retreat North.1", "withdraw North.1"]


def test_a_receipt_shows_a_mended_name_and_a_question_holds_up_the_whole_message():
    session = game((FOLDER / "ford.war").read_text("utf-8"))
    text = report(session.paste("Vangaurd flanks left", player="Alice"))
    assert 'Taken: "Vangaurd flanks left", as flank Lannister.1 with Vanguard' in text
    (receipt,) = of_type(session.paste("Tully 1 in reserve\npull back", player="Alice"), "Receipt")
    assert receipt.held == ["flank Lannister.1 with Vanguard"] and "Alice" in receipt.silent
    assert "retreat North or withdraw North" in receipt.refused[0] and "reserve Tully.1" in receipt.refused[1]


def test_a_guests_plain_line_is_a_question_and_a_scripts_is_an_error_with_a_hint():
    muster = "army Stark 3000; army Frey 1000; deploy Stark vs Frey\n"
    with pytest.raises(ScriptError, match=r"did you mean flank Frey\.1 with Stark\.3"):
        game(muster).paste("Stark 3 flanks their left.")
    for line in ("Stark 3 flanks their left.", "reserve the third Stark"):
        assert "Stark.3?" in call("run", "-", input=muster + line).stderr


@pytest.mark.parametrize(("morale", "overturned"), [(5, False), (1, True)])
def test_overturn_late_waits_for_a_rout(morale, overturned):
    session = game(f"army A: 500 men, 1 mage; army B 500; orders A: overturn late; set A.morale = {morale}")
    assert bool(of_type(session.run("deploy A vs B; dice 1; round"), "Overturned")) == overturned


def test_overturn_late_is_spent_in_the_last_round():
    session = game("rule rounds = 1; army A: 500 men, 1 mage; army B 500; orders A: overturn late")
    assert of_type(session.run("deploy A vs B; dice 1; round"), "Overturned")


def test_an_army_of_one_sub_unit_is_ordered_by_its_own_name():
    session = game("army Ash 2000; army Oak 1000; army Elm 2000; player Al plays Oak; deploy Ash vs Elm")
    session.run("deploy Oak to Ash; round now")
    assert "flank Elm." in report(session.paste("oak flanks their left", player="Al"))


def test_a_receipt_keeps_a_tactic_that_is_in_force():
    session = game("rules warsystems; army A 1000; army B 1000; player Al plays A; deploy A vs B")
    session.run("tactic A.1 wedge", player="Al")
    session.run("round now")
    assert "A.1: tactic wedge" in report(session.run("orders", player="Al"))


@pytest.mark.parametrize(
    ("text", "offers"),
    [
        (
            "pull North 1 back, Caraxes holds",
            ["retreat North.1; dragon hold Caraxes", "withdraw North.1; dragon hold Caraxes"],
        ),
        ("Tully in reserve, maybe retreat North 1", ["reserve Tully; retreat North.1"]),
        (
            "Tully in reserve and Tully flanks left, Caraxes holds",
            ["reserve Tully; dragon hold Caraxes", "flank Lannister.1 with Tully; dragon hold Caraxes"],
        ),
        (
            "Tully in reserve, retreat North 1, no wait retreat North 2",
            ["reserve Tully; retreat North.2", "reserve Tully; retreat North.1; retreat North.2"],
        ),
    ],
)
def test_an_offer_keeps_the_other_orders_of_its_line(text, offers):
    assert read(text)[0].statements == offers


@pytest.mark.parametrize(
    "text", ["retreat to Tully", "we retreat behind Tully", "retreat around my Vanguard", "we withdraw after North 1"]
)
def test_troops_that_are_only_a_place_are_given_no_order(text):
    (line,) = read(text)
    assert line.reading == "question" and line.statements in ([], ["retreat North"])


@pytest.mark.parametrize("greeting", ["ok guys", "hey lads,", "guys we"])
def test_a_greeting_is_not_taken_for_troops(greeting):
    assert read(f"{greeting} flank left with vanguard")[0].statements == ["flank Lannister.1 with Vanguard"]


PAUSED = "army A: 500 men, 1 mage; army B 500; player Al plays A; player Bo plays B; orders A: overturn ask"


@pytest.mark.parametrize(
    ("text", "player", "reading", "statements"),
    [
        ("yes use my mage pls!", "Al", "order", ["use mages"]),
        ("no, save it", "Al", "order", ["pass"]),
        ("let it stand", "Al", "order", ["pass"]),
        ("yeah use it", "Al", "order", ["use mages"]),
        ("ugh fine burn the mage", "Al", "question", ["use mages", "pass"]),
        ("yes", "Al", "question", ["use mages"]),
        ("nope", "Al", "question", ["pass"]),
        ("no mage", "Al", "question", ["use mages", "pass"]),
        ("fire the scorpion", "Al", "question", []),
        ("use the mage?", "Al", "talk", []),
        ("yes", "Bo", "talk", []),
    ],
)
def test_a_pause_is_answered_in_plain_words_only_by_naming_the_choice(text, player, reading, statements):
    session = game(f"{PAUSED}; deploy A vs B; dice 1; round now")
    assert [(each.reading, each.statements) for each in session.preview(text, player=player).lines] == [
        (reading, statements)
    ]


def test_a_player_is_told_who_can_bring_a_relief_force():
    session = game("army A 1000; army B 1000; army Relief 1000; player Al plays A, Relief; deploy A vs B")
    with pytest.raises(ScriptError, match="cannot bring troops into a battle: only the game master"):
        session.run("deploy Relief to A", player="Al")


@pytest.mark.parametrize(
    ("scene_name", "text"),
    [
        ("ford", "everyone but Tully 1 retreats"),
        ("ford", "everyone retreats but Tully"),
        ("ford", "take Tully out of reserve"),
        ("ford", "ill sit this one out"),
        ("ford", "retreat if we drop below 50%"),
        ("ford", "retreat North 1 if morale is below 1.5"),
        ("ford", "retreat North 1 unless they flank"),
        ("ford", "North 1 retreats if it loses 30 men"),
        ("ford", "surrender or die"),
        ("ford", "surrender now and ill spare u"),
        ("ford", "vanguard left"),
        ("ford", "send the cav round the right"),
        ("ford", "hold"),
        ("hills", "scouts come out of hiding"),
        ("hills", "scouts stop hiding"),
        ("hills", "scouts retreat if below 1/2"),
    ],
)
def test_a_question_offers_nothing_that_goes_against_the_words(scene_name, text):
    assert [(each.reading, each.statements) for each in read(text, name=scene_name)] == [("question", [])]


@pytest.mark.parametrize(
    ("scene_name", "text"),
    [
        ("ford", "we surrender jk"),
        ("ford", "North 1 retreats and Vanguard rallies"),
        ("ford", "Vanguard and Tully 2 flank left and right"),
        ("ford", "Tully 2 flanks left\n*right"),
        ("ford", "caraxes go get lannister 1 not 2"),
        ("hills", "ironguard charge their phalanx"),
        ("hills", "scouts hide and wardens dig in"),
    ],
)
def test_no_word_that_changes_an_order_is_passed_over(scene_name, text):
    assert read(text, name=scene_name)[0].reading == "question"


@pytest.mark.parametrize(
    ("scene_name", "text", "reading", "statements"),
    [
        ("ford", "retreat when morale is 2 or less", "question", ["when @North.morale <= 2: retreat North"]),
        ("ford", "Tully sits this one out", "order", ["reserve Tully"]),
        ("ford", "ask me before u use the mage", "order", ["orders North: overturn ask"]),
        ("ford", "withdraw North 2, everyone else holds", "order", ["withdraw North.2"]),
        ("hills", "ironguard come out of phalanx", "order", ["tactic Ironguard none"]),
        ("hills", "ironguard no more wedge", "order", ["tactic Ironguard none"]),
        ("hills", "scouts hide n wardens spread out", "order", ["hide Scouts", "tactic Wardens loose"]),
        ("hills", "we loose lol", "talk", []),
    ],
)
def test_readings(scene_name, text, reading, statements):
    assert [(each.reading, each.statements) for each in read(text, name=scene_name)] == [(reading, statements)]


def test_the_condition_of_one_who_plays_only_a_unit_is_about_that_unit():
    session = game("army Ash 3000; unit Van joins Ash: 1000 men; army B 3000; player Bo plays Van")
    session.run("deploy Ash vs B")
    for text, subject in (("i retreat if i go under 4 morale", "Van"), ("retreat if Ash is under 4 morale", "Ash")):
        assert session.preview(text, player="Bo").lines[0].statements == [f"when @{subject}.morale < 4: retreat Ash"]


@pytest.mark.parametrize(
    "text",
    [
        "vanguard make them surrender",
        "vanguard take their surrender",
        "force their surrender",
        "north 1 force them to retreat",
        "tell them to surrender",
        "keep caraxes in the fight",
        "caraxes stay on them",
        "caraxes attack right now",
        "dont use my mage to stop a rout",
        "withdraw north 1 when its 200 men down",
        "we retreat if they have less than 500 men",
        "north too retreats",
        "north 1-3 retreat",
        "stop north 2 retreating",
        "🚫 north 2 retreat",
    ],
)
def test_the_enemys_deed_or_the_opposite_one_is_neither_given_nor_offered(text):
    assert [(each.reading, each.statements) for each in read(text)] == [("question", [])]


@pytest.mark.parametrize(
    "fragment", ["next round", "plan b:", "north 1 too", "and north 1", "just the first", "dont", "2", "or", "thoughts"]
)
@pytest.mark.parametrize("shape", ["{order}\n{fragment}", "{fragment}\n{order}"])
@pytest.mark.parametrize("order", ["north 2 retreats", "retreat north"])
def test_a_fragment_beside_an_order_makes_it_a_question(order, shape, fragment):
    readings = {each.reading for each in read(shape.format(order=order, fragment=fragment))}
    assert "question" in readings and "order" not in readings


@pytest.mark.parametrize(
    "talk", ["my orders for round 2:", "North:", "ok here goes:", "and pray", "good luck all", "lol"]
)
def test_talk_beside_an_order_leaves_it_alone(talk):
    assert [each.reading for each in read(f"{talk}\nVanguard flanks left\n{talk}")] == ["talk", "order", "talk"]


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        ("right, we retreat", "retreat North"),
        ("right wing retreats", "retreat Tully.2"),
        ("vanguard flank their right now", "flank Kingsguard with Vanguard"),
    ],
)
def test_right_is_not_always_a_place(text, statement):
    assert read(text)[0].statements == [statement]


@pytest.mark.parametrize(
    ("scene_name", "text"),
    [
        ("ford", "Caraxes - Lannister 1. Ready"),
        ("ford", "Dragon: Kingsguard\nready"),
        ("ford", "Withdraw North 1 at morale 2, same for the others"),
        ("ford", "Withdraw North 1 at morale 2\nsame for everyone"),
        ("ford", "Withdraw North 1 at morale 2\njk"),
        ("ford", "North 1 retreats. Greatjon follows."),
        ("ford", "Vanguard flanks left\nTully in reserve\nscratch the first one"),
        ("ford", "If North 2 morale drops to 2, withdraw it. Also withdraw North 3."),
        ("ford", "If Tully 1 drops below 300 men, retreat it and Tully 2"),
        ("ford", "Retreat the broken North unit"),
        ("ford", "Tully 1 helps North 2 and Tully 2 helps them too"),
        ("ford", "ugh I should just surrender"),
        ("ford", "Tully prepares to retreat"),
        ("ford", "Last round:\nVanguard flanks left"),
        ("ford", "Tully 1 and Tully 2 flank left and right respectively"),
        ("ford", "Vanguard and Tully hit both flanks"),
        ("hills", "Ironguard holds against the phalanx"),
    ],
)
def test_a_message_of_which_a_part_would_be_lost_is_a_question(scene_name, text):
    assert "question" in {each.reading for each in read(text, name=scene_name)}


@pytest.mark.parametrize(
    ("scene_name", "text", "statements"),
    [
        (
            "ford",
            "Caraxes burns Jaime and Vanguard flanks him",
            ["dragon attack Kingsguard with Caraxes", "flank Kingsguard with Vanguard"],
        ),
        ("ford", "hold the line boys", ["ready"]),
        ("ford", "I never get to use my mage lol", []),
        ("hills", "Ironguard and Hold form a phalanx", ["tactic Ironguard phalanx", "tactic Hold phalanx"]),
        ("hills", "Scouts retreat if it's down to 40 men", ["when @Scouts.men <= 40: retreat Scouts"]),
    ],
)
def test_words_that_depend_on_their_neighbours(scene_name, text, statements):
    assert read(text, name=scene_name)[0].statements == statements
