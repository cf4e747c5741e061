import pytest

from bannerman import Session
from bannerman.language.parser import Parse
from bannerman.language.source import Source, read_source
from helpers import CATALOG, EXAMPLES, game, parse

DRAGONS = """
commander Aegon; army Targaryen: 2000 men, 1 mage, family Velaryon; dragon Balerion joins Targaryen: rider Aegon
army Two Kings 4000; unit "Men at Arms" joins Two Kings: 1000 men; let levy = 3
macro volley(n) { /r @n }
deploy Two Kings vs Targaryen; dice 9, 9, 9, 9, 9, 9, 9, 9; round
"""
VALUES = 'army Stark 1000, led by Robb; let ours = Stark; let worth = [cavalry: 3, archers: 2, "light horse": 2]'
WARSYSTEMS = "rules warsystems; race orc: 1d4, hills 1d8; army Wood Elves: 200 elves; army Orcs: 100 orcs"


def offered(session, text):
    return {each.text: each for each in session.complete(text)}


def completed(text, suggestion):
    return text[: len(text) - suggestion.replaces] + suggestion.text


@pytest.mark.parametrize(
    ("setup", "text", "wanted"),
    [
        (DRAGONS, "flank ", ["Targaryen.1", "Targaryen.2"]),
        (DRAGONS, "/FLANK targaryen.1 ", ["with"]),
        (DRAGONS, "flank Targaryen.1 with ", ["Two Kings.3", "Two Kings.4", '"Men at Arms"']),
        (DRAGONS, "flank Targaryen.1 with two k", ["Two Kings.3", "Two Kings.4"]),
        (DRAGONS, 'reserve "two', ['"Two Kings".3', '"Two Kings".4']),
        (DRAGONS, "if true {\n  reserve Men a", ['"Men at Arms"']),
        (DRAGONS, "when @levy > 1: retreat Bal", ["Balerion"]),
        (DRAGONS, "dragon attack Two Kings.1 with ", ["Balerion"]),
        (DRAGONS, "dragon ", ["attack", "hold"]),
        (DRAGONS, "/vo", ["volley"]),
        (VALUES, "print @worth.", ["cavalry", "archers"]),
        (VALUES, "let worth.a", ["archers"]),
        (VALUES, 'print @worth["l', ['"light horse"]']),
        (VALUES, "print @Stark.leader.de", ["deception"]),
        (VALUES, "print @ours.mor", ["morale"]),
        (VALUES, 'print "we hold @{wor', ["worth"]),
        (VALUES, "/say @{worth.c", ["worth.cavalry"]),
        (VALUES, "print rev", ["reverse("]),
        (VALUES, "let wo", ["worth"]),
        (VALUES, "macro go(force to any target) {\n  local tally = 0\n  print @ta", ["@target", "@tally"]),
        (VALUES, "print [\n  @worth.cavalry,\n  @wor", ["@worth"]),
        (DRAGONS, "print @le", ["@levy"]),
        (DRAGONS, "/r 1d20 + @Aegon.i", ["@Aegon.int", "@Aegon.in_battle"]),
        (DRAGONS, "print @tw", ['@"Two Kings".']),
        (DRAGONS, 'print @"Two Kings".1.mo', ['@"Two Kings".1.morale']),
        (DRAGONS, "if @Balerion.status == w", ["withdrawn", "wounded"]),
        (DRAGONS, "set Balerion.ki", [".kills"]),
        (DRAGONS, "rule over", ["overturn"]),
        (DRAGONS, "rule overturn = ", ["reverse", "cancel"]),
        (DRAGONS, "army X: 100 men, led by ", ["Aegon"]),
        (DRAGONS, "import sk", ["skirmish"]),
        (DRAGONS, "export h", ["html"]),
        (DRAGONS, "tac", []),
        (DRAGONS, "round # fl", []),
        (DRAGONS + "orders Targaryen: overturn ask; dice 20; round", "use ", ["mages", "specialists"]),
        (DRAGONS + "orders Targaryen: overturn ask; dice 20; round", "use specialists ", ["Velaryon"]),
        (DRAGONS + "orders Targaryen: overturn ask; dice 20; round", "retreat ", []),
        (WARSYSTEMS, "dr", []),
        (WARSYSTEMS, "tactic Wood Elves.1 w", ["wedge"]),
        (WARSYSTEMS, "tactic Wood Elves ph", ["phalanx"]),
        (WARSYSTEMS, "army X: 30 or", ["orc"]),
        (WARSYSTEMS, "deploy Orcs vs ", ["Wood Elves"]),
        (WARSYSTEMS, "deploy Orcs vs Wood Elves in h", ["hills"]),
        (WARSYSTEMS, "rule results.1.loser: fatigue ", ["none", "moderate", "severe"]),
    ],
)
def test_what_is_offered(setup, text, wanted):
    suggestions = offered(game(setup), text)
    assert list(suggestions) == wanted
    assert all(each.description for each in suggestions.values())


def test_enemies_come_with_their_morale():
    assert "morale 5" in offered(game(DRAGONS), "dragon attack ")["Two Kings.1"].description


def test_files_are_offered(tmp_path, monkeypatch):
    (tmp_path / "house rules.war").touch()
    monkeypatch.chdir(tmp_path)
    assert list(offered(Session(), 'import "ho')) == ['"house rules.war"']


@pytest.mark.parametrize(
    "text",
    [
        "flank ",
        "flank Targaryen.1 with ",
        "reserve ",
        "dragon attack ",
        "dragon hold ",
        "retreat ",
        "deploy Two Kings.3 to ",
        "status ",
        "help ",
        "rule ",
        "print @Targaryen.1.",
    ],
)
def test_what_is_offered_is_obeyed(text):
    suggestions = offered(game(DRAGONS), text).values()
    assert suggestions
    for suggestion in suggestions:
        assert game(DRAGONS).run(completed(text, suggestion))


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.war")), ids=lambda path: path.name)
def test_on_any_prefix_of_an_example_what_is_offered_fits_the_grammar(example):
    session, accepted = Session(1), set()
    for statement in parse(read_source(example)):
        # Each prefix is parsed from its start, so a long block is cut at only some of its places.
        for end in range(0, len(statement.span.text) + 1, 1 + len(statement.span.text) // 40):
            text = statement.span.text[:end]
            for suggestion in offered(session, text).values():
                assert suggestion.description, (text, suggestion)
                # A reference that ends in a dot or stands in braces, and a folder, are only part of a piece.
                if not suggestion.text.endswith((".", "/")) and "@{" not in text.rpartition("}")[2]:
                    accepted.add(completed(text, suggestion))
        session.play([statement])
    for text in accepted:
        assert Parse(CATALOG.parser.grammar, Source(text, "")).read().stopped_at is None, text
    assert len(accepted) > 50


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("stop ", '"news"'),
        ('stop "n', '"news"'),
        ("for u in Stark { print @u.mo", "morale"),
        ("for a in armies { print @a.g", "gold"),
    ],
)
def test_events_and_the_attributes_of_a_loops_troops_are_offered(text, wanted):
    assert wanted in offered(game('army Stark 1000; track gold; every week "news" { print 1 }'), text)
