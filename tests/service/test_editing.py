"""What the editor finds a little at a time is what a whole parse, and `check`, find."""

import pytest
from hypothesis import given
from hypothesis import strategies as some

from bannerman import ScriptError, Session, report
from bannerman.language import statements as st
from bannerman.language.sections import parse_sections
from bannerman.language.source import Source, read_source
from bannerman.refusal import Refusal
from bannerman.service.editing.document import Document
from bannerman.service.editing.navigation import edited
from helpers import CASES, CATALOG, EXAMPLES, ROOT, parse

SCRIPTS = sorted(path for folder in (CASES, EXAMPLES, ROOT / "stdlib") for path in folder.rglob("*.war"))
LINES = [
    *("army A 2000", "army B: 1000 men,", "  1 mage", "deploy A vs B", "round", "flank B.1", "retreat C", "undo", ""),
    *("if 1d2 > 1 {", "if true { print 1", "} else {", "}", "else { print 2 }", "macro go(n) {", "  print @n", "/go 1"),
    *("# a } comment {", "/say a { b", 'print "}"', "/r ?{Bonus|", "  1|", "  2", "|3}", "#go", "table t {", '"row"'),
    *("as guest {", "repeat 2 { if true {", "} }", "let n = 1,", "nonsense here", "print (1"),
]


def never():
    return False


def shown(document):
    document.check(never)
    text = document.file.text
    return [(text.count("\n", 0, each.place.start) + 1, each.message) for each in document.problems()]


def opened(text, path):
    document = Document(path)
    document.update(text)
    return document


def checked(source):
    return [
        (each.line, "\n".join(filter(None, [each.message, each.hint, *each.notes])))
        for each in Session().check([source])
    ]


@pytest.mark.parametrize("path", SCRIPTS, ids=lambda path: path.name)
def test_check_and_the_editor_report_the_same_errors(path):
    source = read_source(path)
    errors, found = Session().check([source]), shown(opened("\n".join(source.written_lines()), path))
    assert len(found) == len(errors)
    for error, (line, message) in zip(errors, found, strict=True):
        is_here = error.span.source.name == source.name
        assert message.startswith(error.message if is_here else f"{error.span}: {error.message}")
        assert line == error.line or not is_here


def outline(statements):
    return [(each.verb, each.span.text, each.span.line, each.span.column) for each in st.walk(statements)]


def require_sections_to_agree_with_a_whole_parse(source):
    sections = parse_sections(CATALOG.parser, source)
    try:
        whole = outline(parse(source))
    except ScriptError:
        assert any(each.errors for each in sections)
    else:
        assert [str(error) for each in sections for error in each.errors] == []
        assert [line for each in sections for line in outline(each.statements)] == whole


def test_the_sections_of_every_script():
    for path in SCRIPTS:
        require_sections_to_agree_with_a_whole_parse(read_source(path))


PARTS = ["{}", "{}\n{}", "if true {{\n{}\n}}\n\nelse {{ {}\n}}", "as guest {{\n{}\n}}", "macro go(a,\nb) {{ {}\n}}"]
VALID = some.recursive(
    some.sampled_from(
        [
            "round",
            "/say a { b",
            "/say a } b,",
            'print "}" # {',
            "# }",
            "",
            "army B: 1 men, # x\n\n1 mage",
            "/r ?{B|\n1|\n2\n}",
            "/r ?{B\n|1\n|2} + 1",
        ]
    ),
    lambda inner: some.builds(str.format, some.sampled_from(PARTS), inner, inner),
    max_leaves=12,
)


@given(VALID | some.lists(some.sampled_from(LINES), max_size=8).map("\n".join))
def test_the_sections_of_any_script(text):
    require_sections_to_agree_with_a_whole_parse(Source(text, ""))


@given(some.lists(some.tuples(some.integers(0, 9), some.integers(0, 2), some.sampled_from(LINES)), max_size=12))
def test_after_any_edits_it_finds_what_check_would_and_answers_everywhere(edits):
    lines, document = ["army A 2000", "army B 1000", "deploy A vs B", "round", "round"], Document(None)
    for place, count, line in edits:
        lines[place : place + count] = [line]
        document.update(text := "\n".join(lines))
        assert shown(document) == checked(Source(text, "<untitled>"))
    for offset in range(0, len(document.file.text) + 1, 7):
        assert all(edit.place.end == offset for edit, _ in document.complete(offset, never))
        for found in (document.definition(offset), (document.hover(offset, never) or [None])[-1]):
            assert found is None or 0 <= found.start <= found.end <= len(document.file.text)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.war")), ids=lambda path: path.name)
