from fractions import Fraction

import pytest

from bannerman import ScriptError, Session, report
from helpers import game, of_type

SORTS = """
macro quicksort(items) {
  if len(@items) < 2 { return @items }
  local pivot = @items[1]
  return quicksort([@x for x in @items if @x < @pivot]) + [@x for x in @items if @x == @pivot] + quicksort([
    @x for x in @items if @x > @pivot
  ])
}
macro insertion(items) {
  for i in 2..len(@items) {
    local item = @items[@i]
    local j = @i - 1
    while @j > 0 and @items[@j] > @item {
      let items[@j + 1] = @items[@j]
      let j -= 1
    }
    let items[@j + 1] = @item
  }
  return @items
}
"""
SHORTEST_PATH = """
let roads = [A: [B: 1, C: 5], B: [C: 1, D: 7], C: [D: 2], D: [:]]
macro route(start to goal) {
  local best = [@start: [weeks: 0, path: [@start]]]
  local open = [@start]
  while len(@open) > 0 {
    local here = sort(@open, [@best[@p].weeks for p in @open])[1]
    if @here == @goal { return @best[@here] }
    let open -= [@here]
    for there in @roads[@here] {
      local weeks = @best[@here].weeks + @roads[@here][@there]
      if @there in @best and @best[@there].weeks <= @weeks { continue }
      let best[@there] = [weeks: @weeks, path: @best[@here].path + [@there]]
      let open += [@there]
    }
  }
  return none
}
"""
LEDGER = """
army Stark 3000; army Frey 1000
track holdings = [:]; track gold = 0
set Stark.holdings = [Winterfell: 50, "White Harbor": 30]
set Frey.holdings.Twins = 5
let ledger = []
every week "accounts" {
  for realm in armies {
    local balance = sum(values(@realm.holdings)) - @realm.men / 100
    set @realm.gold += @balance
    let ledger += [[week: @campaign.week, realm: @realm, balance: @balance]]
  }
}
advance 2 weeks
"""
PLAYERS = "army North 1000; army South 1000; player Ann plays North; player Bob plays South\n"


@pytest.mark.parametrize("macro", ["quicksort", "insertion"])
def test_sorts(macro):
    numbers = [n * 37 % 101 for n in range(200)]
    assert game(SORTS).evaluate(f"{macro}({numbers})") == sorted(numbers)


def test_a_shortest_path():
    session = game(SHORTEST_PATH)
    assert session.evaluate('route("A" to "d")') == {"weeks": 4, "path": ["A", "B", "C", "D"]}
    assert session.evaluate('route("D", "A")') == "none"


def test_a_realms_ledger():
    session = game(LEDGER)
    assert session.evaluate("[@r: @r.gold for r in armies]") == {"Stark": 100, "Frey": -10}
    assert session.evaluate("@ledger[-1]") == {"week": 2, "realm": "Frey", "balance": -5}


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("[[1, 2], [3]][1][2]", 2),
        ("[@x * @y for x in 1..2 for y in 1..3 if @y != 2]", [1, 3, 2, 6]),
        ("[a: 1] + [A: 2, b: 1 / 2]", {"a": 2, "b": Fraction(1, 2)}),
        ("[gold: 1,200]", {"gold": 1200}),
        ("[light horse: 1]", {"light horse": 1}),
        ("2 not in [1, 3] and 2 not in 3..4 and 2 in ([1] + [2])", True),
        ("[@Stark.leader.name, @Stark.units[-1].army.leader.int]", ["Robb", 0]),
        ('"@{r["b c"][@r.a]} @{Stark|men} [[1 + 1]] [[a page]] @{"', "x 2000 2 [[a page]] @{"),
        ('"@" + "{r}"', "@{r}"),
        ('"@{inner}"', "@{r}"),
    ],
)
def test_expressions(expression, value):
    session = game('army Stark 2000, led by Robb; let r = [a: 1, "b c": ["x"]]; let inner = "@" + "{r}"')
    assert session.evaluate(expression) == value


