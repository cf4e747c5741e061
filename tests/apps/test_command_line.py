import os
import re
import subprocess

import pytest

from bannerman import limits
from helpers import COMMAND, EXAMPLES, call

FOUR_LINES = "army Éothéod 3000\narmy Night's Watch 2000\ndeploy Éothéod vs \"Night's Watch\"\nfight\n"


def test_a_run_reports_the_seed_that_repeats_it():
    *report, last = call("run", "-", input=FOUR_LINES).stdout.splitlines()
    assert call("--seed", last.split()[-1], input=FOUR_LINES).stdout.splitlines() == report


@pytest.mark.parametrize(
    "data",
    [
        FOUR_LINES.encode("utf-8-sig"),
        FOUR_LINES.encode("utf-16"),
        FOUR_LINES.replace("fight", "\x1b[32mfight\x1b[0m").encode(),
        FOUR_LINES.replace("\n", "\r\n").encode(),
        FOUR_LINES.replace("\n", "\r").encode(),
        FOUR_LINES.replace(" ", "\u00a0").replace('"', "”").encode(),
        FOUR_LINES.replace("é", "e\u0301").replace("3000", "３０\u200b００").encode(),
    ],
)
def test_text_as_people_save_it(data):
    assert call("run", "--seed", 1, "-", input=data).output == call("run", "--seed", 1, "-", input=FOUR_LINES).output


def test_unreadable_files_name_the_cause(tmp_path):
    assert "not UTF-8 text: line 1" in call("run", "-", input=FOUR_LINES.encode("cp1252")).stderr
    assert "there is no file" in call("run", tmp_path / "missing.war").stderr
    assert "cannot read" in call("run", tmp_path).stderr


def test_output_is_utf8_and_plain_in_a_pipe():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    output = subprocess.run(
        [*COMMAND, "run", EXAMPLES / "field-of-fire.war"], capture_output=True, env=environment, check=True
    )
    assert "●" in output.stdout.decode() and b"\x1b" not in output.stdout


@pytest.mark.parametrize(
    "arguments",
    [["run"], ["run", "--dice", "x", "-"], ["roll", "--sed", "1d6"], ["--seed", "1", "roll", "1d6"], ["log"], ["odds"]],
)
def test_a_wrong_call_has_status_2(arguments):
    assert call(*arguments).exit_code == 2


def test_roll_odds_and_version():
    assert call("roll", "-1d4", "+", "10", "--dice", "3", "--quiet").stdout == "7\n"
    assert "30.0%" in call("odds", "1d20 + 1 > 15").stdout
    assert "Mean 1.5" in call("odds", "--dialect", "roll20", "3d6>4").stdout
    assert "39.9%" in call("odds", "-", input="army A 1000; army B 1000; deploy A vs B").stdout
    assert re.fullmatch(r"bannerman \d+\.\d+\.\d+\n", call("--version").stdout)


def test_a_script_says_what_it_leaves_unfinished():
    result = call("run", "--answer", "Bonsu=1", "-", input="army A 1; army B 1; deploy A vs B; dice 20, 7; round")
    assert "still open" in result.stdout and "not yet used: 7" in result.stdout
    assert 'No query asked for "bonsu"' in result.stderr


def test_what_came_before_an_error_stands():
    result = call("run", "--quiet", "-", input="print 1\nmacro bad() {\n  print 1 / 0\n}\n/bad\nprint 2")
    assert (result.exit_code, result.stdout) == (1, "1\n")
    assert "--> <stdin>:3:9" in result.stderr and "called at <stdin>:5:1" in result.stderr


def test_check_reports_several_errors_and_none_that_follow_from_another():
    script = """army Stark 3000
army Lannister: 2000 men 2 mages
army Frey 1000
deploy Stark vs Fery
retreat Lannister
if 1d6 > 9 { /r 1d20zz }
macro unused() { flank Strak }
fihgt
"""
    result = call("check", "-", input=script)
    assert (result.exit_code, re.findall(r"<stdin>:(\d+):", result.stderr)) == (1, ["2", "4", "6", "7", "8"])