def test_an_example_plays_the_same_after_each_rename(path):
    def rolls(text):
        events = Session(1).run(Source(text, "", folder=path.parent))
        return [type(each) for each in events], sorted(filter(str.isdigit, report(events)))

    text = path.read_text("utf-8")
    document, wanted = opened(text, path), rolls(text)
    for symbol in {named[0] for offset in range(len(text)) if (named := document.index.at(offset))}:
        try:
            edits = document.index.rename(symbol, "Zed" if symbol.kind in ("macro", "variable") else "Men at Arms")
        except Refusal as refusal:
            assert "not declared" in refusal.message or "library" in refusal.message
            continue
        renamed = text
        for edit in sorted(edits, key=lambda each: -each.place.start):
            renamed = renamed[: edit.place.start] + edit.text + renamed[edit.place.end :]
        assert rolls(renamed) == wanted, symbol


@pytest.mark.parametrize("name", ["a\0.war", "x" * 300, "loop"], ids=["NUL", "long", "loop"])
def test_an_import_that_no_file_can_answer_has_no_definition(tmp_path, name):
    (tmp_path / "loop").symlink_to("loop")
    document = Document(tmp_path / "a.war")
    document.update(f'import "{name}"')
    assert document.definition(9) is None


@pytest.mark.parametrize(
    ("line", "hint", "fixes"),
    [
        ("Stark 3 flanks their left.", "did you mean flank Frey.1 with Stark.3?", ["flank Frey.1 with Stark.3"]),
        ("reserve the third Stark", "did you mean reserve Stark.3?", ["reserve Stark.3"]),
        ("march Stark to Twins", "it is in the library: write import march, and then /march", []),
    ],
)
def test_run_check_and_the_editor_give_the_same_hint_for_plain_words(line, hint, fixes):
    muster = "army Stark 3000; army Frey 1000; deploy Stark vs Frey\n"
    with pytest.raises(ScriptError) as raised:
        Session().run(muster + line)
    document = opened(muster + line, None)
    error = raised.value
    assert error.hint.startswith(hint)
    assert shown(document) == checked(Source(muster + line, "")) == [(2, f"{error.message}\n{error.hint}")]
    assert [edited(document.file, [fix]) for fix in document.problems()[0].fixes] == [muster + each for each in fixes]


@pytest.mark.parametrize(
    ("text", "old"),
    [
        ("macro tally { return 1 }; share tally; print tally()", "tally"),
        ("let tolls = 1; share tolls", "tolls"),
        ("army A 100; player Ann plays A; if false { confirm Ann }", "Ann"),
    ],
)
def test_a_rename_reaches_share_and_confirm(text, old):
    document = opened(text, None)
    assert edited(document.file, document.rename(text.index(old), "Zed", never)) == text.replace(old, "Zed")


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('table omen { "a raven"; "@{A.moral} is left" }', 'nothing called "moral"'),
        ('table omen { "a raven"; "see [[1t[weather] ]]" }', 'no function "weather"'),
        ("for u in A { if false { retreat @u.oponent } }", 'nothing called "oponent"'),
    ],
)
def test_check_looks_into_the_rows_of_a_table_and_into_computed_names(line, problem):
    ((_, message),) = checked(Source(f"army A 1000; {line}", ""))
    assert problem in message


@pytest.mark.parametrize(
    "around", ["as Ann: %s", "as Ann {\n  %s\n}", "if true { %s }", "print 1; %s; print 2", "  %s  # at dawn"]
)
def test_the_hint_for_plain_words_replaces_only_those_words(around):
    around = f"army Stark 3000; army Frey 1000; player Ann plays Stark; deploy Stark vs Frey\n{around}"
    text = around % "Stark 3 flanks their left"
    with pytest.raises(ScriptError, match=r"did you mean flank Frey\.1 with Stark\.3"):
        Session().run(text)
    shown(document := opened(text, None))
    (problem,) = document.problems()
    assert edited(document.file, problem.fixes) == around % "flank Frey.1 with Stark.3"
