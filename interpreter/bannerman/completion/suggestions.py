"""Completion, in two steps: the grammar says what kind of thing fits, and the game says which ones."""

import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from bannerman.commands.house_rules import cells_in_force
from bannerman.commands.macros import signature
from bannerman.completion import candidates
from bannerman.completion.candidates import Finder, Options
from bannerman.dice.dialects import TITLES
from bannerman.engine import books, figures
from bannerman.engine.attributes import COMMANDER_ATTRIBUTES, COMMANDER_STATUSES
from bannerman.engine.game import Selection
from bannerman.engine.rulings import FIELD_RULINGS
from bannerman.engine.state import Commander
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import all_macros
from bannerman.evaluator.scope import GAME_REFERENCES
from bannerman.language.expectation import Gap, gaps
from bannerman.language.vocabulary import KEYWORDS, VERBS, Trait, Verb, lookup
from bannerman.refusal import Refusal
from bannerman.storage.tables import shelf
from bannerman.text.names import fold, split_number, typed

_ONLY_IN = {"led": "commander", "family": "commander", "level": "race", "in": "race", "duel": "duel", "clash": "clash"}
_ANSWERS = ("use", "flee", "pass")
_OPERATORS = ("and", "or", "not")


class Suggestion(Struct, frozen=True):
    text: str
    replaces: int
    """How many characters before the cursor it stands in for."""
    description: str


def suggest(run: Interpreter, text: str, formats: Iterable[str] = ()) -> list[Suggestion]:
    """What could be typed next after `text`. `formats` are those that `export` can write."""
    found: dict[str, Suggestion] = {}
    for gap in gaps(text):
        typed_so_far = fold(gap.partial.replace('"', "")) + (" " if gap.partial.endswith(" ") else "")
        for option, description in _options(run, gap, formats):
            if fold(option.replace('"', "")).startswith(typed_so_far):
                option = _in_quotes(option) if gap.partial.startswith('"') else option
                found.setdefault(option, Suggestion(option, len(gap.partial), description))
    return list(found.values())


def _in_quotes(option: str) -> str:
    stem, number = split_number(option)
    return option if '"' in option else f'"{stem}"' + ("" if number is None else f".{number}")


def _options(run: Interpreter, gap: Gap, formats: Iterable[str]) -> Options:
    words, last_kind = gap.words, gap.tokens[-1][0] if gap.tokens else ""
    if gap.partial.startswith("@"):
        if "REFERENCE" in gap.terminals or "ROLL" in gap.terminals or last_kind == "ROLL":
            yield from _references(run, gap.partial)
    elif gap.partial.startswith("."):
        yield from _attributes(run, gap.names[-1], ".", settable=True) if "ATTRIBUTE" in gap.terminals else ()
    elif gap.starts_statement:
        yield from _statements(run, gap) if " " not in gap.partial else ()
    else:
        finder = _FINDERS.get((words[0], words[-1])) or _FINDERS.get(("", words[-1])) if words else None
        if gap.follows_a_name and words[:1] == ["tactic"]:
            yield from (candidates.book_words("tactics")(run, gap) if _exists(run, gap) and len(gap.names) == 1 else ())
        elif "WORDS" in gap.terminals:
            yield from _after_a_count(run, gap)
        elif words[:1] == ["export"] and last_kind == "EXPORT":
            yield from ((name, "a format") for name in formats)
        elif "BARE" in gap.terminals and not (finder and words[0] in ("odds", "set")):
            yield from _values(run, gap)
        elif finder and gap.terminals & {"NAME", "BARE", "KEY", "RAW", "WORD"}:
            yield from finder(run, gap)
        if " " not in gap.partial:
            yield from _keywords(run, gap)


def _in_force(run: Interpreter, verb: Verb) -> bool:
    paused = run.state.now.question and Trait.WHILE_PAUSED not in verb.traits
    return verb.book in ("", run.game.book.name) and not paused