@pytest.mark.parametrize(
    ("line", "place", "advice"),
    [
        ("print @r.b", "@r.b", "its keys are a"),
        ("print @xs[0]", "@xs[0]", "count from 1"),
        ("print 1 + @xs * 2", "@xs * 2", "a number is needed"),
        ("local n = 1", "local n = 1", "write let"),
        ("if false { break }", "break", "inside a loop"),
        ("while true { macro f { continue } }", "continue", "inside a loop"),
        ("print {a: 1}", "{a: 1}", "[cavalry: 3]"),
        ("xs.append(1)", "xs", "let xs += [ITEM]"),
        ("print xs.length", "xs.length", "len(@xs)"),
        ("print @xs.length", "@xs.length", "len("),
        ("print @xs[1:2]", ":", "for i in 2..4"),
        ("for k, v in @r { }", ",", "@r[@key]"),
        ("for n in range(3) { }", "range(3)", "1..3"),
        ("print [1\n-2]", "", "comma after each item"),
        ("print [1, 2", "[", "never closed"),
        ("/r 1d6 + @xs[1]", "@xs", "@{xs["),
        ('print "@{len(@xs)}"', "@{len(@xs)}", "double brackets"),
        ("retreat @xs[1d2]", "1d2", "with let"),
        ("let Stark.men = 1", "let Stark.men = 1", "set Stark.men"),
        ("macro f(a to b) { }; /f 1 from 2", "from 2", "/f A to B"),
    ],
)
def test_a_mistake_is_pointed_at_with_what_to_write(line, place, advice):
    with pytest.raises(ScriptError) as raised:
        game("army Stark 1000; let xs = [1]; let r = [a: 1]").run(line)
    assert raised.value.span.text == place
    assert advice in f"{raised.value.message} {raised.value.hint}"


@pytest.mark.parametrize(
    "script",
    [
        "let a = [1]; while true { let a = [@a, @a] }",
        "let a = []; while true { let a = [@a] }",
        "let a = [@n for n in 1..50000]; while true { let b = sort(@a) }",
        "macro f(n) { if @n == 0 { return 1 }; return f(@n - 1) + f(@n - 1) }; print f(90)",
        'let t = "x"; while true { let t = "@{t}@{t}" }',
        "print [@n for n in 1..9999999]",
    ],
)
def test_a_runaway_is_refused(script):
    with pytest.raises(ScriptError, match="limit"):
        Session(1).run(script)


def test_a_joining_word_can_skip_a_parameter():
    session = game("macro raid(a with b = 0 at c = 0) { return [@a, @b, @c] }")
    assert session.evaluate("raid(1 at 3)") == [1, 0, 3]


def test_set_reaches_into_a_tracked_value_and_along_a_chain():
    session = game("army Stark 2000, led by Robb; track kit = [names: [1]]; let r = [us: @Stark.units]")
    session.run('set Stark.kit.names += [2]; set @r.us[2].army.kit["n"] = 3; set Stark.leader.int = 4')
    assert session.evaluate("[@Stark.kit, @Robb.int]") == [{"names": [1, 2], "n": 3}, 4]


def test_a_players_change_to_a_shared_list_is_their_own():
    session = game(PLAYERS + "let a = [1]; share a")
    session.run("if true { let a += [2]; let a += [3]; as Ann { let a += [9]; let a[1] = 8 } }")
    assert (session.evaluate("@a"), session.evaluate("@a", player="Ann")) == ([1, 2, 3], [8, 2, 3, 9])


def test_an_event_that_fails_takes_back_its_changes_to_a_list():
    session = game('let a = []; every week "x" { let a += [1]; let a += [2] }')
    session.run('every week "y" { let a += [3]; let a += [4]; assert false }; advance 2 weeks')
    assert session.evaluate("@a") == [1, 2, 1, 2]


def test_an_allowed_macro_refuses_another_players_troops_in_a_list():
    session = game(PLAYERS + "macro thin(all) { for each in @all { set @each.men = 1 } }; allow thin")
    with pytest.raises(ScriptError, match="South is not theirs"):
        session.run("/thin [North, South]", player="Ann")


def test_only_a_trusted_macro_replaces_a_function():
    session = game("macro sum(a, b) { return 7 }")
    session.paste("/macro max(a, b) { return 99 }")
    assert session.evaluate("[sum(1, 2), max(1, 2)]") == [7, 2]
    session.run("macro floor(x) { return 5 }; odds floor(1d6)")
    assert session.evaluate("@odds.mean") == 5


