"""Random orders, legal and not, with undo and reloading; and text of any kind."""

import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

import bannerman
from bannerman import ScriptError, Session, report
from bannerman.analysis.sampled import Sampler
from bannerman.render.formats import FORMATS
from helpers import CASES, of_type

NAMES_TO_TRY = ["A", "B", "C", "A.1", "A.2", "A.3", "B.1", "B.2", "Van", "New", "D", "E", "F", "Ra"]
NAMES = st.sampled_from(NAMES_TO_TRY)
SHARED = """\
bonus {} +1d4 "night" for 1 round|bonus {} -2 "mud"|bonus {} clear|deploy F to {}|truce|release {}|\
deploy A vs B|deploy B vs A and C|deploy {} vs {}|deploy {} to {}|reserve {}|flank {}|flank {} with {}|round
rename {} to {}|disband {}|battle 1|battle 2|undo round|undo round|deploy C vs F|deploy F vs B
round|round|fight|retreat {}|surrender {}|advance 2 weeks|merge {} into {}|unit {} joins {}|status|dice 1
dice 4, 1|undo|redo|when @{}.men > 0: retreat {}|when true {{ surrender {}; merge {} into {} }}
set {}.status = ready|set {}.status = fighting|set {}.status = retreated|set {}.men = 7"""
DRAGONS = """\
dragon attack {}|dragon attack {} with {}|dragon hold {}|withdraw {}|enlist {} into {}|duel {} vs {}|use mages
use specialists|use scorpion|pass|pass|flee|orders {}: overturn ask, flee ask|unit New from {}: 1000 men
set {}.morale = 1|set {}.morale = 0|set {}.leader = Ra|set {}.status = hostage|when @{}.morale < 5: withdraw {}
rule draw = sudden_death"""
WARSYSTEMS = """\
tactic {} wedge|tactic {} ambush|hide {}|clash {} vs {}|clash {} vs {}|rest {}|unit New from {}: 30
unit New from {}: 100|set {}.men = 0|when true: unit New from {}: 10|rule margin = scaled"""
PLAYERS = """\
ready|ready|cancel|cancel {}|orders|delegate {} to Cy|/r 1d6|let n = 1d6; assert @n > 9
macro again() {{ /again }}; when true: /again
when true: print 1 / 0|when @{}.morale < 5: print @nothing|when true {{ while true {{ }} }}|release {}|as Al: ready"""


def orders(templates):
    return st.builds(str.format, st.sampled_from(templates.replace("\n", "|").split("|")), NAMES, NAMES, NAMES)


class War(RuleBasedStateMachine):
    muster = ""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "war")
        self.session = Session(1, campaign=self.path)
        self.session.run(f"{self.muster}; seal; reveal; seed 1; deploy A vs B")

    def teardown(self):
        self.session.close()
        self.folder.cleanup()

    def state(self):
        return json.loads(self.session.export())["state"]

    def give(self, order):
        before, focus = self.state(), self.session.preferences.focuses
        try:
            events = self.session.run(order)
        except ScriptError as error:
            assert str(error).startswith("error: ")
            assert self.state() == before
            return
        report(events, "html", gm=True)
        after = self.state()
        if order == "fight":
            assert len(after["open battles"]) < len(before["open battles"]) or any(
                each["question"] for each in after["battles"].values()
            )
        if not order.startswith(("set", "disband", "undo", "redo")):
            losses = sum(each.lost - each.returned for each in events if type(each).__name__ == "Casualties")
            men = [sum(unit["men"] for unit in state["units"].values()) for state in (before, after)]
            assert men[0] - losses == men[1]
        if after != before and order not in ("undo", "redo"):
            self.session.run("undo")
            assert self.state() == before
            self.session.preferences.focuses = focus
            assert self.session.run(order) == events

    @rule()
    def reload(self):
        before = self.state()
        self.session.close()
        self.session = Session(campaign=self.path)
        assert self.state() == before

    @rule()
    def odds_accept_every_position_that_round_accepts(self):
        with Session(campaign=shutil.copy(self.path, self.path.with_name("copy"))) as copy:
            for number in self.state()["open battles"]:
                try:
                    copy.run(f"battle {number}; round now")
                except ScriptError:
                    continue
                copy.run("undo")
                with mock.patch.object(Sampler, "finish", lambda sampler, workers: sampler.give_a_rough_answer(1)):
                    assert of_type(copy.run("odds"), "FightOdds")

    @invariant()
    def the_field_is_sound(self):
        state = self.state()
        units, under_way = (
            {int(key): unit for key, unit in state["units"].items()},
            [each for each in state["battles"].values() if not each["over"]],
        )
        sides = [side for battle in under_way for side in battle["sides"]]
        on_field = {int(key) for side in sides for key in (*side["line"], *side["roving"])}
        assert on_field == {key for key, unit in units.items() if unit["status"] == "fighting"}
        assert all(side["line"] or side["roving"] for side in sides)
        assert sorted(state["open battles"]) == sorted(str(battle["number"]) for battle in under_way)
        assert sorted(state["commitments"]) == sorted(str(who) for battle in under_way for who in battle["committed"])
        self.deployed = {member for side in sides for member in side["deployed"]}
        for formation in state["formations"].values():
            assert all(units[member]["formation"] == formation["id"] for member in formation["numbered"].values())
            assert formation["kind"] != "army" or all(
                units[member]["army"] == formation["id"] for member in formation["members"]
            )
        for key, unit in units.items():
            assert not unit["opponent"] or (key in on_field and units[unit["opponent"]]["opponent"] == key)
            assert key in state["formations"][str(unit["army"])]["members"]
            assert unit["men"] >= 0
            self.check_unit(unit)


