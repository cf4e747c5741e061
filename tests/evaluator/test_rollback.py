"""A statement that fails inside a standing order or a recurring event leaves nothing half done."""

import pytest

from bannerman import report
from helpers import game


@pytest.mark.parametrize("trigger", ["when @A.men > 0", 'every round "muster"'])
def test_a_muster_that_fails_in_mid_round_is_rolled_back(trigger):
    session = game("army A 1000; army B 1000; deploy A vs B")
    # The dragon and its rider are created before its age is found to be wrong.
    events = session.run(f"{trigger} {{ dragon Ember joins A: rider Ra, age -1 }}\nround")
    assert "age" in report(events) and "Commander Ra" not in report(events)
    assert "Dragon Ember joins B" in report(session.run("dragon Ember joins B: rider Rb"))
