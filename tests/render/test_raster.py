"""The letters of the PNG. The tests have DejaVu as a system font, which has ☃ and Arabic."""

from unittest import mock

import pytest

from bannerman import Session, picture
from bannerman.render import raster
from helpers import call

# Unicode has given this no meaning, so no font has it.
NO_FONT_HAS = "\U0003fff0"


def battle(name):
    return f'army "{name}" 1000; army B 1000; deploy "{name}" vs B'


def drawn(name):
    return picture(Session(1).run(battle(name)))


def height(png):
    return int.from_bytes(png[20:24])


def test_a_name_that_cannot_be_drawn_is_named_and_noted_in_the_picture():
    result = call("run", "-", "--format", "png", input=battle(f"Łódź {NO_FONT_HAS}"))
    assert f"The picture has boxes for {NO_FONT_HAS}. Install" in result.stderr
    assert height(result.stdout_bytes) > height(drawn("Łódź"))


def test_the_system_is_not_searched_for_letters_that_our_font_has(monkeypatch):
    monkeypatch.setattr(raster, "svg_to_bytes", resvg := mock.Mock(wraps=raster.svg_to_bytes))
    assert "boxes" not in call("run", "-", "--format", "png", input=battle("Łódź Σπάρτη Русь")).stderr
    assert {each.kwargs["skip_system_fonts"] for each in resvg.call_args_list} == {True}


@pytest.mark.parametrize("before", ["", "Griffin ", "لا ", f"{NO_FONT_HAS} "])
def test_a_system_font_is_used_whatever_else_is_in_the_name(before):
    if raster.undrawable_words("<svg><text>☃☂</text></svg>"):
        pytest.skip("it needs a system font such as DejaVu")
    # Two boxes would look the same.
    assert drawn(f"{before}☃") != drawn(f"{before}☂")
