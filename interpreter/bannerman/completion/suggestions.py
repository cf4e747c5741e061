"""Completion, in two steps: the grammar says what kind of thing fits, and the game says which ones."""

from collections.abc import Callable
from itertools import chain

from msgspec import Struct

from bannerman.commands import house_rules
from bannerman.completion import candidates, references
from bannerman.completion.candidates import Candidates
from bannerman.dice.dialects import TITLES
from bannerman.engine import figures, tracked
from bannerman.engine.rulings import rulings_under
from bannerman.engine.state import GAME_MASTER
from bannerman.engine.verbs import Trait
from bannerman.evaluator import library, orders
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import all_macros, find_macro, usage_of
from bannerman.evaluator.scope import LISTS
from bannerman.language.expectation import Gap, gaps
from bannerman.language.functions import FUNCTIONS
from bannerman.language.source import is_data
from bannerman.render.formats import FORMATS, PNG
from bannerman.text.names import RESERVED, fold, split_number

_OPERATORS = ("and", "or", "not")
_LONG_FORMS = ("intelligence", "strength")
_KEYWORDS = {
    "adv": "Throw the d20 twice, and keep the higher",
    "aka": "Give the names used in chat",
    "and": "Add an ally, or another condition",
    "at": "Name the place",
    "battle": "At the end of each battle",
    "round": "Before each round",
    "week": "As each week turns",
    "engagement": "Before the first roll of each engagement",
    "rout": "After a sub unit has routed",
    "merge": "Before troops are merged into another army",
    "clear": "Empty the entered faces",
    "dis": "Throw the d20 twice, and keep the lower",
    "discord": "Give their Discord account",
    "else": "What to do otherwise",
    "from": "Take the troops out of a formation",
    "if": "Suppose some orders, or test a condition",
    "into": "Name where the troops go",
    "joins": "Name its army",
    "leaves": "End their part in the war",
    "not": "The opposite of a condition",
    "or": "Either condition will do",
    "plays": "Name their armies and units",
    "to": "Name the friend to reinforce",
    "vs": "Name the enemy",
    "with": "Name who does it",
}
"""What the words inside a statement are for. A word that is neither here nor the rulebook's is not offered."""
_KEYWORDS_AFTER = {"for": {"in": "Name what it visits"}, "announce": {"to": "Name the one player who is told"}}
"""The meanings that differ after a statement's first word."""
_COUNTED_IN = {
    "advance": {"weeks": "the campaign's time", "real days": "your own time"},
    "after": {"weeks": "the campaign's time", "moons": "four weeks each"},
    "deadline": dict.fromkeys(("hours", "days", "weeks", "minutes"), "of real time"),
    "bonus": {"rounds": "of its battle", "engagements": "of each sub unit"},
}


class Suggestion(Struct, frozen=True):
    text: str
    replaces: int
    """How many characters before the cursor it stands in for."""
    description: str


def complete(context: Interpreter, text: str, *, game_is_certain: bool = True) -> list[Suggestion]:
    """Return what could be typed next after `text`.

    Without `game_is_certain`, the game may have changed by the time the text is run, so an order takes any name.
    """
    if piece := references.at_the_end(context, text):
        begun, options = piece
        return [Suggestion(each, len(begun), what) for each, what in options if fold(each).startswith(fold(begun))]
    found: dict[str, Suggestion] = {}
    for gap in gaps(context.catalog.parser.grammar, text):
        for option, description in chain(
            references.of_an_event(context, text, gap.partial),
            references.locals_in(text) if gap.partial.startswith("@") else (),
            _options(context, gap, game_is_certain),
        ):
            if gap.may_become(option):
                option = _in_quotes(option) if gap.partial.startswith('"') else option
                found.setdefault(option, Suggestion(option, len(gap.partial), description))
    return list(found.values())


