"""Explaining in plain words why a script does not parse."""

import re
from collections.abc import Iterable

from bannerman.language.errors import ScriptError, Unfinished
from bannerman.language.habits import hint_for_habit
from bannerman.language.parser import END, STARTS_A_STATEMENT, Parse
from bannerman.language.source import Span
from bannerman.language.vocabulary import Description, Vocabulary
from bannerman.text.english import listed
from bannerman.text.names import RESERVED
from bannerman.text.spelling import Correction, closest, did_you_mean, one_slip_from, suggest

_KINDS = {
    "NAME": "a name",
    "PLAYER": "a name",
    "WORD": "a word",
    "KEY": "the name of a rule",
    "RAW": "a value",
    "SPEECH": "some words",
    "INTEGER": "a whole number",
    "NUMBER": "a number",
    "TEXT": "text in quotes",
    "_END": "the end of the line",
}
_JAVASCRIPT = re.compile(
    r"\bawait\s+[\w.]+\s*[(.]|\bnew\s+(?:Roll|Dialog)\s*\(|\b(?:game|canvas|ChatMessage)\.[a-z]\w+\s*[.(\[;=)]"
    r"|^[ \t]*(?:const|var)\s+\w+\s*=|\bawait\s+new\b",
    re.MULTILINE,
)


def find_javascript(text: Span) -> ScriptError | None:
    """Return an error if the text is a Foundry script macro, which is JavaScript."""
    found = _JAVASCRIPT.search(text.plain)
    if not found:
        return None
    hint = "Bannerman runs chat macros, such as /r 1d20 + 5; a Foundry script macro runs only in Foundry"
    return ScriptError("this is JavaScript, not a chat macro", text.part(*found.span()).stripped(), hint)


def diagnose(parse: Parse, vocabulary: Vocabulary, script: str) -> ScriptError:
    """Return the error for a parse that has stopped. `script` is the whole text, if it read only a section."""
    source = parse.source
    if parse.stopped_at is None and (unfinished := _unfinished(parse)):
        return unfinished
    position = len(source.plain) if parse.stopped_at is None else parse.stopped_at
    start = source.plain.rfind("\n", 0, position) + 1
    line = Span(source, start, (source.plain + "\n").index("\n", position))
    found = re.compile(r'"[^"\n]*"|[\w\']+|[^\n]|').match(source.plain, position)
    assert found
    culprit = Span(source, *found.span())
    if javascript := find_javascript(line):
        return javascript
    if not culprit.text[:1].isprintable():
        problem = f"there is an invisible control character here (U+{ord(culprit.text[0]):04X})"
        return ScriptError(problem, culprit, "type the line again, and save the file as plain text")
    if culprit.plain == '"':
        return ScriptError("these quotes are never closed", culprit, 'end the text with " on the same line')
    if STARTS_A_STATEMENT in parse.expected():
        error = _unknown_statement(culprit, vocabulary.first_words, script)
    elif (bracket := parse.open_list) and not culprit.text:
        hint = 'put a comma after each item, and end the list with "]"'
        return ScriptError(f'the "[" on line {parse.span(bracket).line} is still open here', culprit, hint)
    else:
        error = _misplaced(parse, vocabulary, culprit, source.plain[start:position])
    statement = re.split(r"[;{] ", source.plain[start:position])[-1] + line.plain[position - start :]
    error.hint = hint_for_habit(statement) or error.hint
    return error


def _unfinished(parse: Parse) -> Unfinished | None:
    """Return an error if the text ends inside a list or a block, or after a comma."""
    if bracket := parse.open_list:
        return Unfinished('this "[" is never closed', parse.span(bracket).part(0, 1), 'end the list with "]"')
    if parse.last and parse.last.type == "_COMMA":
        return Unfinished("the script ends after a comma", parse.span(parse.last), "remove the comma")
    if parse.open_brackets and parse.open_brackets[-1] == "{" and "RBRACE" in parse.expected():
        hint = 'end the block with "}", on a line of its own after speech or a comment'
        return Unfinished('this "{" is never closed', parse.span(parse.open_brackets[-1]), hint)
    return None


def _unknown_statement(culprit: Span, first_words: list[str], script: str) -> ScriptError:
    """Return the error for a first word that starts no statement, with a hint at what was meant."""
    word = culprit.plain.lower()
    if word in ("", ";"):
        return ScriptError("a statement is missing here", culprit, "help lists the statements")
    if word == "}":
        return ScriptError('this "}" closes no block', culprit)
    if word == "else":
        return ScriptError('this "else" follows no "if" block', culprit, "write if … { … } else { … }")
    text = culprit.source.text
    rest = re.split(r"[;\n#]", text[culprit.start : culprit.start + 200])[0].strip()
    if re.match(r"\d*d\d", word):
        hint: str = Correction.of(f"to roll it, write /r {rest}", culprit.text, [f"/r {culprit.text}"])
    elif attack := re.fullmatch(r"(.+?) (?:attacks?|charges?|fights?) (.+)", rest, re.I):
        one, other = attack.groups()
        ways = f"to choose a pair write deploy {one} vs {other}, and for a spare flank {other} with {one}"
        hint = f"sub units pair off and fight at round; {ways}"
    elif re.search(rf"(?im)\b(?:macro|table)[ \t]+{re.escape(word)}\b", script):
        hint = Correction.of(f"a macro is called with a slash: write /{rest}", culprit.text, [f"/{culprit.text}"])
    elif joined := [verb for verb in first_words if len(verb) > 4 and word.startswith(verb)]:
        verb = max(joined, key=len)
        rest = culprit.text[len(verb) :]
        hint = did_you_mean(culprit.text, [f"{verb} {rest}" if len(rest) > 1 else verb])
    else:
        hint = likely_verb(word, first_words) or "help lists the statements; a macro is called with / before its name"
    return ScriptError(f'no statement starts with "{culprit.text}"', culprit, hint)


