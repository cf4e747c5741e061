"""The scripts in cases/ are the specification. CONTRIBUTING.md gives their form."""

import re
import shlex

import pytest

from helpers import CASES, call

PATHS = sorted(path for path in CASES.rglob("*") if path.suffix in (".war", ".txt"))


@pytest.mark.parametrize("case", PATHS, ids=lambda path: path.relative_to(CASES).as_posix())
def test_case(case, monkeypatch, tmp_path):
    pasted = case.suffix == ".txt"
    wanted, arguments, words, scripts = [], [], None, {"before": [], "after": []}
    for number, line in enumerate((case.with_suffix(".expect") if pasted else case).read_text("utf-8").split("\n"), 1):
        match (
            found.groups() if (found := re.search(r"# (expect|expect error|args|before|after): (.*)$", line)) else None
        ):
            case ("expect", text):
                wanted.append(text.strip())
            case ("args", text):
                arguments += shlex.split(text)
            case ("before" | "after" as when, text):
                scripts[when].append(text)
            case ("expect error", text):
                words, place = text.split(","), "" if pasted else f"{case.name}:{number}:"
    monkeypatch.chdir(case.parent)

    seed, campaign = ["--seed", "1"], ["--campaign", tmp_path / "war"] if any(scripts.values()) else []
    if scripts["before"]:
        assert call("run", *campaign, *seed, "-", input="\n".join(scripts["before"])).exit_code == 0
        seed = []
    result = call("paste" if pasted else "run", "--quiet", *campaign, *seed, *arguments, case.name)
    later = call("run", "--quiet", *campaign, "-", input="\n".join(scripts["after"])) if scripts["after"] else None
    later = "" if later is None else later.output if later.exit_code else later.stdout
    assert wanted or words
    assert (result.exit_code, (result.stdout + later).splitlines()) == (1 if words else 0, wanted), result.stderr
    if words:
        assert place in result.stderr
        prose = re.sub(r"(?m)^\s*\d+ \|.*$", "", result.stderr).replace(case.name, "").casefold()
        assert [word for word in words if word.strip().casefold() not in prose] == []
