"""The colours of the prompt, of Pygments and of VS Code come from one list, and agree with the parser."""

import json
import subprocess

import pytest
from pygments.lexers import get_lexer_for_filename

from bannerman.apps.colours import SCOPES, coloured_parts, textmate_grammar
from bannerman.language.parser import Parse
from bannerman.language.source import Source
from helpers import CATALOG, EXAMPLES, ROOT, matches_file

EXTENSION = ROOT / "editors" / "vscode"
SCRIPTS = [*sorted(EXAMPLES.rglob("*.war")), *sorted((ROOT / "stdlib").glob("*.war"))]
EVERY_EXAMPLE = "\n".join(
    [*(path.read_text("utf-8") for path in SCRIPTS), *(verb.example for verb in CATALOG.verbs.values())]
)


def colour_of_each_character(text):
    colours = [None] * len(text)
    for start, end, colour in coloured_parts(text):
        colours[start:end] = [colour] * (end - start)
    return colours


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("ARMY Ready Reserve: 3,000 men # levy", "ARMY:keyword Ready:name Reserve:name 3,000:number # levy:comment"),
        (
            'when @"Two Kings".men < 2k: retreat Éire.1',
            'when:keyword @"Two Kings".men:reference 2k:number retreat:keyword Éire.1:name',
        ),
        (
            "if x() { /volley 2d6kh } else { /em runs # home",
            "if:keyword x:macro /volley:macro 2d6kh:number else:keyword /em:keyword  runs # home:text",
        ),
        ('macro charge { print "a # b', 'macro:keyword charge:macro print:keyword "a # b:text'),
    ],
)
def test_a_line(line, wanted):
    assert " ".join(f"{line[start:end]}:{colour}" for start, end, colour in coloured_parts(line)) == wanted


def test_whatever_the_parser_takes_for_a_keyword_is_coloured_as_one():
    grammar, colours = CATALOG.parser.grammar, colour_of_each_character(EVERY_EXAMPLE)
    parse = Parse(grammar, Source(EVERY_EXAMPLE, ""))
    keywords = [each for each in parse.tokens() if grammar.spellings.get(each.type, "").isalpha()]
    assert parse.stopped_at is None and [each for each in keywords if colours[each.end_pos - 1] != "keyword"] == []


def test_pygments_finds_the_lexer_and_it_loses_no_text():
    tokens = list(get_lexer_for_filename("siege.war").get_tokens("army 🐉 1000"))
    assert "".join(text for _, text in tokens) == "army 🐉 1000\n" and str(tokens[0][0]) == "Token.Keyword"


def test_the_textmate_grammar_is_up_to_date():
    text = json.dumps(textmate_grammar(), indent=2, ensure_ascii=False) + "\n"
    assert matches_file(EXTENSION / "syntaxes" / "bannerman.json", text)


@pytest.mark.skipif(not (EXTENSION / "node_modules").exists(), reason="it needs npm install in editors/vscode")
def test_vs_code_colours_every_example_as_pygments_does():
    text = EVERY_EXAMPLE + "\narmy 🐉 Éire 1000; /w “Bob” d’Arc"
    done = subprocess.run(["node", EXTENSION / "tokenize.js"], input=text.encode(), capture_output=True, check=True)
    for line, scopes in zip(text.split("\n"), json.loads(done.stdout), strict=True):
        assert scopes == [SCOPES.get(each) for each in colour_of_each_character(line)], line
