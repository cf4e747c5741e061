"""The Lark parsers, and stepping through a text with one."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Self

import lark
from lark import Lark, Token, Tree
from lark.lexer import PatternRE, PatternStr, TerminalDef
from lark.parsers.lalr_analysis import Shift
from platformdirs import user_cache_path

from bannerman import limits
from bannerman.language.errors import ScriptError
from bannerman.language.keywords import TERMINALS
from bannerman.language.source import Source, Span

_BOUNDARY = r"(?![\w'])"
_KEYWORD_PRIORITY = 3
_OPENS, _CLOSES = frozenset(["(", "{", "[["]), frozenset([")", "}", "]", "]]"])
_SQUARE = ("_OPEN", "_INDEX")
_LIST_GOES_ON = re.compile(r"(?:\s|#[^\n]*+)*+(?=[\],]|(?:for|if)\b|\Z)", re.I)
# Runs such as `- - - 1` and `not not x` nest without brackets, and show as a deep stack.
_DEEPEST_STACK = 10 * limits.NESTING
_compiled = cache(re.compile)
END = "$END"
STARTS_A_STATEMENT = "ARMY"
"""Where this terminal may come, so may the first word of any statement."""


def _make_keyword(terminal: TerminalDef) -> None:
    """Make a quoted word of the grammar ignore letter case, end at a word boundary and outrank names."""
    if isinstance(terminal.pattern, PatternStr) and terminal.pattern.value.isalpha():
        terminal.pattern = PatternRE(terminal.pattern.value + _BOUNDARY, flags=("i",))
        terminal.priority = _KEYWORD_PRIORITY


def _may_start_with(terminal: TerminalDef, first: str) -> bool:
    """Return False for a keyword that starts with another ASCII letter. Any other terminal has to be tried."""
    word = terminal.pattern.value.removesuffix(_BOUNDARY)
    return not (first and word.isalpha()) or word[0].lower() == first.lower()


def grammar_folder() -> Path:
    return Path(import_module("bannerman.grammar").__path__[0])


class Grammar:
    """A file of grammar/, with any files that extend it. It is loaded when first used."""

    def __init__(self, start: str, *extensions: Path) -> None:
        self._start = start
        self._extensions = extensions
        self.terminals_at = cache(self._terminals_at)

    @cached_property
    def lark(self) -> Lark:
        folder = grammar_folder()
        files = (folder / f"{self._start}.lark", folder / "common.lark", *self._extensions)
        # Lark's own cache would unpickle a file from the shared temporary folder.
        kept = user_cache_path("bannerman")
        with suppress(OSError):
            kept.mkdir(mode=0o700, parents=True, exist_ok=True)
        return Lark(
            "\n".join([*(path.read_text("utf-8") for path in files), TERMINALS]),
            start=self._start,
            parser="lalr",
            # `Parse` finds the tokens itself, and this lexer is the cheapest to load.
            lexer="basic",
            propagate_positions=True,
            edit_terminals=_make_keyword,
            # Lark fails on a path that is not UTF-8.
            cache=str(kept).isprintable() and str(kept / f"{self._start}-{lark.__version__}.lalr"),
        )

    def _terminals_at(self, state: int, first: str) -> list[tuple[str, re.Pattern[str]]]:
        """List the terminals to try in a state of the parser, in Lark's order, where the text starts with `first`.

        Lark's own lexer compiles all the terminals of each state again, which is a tenth of a short run.
        """
        accepted = {*self._states[state], *self.lark.lexer_conf.ignore}
        terminals = [each for each in self.lark.terminals if each.name in accepted and _may_start_with(each, first)]
        terminals.sort(key=lambda each: (-each.priority, -each.pattern.max_width, -len(each.pattern.value), each.name))
        return [(each.name, _compiled(each.pattern.to_regexp())) for each in terminals]

    @cached_property
    def _states(self) -> Any:
        return self.lark.parse_interactive("").parser_state.parse_conf.states

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Return the text of each keyword and punctuation mark, by the name of its terminal."""
        fixed = {"_VS": "vs", "_ELSE": "else", "_COMMA": ",", "_DEFINE": "macro"}
        for terminal in self.lark.terminals:
            pattern = terminal.pattern
            if isinstance(pattern, PatternStr) or re.fullmatch(rf"\w+{re.escape(_BOUNDARY)}", pattern.value):
                fixed[terminal.name] = pattern.value.removesuffix(_BOUNDARY)
        return fixed