def _statements(run: Interpreter, gap: Gap) -> Options:
    question = run.state.now.question
    yield from ((answer, f"{question.army}'s answer") for answer in question.answers) if question else ()
    for verb in VERBS.values():
        if verb.words and _in_force(run, verb) and verb.key not in _ANSWERS:
            yield verb.words.split()[0], verb.summary
    if "WORD" in gap.terminals:
        yield from _macros(run, gap)
        yield from ((alias, verb.summary) for verb in VERBS.values() for alias in verb.aliases)
    else:
        yield from ((f"/{name}", description) for name, description in _macros(run, gap))


def _macros(run: Interpreter, gap: Gap) -> Options:
    return ((macro.name, signature(macro)) for macro in all_macros(run.state))


def _exists(run: Interpreter, gap: Gap) -> bool:
    return gap.names[-1].startswith("@") or run.scope.thing_called(gap.names[-1]) is not None


def _keywords(run: Interpreter, gap: Gap) -> Options:
    words, question = gap.words, run.state.now.question
    declares = words in (["army"], ["unit"], ["dragon"], ["commander"], ["race"]) or words[-1:] in (
        ["in"],
        ["at"],
        ["for"],
    )
    if gap.follows_a_name and not declares and not _exists(run, gap):
        return
    in_battle = run.game.open_battle is not None
    for word in gap.keywords:
        owner = VERBS.get(_ONLY_IN.get(word, "")) if words[:1] != ["for"] else None
        unwanted = (
            (owner is not None and owner.book != run.game.book.name)
            or (word in _OPERATORS and words[:1] != ["deploy"] and not gap.partial)
            or (words[:1] == ["deploy"] and word in (("and", "in", "at") if in_battle else ("to",)))
            or (words == ["use"] and not (question and f"use {word}" in question.answers))
            or word in ("intelligence", "strength")
        )
        if not unwanted:
            verbs = lookup(" ".join([*words[:1], word])) or (lookup(word) if word in ("duel", "clash") else [])
            yield word, verbs[0].summary if verbs else KEYWORDS.get(word, "")


def _after_a_count(run: Interpreter, gap: Gap) -> Options:
    if gap.words[:1] == ["advance"]:
        yield from (("weeks", "the campaign's time"), ("real days", "your own time"))
        return
    known = run.game.book.words(run.game.figures)
    yield from ((kind, "a kind of troops") for kind in known["troops"])
    for race in known.get("races", ()):
        yield race, "a race"
        yield from ((f"{race} {kind}", "a race and a kind") for kind in known["troops"] if " " in gap.partial)


def _values(run: Interpreter, gap: Gap) -> Options:
    """After `@X.status ==` its possible values; as a macro's argument, the formations."""
    if len(gap.tokens) > 1 and gap.tokens[-1][0] == "COMPARE":
        yield from _values_of(run, gap.tokens[-2][1].rpartition(".")[2], gap.tokens[-2][1].rpartition(".")[0][1:])
    elif (gap.tokens[0][0] == "SLASH" and not gap.words) or gap.words[:1] in (["macro"], ["m"]):
        yield from candidates.formations(run, gap)


def _values_of(run: Interpreter, attribute: str, name: str) -> Options:
    of_a_commander = isinstance(run.scope.thing_called(name.strip('"')), Commander)
    values = {
        "status": COMMANDER_STATUSES if of_a_commander else run.game.book.statuses,
        "fatigue": run.game.book.words(run.game.figures).get("fatigues", ()),
        "winner": ("none", "draw"),
        **dict.fromkeys(["defeated", "retreated", "military"], ("true", "false")),
    }
    return ((value, f"a value of {attribute}") for value in values.get(attribute.lower(), ()))


def _set(run: Interpreter, gap: Gap) -> Options:
    attributes = [text[1:] for kind, text in gap.tokens if kind == "ATTRIBUTE"]
    if attributes:
        return _values_of(run, attributes[0], gap.names[0])
    return candidates.everything(run, gap)