def _in_quotes(option: str) -> str:
    stem, number = split_number(option)
    return option if '"' in option else f'"{stem}"' + ("" if number is None else f".{number}")


def _options(context: Interpreter, gap: Gap, game_is_certain: bool) -> Candidates:
    """Offer what fits in one gap, whether or not it starts with what has been typed."""
    words, last_kind = gap.words, gap.tokens[-1][0] if gap.tokens else ""
    if gap.partial.startswith("@"):
        if "REFERENCE" in gap.terminals or "ROLL" in gap.terminals or last_kind == "ROLL":
            yield from references.references(context, gap.partial)
    elif gap.partial.startswith("."):
        if "ATTRIBUTE" in gap.terminals:
            yield from references.attributes(context, gap.names[-1], ".", settable=True)
    elif gap.starts_statement:
        yield from _statements(context, gap) if " " not in gap.partial else ()
    elif (name := _macro_called(gap)) and "to" in gap.keywords and "BARE" not in gap.terminals:
        yield from _joining_word(context, gap, name)
    else:
        finder = _FINDERS.get((words[0], words[-1])) or _FINDERS.get(("", words[-1])) if words else None
        yield from candidates.for_orders(context, gap, only_legal=game_is_certain) if "NAME" in gap.terminals else ()
        if "WORDS" in gap.terminals:
            yield from _after_a_count(context, gap)
        elif words[:1] == ["export"] and last_kind == "EXPORT":
            yield from ((name, "a format") for name in (*FORMATS, PNG))
        elif "BARE" in gap.terminals and not (finder and words[0] in ("odds", "set", "for")):
            yield from _values(context, gap)
        elif finder and gap.terminals & {"NAME", "PLAYER", "BARE", "KEY", "RAW", "WORD"}:
            yield from finder(context, gap)
        if " " not in gap.partial:
            yield from _keywords(context, gap)


def _statements(context: Interpreter, gap: Gap) -> Candidates:
    if question := orders.open_question(context):
        yield from ((answer, f"{question.army}'s answer") for answer in question.answers)
    for verb in candidates.verbs(context):
        if Trait.ANSWERS not in verb.traits:
            yield verb.words.split()[0], verb.summary
    if "WORD" in gap.terminals:
        yield from _macros(context, gap)
        yield from ((alias, verb.summary) for verb in context.catalog.verbs.values() for alias in verb.aliases)
    else:
        yield from ((f"/{name}", description) for name, description in _macros(context, gap))


def _macros(context: Interpreter, gap: Gap) -> Candidates:
    return ((macro.name, usage_of(context, macro)) for macro in all_macros(context))


def _variables(context: Interpreter, gap: Gap) -> Candidates:
    return ((name, "a variable") for name in context.scope.variable_names())


def _shareable(context: Interpreter, gap: Gap) -> Candidates:
    yield from ((name, "a tracked value") for name in tracked.names_for(context.draft))
    yield from chain(_variables(context, gap), _macros(context, gap))


def _macro_called(gap: Gap) -> str:
    """Return the name of the macro that the statement calls, if it is a call."""
    match gap.tokens:
        case [("SLASH" | "MACRO" | "M", _), ("WORD", name), *_] | [_, ("MACRO" | "M", _), ("WORD", name), *_]:
            return name
    return ""


def _joining_word(context: Interpreter, gap: Gap, name: str) -> Candidates:
    """Offer the word that stands before the macro's next parameter."""
    if not (macro := find_macro(context, name)):
        return
    depth = given = 0
    for kind, text in gap.tokens:
        depth += (text in ("(", "[")) - (text in (")", "]"))
        given += not depth and (kind == "_COMMA" or (kind != "WORD" and fold(text) in RESERVED - {"and", "in"}))
    for parameter in macro.parameters[given + 1 : given + 2]:
        yield from [(parameter.joining_word, usage_of(context, macro))] if parameter.joining_word else ()


