"""What holds for every script of the library, and the odds under those that change the fighting."""

import pytest

from bannerman import ScriptError, report
from bannerman.evaluator import library
from bannerman.language import statements as st
from helpers import CATALOG, call, game, of_type


@pytest.mark.parametrize("name", library.names())
def test_each_script_is_explained_listed_and_printed(name):
    macros = [each for each in library.script(CATALOG, name) if isinstance(each, st.Macro)]
    assert [each.name for each in macros if not library.comment_on(each)] == []
    assert library.summary(name) in call("library").stdout
    assert library.summary(name) in report(game("").run(f"help {name}"))
    assert call("library", name).stdout == library.path(name).read_text("utf-8")


def test_a_copy_of_a_script_works_like_the_script(tmp_path):
    assert call("library", "march", "--output", tmp_path / "mine.war").exit_code == 0
    session = game(
        f'import "{tmp_path / "mine.war"}"; army A 1000; player Ann plays A; /road X to Y, 1; /station A at X'
    )
    session.run("as Ann: /march A to Y\nadvance 1 week")
    assert session.evaluate("@A.place") == "Y"


def test_an_unknown_script_is_refused():
    result = call("library", "../marc")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "no script called" in result.stderr


def test_help_shows_joining_words_and_no_helpers():
    session = game("import march; army A 1000; player Ann plays A")
    for topic in ("help march", "help"):
        text = report(session.run(topic, player="Ann"))
        assert "/march FORCE to PLACE" in text
        assert "/station FORCE at PLACE" in text
        assert "_march" not in text


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("/sta", ["status", "station"]),
        ("/_", []),
        ("/march A ", ["to"]),
        ("/macro station A ", ["at"]),
        ("/halt A ", []),
        ("/single_combat Robb ag", ["against"]),
        ("/single_combat Robb against Ja", ["Jaime"]),
        ("/ransom Robb ", []),
        ("/ransom Robb, A ", ["to"]),
        ("/brawl C with max(1, 2) ", ["against"]),
    ],
)
def test_completion_knows_the_joining_words(text, wanted):
    session = game("import march; import heroes; import ransom; import skirmish; commander Robb; commander Jaime")
    session.run("army A 1000")
    assert [each.text for each in session.complete(text)] == wanted


def test_matchups_count_in_a_players_odds():
    session = game("army A 1000 cavalry; army B 1000 archers; player Ann plays A; deploy A vs B; odds")
    even = session.evaluate("@odds.win")
    session.run("import matchups; import casualties; /matchup cavalry against archers, 5; as Ann: odds")
    assert session.evaluate("@odds.win", player="Ann") > even + 0.25


@pytest.mark.parametrize("order", ["/matchup men against men, 9", "/single_combat Robb against Jaime"])
def test_only_the_game_master_gives(order):
    session = game("import matchups; import heroes; army A: 1000 men, led by Robb; army B: 1000 men, led by Jaime")
    session.run("player Ann plays A; player Bob plays B; deploy A vs B")
    with pytest.raises(ScriptError):
        session.run(order, player="Ann")


def test_odds_of_a_single_combat_follow_strength_and_wound_nobody():
    session = game("import heroes; commander Robb: str +5; commander Jaime")
    events = session.run("odds single_combat(Robb against Jaime) == Robb")
    assert 0.75 < session.evaluate("@odds.chance") < 0.95
    assert (session.evaluate("@Robb.wounds + @Jaime.wounds"), of_type(events, "Announced")) == (0, [])


@pytest.mark.parametrize(
    ("order", "problem"),
    [
        ("/road X to x, 1", "two different places"),
        ("/road X to Y, 0", "whole number of weeks"),
        ("/road X to Y, 1.5", "whole number of weeks"),
        ("/road X to none, 1", "cannot be called none"),
        ("/station A at X", "no places until"),
        ("/march A to X", "not on the map"),
        ("/matchup cavalary against men, 1", "no kind of troops is called cavalary; the kinds are archers"),
        ("/matchup men against men, 0.5", "whole number"),
        ("/single_combat Robb against A", "none is called A"),
        ("/single_combat Robb against robb", "somebody else"),
        ("set Robb.wounds = 3; /single_combat Jaime against Robb", "too badly wounded"),
        ("set Robb.status = dead; /single_combat Jaime against Robb", "Robb is dead"),
    ],
)
def test_mistakes_are_explained(order, problem):
    session = game("import march; import matchups; import heroes; army A 1000; commander Robb; commander Jaime")
    with pytest.raises(ScriptError, match=problem):
        session.run(order)


def test_heavy_cavalry_have_the_matchups_of_cavalry_unless_they_have_their_own():
    session = game("import matchups; army A 1000 heavy cavalry; army B 1000 light archers; deploy A vs B")
    session.run("/matchup cavalry against archers, 2; /matchup archers against cavalry, -1")
    first = report(session.run("round"))
    assert "+2 for cavalry against archers" in first and "-1 for archers against cavalry" in first
    assert "+3 for heavy cavalry against archers" in report(
        session.run("/matchup heavy cavalry against archers, 3; round")
    )


def test_heavy_cavalry_have_the_combat_value_of_cavalry():
    game("rules combat_value; army A 1000 heavy cavalry; assert combat_value(A) == 3000")


@pytest.mark.parametrize("book", ["warsystems", "combat_value"])
def test_casualties_is_refused_under_a_rulebook_with_losses_of_its_own(book):
    with pytest.raises(ScriptError, match="is for War and Dragon Combat"):
        game(f"rules {book}; import casualties")