def likely_verb(word: str, known: Iterable[str], prefix: str = "") -> str:
    """Return a hint at the verb that a word is a typing slip for. A word that only looks alike gets none."""
    word, known = word.lower(), list(known)
    if "roll" in word and word not in ("rolll", "rroll", "rolls"):
        return "/roll is open, /gmroll is hidden, and /blindroll is hidden even from its roller"
    slips = [each for each in one_slip_from(word, known) if each[0] == word[0] or len(word) > 4]
    slips = slips or list(filter(None, [closest(word, known, 0.8)]))
    return did_you_mean(prefix + word, [prefix + each for each in slips])


def _misplaced(parse: Parse, vocabulary: Vocabulary, culprit: Span, before: str) -> ScriptError:
    """Return the error for a token that does not fit where it stands in a statement."""
    wanted = listed(_describe(parse.expected(), parse.grammar.spellings), "or")
    if not culprit.text or culprit.plain == ";":
        message = f"the statement stops where it needs {wanted}"
    else:
        message = f'expected {wanted}, but found "{culprit.text[:40].strip(chr(34))}"'
    innermost = re.split(r"[;{]|\b(?:as|when)\s[^:;{]{1,200}:", before.lower())[-1]
    first_words = re.findall(r"\w+", innermost)[:2]
    verbs = vocabulary.lookup(" ".join(first_words)) or vocabulary.lookup("".join(first_words[:1]))
    hint = _misspelled_verb(parse, verbs, first_words) or _likely_cause(parse, culprit, before)
    error = ScriptError(message, culprit, hint)
    error.notes += [f"for example: {verb.example.splitlines()[0]}" for verb in verbs]
    return error


def _misspelled_verb(parse: Parse, verbs: list[Description], first_words: list[str]) -> str:
    """Return a hint if a verb's second word is misspelled, and so was read as the start of a name."""
    seconds = [verb.words.split()[1] for verb in verbs if " " in verb.words]
    if len(first_words) < 2 or first_words[1] in seconds or "JOINS" not in parse.expected():
        return ""
    meant = closest(first_words[1], seconds, 0.7)
    return did_you_mean(" ".join(first_words), [f"{first_words[0]} {meant}"] if meant else [])


def _likely_cause(parse: Parse, culprit: Span, before: str) -> str:
    """Return a hint for a common slip, such as a missing colon or a name that needs quotes."""
    spellings = parse.grammar.spellings
    word, expected = culprit.plain.lower(), parse.expected()
    if share := re.search(r"([+-])\s*([\d.]+)\s*%\s*$", before + culprit.plain):
        sign, percent = share[1], share[2]
        return f"to change an attribute, write set NAME.men {sign}= {percent}%; in a sum, * (1 {sign} {percent}/100)"
    after_name = parse.last is not None and parse.last.type == "NAME"
    if word in ("led", "family") and ("COLON" in expected or "_COMMA" in expected):
        mark = "a comma between the items" if "_COMMA" in expected else "a colon before the items"
        return f'put {mark}; a name that holds "{word}" needs quotes'
    if word in RESERVED and (after_name or "NAME" in expected):
        return f'a name that holds "{word}" needs quotes, like "Men at Arms"'
    if word.startswith("'"):
        return 'use double quotes: "Two Kings"'
    if after_name and word in ("+", "-") and "COLON" in expected:
        return "put a colon after the name"
    if ("NAME" in expected and word[:1].isdigit()) or (after_name and word in tuple(".(&0123456789")):
        return 'a name with numbers or punctuation needs quotes, like "2nd Legion"'
    if re.search(r"@\w+ $", before) and word.isalpha() and word not in spellings.values():
        return 'a name of several words needs quotes after @, like @"Two Kings".men'
    if re.search(r"\d $", before) and re.fullmatch(r"\d{3}", word):
        return "write a number without spaces: 3000, 3,000 or 3k"
    return suggest(word, [spellings[name] for name in expected if name in spellings]) if word else ""


def _describe(expected: set[str], spellings: dict[str, str]) -> list[str]:
    """Return the expected terminals as words for an error message."""
    if "COMPARE" in expected or "ADD" in expected:
        # Naming every operator would bury the one thing that is missing.
        expected = expected - {"AND", "OR", "NOT", "IN", "LPAR"} - {n for n, s in spellings.items() if s == "**"}
    if "NAME" in expected or "NUMBER" in expected or "RAW" in expected:
        expected = expected - {"TEXT"}
    kinds = [kind for name, kind in _KINDS.items() if name in expected]
    words = sorted({f'"{spellings[name]}"' for name in expected - {END} if name in spellings})
    if "_END" in expected:
        words = [word for word in words if word != '"}"']
    return words + kinds or ["a word"]