def test_the_odds_of_a_macro_change_nothing_and_give_each_trial_its_own_allowance():
    session = game("army A 1000; let n = 0\nmacro f { repeat 20000 { let n += 1 }; set A.men -= 1d20; return @A.men }")
    (odds,) = of_type(session.run("odds f()"), "FormulaOdds")
    assert (odds.least, odds.most, session.evaluate("[@n, @A.men]")) == (980, 999, [0, 1000])


def test_the_odds_list_results_that_are_text():
    text = report(Session(1).run('odds pick(["rain", "sun", "sun", "sun"])'))
    assert text.split()[-4:] == ["sun", "75.0%", "rain", "25.0%"]


def test_a_secret_choice_to_call_a_macro_conceals_only_what_it_could_set():
    session = game(PLAYERS + "let plan = 1; let total = 5; let n = 6; let mark = 7; share total; share n; share mark")
    session.run("macro f(n) { local total = 0; let total += 1; let n = 2; if false { local mark = 0 }; let mark = 1 }")
    session.run("if @plan == 2 { /f 1 }")
    assert session.evaluate("[@total, @n]", player="Ann") == [5, 6]
    with pytest.raises(ScriptError, match="nothing is called"):
        session.evaluate("@mark", player="Ann")


@pytest.mark.parametrize("block", ["if true {", "for i in 1..1 {", "repeat 1 {", "while true {"])
def test_a_macro_inside_ten_blocks_calls_itself_up_to_the_stated_depth(block):
    body = f"{block * 10} return 1 + max([depth(@n - 1) for k in 1..1]) {'}' * 10}"
    session = game(f"macro depth(n) {{ if @n == 1 {{ return 1 }}; {body} }}")
    assert session.evaluate("depth(100)") == 100
    with pytest.raises(ScriptError, match="limit of 100 deep"):
        session.evaluate("depth(101)")


@pytest.mark.parametrize(
    ("value", "key", "of_the_variable", "of_the_army"),
    [("[men: 5]", "men", 5, 2000), ("[Frey]", "1", "Frey", "Stark.1"), ("Frey", "men", 1000, 2000)],
)
def test_a_path_that_both_a_variable_and_troops_could_answer_is_refused(value, key, of_the_variable, of_the_army):
    session = game(f"army Stark 2000; army Frey 1000; let stark = {value}")
    for use in (f"print @stark.{key}", f"/r 1d6 + @Stark.{key}", f'print "@{{stark.{key}}}"'):
        with pytest.raises(ScriptError, match=r"the variable @\w+ or the army Stark"):
            session.run(use)
    assert session.evaluate(f'[@stark["{key}"], (Stark).{key}]') == [of_the_variable, of_the_army]


@pytest.mark.parametrize("value", ["[gold: 5]", "[1, 2]", "Stark", "7", '"a wolf"'])
def test_a_path_that_only_the_troops_can_answer_reads_them(value):
    assert game(f"army Stark 2000; let stark = {value}").evaluate("@Stark.men") == 2000


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ('get([a: 1], "a", none) == none', False),
        ('get([a: 1], "b", none) == none', True),
        ("5 != none", True),
        ("5 in (none, 5)", True),
        ('number("1,200") + number(" -2.5 ") * 2 + number(1)', 1196),
    ],
)
def test_a_number_may_be_missing_or_spelled_in_text(expression, value):
    assert game("").evaluate(expression) == value


@pytest.mark.parametrize(
    ("script", "hint"),
    [
        ('table gold { "100" }; print gold() * 2', "number(…)"),
        ('print number("100 men")', "words()"),
        ("let towns = [Twins, Seagard]", "text needs quotes"),
        ("let q = [a: 1]; let q.a *= 2", "let q.a = @q.a * …"),
        ("print 1 if true else 2", "to choose between two values"),
        ("print true ? 1 : 2", "to choose between two values"),
        ("print 1 < 2 < 3", "1 < 2 and 2 < …"),
        ("let xs = [1, 2]; print @xs[1..2]", "for a part of a list"),
    ],
)
def test_a_slip_with_values_says_what_to_write(script, hint):
    with pytest.raises(ScriptError) as raised:
        game(script)
    assert hint in raised.value.hint
