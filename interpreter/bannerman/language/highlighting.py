"""The rules of syntax highlighting. The Pygments lexer and the TextMate grammar are both made from them."""

from typing import Literal, TypeAlias

from msgspec import Struct

from bannerman.language.keywords import ROLL_COMMANDS, SPEECH_COMMANDS, any_of
from bannerman.language.script import ScriptParser

Colour: TypeAlias = Literal["keyword", "macro", "name", "reference", "number", "text", "comment"]

_STARTS_A_STATEMENT = r"(?:^|(?<=[;{}:]))[ \t]*"
_ENDS_A_WORD = r"(?![\w'’-])"
_QUOTED = r'["“](?:@\{[^{}\n]*\}|[^"”\n])*["”]?'


class Rule(Struct, frozen=True):
    pattern: str
    """It means the same to Python and to Oniguruma, and stays within a line."""
    colours: tuple[Colour, ...]
    """One for each of its groups."""


def rules(parser: ScriptParser) -> list[Rule]:
    """Return the highlighting rules. The first that matches at a place wins."""
    verbs = any_of({*parser.vocabulary.first_words, *ROLL_COMMANDS, "else"})
    # Inside a statement, a word with a capital is far more likely a name.
    keywords = any_of({*filter(str.isalpha, parser.grammar.spellings.values()), "against", "true", "false"})
    return [
        Rule(r"^(#[^\W\d][\w-]*)", ("macro",)),
        Rule(r"(#.*)", ("comment",)),
        Rule(rf"({_QUOTED})", ("text",)),
        Rule(rf"{_STARTS_A_STATEMENT}(/?(?i:{any_of(SPEECH_COMMANDS)}))([ \t].*)", ("keyword", "text")),
        Rule(rf"{_STARTS_A_STATEMENT}(/?(?i:macro|table))[ \t]+([^\W\d][\w-]*)", ("keyword", "macro")),
        Rule(rf"{_STARTS_A_STATEMENT}(/?(?i:{verbs})|!(?i:roll|r+)){_ENDS_A_WORD}", ("keyword",)),
        Rule(rf"{_STARTS_A_STATEMENT}(/[^\W\d][\w-]*)", ("macro",)),
        Rule(rf"(@(?:\{{[^{{}}\n]*\}}|(?:{_QUOTED}|\w+)(?:\.\w+)*))", ("reference",)),
        Rule(r"((?:[0-9]+[dD](?:[0-9]+|[fF%])?|[dD](?:[0-9]+|%))[\w!]*|[0-9]+(?:[.,][0-9]+)*[kK]?)", ("number",)),
        Rule(r"(?<=[\])])((?:\.\w+)+)", ("reference",)),
        Rule(r"([^\W\d]\w*)(?=\()", ("macro",)),
        Rule(rf"({keywords}){_ENDS_A_WORD}", ("keyword",)),
        Rule(r"([^\W\d_a-z][\w'’-]*(?:\.[0-9]+)?)", ("name",)),
        Rule(r"[^\W\d][\w'’-]*", ()),
    ]
