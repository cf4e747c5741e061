"""Building statements from Lark's tree. A verb that only takes names needs no method, as it becomes an `Order`."""

import re
from typing import Any

from lark import Token, Tree
from msgspec import structs

from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.keywords import WEEKS_IN
from bannerman.language.placement import check_placement
from bannerman.language.references import with_field
from bannerman.language.source import Source, Span
from bannerman.language.value_builder import ValueBuilder
from bannerman.text.names import fold, split_number

_BLOCKS = ("script", "block")
_LISTS = ("side", "arguments", "parameter", "parts")
_VALUED = (
    *("print", "assert", "return", "stop", "log", "help", "rule", "seed", "stir", "answer", "save", "export"),
    *("advance", "deadline", "deadline_extend", "odds_formula"),
)
"""The verbs that take expressions, and at most one word."""
_SHORT_FORMS = {"intelligence": "int", "strength": "str"}


class StatementBuilder(ValueBuilder):
    def __init__(self, source: Source, errors: list[ScriptError] | None = None) -> None:
        """Make a builder. Given a list for `errors`, it puts them there and builds an `Unread` for each."""
        super().__init__(source)
        self._errors = errors

    def build(self, tree: Tree[Token] | Token | None) -> Any:
        if isinstance(tree, Tree) and tree.data in _BLOCKS:
            children = (child for child in tree.children if isinstance(child, Tree))
            return tuple(self._statement(child, is_outermost=tree.data == "script") for child in children)
        return super().build(tree)

    def _statement(self, tree: Tree[Token], *, is_outermost: bool) -> Any:
        try:
            statement = self.build(tree)
            if is_outermost:
                check_placement(statement)
            return statement
        except ScriptError as error:
            if self._errors is None:
                raise
            self._errors.append(error)
            names = tree.scan_values(lambda token: isinstance(token, Token) and token.type in ("NAME", "TEXT", "WORD"))
            return st.Unread(error.span, "", tuple(name.strip('"') for name in names))

    def build_by_default(self, span: Span, rule: str, children: list[Any]) -> Any:
        verb = rule.replace("_", " ")
        if rule in _LISTS:
            return tuple(children)
        if rule in _VALUED:
            word = next((fold(child) for child in children if isinstance(child, Token)), "")
            return st.Valued(span, verb, tuple(child for child in children if isinstance(child, ast.Node)), word)
        if rule.startswith("declare_"):
            return _declaration(span, rule.removeprefix("declare_"), children)
        if rule in ("while", "repeat"):
            return st.Conditional(span, rule, (tuple(children),))
        return st.Order(span, verb, tuple(st.parts(tuple(children))))  # type: ignore[arg-type]

    def on_unread(self, span: Span, names: Token, body: st.Block | None) -> st.Unread:
        return st.Unread(span, "", tuple(names.splitlines()), body or ())

    # Names and values

    def on_name(self, span: Span, token: Token, *parts: tuple[Span, ast.Node]) -> st.Name:
        if token.type == "REFERENCE":
            return _computed_name(self.on_indexed(span, self.on_reference(span, token), *parts))
        if token.type == "TEXT" and "@{" in token and isinstance(template := self.on_text(span, token), ast.Template):
            return _computed_name(template)
        text = " ".join((span.text[1:-1] if token.type == "TEXT" else span.text).split())
        if not text:
            raise ScriptError("a name cannot be empty", span)
        return st.Name(span, text)

    def on_target(self, span: Span, name: st.Name, number: Token | None) -> st.Name:
        return st.Name(span, name.text, int(number[1:20]) if number else None)

    def on_target_and_word(self, span: Span, target: st.Name, word: st.Name | None) -> tuple[st.Name, st.Name]:
        if word:
            return target, word
        found = re.fullmatch(r'([^"@]*\S)\s+([^\s.]+)', target.span.plain)
        if not found:
            raise ScriptError("this needs a name, and then a word", span, "write it like tactic Host wedge")
        name, last = (target.span.part(*found.span(part)) for part in (1, 2))
        return st.Name(name, name.text), st.Name(last, last.text)

    def on_keyword(self, span: Span, word: Token) -> st.Name:
        return st.Name(span, word.lower())

    def on_speak_as(self, span: Span, body: Token) -> st.Chat:
        return st.Chat(self._with_slash(span), "say", "as", self.span_of(body).stripped())

    # Muster

    def on_leader(self, span: Span, key: Token, *rest: Any) -> st.Leader:
        return st.Leader(span, key.lower(), rest[-1])

    def on_item(self, span: Span, key: Token, *rest: Any) -> st.Item:
        value = rest[-1] if rest else None
        word = _SHORT_FORMS.get(key.lower(), key.lower())
        return st.Item(span, word, value.lower() if isinstance(value, Token) else value)

    def on_modifier(self, span: Span, key: Token, value: ast.Node) -> st.Item:
        if isinstance(value, ast.Number) and value.value != 0:
            written = value.span.text
            hint = f"write {key} +{written} if that is the modifier; an ability score must be turned into one"
            raise ScriptError(f"a modifier needs its sign: {written} could be a score", value.span, hint)
        return self.on_item(span, key, value)

    def on_ordinal(self, span: Span, token: Token) -> ast.Number:
        return ast.Number(span, int(re.sub(r"\D", "", token)[:20]))

    def on_troops(self, span: Span, count: ast.Node, words: Token | None, level: Any, more: Token | None) -> st.Troops:
        digits_around = self.source.plain[count.span.start : count.span.end + 2]
        if re.fullmatch(r"\d+\.\d{3}\D*|\d+,\d", digits_around):
            hint = "write a count as 3000, 3,000 or 3k, and put a space after a comma between two items"
            raise ScriptError("this count can be read in more than one way", count.span, hint)
        return st.Troops(span, count, fold(f"{words or ''} {more or ''}"), level)

    def on_labelled(self, span: Span, raw: ast.Text) -> st.Item:
        """Build an item of a race. `hills 1d8` has the key `hills`, and `1d4` has none."""
        return st.Item(raw.span, *fold(raw.value).rpartition(" ")[::2])

    # Battle

    def on_deploy(self, span: Span, first: Any, second: Any, terrain: Any, place: Any) -> st.Deploy:
        return st.Deploy(span, "deploy", (first, second), terrain, place)

    def on_when(self, span: Span, condition: ast.Node, body: st.Block | st.Statement) -> st.Conditional:
        return st.Conditional(span, "when", ((condition, self._body(span, body, "the standing order")),))

    def on_as(self, span: Span, speaker: st.Name, failing: object, body: st.Block | st.Statement) -> st.As:
        return st.As(span, "as", speaker, self._body(span, body, "what is said under that name"), failing is not None)

    def _body(self, span: Span, body: st.Block | st.Statement, what: str) -> st.Block:
        """Return the body of `when` or `as` as a block. Without braces, a `;` after it is refused as unclear."""
        if not isinstance(body, st.Statement):
            return body
        if after := re.compile(r"[ \t]*;").match(self.source.plain, span.end):
            semicolon = Span(self.source, after.end() - 1, after.end())
            hint = "put all that it should do in { }, or start a new line"
            raise ScriptError(f'after this ";" it is unclear where {what} ends', semicolon, hint)
        return (body,)

    def on_bonus(self, span: Span, target: st.Name, value: ast.Node, reason: ast.Node, lasts: Any) -> st.Bonus:
        return st.Bonus(span, "bonus", target, value, reason, *(lasts or ("battle",)))

    def on_always(self, span: Span) -> tuple[str]:
        return ("always",)

    def on_rounds(self, span: Span, count: ast.Node, unit: Token) -> tuple[ast.Node, bool]:
        word = fold(unit).removesuffix("s")
        if word not in ("round", "engagement"):
            hint = "write for 2 rounds, for 1 engagement, or always"
            raise ScriptError("a bonus is counted in rounds or engagements", self.span_of(unit), hint)
        return count, word == "engagement"

    def on_bonus_without_value(self, span: Span, target: st.Name, reason: st.Name | None) -> st.Order:
        """Build `bonus NAME clear`, where the parser has read `clear` as the last word of the name."""
        found = re.fullmatch(r'([^"@]*\S)\s+clear', target.span.plain, re.I)
        if not found:
            raise ScriptError("a bonus needs a value and a reason", span, 'write it like bonus Keep +2 "walls"')
        name = target.span.part(*found.span(1))
        return st.Order(span, "bonus clear", (st.Name(name, " ".join(name.text.split())), reason))

    def on_every(self, span: Span, period: Token, name: ast.Node, body: st.Block) -> st.Every:
        return st.Every(span, "every", period.lower(), name, body)

    def on_after(self, span: Span, count: ast.Node, unit: Token, name: ast.Node, body: st.Block) -> st.Every:
        word = fold(unit).removesuffix("s")
        if word not in WEEKS_IN:
            raise ScriptError("after counts weeks or moons", self.span_of(unit), 'write it like after 3 weeks "NAME"')
        return st.Every(span, "after", "after", name, body, count, word)

    def on_announce(self, span: Span, value: ast.Node, to: st.Name | None) -> st.Announce:
        return st.Announce(span, "announce", value, to)

    def on_track(self, span: Span, name: Token, value: ast.Node | None, holders: Token | None) -> st.Track:
        """Build `track`. A slip such as `none for dragons` parses as one bare word, so it is split to be refused."""
        if isinstance(value, ast.Bare) and (found := re.fullmatch(r"(.+?)\s+for\s+(\w+)", value.span.plain, re.I)):
            words = value.span.part(*found.span(1))
            value, holders = self.on_bare(words, Token("BARE", words.plain)), holders or Token("WORD", found[2])
        return st.Track(span, "track", (value,) if value else (), self.variable(name), fold(holders or "armies"))

    def on_track_if_unset(self, span: Span, name: Token, value: ast.Node, holders: Token | None) -> st.Track:
        return structs.replace(self.on_track(span, name, value, holders), only_if_unset=True)

    # The game master's table

    def on_faces(self, span: Span, *faces: ast.Node) -> st.Valued:
        return st.Valued(span, "dice", faces)

    def on_dice_clear(self, span: Span) -> st.Valued:
        return st.Valued(span, "dice", word="clear")

    def on_random_face(self, span: Span) -> ast.Bare:
        return ast.Bare(span, "random")

    def on_dice_ask(self, span: Span) -> st.Valued:
        return st.Valued(span, "dice ask", word="off" if span.plain.lower().endswith("off") else "on")

    def on_odds(self, span: Span, supposed: st.Block | st.Order = ()) -> st.Odds:
        return st.Odds(span, "odds", supposed if isinstance(supposed, tuple) else (supposed,))

    def on_odds_advantage(self, span: Span, formula: ast.Node) -> st.Valued:
        return st.Valued(span, "odds formula", (formula,), span.plain[-3:])

    def on_odds_sides(self, span: Span, first: ast.Node, second: Any, terrain: Any) -> st.Odds:
        """Build `odds A and B vs C`. The first side was parsed as an expression, so it is turned into names."""
        allies = first.operands if isinstance(first, ast.Logic) and first.operator == "and" else (first,)
        names = tuple(map(_as_name, allies))
        return st.Odds(span, "odds", sides=st.Deploy(span, "deploy", (names, second), terrain, None))

    def on_set(
        self, span: Span, target: st.Name, attribute: Any, change: Any, value: ast.Node, percent: Any, reason: Any
    ) -> st.Set:
        target, keys = _split_attribute(target) if attribute is None else (target, attribute)
        if not (keys and isinstance(keys[0], ast.Text)):
            hint = "write it like set Stark.morale = 3; for a variable use let, and for a figure use rule"
            raise ScriptError("set needs to know what to change", target.span, hint)
        name = keys[0].value.lower()
        return st.Set(span, "set", target, name, value, reason, *self._operator(change, percent), tuple(keys[1:]))

    def on_attribute(self, span: Span, name: Token, *parts: tuple[Span, ast.Node]) -> list[ast.Node]:
        return [ast.Text(self.span_of(name), name[1:]), *(key for _, key in parts)]

    def _operator(self, operator: Token, percent: Token | None) -> tuple[str, bool]:
        if percent and operator == "=":
            hint = "write += 10% or -= 10%"
            raise ScriptError("a percentage is a change, and not a value", self.span_of(percent), hint)
        return str(operator), bool(percent)

    def on_setting(self, span: Span, key: Token, value: ast.Node) -> tuple[str | None, st.Item]:
        return "", st.Item(span, fold(key), value)

    def on_cell(self, span: Span, key: Token, value: ast.Node) -> tuple[str | None, st.Item]:
        return None, st.Item(span, fold(key), value)

    def on_row(self, span: Span, key: Token, cell: tuple[None, st.Item]) -> tuple[str | None, st.Item]:
        return f"{fold(key)}.", cell[1]

    def on_house_rule(self, span: Span, *entries: tuple[str | None, st.Item]) -> st.HouseRule:
        changes, row = [], ""
        for new_row, item in entries:
            row = row if new_row is None else new_row
            changes.append(st.Item(item.span, row + item.key, item.value))
        return st.HouseRule(span, "house rule", tuple(changes))

    # Control

    def on_assignment(self, span: Span, name: Token, parts: Any, change: Any, value: ast.Node, percent: Any) -> Any:
        head, *fields = self.span_of(name).text.split(".")
        keys = (*(ast.Text(self.span_of(name), field) for field in fields), *(key for _, key in parts))
        return (value,), self.variable(name.update(value=head)), keys, *self._operator(change, percent)

    def on_let(self, span: Span, assignment: Any) -> st.Assignment:
        return st.Assignment(span, "let", *assignment)

    def on_let_if_unset(self, span: Span, name: Token, parts: Any, value: ast.Node) -> st.Assignment:
        if parts or "." in name:
            hint = "for an item, use get(X, KEY, DEFAULT)"
            raise ScriptError("?= sets a whole variable, and not an item", span, hint)
        return st.Assignment(span, "let", (value,), self.variable(name), only_if_unset=True)

    def on_local(self, span: Span, assignment: Any) -> st.Assignment:
        return st.Assignment(span, "local", *assignment)

    def on_if(self, span: Span, *parts: Any) -> st.Conditional:
        return st.Conditional(span, "if", tuple(zip(parts[:-1:2], parts[1::2], strict=True)), parts[-1] or ())

    def on_for(self, span: Span, variable: Token, *parts: Any) -> st.For:
        *items, body = parts
        listed = ast.List(Span(self.source, items[0].span.start, items[-1].span.end), tuple(items))
        return st.For(span, "for", self.on_loop(listed.span, variable, listed if items[1:] else items[0]), body)

    def on_for_range(self, span: Span, variable: Token, first: ast.Node, last: ast.Node, body: st.Block) -> st.For:
        ends = Span(self.source, first.span.start, last.span.end)
        return st.For(span, "for", self.on_loop(ends, variable, first, last), body)

    def on_table(self, span: Span, name: Token, heading: Token | None, *rows: st.Row) -> st.RollTable:
        body = tuple(statement for row in rows for statement in row.body)
        formula = self.span_of(heading).stripped() if heading else span.part(0, 0)
        if as_foundry := re.search(r"\bas\s+foundry$", formula.plain, re.I):
            formula = formula.part(0, as_foundry.start()).stripped()
        if re.fullmatch(r"1?d(?:100|%)", formula.plain, re.I):
            rows = tuple(structs.replace(row, bounds=(100, 100)) if _is_double_zero(row) else row for row in rows)
        return st.RollTable(
            span, "table", str(name), (), body, formula if formula.text else None, rows, bool(as_foundry)
        )

    def on_table_row(self, span: Span, numbers: Token | None, content: Any) -> st.Row:
        bounds = None
        if found := re.match(r"(-?\d+)\s*(?:(\+)|(?:-|\.\.|to)\s*(-?\d+))?", numbers or ""):
            low, high = int(found[1][:20]), int((found[3] or found[1])[:20])
            # Printed tables end a d100 with 61-00.
            bounds = low, None if found[2] else 100 if found[3] == "00" and low > 0 else high
        if isinstance(content, ast.Node):
            return st.Row(span, bounds, content, ())
        body: st.Block = (content,) if isinstance(content, st.Statement) else content
        reasons = (each.reason for each in body if isinstance(each, st.Set | st.Bonus))
        reason = next((each for each in reasons if isinstance(each, ast.Text) and each.value), None)
        return st.Row(span, bounds, reason or ast.Text(span, "; ".join(each.span.text for each in body)), body)

    def on_macro(self, span: Span, name: Token, *parts: Any) -> st.Macro:
        parameters: dict[str, st.Parameter] = {}
        for before, part in zip((None, *parts), parts[:-1], strict=False):
            if isinstance(part, str):
                continue
            marked_any, token, default = part
            if (key := self.variable(token)) in parameters:
                raise ScriptError(f'the parameter "{token}" is named twice', self.span_of(token))
            parameters[key] = st.Parameter(key, default, bool(marked_any), before if isinstance(before, str) else "")
        return st.Macro(span, "macro", str(name), tuple(parameters.values()), parts[-1])

    def on_call(self, span: Span, name: Token, arguments: tuple[ast.Node, ...]) -> st.Valued:
        return st.Valued(span, "call", arguments, str(name))

    # Chat

    def on_roll(self, span: Span, command: Token, body: Token | None) -> st.Chat:
        text = self.span_of(body).stripped() if body else Span(self.source, span.end, span.end)
        return st.Chat(self._with_slash(span), "roll", command.lower(), text)

    def on_speech(self, span: Span, command: Token, body: Token) -> st.Chat:
        return st.Chat(self._with_slash(span), "say", command.lower(), self.span_of(body).stripped())

    def _with_slash(self, span: Span) -> Span:
        return span.part(-1) if self.source.plain[span.start - 1 : span.start] == "/" else span

    def on_markup(self, span: Span, body: Token) -> st.Chat:
        return st.Chat(span, "say", "say", span.stripped())

    def on_hash_call(self, span: Span, body: Token) -> st.Chat:
        return st.Chat(span, "hash call", "#", span.part(1).stripped())


