"""Reading dice modifiers such as `kh3` and `r<2` as Foundry, Roll20 or Avrae does."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypeAlias

from msgspec import Struct, structs

from bannerman.dice.operations import THROWS_MORE, Action, Operation, Selector
from bannerman.language import expressions as ast
from bannerman.language.errors import ScriptError
from bannerman.language.keywords import MODIFIERS, TOTAL_MODIFIERS, any_of
from bannerman.language.source import Span
from bannerman.values.value import Number

Written: TypeAlias = Number | ast.Node
Meaning: TypeAlias = tuple[Operation[Written], ...]

TITLES = {"foundry": "Foundry", "roll20": "Roll20", "avrae": "Avrae"}


class Clause(Struct, frozen=True):
    """One modifier: `r2<3` is the word `r`, the amount 2, and a comparison with the target 3."""

    span: Span
    word: str
    amount: Written | None = None
    comparison: str = ""
    target: Written = 0


_ONES, _TOP = Selector[Written]("==", 1), Selector[Written]("top", 0)
_RANKED = {
    "k": (Action.KEEP, "highest"),
    "kh": (Action.KEEP, "highest"),
    "kl": (Action.KEEP, "lowest"),
    "d": (Action.DROP, "lowest"),
    "dl": (Action.DROP, "lowest"),
    "dh": (Action.DROP, "highest"),
}
_FOUNDRY = {
    "r": (Action.REROLL_ONCE, _ONES),
    "rr": (Action.REROLL, _ONES),
    "x": (Action.EXPLODE, _TOP),
    "xo": (Action.EXPLODE_ONCE, _TOP),
    "cs": (Action.COUNT, _TOP),
    "cf": (Action.COUNT_FAILURES, _ONES),
    "df": (Action.DEDUCT, None),
    "sf": (Action.SUBTRACT, None),
    "ms": (Action.MARGIN, None),
}
_ROLL20 = {
    "r": (Action.REROLL, _ONES),
    "ro": (Action.REROLL_ONCE, _ONES),
    "!": (Action.EXPLODE, _TOP),
    "!!": (Action.COMPOUND, _TOP),
    "!p": (Action.PENETRATE, _TOP),
    "": (Action.COUNT, None),
    "f": (Action.TAKE_OFF, None),
    "cs": (Action.HIGHLIGHT, _TOP),
    "cf": (Action.HIGHLIGHT, _ONES),
}
_SORTS = {"s": Action.SORT_UP, "sa": Action.SORT_UP, "sd": Action.SORT_DOWN}
_AVRAE = {
    "k": Action.KEEP,
    "p": Action.DROP,
    "ro": Action.REROLL_ONCE,
    "rr": Action.REROLL,
    "ra": Action.ADD_ONE,
    "e": Action.EXPLODE,
}
_AVRAE_RANKED = [word + end for word in ("k", "p", "ro", "ra") for end in "hl"]
_NEVER_COMPARE = {*TOTAL_MODIFIERS, *_SORTS, *_AVRAE_RANKED}
_WORDS = sorted(MODIFIERS, key=lambda word: (-len(word), word))
_NEXT_WORD = re.compile(f"{any_of(MODIFIERS)}(?={any_of(MODIFIERS)}*$)")
_LONGEST_RUN = 16


def _meaning(action: Action, selector: Selector[Written] | None, cap: Written | None = None) -> Meaning:
    return (Operation(action, (selector,) if selector else (), cap),)


def _selector(clause: Clause, default: Selector[Written] | None) -> Selector[Written] | None:
    if clause.comparison:
        return Selector(clause.comparison, clause.target)
    return default if clause.amount is None else Selector("==", clause.amount)


def _ranked(action: Action, end: str, clause: Clause) -> Meaning:
    return () if clause.comparison else _meaning(action, Selector(end, 1 if clause.amount is None else clause.amount))


def _clamp(clause: Clause) -> Meaning:
    if clause.amount is None:
        return ()
    action, beyond = (Action.AT_LEAST, "<") if clause.word.startswith("mi") else (Action.AT_MOST, ">")
    return _meaning(Action.COUNT_AS if clause.word in ("min", "max") else action, Selector(beyond, clause.amount))


def _foundry(clause: Clause) -> Meaning:
    word = clause.word
    if word in _RANKED:
        return _ranked(*_RANKED[word], clause)
    if word in ("min", "max"):
        return _clamp(clause)
    if word in ("even", "odd") and clause.amount is None:
        return _meaning(Action.COUNT, Selector("parity", int(word == "odd")))
    if word not in _FOUNDRY:
        return ()
    action, default = _FOUNDRY[word]
    cap, selector = clause.amount if clause.comparison else None, _selector(clause, default)
    if (cap is not None and action not in THROWS_MORE) or (action is Action.MARGIN and not selector):
        return ()
    return _meaning(action, selector, cap)


def _roll20(clause: Clause) -> Meaning:
    word = clause.word
    if word in _RANKED:
        return _ranked(*_RANKED[word], clause)
    if word in _SORTS and clause.amount is None:
        return _meaning(_SORTS[word], None)
    if word not in _ROLL20:
        return ()
    if clause.comparison and clause.amount is not None:
        count = Clause(clause.span, "", None, clause.comparison, clause.target)
        return _roll20(structs.replace(clause, comparison="")) + _roll20(count)
    inclusive = {"<": "<=", ">": ">="}.get(clause.comparison, clause.comparison)
    action, default = _ROLL20[word]
    selector = _selector(structs.replace(clause, comparison=inclusive), default)
    return _meaning(action, selector) if selector else ()


def _avrae(clause: Clause) -> Meaning:
    word = clause.word
    if word in ("mi", "ma"):
        return _clamp(clause)
    if word in _AVRAE_RANKED:
        return _ranked(_AVRAE[word[:-1]], "highest" if word[-1] == "h" else "lowest", clause)
    selector = _selector(clause, None)
    if word not in _AVRAE or not selector or (clause.comparison and clause.amount is not None):
        return ()
    return _meaning(_AVRAE[word], selector)


_READERS: dict[str, Callable[[Clause], Meaning]] = {"foundry": _foundry, "roll20": _roll20, "avrae": _avrae}


class ParsedModifiers(Struct, frozen=True):
    operations: Meaning
    dialects: tuple[str, ...]
    """Whose readings were used, where another dialect would have read it otherwise."""
    constant: bool


@lru_cache(maxsize=1024)
def read_modifiers(modifiers: tuple[ast.Modifier, ...], dialect: str) -> ParsedModifiers:
    """Return the operations that modifiers stand for. Another dialect's spelling is taken if it has one meaning."""
    operations: list[Operation[Written]] = []
    disputed: list[str] = []
    borrowed = False
    for clause in _clauses(modifiers):
        meanings = {name: meaning for name, reader in _READERS.items() if (meaning := reader(clause))}
        # In Avrae a bare comparison is no modifier, but it is still a second reading.
        differ = len(set(meanings.values())) > 1 or not clause.word
        if not meanings:
            raise _unknown(clause.span)
        if differ and dialect not in meanings:
            raise _ambiguous(clause, meanings, dialect)
        reader = dialect if dialect in meanings else next(iter(meanings))
        if differ or reader != dialect:
            disputed.append(reader)
        borrowed |= reader != dialect
        operations += meanings[reader]
    # Avrae's uniting of neighbours would change what another dialect's spelling means.
    arranged = _arrange(operations, "foundry" if borrowed and dialect == "avrae" else dialect)
    if arranged != _arrange(operations, "foundry") or arranged != _arrange(operations, "roll20"):
        disputed.append(dialect)
    _check_failures(arranged, modifiers[-1].span)
    amounts = [amount for op in arranged for amount in (op.cap, *(each.amount for each in op.selectors))]
    constant = not any(isinstance(amount, ast.Node) for amount in amounts)
    return ParsedModifiers(arranged, tuple(dict.fromkeys(disputed)), constant)


