from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from bannerman import ScriptError, Session
from bannerman.text.names import fold
from bannerman.values.value import ListValue, RecordValue, as_written

TEXTS = st.text(st.sampled_from("aB 1é\"“@{}[]d6,:#;\\'😀"), max_size=8)
KEYS = TEXTS | st.sampled_from(["to", "in", "not", "true", "for", "d6", "1", "if"])
SCALARS = (
    st.integers(-(10**25), 10**25) | st.integers(0, 999) | st.fractions(max_denominator=50) | st.booleans() | TEXTS
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(st.tuples(KEYS, inner), max_size=3, unique_by=lambda e: fold(e[0])).map(dict)
    ),
    max_leaves=8,
)


def as_value(python):
    if isinstance(python, list):
        return ListValue(map(as_value, python))
    if isinstance(python, dict):
        return RecordValue((key, as_value(item)) for key, item in python.items())
    return int(python) if isinstance(python, Fraction) and python.denominator == 1 else python


def written(python):
    return as_written(as_value(python))


@settings(max_examples=300)
@given(VALUES)
def test_what_is_printed_reads_back_equal(value):
    session = Session(1)
    session.run(f"let v = [0, {written(value)}]")
    (printed,) = session.run("print @v")
    assert session.evaluate(printed.text) == [0, value]
    assert session.evaluate(f"{printed.text} == @v") is True
    assert session.evaluate(written([value])) == [value]


@settings(max_examples=25)
@given(VALUES, VALUES)
def test_a_value_survives_the_campaign_file_undo_and_save(tmp_path_factory, first, second):
    path = tmp_path_factory.mktemp("values") / "war.campaign"
    with Session(1, campaign=path) as session:
        session.run(f"let v = {written([first])}")
        session.run(f"let v += {written([second])}")
    with Session(campaign=path) as session:
        assert session.evaluate("@v") == [first, second]
        replayed = Session(1)
        replayed.run(session.as_script())
        assert replayed.evaluate("@v") == [first, second]
        session.run("undo")
        assert session.evaluate("@v") == [first]


SMALL, NAMES, KEY = st.integers(-3, 4), st.sampled_from("ab"), st.sampled_from("xyz")
STEPS = st.one_of(
    st.tuples(st.sampled_from(["append", "append again", "remove", "set"]), NAMES, SMALL, SMALL),
    st.tuples(st.sampled_from(["copy", "join", "sort", "reverse", "filter"]), NAMES, NAMES),
    st.tuples(st.sampled_from(["put", "take", "grow", "drop", "keep"]), NAMES, KEY, SMALL),
)


def apply(model, step):
    """Change the model, in which nothing is ever shared, and return the same step in the language."""
    match step:
        case "append", name, item, _:
            model[name] = [*model[name], item]
            return f"let {name} += [{item}]"
        case "append again", name, item, _:
            model[name] = [*model[name], item]
            return f"let {name} = @{name} + [{item}]"
        case "remove", name, item, _:
            model[name] = [each for each in model[name] if each != item]
            return f"let {name} -= [{item}]"
        case "set", name, place, item if 0 < abs(place) <= len(model[name]):
            model[name] = list(model[name])
            model[name][place - (place > 0)] = item
            return f"let {name}[{place}] = {item}"
        case "copy", name, other:
            model[name] = model[other]
            return f"let {name} = @{other}"
        case "join", name, other:
            model[name] = model[name] + model[other]
            return f"let {name} += @{other}"
        case "sort", name, other:
            model[name] = sorted(model[other])
            return f"let {name} = sort(@{other})"
        case "reverse", name, other:
            model[name] = model[other][::-1]
            return f"let {name} = reverse(@{other})"
        case "filter", name, other:
            model[name] = [each * 2 for each in model[other] if each > 0]
            return f"let {name} = [@n * 2 for n in @{other} if @n > 0]"
        case "put", name, key, _:
            model["r"] = model["r"] | {key: model[name]}
            return f"let r.{key} = @{name}"
        case "take", name, key, _:
            model[name] = model["r"].get(key, [])
            return f'let {name} = get(@r, "{key.upper()}", [])'
        case "grow", _, key, item if key in model["r"]:
            model["r"] = model["r"] | {key: [*model["r"][key], item]}
            return f'let r["{key}"] += [{item}]'
        case "drop", _, key, _:
            model["r"] = {each: value for each, value in model["r"].items() if each != key}
            return f'let r -= ["{key}"]'
        case "keep", _, _, _:
            model["kept"] = [*model["kept"], model["r"]]
            return "let kept += [@r]"
    return ""


@settings(max_examples=150)
@given(st.lists(STEPS, max_size=14), st.sampled_from(["let", "local"]))
def test_lists_and_records_agree_with_a_model_in_python(steps, verb):
    model = {"a": [1], "b": [], "r": {}, "kept": []}
    lines = [f"{verb} {name} = {written(value)}" for name, value in model.items()]
    lines += [apply(model, step) for step in steps]
    session = Session(1)
    session.run("macro all {\n" + "\n".join(lines) + "\nreturn [a: @a, b: @b, r: @r, kept: @kept]\n}")
    result = session.evaluate("all()")
    assert result == model
    assert list(result["r"]) == list(model["r"])


WAR = """
army North 2000; army South 2000; army Hidden {men}
player Ann plays North; player Bob plays South, Hidden
track kit = []
set South.kit = {secret}
let plan = {secret}
let known = [1, [a: 2]]; share known
let derived = [0]; share derived; let derived += [len(@plan)]
let flag = 0; share flag
macro steer {{ if len(@plan) > 1 {{ return }}; let flag = 1 }}; /steer
let mark = 0; share mark
for n in 1..3 {{ let mark = @n; if len(@plan) == @n {{ break }} }}
let note = "@{{Hidden.men}}"; share note; let note = "@{{Hidden.men}} men"
macro peek {{ return [@plan] }}; allow peek
deploy North vs South
"""
PARTS = st.sampled_from(
    [
        *("@plan", "@plan[1]", "@known", "@known[2].a", "@derived", "@flag", "@mark", "@note", "peek()", "armies"),
        *("@South.kit", "@North.kit", "@Hidden.men", '"Hidden"', "@South.units", "@North.1.opponent.army.kit"),
    ]
)
FORMS = st.sampled_from(
    [
        *("{}", "len({})", "[{}, 1]", "[a: {}]", "get({}, 1, 0)", "1 in {}", "[@x for x in {}]"),
        *("[@x.men for x in {}]", "[@x.kit for x in [{}]]", '"" + {}', "sort({})", "({}).men"),
    ]
)
CAMPAIGNS = []


def answer(session, expression):
    try:
        return session.evaluate(expression, player="Ann")
    except ScriptError as error:
        return str(error)


@settings(max_examples=200)
@given(PARTS, FORMS, FORMS)
def test_a_players_expression_is_the_same_whatever_the_secrets(part, inner, outer):
    if not CAMPAIGNS:
        CAMPAIGNS.extend([Session(1), Session(1)])
        CAMPAIGNS[0].run(WAR.format(men=1000, secret="[7]"))
        CAMPAIGNS[1].run(WAR.format(men=3000, secret='["x", 8]'))
    expression = outer.format(inner.format(part))
    assert answer(CAMPAIGNS[0], expression) == answer(CAMPAIGNS[1], expression)