class DragonsWar(War):
    muster = """army A: 1400 men, 1600 archers, 1 mage, led by Ra, family Umber; unit Van joins A: 1500 men
    army B: 2000 men, 1 scorpion; army C 400; army F 1000; dragon D joins A: rider Ra; dragon E joins B: rider Sif"""

    @rule(script=st.lists(orders(f"{SHARED}|{DRAGONS}"), min_size=3, max_size=6))
    def order(self, script):
        for order in script:
            self.give(order)

    def check_unit(self, unit):
        most = (6 if unit["dragon"] else 5) - 2 * unit["defeated"] - 2 * unit["retreats"]
        in_battle = unit["id"] in self.deployed
        assert 0 <= unit["morale"] <= most + in_battle
        assert unit["morale"] or unit["status"] != "fighting"
        assert not unit["contingents"] or unit["men"] == sum(each["count"] for each in unit["contingents"])


class WarSystemsWar(War):
    muster = """rules warsystems; army A: 170 men, 90 elf clerics level 6; unit Van joins A: 40 halflings, 3 mages
    army B: 160 dwarves level 9; army C 4; army F 120"""

    @rule(script=st.lists(orders(f"{SHARED}|{WARSYSTEMS}"), min_size=3, max_size=6))
    def order(self, script):
        for order in script:
            self.give(order)

    def check_unit(self, unit):
        assert all(each["count"] > 0 for each in unit["contingents"])
        assert unit["men"] == sum(each["count"] for each in unit["contingents"])
        assert unit["men"] or unit["status"] == "destroyed"


class WarWithPlayers(DragonsWar):
    muster = f"{DragonsWar.muster}; player Al plays A; player Bo plays B, C; player Cy plays Van"

    @rule(
        script=st.lists(
            st.tuples(st.sampled_from(["Al", "Bo", "Cy"]), orders(f"{SHARED}|{DRAGONS}|{PLAYERS}")),
            min_size=4,
            max_size=8,
        )
    )
    def players_try(self, script):
        for player, order in script:
            with suppress(ScriptError):
                report(self.session.run(order, player=player), "html")

    @rule(order=orders("round now|round now|fight now|reopen|player Cy leaves|player Cy plays {}|receipts|when clear"))
    def game_master_rules(self, order):
        self.give(order)

    @invariant()
    def the_game_master_can_end_every_battle(self):
        with Session(campaign=shutil.copy(self.path, self.path.with_name("copy"))) as copy:
            for number in self.state()["open battles"]:
                copy.run(f"battle {number}; dice clear")
                while (battle := json.loads(copy.export())["state"]["battles"][number])["over"] is False:
                    copy.run("pass" if battle["question"] else "fight now")


TestDragonsWar, TestWarSystemsWar = DragonsWar.TestCase, WarSystemsWar.TestCase
TestWarWithPlayers = WarWithPlayers.TestCase
TestDragonsWar.settings = TestWarSystemsWar.settings = TestWarWithPlayers.settings = settings(
    max_examples=settings().max_examples // 6, stateful_step_count=15
)


@given(st.integers(), st.integers(1, 6000), st.integers(1, 6000), st.sampled_from(["dragons", "warsystems"]))
def test_one_seed_gives_one_report(seed, first, second, book):
    scale = 10 if book == "warsystems" else 1
    script = f"rules {book}; army A {first // scale + 1}; army B {second // scale + 1}; deploy A vs B; fight"
    text = report(Session(seed).run(script))
    assert "Outcome:" in text and text == report(Session(seed).run(script))


LINES = sorted(
    {line for path in CASES.rglob("*.*") for line in path.read_text("utf-8").splitlines() if "odds" not in line}
)
WORDS = sorted({word for line in LINES for word in line.partition("#")[0].split()})
TEXTS = st.one_of(
    st.text(),
    st.lists(st.sampled_from(LINES), max_size=6).map("\n".join),
    st.lists(st.sampled_from(WORDS) | st.characters(), max_size=8).map(" ".join),
)


@given(TEXTS, st.sampled_from(["run", "paste"]), st.sampled_from(FORMATS))
@settings(max_examples=settings().max_examples * 8)
def test_any_text_gives_a_result_or_a_clear_error(text, way, format):
    try:
        assert isinstance(report(getattr(Session(1), way)(text), format).encode(), bytes)
    except ScriptError as error:
        assert f":{error.line}:{error.column}\n" in str(error)
        assert all(name in text or name not in str(error) for name in ("Token", "_END", "NAME,", "__ANON"))


@given(st.text("0123456789dkhlrxoe!<>=+-*/(){},[]fF% ", max_size=12), st.sampled_from(["foundry", "roll20", "avrae"]))
@settings(max_examples=settings().max_examples * 8)
def test_any_formula_is_rolled_or_refused(text, dialect):
    with suppress(ScriptError):
        assert " = " in str(bannerman.roll(f"2d6{text}", dialect=dialect, seed=1))