def _keywords(context: Interpreter, gap: Gap) -> Candidates:
    """Offer the keywords that the grammar allows here and that make sense, each with its meaning."""
    words, first, vocabulary = gap.words, "".join(gap.words[:1]), context.catalog.vocabulary
    starts = [context.catalog.verbs[each.key] for each in vocabulary.lookup(first)]
    declares = len(words) == 1 and any(verb.run and verb.subject != "known" and ":" in verb.usage for verb in starts)
    takes_any_name = declares or words[-1:] in (["in"], ["at"], ["for"], ["player"])
    name = gap.names[-1] if gap.follows_a_name else ""
    if name and not (takes_any_name or name.startswith("@") or context.scope.thing_called(name)):
        return
    unwanted = set(_LONG_FORMS)
    if first == "deploy":
        unwanted.update(("and", "in", "at") if candidates.is_in_battle(context, gap) else ("to",))
    elif not gap.partial:
        unwanted.update(_OPERATORS)
    if any(Trait.ANSWERS in verb.traits for verb in starts):
        answers = question.answers if (question := orders.open_question(context)) else ()
        unwanted.update(word for word in gap.keywords if f"{first} {word}" not in answers)
    meanings = {**_KEYWORDS, **context.game.book.keywords, **_KEYWORDS_AFTER.get(first, {})}
    for word in (each for each in gap.keywords if each not in unwanted):
        verbs = vocabulary.lookup(f"{first} {word}".lstrip())
        if not verbs and words == ["odds"] and word != "if":
            verbs = vocabulary.lookup(word)
        if meaning := next((verb.summary for verb in verbs if verb.is_in(context.game.book.name)), meanings.get(word)):
            yield word, meaning


def _after_a_count(context: Interpreter, gap: Gap) -> Candidates:
    """Offer what a number may count: a unit of time, a kind of troops or a race."""
    if units := _COUNTED_IN.get("".join(gap.words[:1])):
        yield from units.items()
        return
    known = context.game.book.words(context.game.figures)
    yield from ((kind, "a kind of troops") for kind in known["troops"])
    for race in known.get("races", ()):
        yield race, "a race"
        yield from ((f"{race} {kind}", "a race and a kind") for kind in known["troops"] if " " in gap.partial)


def _values(context: Interpreter, gap: Gap) -> Candidates:
    """Offer what an attribute can be after `==`, names as a macro's argument, and otherwise lists and functions."""
    if len(gap.tokens) > 1 and gap.tokens[-1][0] == "COMPARE":
        name, _, attribute = gap.tokens[-2][1].rpartition(".")
        yield from references.values_of(context, attribute, name[1:])
    elif _macro_called(gap):
        yield from candidates.everything(context, gap)
    elif gap.partial:
        yield from LISTS.items()
        yield from ((f"{name}(", usage) for name, usage in _macros(context, gap))
        yield from ((f"{name}(", f"{each.usage}: {each.summary}") for name, each in FUNCTIONS.items())


def _set(context: Interpreter, gap: Gap) -> Candidates:
    attributes = [text[1:] for kind, text in gap.tokens if kind == "ATTRIBUTE"]
    if attributes:
        return references.values_of(context, attributes[0], gap.names[0])
    return candidates.everything(context, gap)


def _rules(context: Interpreter, gap: Gap) -> Candidates:
    """Offer the names of figures and rulings after `rule`, or the values that a figure can have."""
    book, cells = context.game.book, house_rules.cells_in_force(context)
    keys = [fold(text) for kind, text in gap.tokens if kind == "KEY"]
    row = keys[0] + "." if any(kind == "COLON" for kind, _ in gap.tokens) else ""
    if "KEY" in gap.terminals:
        for name, value in cells.items():
            if name.startswith(row) and (cell := figures.cell_at(book.figures_type, name)):
                yield name.removeprefix(row), f"{value}: {cell.meaning}"
        if not keys:
            yield from ((name, ruling.text) for name, ruling in rulings_under(book, context.game.figures).items())
    elif (row or gap.tokens[-1][0] != "KEY") and (cell := figures.cell_at(book.figures_type, row + keys[-1])):
        now = cells.get(row + keys[-1])
        yield from ((value, "in force" if value == now else cell.meaning) for value in cell.options or [now] if value)