class Parse:
    """One pass of a parser over a source. It stops at the first thing that does not fit."""

    def __init__(self, grammar: Grammar, source: Source) -> None:
        self.grammar = grammar
        self.source = source
        self.last: Token | None = None
        self.stopped_at: int | None = None
        self.open_brackets: list[Token] = []
        self._interactive = grammar.lark.parse_interactive(source.plain)
        self._state: Any = self._interactive.parser_state
        self._position = 0

    def tokens(self) -> Iterator[Token]:
        """Parse the source, yielding each token just before it is fed. The caller may change the token's type."""
        while token := self._next_token():
            if token == "\n" and self._is_inside_a_list(token):
                continue
            yield token
            if not self.feed(token):
                self.stopped_at = token.start_pos
                return

    def _next_token(self) -> Token | None:
        """Read past spaces and comments to a token that may come here. If there is none, the parse stops."""
        text, grammar = self.source.plain, self.grammar
        while (start := self._position) < len(text):
            first = text[start]
            for name, pattern in grammar.terminals_at(self._state.position, first if first.isascii() else ""):
                if found := pattern.match(text, start):
                    self._position = found.end()
                    if name in grammar.lark.lexer_conf.ignore:
                        break
                    return Token(name, found[0], start, end_pos=self._position)
            else:
                self.stopped_at = start
                break
        return None

    @property
    def open_list(self) -> Token | None:
        """Return the innermost open bracket, if it is a square one."""
        return next((each for each in self.open_brackets[-1:] if each.type in _SQUARE), None)

    def _is_inside_a_list(self, line_end: Token) -> bool:
        """Skip a line end inside a list, if a comma, a closing bracket, `for` or `if` comes next.

        Any other line end finishes the statement, so that a missing comma cannot join two items into a sum.
        """
        if self.open_list and (gap := _LIST_GOES_ON.match(self.source.plain, line_end.end_pos or 0)):
            self.skip_to(gap.end())
            return True
        return False

    def feed(self, token: Token) -> bool:
        """Give the token to the parser if it fits, and return whether it did."""
        if not self.fits(token.type):
            return False
        self._state.feed_token(token)
        self.last = token
        self._guard_depth(token)
        return True

    def skip_to(self, offset: int) -> None:
        """Read the next token from this offset."""
        self._position = offset

    def read(self) -> Self:
        for _ in self.tokens():
            pass
        return self

    @property
    def complete(self) -> bool:
        return self.fits(END)

    def tree(self) -> Tree[Token]:
        tree: Tree[Token] = self._interactive.feed_eof(self.last)  # type: ignore[no-untyped-call]
        return tree

    def expected(self) -> set[str]:
        """Return the names of the terminals that could come next."""
        row = self._state.parse_conf.states[self._state.position]
        return {name for name in row if name.isupper() and self.fits(name)}

    def span(self, token: Token) -> Span:
        return Span(self.source, token.start_pos or 0, token.end_pos or 0)

    def fits(self, terminal: str) -> bool:
        """Return whether the terminal could come next, without changing the parser's state.

        LALR reduces before it notices a wrong token, which would lose the place where the parse stopped. Lark's own
        `accepts` copies the whole tree for each terminal.
        """
        table = self._state.parse_conf
        stack = self._state.state_stack
        depth, top = len(stack), stack[-1]
        pushed: list[int] = []
        while entry := table.states[top].get(terminal):
            action, rule = entry
            if action is Shift:
                return True
            from_pushed = min(len(rule.expansion), len(pushed))
            del pushed[len(pushed) - from_pushed :]
            depth -= len(rule.expansion) - from_pushed
            top = table.states[pushed[-1] if pushed else stack[depth - 1]][rule.origin.name][1]
            pushed.append(top)
            if terminal == END and top == table.end_state:
                return True
        return False

    def _guard_depth(self, token: Token) -> None:
        """Keep track of the open brackets, and refuse text that is nested past the limit."""
        if token in _OPENS or token.type in _SQUARE:
            self.open_brackets.append(token)
        elif token in _CLOSES and self.open_brackets:
            self.open_brackets.pop()
        if len(self.open_brackets) > limits.NESTING or len(self._state.state_stack) > _DEEPEST_STACK:
            message = f"this is nested more deeply than the limit of {limits.NESTING} levels"
            raise ScriptError(message, self.span(token), "work out a part first, with let")