def _references(run: Interpreter, partial: str) -> Options:
    found = re.fullmatch(r'@("[^"]+"|[^."\s]+)(\.\d+)?\.[^.\s]*', partial)
    if not found:
        yield from ((f"@{name}", "a variable") for name in sorted(shelf(run.state.variables).load_all()))
        yield from (
            (f"@{head}.{name}", meaning) for head, names in GAME_REFERENCES.items() for name, meaning in names.items()
        )
        yield "@last", "The last roll's total"
        for _, named in sorted(shelf(run.state.names).load_all().items()):
            written = typed(named.name)
            yield (
                f'@"{named.name}".' if re.search(r'[\s"]', written) else f"@{written}.",
                f"{named.kind}: then an attribute",
            )
        return
    head, number = found[1], found[2] or ""
    yield from ((f"@{head}.{name}", meaning) for name, meaning in GAME_REFERENCES.get(fold(head), {}).items())
    yield from _attributes(run, head.strip('"') + number, f"@{head}{number}.")
    if not number and isinstance(thing := run.scope.thing_called(head.strip('"')), Selection) and len(thing.units) > 1:
        for key, member in thing.formation.numbered.items():
            yield f"@{head}.{key}.", candidates.describe(run, run.state.units[member])


def _attributes(run: Interpreter, name: str, prefix: str, *, settable: bool = False) -> Options:
    thing = run.scope.thing_called(name)
    if isinstance(thing, Commander):
        yield from ((prefix + key, f"the commander's {meaning}") for key, meaning in COMMANDER_ATTRIBUTES.items())
    elif thing:
        for key, attribute in run.game.book.attributes.items():
            try:
                attribute.read(run.game, thing)
            except Refusal:
                continue
            if attribute.write or not settable:
                yield prefix + key, attribute.meaning


def _rules(run: Interpreter, gap: Gap) -> Options:
    book, cells = run.game.book, cells_in_force(run)
    keys = [fold(text) for kind, text in gap.tokens if kind == "KEY"]
    row = keys[0] + "." if any(kind == "COLON" for kind, _ in gap.tokens) else ""
    if "KEY" in gap.terminals:
        for name, value in cells.items():
            if name.startswith(row) and (cell := figures.cell_at(book.figures_type, name)):
                yield name.removeprefix(row), f"{value}: {cell.meaning}"
        if not keys:
            yield from ((name, ruling.text) for name, ruling in {**FIELD_RULINGS, **book.rulings}.items())
    elif (row or gap.tokens[-1][0] != "KEY") and (cell := figures.cell_at(book.figures_type, row + keys[-1])):
        now = cells.get(row + keys[-1])
        yield from ((value, "in force" if value == now else cell.meaning) for value in cell.options or [now] if value)


def _files(run: Interpreter, gap: Gap) -> Options:
    importing = gap.words == ["import"]
    if importing and not gap.partial.startswith('"'):
        yield from ((name, "from the library") for name in library.names())
    folder = gap.partial.strip('"').rpartition("/")
    try:
        paths = sorted(Path(folder[0] + folder[1]).iterdir())
    except (OSError, ValueError):
        return
    for path in paths:
        written = folder[0] + folder[1] + path.name
        if path.name.startswith(".") or '"' in written or not written.isprintable():
            continue
        if path.is_dir():
            yield f'"{written}/', "a folder"
        elif path.suffix == ".war" or gap.words == ["export"]:
            yield f'"{written}"', "a file"


def _topics(run: Interpreter, gap: Gap) -> Options:
    yield from (
        (verb.words, verb.summary) for verb in VERBS.values() if verb.words and verb.book in ("", run.game.book.name)
    )
    yield from ((macro.name, library.comment_on(macro)) for _, macro in library.macros())


_FINDERS: dict[tuple[str, str], Finder] = {
    **candidates.FINDERS,
    ("rules", "rules"): lambda run, gap: ((name, books.load(name).title) for name in books.names()),
    ("dialect", "dialect"): lambda run, gap: ((name, f"as {title} reads dice") for name, title in TITLES.items()),
    ("rule", "rule"): _rules,
    ("set", "set"): _set,
    ("help", "help"): _topics,
    ("macro", "macro"): _macros,
    ("m", "m"): _macros,
    **{(word, word): _files for word in ("import", "save", "export")},
}
