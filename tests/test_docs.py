"""Every example in the README and docs/ is run, and what the pages show is what the product prints."""

import doctest
import re
import shlex
import shutil

import pytest

from bannerman import ScriptError, Session, report
from bannerman.language.source import Source
from doc_tables import TABLES
from helpers import CATALOG, EXAMPLES, ROOT, call, front_page_orders, game, matches_file, parse

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
SCRIPT = re.compile(r"```war\n(?P<script>.*?)```\n(?P<shown>\n```text\n.*?```\n)?", re.DOTALL)


@pytest.fixture(params=PAGES, ids=lambda path: path.name)
def page(request, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return request.param


def with_its_output(found):
    """A script may fail only where the page shows its error."""
    try:
        output = report(Session(1).run(found["script"]))
    except ScriptError as error:
        assert found["shown"], str(error)
        output = f"{error}\n"
    return f"```war\n{found['script']}```\n" + (f"\n```text\n{output}```\n" if found["shown"] else "")


def test_scripts_output_and_tables(page):
    text = SCRIPT.sub(with_its_output, page.read_text("utf-8"))
    text = re.sub(
        r"(?s)<!-- (.*?) -->\n.*?<!-- end -->",
        lambda found: f"<!-- {found[1]} -->\n\n{TABLES[found[1]]()}\n<!-- end -->",
        text,
    )
    assert matches_file(page, text)


def test_commands_python_and_links(page, tmp_path):
    text = page.read_text("utf-8")
    for line in re.findall(r"(?m)^\$ (.*)", text):
        words, piped = shlex.split(line), None
        if words[0] == "echo":
            piped, words = words[1], words[3:]
        arguments, target = (words[1:-2], words[-1]) if words[-2] == ">" else (words[1:], "output")
        result = call(*arguments, input=piped)
        assert (words[0], result.exit_code) == ("bannerman", 0), (line, result.stderr)
        (tmp_path / target).write_text(result.stdout, "utf-8")
    assert not doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0)).failed
    links = re.findall(r"\]\(([^)#]+)[^)]*\)", re.sub(r"(?s)```.*?```|`[^`]*`", "", text))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.war")), ids=lambda path: path.name)
def test_each_example_checks_and_runs(example):
    assert (call("check", example).exit_code, call("run", example).exit_code) == (0, 0)


def test_the_orders_on_the_front_page_are_understood():
    _, receipt = front_page_orders()
    assert receipt.held == ["flank Lannister.1 with Vanguard", "dragon attack Kingsguard with Caraxes"]
    assert receipt.standing == ["when @North.1.morale <= 2: withdraw North.1"]


def test_the_readme_lists_every_page_and_every_link_finds_its_heading():
    assert [each.name for each in PAGES[2:] if f"docs/{each.name}" not in PAGES[0].read_text("utf-8")] == []
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", page.read_text("utf-8")):
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / (target or page.name)).read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], page


MUSTER = {
    "dragons": """army Stark 3000; army Lannister 2000; unit Vanguard joins Stark: 1000 men
        macro volley(n = 1) { return @n }
        dragon Balerion joins Stark: rider Aegon; dragon Meraxes joins Lannister: rider Rhaenys""",
    "warsystems": """rules warsystems; army Stark 300; army Lannister 200; unit Vanguard joins Stark: 100
        macro volley(n = 1) { return @n }""",
}
STATES = {
    "empty": "",
    "mustered": "{}",
    "fighting": "{}; deploy Stark vs Lannister",
    "blooded": "{}; deploy Stark vs Lannister; dice 4, 2; round",
    "over": "{}; deploy Stark vs Lannister; surrender Stark",
    "relieved": '{}; army Relief 1000; every week "news" {{ }}; deploy Stark vs Lannister',
    "beaten": "{}; deploy Stark vs Lannister; surrender Lannister",
    "paused": "{}; set Stark.mages = 1; orders Stark: overturn ask; deploy Stark vs Lannister; dice 1; round",
    "with players": "{}; player Alice plays Stark; player Bob",
    "clock stopped": "{}; deadline 1 day; deadline pause",
    "undone": "{}; player Alice plays Stark; deadline 1 day; deploy Stark vs Lannister; round now; undo round",
}


@pytest.fixture(scope="module")
def sessions():
    """A game in each state, under each rulebook. A statement is tried on a fork, which leaves them as they are."""
    return [
        game(state.format(muster))
        for book, muster in MUSTER.items()
        for name, state in STATES.items()
        if (book, name) != ("warsystems", "paused")
    ]


@pytest.mark.parametrize("verb", CATALOG.verbs.values(), ids=CATALOG.verbs)
def test_each_statement_works_in_some_state_and_says_what_to_do_in_the_others(verb, sessions):
    (statement,) = parse(Source(verb.example, "example"))
    # Only the game can tell a pairing from the opening of a battle, and some verbs stand inside another.
    outer = {"pair": "deploy", "arrive": "reinforce", "function": "print", "return": "macro"}
    outer |= {"local": "macro", "break": "for", "continue": "for"}
    assert statement.verb == outer.get(verb.key, verb.key)
    errors = []
    for session in sessions:
        try:
            session.transact(lambda run: run.fork(dry_run=True).play([statement]))
        except ScriptError as error:
            errors.append(error)
    assert [error.message for error in errors if not error.hint] == []
    # These need a state that is not among the above, or the prompt.
    special = {"cancel when", "flee", "dice ask", "redo", "stir", "reveal", "save", "export"}
    assert (len(errors) == len(sessions)) == (verb.key in special)
