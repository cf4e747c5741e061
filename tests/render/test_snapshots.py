import pytest

from helpers import CASES, EXAMPLES, ROOT, call, matches_file

SNAPSHOTS = ROOT / "tests" / "snapshots"


@pytest.mark.parametrize(
    ("example", "format"),
    [("field-of-fire", "text"), ("field-of-fire", "discord"), ("woods", "text"), ("woods", "bbcode")],
)
def test_report(example, format):
    result = call("run", "--format", format, EXAMPLES / f"{example}.war")
    assert matches_file(SNAPSHOTS / f"{example}.{format}.txt", result.stdout)


def test_errors(monkeypatch):
    monkeypatch.chdir(CASES / "errors")
    messages = [call("run", "--seed", "1", path.name).stderr for path in sorted((CASES / "errors").glob("*.war"))]
    assert matches_file(SNAPSHOTS / "errors.txt", "\n".join(messages))


def test_the_first_example_shows_what_the_readme_promises():
    report = call("run", EXAMPLES / "field-of-fire.war").stdout
    for words in ("flanks", "in reserve", "Balerion attacks", "by a scorpion", "retreats", "Outcome:"):
        assert words in report