def test_check_does_not_report_what_depends_on_the_dice():
    assert call("check", "-", input=FOUR_LINES + "assert @battle.winner == none\nround").exit_code == 0
    assert call("check", "-", input="army A 1; army B 1; deploy A vs B; withdraw A").exit_code == 1


def test_imports_are_relative_to_the_importing_file(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "main.war").write_text('import "lib/a.war"\nprint @n')
    (tmp_path / "lib" / "a.war").write_text('import "b.war"')
    (tmp_path / "lib" / "b.war").write_text("let n = 7")
    assert call("run", tmp_path / "main.war").stdout == "7\n"
    (tmp_path / "lib" / "b.war").write_text('import "../main.war"')
    assert "cycle" in call("run", tmp_path / "main.war").stderr


@pytest.mark.parametrize(
    "script",
    [
        "print " + "(" * 60 + "1" + ")" * 60,
        "print " + "-" * 5000 + "1",
        "if true {" * 60 + "}" * 60,
        "/r " + "{" * 60 + "1" + "}" * 60,
        "macro f(n) { " + "if true { " * 45 + "/f @n" + " }" * 46 + "; /f 1",
        "macro f(n) { if @n > 0 { /f @n - 1; /f @n - 1 } }; /f 40",
        "while true { /r 10000d20 }",
        "army A 3000; army B 2000; while true { odds A vs B }",
        "let x = 2; while true { let x = @x * @x }",
        'let x = "a"; while true { let x = @x + @x }',
        "!rr 101 1d6",
        "odds 10 ** 101",
        "/r 500d100x>1",
        'answer "a=?{a}?{a}"; /r ?{a}',
        "rules warsystems; army A 9000k",
        "army A 2000k; army B 2000k; odds A vs B",
        "army " + "x" * 101,
        "print " + "9" * 5000,
        "#" * (limits.SCRIPT_CHARACTERS + 1),
    ],
    ids=lambda script: script[:30],
)
def test_input_past_a_limit_names_it(script):
    result = call("run", "--quiet", "-", input=script)
    assert result.exit_code == 1
    assert "limit" in result.stderr.partition("\n")[0]


@pytest.mark.parametrize(
    ("script", "output"),
    [
        ("print " + " + ".join(["1"] * 5000), "5000"),
        ("/r " + " + ".join(["1d1"] * 5000) + "\nprint @last", "5000"),
        ("army A 1000k; army B 1000k; deploy A vs B; fight; print @battle.winner != none", "true"),
        ('let n = 0; while @n < 1000 { let n = @n + 1; let a = "A" + @n; let b = "B" + @n\n'
         "army @a 3000; army @b 2000; deploy @a vs @b; fight }; print @n", "1000"),
    ],
    ids=["sum", "dice", "men", "battles"],
)  # fmt: skip
def test_large_input_is_inside_the_limits(script, output):
    assert call("run", "--quiet", "-", input=script).stdout == f"{output}\n"


@pytest.mark.parametrize(
    "before", ["", "\ufeff", "army E\u0301owyn 1; ", "army\u200b\u200b 🐉\u200d🔥 1; ", "\x1b[32marmy B 1\x1b[0m; "]
)
def test_a_column_counts_in_the_text_as_it_was_written(before):
    line = f"{before}retreat Nobody"
    assert f"<stdin>:2:{line.index('Nobody') + 1}\n" in call("run", "-", input=f"army A 1\r\n{line}").stderr


def test_wide_names_keep_the_columns_straight():
    report = call("run", "-", input="army 東軍 1; army West 1; deploy 東軍 vs West").stdout
    assert "\n  東軍.1  1 man" in report and "\n  West.1  1 man" in report


def test_check_knows_a_roll_on_a_table():
    script = 'table weather { "fog"; "sun" }\nevery week "sky" { /r 1t[weather] }\nif false { /r 1t[wether] }'
    errors = call("check", "-", input=script).stderr
    assert re.findall(r"<stdin>:(\d+):", errors) == ["3"] and "did you mean weather?" in errors