def _clauses(modifiers: tuple[ast.Modifier, ...]) -> list[Clause]:
    clauses: list[Clause] = []
    for piece in modifiers:
        amount = piece.amount.value if isinstance(piece.amount, ast.Number) else piece.amount
        if piece.letters:
            *leading, last = _split(piece)
            clauses += [*(Clause(piece.span, word) for word in leading), Clause(piece.span, last, amount)]
            continue
        assert amount is not None
        if clauses and _takes_comparison(before := clauses[-1]):
            span = Span(piece.span.source, before.span.start, piece.span.end)
            clauses[-1] = Clause(span, before.word, before.amount, piece.comparison, amount)
        else:
            clauses.append(Clause(piece.span, "", None, piece.comparison, amount))
    return clauses


def _takes_comparison(clause: Clause) -> bool:
    counted_keep = clause.word in ("k", "p") and clause.amount is not None
    return not (clause.comparison or counted_keep or clause.word in _NEVER_COMPARE)


def _split(piece: ast.Modifier) -> Iterator[str]:
    position = 0
    while position < len(piece.letters):
        word = _NEXT_WORD.match(piece.letters, position) if len(piece.letters) <= _LONGEST_RUN else None
        if not word:
            raise _unknown(piece.span)
        position = word.end()
        yield word[0]


