"""The picture of the field, as the SVG that the web page, the report and the PNG share."""

import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bannerman import Session
from bannerman.events.field import Array, Card, Strike
from bannerman.render import picture
from bannerman.render.lettering import text_width, wrap
from bannerman.render.standings import Fighting, Standing, sides_of
from helpers import game

DRAGONS = """commander Daemon: family Targaryen; commander Aemond: family Targaryen
army A 2000; army B 1000; dragon Caraxes joins A: rider Daemon"""
LONG = "The Most Honourable Company of the Golden Rose"


def drawn(events):
    return ElementTree.fromstring(picture.last_svg(events))


def units(root):
    return {each.get("data-name"): each for each in root.findall(".//{*}g[@class='unit']")}


def words(element):
    return " ".join(each.text for each in element.findall(".//{*}text"))


def pips(unit):
    return [len(unit.findall(f"*[@class='{name}']")) for name in ("left", "just-lost", "spent")]


@pytest.mark.parametrize("rules", ["", "rules warsystems;"])
def test_each_sub_unit_is_a_tap_target_with_a_name_that_a_script_can_use(rules):
    men = 100 if rules else 1000
    session = game(f'{rules} army "Men at Arms" {2 * men}; army B {men}')
    found = units(drawn(session.run('deploy "Men at Arms" vs B')))
    sides = {name: unit.get("data-side") for name, unit in found.items()}
    assert sides == {'"Men at Arms".1': "0", '"Men at Arms".2': "0", "B.1": "1"}
    assert all(int(unit.find("{*}rect").get("height")) * 320 / picture.NARROW.width >= 44 for unit in found.values())
    assert found["B.1"].find("{*}title").text.startswith(f"B.1: {men:,} men")
    assert "no opponent" in found['"Men at Arms".2'].find("{*}title").text
    session.run('retreat "Men at Arms".2')


def test_a_title_says_all_that_the_tile_shows():
    root = drawn(Session(1).run("army A 1000; army B 1000; deploy A vs B; dice 9, 2, 5, 5; round"))
    title = units(root)["B.1"].find("{*}title").text
    assert title == "B.1: 1,000 men, morale 4 of 5, lost 1 this round, fighting A.1"


def test_it_needs_no_script_or_style_and_names_stay_text():
    name = "<style>&'</text><script>"
    svg = picture.last_svg(Session(1).run(f'army "{name}" 1000; army B 1; deploy "{name}" vs B at "{name}"; round'))
    root = ElementTree.fromstring(svg)
    assert {each.tag.partition("}")[2] for each in root.iter()} <= {
        "svg",
        "g",
        "title",
        "text",
        "rect",
        "circle",
        "path",
    }
    assert not [name for each in root.iter() for name in each.attrib if re.match("style|id$|on|href", name)]
    assert f'"{name}".1' in units(root)


def test_the_sides_and_the_place_are_written_in_full_in_every_round():
    session = game(f'army "{LONG}" 1000; army B 1000; deploy "{LONG}" vs B at "the Gods Eye"')
    for statement in ("round", "surrender B"):
        root = drawn(session.run(statement))
        assert words(root.find("{*}g[@class='side']")).startswith(f"{LONG} score")
        assert "At the Gods Eye" in words(root)


def test_a_fall_from_6_morale_to_5_is_not_full_health():
    session = game(f"{DRAGONS}; orders A: overturn never; deploy A vs B; dragon hold Caraxes; reserve A.2")
    assert pips(units(drawn(session.run("dice 2, 9, 5, 5; round")))["A.1"]) == [5, 1, 0]
    assert pips(units(drawn(session.run("dice 5, 5, 5, 5; round")))["A.1"]) == [5, 0, 1]


def test_a_duel_is_drawn_with_its_result():
    script = f"{DRAGONS}; dragon Vhagar joins B: rider Aemond; deploy A vs B; dragon attack Vhagar with Caraxes; round"
    events = Session(1).run(script)
    (end,) = (each for each in events if type(each).__name__ == "DuelEnded")
    root = drawn(events)
    assert root.find("{*}g[@class='arrow duel']") is not None
    assert f"Duel: {end.winner} beat {end.loser} ({end.fate})" in words(root)
    assert units(root)[end.loser].get("data-status") == end.fate


def test_a_rulebook_may_have_its_own_roles_and_any_morale():
    cards = [Card(name, "fighting", 12000, morale=40, max_morale=100) for name in "AB"]
    sides = sides_of([Array([card.name], [card], 40) for card in cards])
    root = ElementTree.fromstring(picture.svg(Standing("now", sides, Fighting([Strike("A", "B", "bombards")]))))
    assert words(units(root)["A"]) == "A 40/100 12,000 men" and "bombards" in words(root)


def test_a_great_host_is_drawn_by_formation():
    assert list(units(drawn(Session(1).run("army A 900000; army B 1000; deploy A vs B")))) == ["A", "B.1"]


@given(st.text("Wil -.1語", min_size=1, max_size=60).map(str.strip), st.integers(60, 200))
def test_wrapped_text_fits_and_loses_no_letter(text, room):
    lines = wrap(text, 13, room, 100)
    assert all(text_width(line, 13) <= room + 1e-6 for line in lines)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_a_name_that_is_cut_keeps_its_number():
    assert wrap(f"{LONG}.12", 13, 124, 2)[-1].endswith("….12")


def test_a_groups_bar_is_measured_against_the_men_that_it_deployed_with():
    def share(group):
        track, left = (float(group.find(f"{{*}}rect[@class='{each}']").get("width")) for each in ("track", "left"))
        return round(left / track, 2)

    session = game("rules warsystems; army Host: 300 men, 20 wizards level 5; army B 100; deploy Host vs B")
    assert set(map(share, units(drawn(session.log(1))).values())) == {1}
    session.run("set Host.2.men = 50; round")
    assert share(units(drawn(session.log(1)))["Host.2"]) == 0.5