def _rulebooks(context: Interpreter, gap: Gap) -> Candidates:
    yield from ((name, book.title) for name, book in context.catalog.books.items())
    yield from ((name, "A rulebook of the library") for name in library.rulebooks(context.catalog))


def _files(context: Interpreter, gap: Gap) -> Candidates:
    if gap.words == ["import"] and not gap.partial.startswith('"'):
        yield from ((name, library.summary(name)) for name in library.names())
    if context.speaker is not GAME_MASTER or context.options.front_end.is_shared:
        return
    folder = "".join(gap.partial.strip('"').rpartition("/")[:2])
    try:
        paths = sorted((context.options.front_end.folder / folder).iterdir())
    except (OSError, ValueError):
        return
    for path in paths:
        written = folder + path.name
        if path.name.startswith(".") or '"' in written or not written.isprintable():
            continue
        if path.is_dir():
            yield f'"{written}/', "a folder"
        elif path.suffix == ".war" or is_data(path) or gap.words == ["export"]:
            yield f'"{written}"', "a file"


def _topics(context: Interpreter, gap: Gap) -> Candidates:
    yield from ((verb.words, verb.summary) for verb in candidates.verbs(context))
    yield from ((macro.name, library.comment_on(macro)) for _, macro in library.macros(context.catalog))
    yield from ((name, library.summary(name)) for name in library.names())


_FINDERS: dict[tuple[str, str], Callable[[Interpreter, Gap], Candidates]] = {
    **{("deploy", word): candidates.armies_to_deploy for word in ("deploy", "vs", "and")},
    ("odds", "vs"): lambda context, gap: candidates.armies(context, gap) if gap.pieces[1].is_name else iter(()),
    **dict.fromkeys(
        [("odds", "odds"), ("odds", "and"), ("", "joins"), ("orders", "orders"), ("advise", "advise")],
        candidates.armies,
    ),
    **dict.fromkeys([("for", "in"), ("unit", "from"), ("bonus", "bonus")], candidates.formations),
    **dict.fromkeys([("", "by"), ("", "rider")], candidates.commanders),
    ("", "in"): lambda context, gap: candidates.book_words(context, "terrains"),
    ("race", "race"): lambda context, gap: candidates.book_words(context, "races"),
    **dict.fromkeys(
        [("as", "as"), ("player", "player"), ("delegate", "to"), ("announce", "to")], candidates.player_names
    ),
    **dict.fromkeys([("player", "plays"), ("delegate", "delegate"), ("cancel", "cancel")], candidates.whole_formations),
    ("let", "let"): _variables,
    ("allow", "allow"): lambda context, gap: chain(_variables(context, gap), _macros(context, gap)),
    **dict.fromkeys([(word, word) for word in ("status", "release", "rename", "disband")], candidates.everything),
    ("track", "for"): lambda context, gap: ((word, f"Each {each} has it") for word, each in tracked.EACH.items()),
    ("share", "share"): _shareable,
    ("execute", "execute"): candidates.commanders,
    ("battle", "battle"): candidates.open_battles,
    ("rules", "rules"): _rulebooks,
    ("dialect", "dialect"): lambda context, gap: ((name, f"as {title} reads dice") for name, title in TITLES.items()),
    ("rule", "rule"): _rules,
    ("set", "set"): _set,
    ("help", "help"): _topics,
    **{(word, word): _macros for word in ("macro", "m")},
    **{(word, word): _files for word in ("import", "save", "export")},
}
"""For statements that are not orders: by the first keyword, or any, and the last."""