def _arrange(operations: list[Operation[Written]], dialect: str) -> Meaning:
    """Put operations in the dialect's order. Roll20 rerolls and keeps first; it and Avrae unite like neighbours."""
    if dialect == "foundry":
        return tuple(operations)
    uniting = set(_AVRAE.values())
    if dialect == "roll20":
        uniting = {Action.REROLL, Action.REROLL_ONCE}
        keeps = (Action.KEEP, Action.DROP)
        operations = sorted(operations, key=lambda op: (op.action not in THROWS_MORE, op.action not in keeps))
    united: list[Operation[Written]] = []
    for operation in operations:
        if united and operation.action in uniting and united[-1].action is operation.action:
            united[-1] = structs.replace(united[-1], selectors=united[-1].selectors + operation.selectors)
        else:
            united.append(operation)
    return tuple(united)


def _check_failures(operations: Meaning, span: Span) -> None:
    """Refuse failures that are to come off a count of successes, if nothing has been counted."""
    counted = False
    for operation in operations:
        counted |= operation.action in (Action.COUNT, Action.COUNT_FAILURES)
        bare = operation.action in (Action.DEDUCT, Action.SUBTRACT) and not operation.selectors
        if not counted and (bare or operation.action is Action.TAKE_OFF):
            hint = "count first: 3d6cs>=5df=1 in Foundry, 3d6>5f1 in Roll20"
            raise ScriptError("these failures have no count of successes to come off", span, hint)


def _unknown(span: Span) -> ScriptError:
    hint = "some that there are: kh3, kl1, r1, rr<3, x, min2, cs>=5; put a space before a label"
    return ScriptError(f'"{span.text[:40]}" is not a dice modifier', span, hint)


def _ambiguous(clause: Clause, meanings: dict[str, Meaning], dialect: str) -> ScriptError:
    written = clause.span.text
    error = ScriptError(f'"{written}" is not {TITLES[dialect]} notation, and the others disagree on it', clause.span)
    for name, meaning in meanings.items():
        spelling = _spell(meaning, clause, dialect)
        how = f"write {spelling}, or say dialect {name}" if spelling else f"say dialect {name}"
        error.notes.append(f"in {TITLES[name]} it {_describe(meaning[0])}: {how}")
    if not clause.word:
        error.notes.append(f"in Avrae it compares the total: put a space before {written}")
    return error


def _describe(operation: Operation[Written]) -> str:
    selector = operation.selectors[0]
    amount = selector.amount.span.text if isinstance(selector.amount, ast.Node) else selector.amount
    which = {"top": "the top face", "==": f"faces of {amount}"}.get(selector.kind)
    return f"{operation.action.value} {which or f'faces {selector.kind} {amount}'}"


def _spell(meaning: Meaning, clause: Clause, dialect: str) -> str | None:
    """Return how a dialect writes a meaning, or None if it cannot."""
    selector = meaning[0].selectors[0]
    if isinstance(selector.amount, ast.Node):
        return None
    for word in reversed(_WORDS):
        if _READERS[dialect](Clause(clause.span, word, None, selector.kind, selector.amount)) == meaning:
            return f"{word}{selector.kind.replace('==', '')}{selector.amount}"
    return None