def _is_double_zero(row: st.Row) -> bool:
    return row.bounds == (0, 0) and row.span.plain.startswith("00")


def _declaration(span: Span, verb: str, children: list[Any]) -> st.Statement:
    name, *parents = (child for child in children if isinstance(child, st.Name))
    items = tuple(child for child in children if isinstance(child, st.Item | st.Troops))
    if verb == "unit" and not items:
        return st.Order(span, "transfer", (name, *parents))
    return st.Declaration(span, verb, name, parents[0] if parents else None, items)


def _split_attribute(target: st.Name) -> tuple[st.Name, list[ast.Node]]:
    """Split the target of `set @x.1.men` into the troops and the keys from the first word on."""
    node, keys = target.text, list[ast.Node]()
    while isinstance(node, ast.Index):
        keys.insert(0, node.key)
        node = node.holder
    if not isinstance(node, ast.Reference):
        return target, []
    keys = [*(ast.Text(node.span, part) for part in node.path), *keys]
    node = ast.Reference(node.span, node.head, ())
    while keys and not (isinstance(keys[0], ast.Text) and not keys[0].value.isdecimal()):
        key = keys.pop(0)
        node = with_field(node.span, node, key) if isinstance(key, ast.Text) else ast.Index(target.span, node, key)
    return st.Name(target.span, node), keys


def _computed_name(node: ast.Node) -> st.Name:
    """Return a name that an expression gives. It may be evaluated several times, so dice and calls are refused."""
    for part in st.nodes(node):
        if isinstance(part, ast.Embedded | ast.Call):
            raise ScriptError("a name cannot hold dice or a call", part.span, "work it out first, with let")
    return st.Name(node.span, node)


def _as_name(node: ast.Node) -> st.Name:
    match node:
        case ast.Bare(span, words):
            return st.Name(span, *split_number(words))
        case ast.Text(span, text):
            return st.Name(span, text)
        case ast.Reference() | ast.Index() | ast.Template():
            return _computed_name(node)
    raise ScriptError("before vs there should be a name", node.span, "write it like odds Stark vs Lannister")
