"""What names, references and bare words stand for."""

from collections.abc import Callable
from typing import Any

from bannerman import limits
from bannerman.dice import roller
from bannerman.dice.source import GameDice
from bannerman.dice.values import Value, show
from bannerman.engine import books
from bannerman.engine.attributes import COMMANDER_ATTRIBUTES, COMMANDER_STATUSES, read_commander
from bannerman.engine.campaign import AnyState, Named, Stored, is_secret, restored
from bannerman.engine.game import AnyGame, Attribute, Selection
from bannerman.engine.state import STATUSES, Commander, Formation
from bannerman.language import expressions as ast
from bannerman.language.errors import ScriptError
from bannerman.language.statements import TAKEN_NAMES, Name
from bannerman.refusal import Mistake, Refusal, UnknownName
from bannerman.storage.tables import shelf
from bannerman.text.english import listed
from bannerman.text.names import fold, split_number, typed
from bannerman.text.spelling import closest, suggest

_ARTICLES = {"army": "an army", "unit": "a unit", "dragon": "a dragon", "commander": "a commander"}
GAME_REFERENCES = {
    "battle": {"round": "The round being fought, or about to be", "winner": "The winning army, draw or none"},
    "dice": {"left": "Entered faces not yet used"},
    "odds": {
        "win": "The chance to win, from 0 to 1",
        "draw": "The chance of a draw",
        "loss": "The chance to lose",
        "exact": "Whether the odds were exact",
        "mean": "The mean of the formula",
        "chance": "The chance that the condition holds",
    },
    "last": {},
}


class Scope(roller.Scope):
    def __init__(self, state: AnyState, game: Callable[[], AnyGame]) -> None:
        self._state = state
        self._game = game
        self.locals: dict[str, Value] = {}
        self.secret_locals: set[str] = set()
        self.units_visited = 0
        self.read_a_secret = False

    # Names

    def find(self, text: str) -> Named | None:
        return shelf(self._state.names).find(fold(text))

    def exists(self, text: str) -> bool:
        return bool(self.find(text) or self.find(split_number(text)[0]))

    def text_of(self, name: Name) -> str:
        """A name as it was written, or as a variable holds it."""
        if isinstance(name.text, str):
            return name.text
        try:
            head, path = name.text.head, name.text.path
            if all(part.isdecimal() for part in path):
                held = self.variable(head)
                return ".".join([head if held is None and self.exists(head) else show(self._plain(head)), *path])
            return show(self.reference(name.text))
        except Refusal as refusal:
            raise ScriptError.of(refusal, name.span) from None

    def declare(self, name: Name, kind: str, make: Callable[[str], int]) -> None:
        """`make` builds the thing under its name and returns its id."""
        text = " ".join(self.text_of(name).split())
        if known := self.find(text):
            hint = "every army, unit, dragon and commander needs a name of its own"
            raise ScriptError(f'"{known.name}" is already the name of {_ARTICLES[known.kind]}', name.span, hint)
        if fold(text) in TAKEN_NAMES:
            raise ScriptError(f'the name "{text}" is taken by @{fold(text)}', name.span, "choose another")
        if len(text) > limits.NAME_CHARACTERS:
            raise ScriptError(f"this name is longer than the limit of {limits.NAME_CHARACTERS} characters", name.span)
        if not fold(text) or '"' in fold(text) or split_number(text)[1] is not None:
            hint = "a name cannot be empty, hold double quotes, or end like a numbered sub unit"
            raise ScriptError(f'"{text}" cannot be a name', name.span, hint)
        self._state.names[fold(text)] = Named(text, kind, make(text))

    def thing(self, name: Name) -> Selection[Any] | Commander:
        try:
            return self._thing(self.text_of(name), name.number)
        except Refusal as refusal:
            raise ScriptError.of(refusal, name.span) from None

    def thing_called(self, text: str) -> Selection[Any] | Commander | None:
        """For completion, where a name that stands for nothing is no error."""
        try:
            return self._thing(text, None) if self.exists(text) else None
        except Refusal:
            return None

    def formation(self, name: Name) -> Selection[Any]:
        thing = self.thing(name)
        if isinstance(thing, Commander):
            raise ScriptError(
                f"{thing.name} is a commander, and troops are needed here", name.span, self._led_by(thing)
            )
        return thing

    def army(self, name: Name) -> Formation:
        selection = self.formation(name)
        if not selection.is_army:
            army = self._state.formations[selection.formation.army].name
            raise ScriptError(f"{selection.name} is not an army", name.span, f"its army is {army}")
        return selection.formation

    def _led_by(self, commander: Commander) -> str:
        formations = shelf(self._state.formations).load_all().values()
        led = [typed(formation.name) for formation in formations if formation.leader == commander.id]
        return f"did you mean {listed(led, 'or', most=3)}?" if led else ""

    def _thing(self, text: str, number: int | None) -> Selection[Any] | Commander:
        named = self.find(text)
        if not named and number is None:
            text, number = split_number(text)
            named = self.find(text)
        if not named:
            raise self._unknown(text, number)
        if named.kind == "commander":
            if number is not None:
                raise Mistake(f"{named.name} is a commander, and has no sub units")
            return self._state.commanders[named.id]
        formation = self._state.formations[named.id]
        if number is None:
            self.units_visited += len(formation.members)
            return self._game().select(formation)
        only = formation.members[0] if number == 1 and len(formation.members) == 1 else 0
        if member := formation.numbered.get(number, only):
            unit = self._state.units[member]
            return Selection(unit.name, self._state.formations[unit.formation], [unit], whole=False)
        names = [self._state.units[member].name for member in formation.members]
        has = f"{names[0]} to {names[-1]}" if len(names) > 6 else listed(names) or "no troops"
        raise Refusal(f"there is no {formation.name}.{number}", f"{formation.name} has {has}")

    def _unknown(self, text: str, number: int | None) -> Mistake:
        suffix = "" if number is None else f".{number}"
        names = [named.name for named in shelf(self._state.names).load_all().values()]
        partly = (name for name in names if set(fold(text).split()) <= set(fold(name).split()))
        if match := closest(text, names) or next(partly, None):
            hint = f"did you mean {typed(match + suffix)}?"
        elif fold(text) in self.locals or self.variable(text) is not None:
            hint = f"to use the variable, write @{text}"
        else:
            hint = f"the names are {listed(names, most=8)}" if names else "raise an army first, like army Stark 3000"
        return UnknownName(text, f'nothing is called "{text}{suffix}"', hint)

    # References

    def variable(self, name: str) -> Value | None:
        key = fold(name)
        if key in self.locals:
            self.read_a_secret |= key in self.secret_locals
            return self.locals[key]
        held = shelf(self._state.variables).find(key)
        return self._recall(held) if held else None

    def _recall(self, held: Stored) -> Value:
        self.read_a_secret |= is_secret(held)
        return restored(held)

    def reference(self, node: ast.Reference) -> Value:
        head, path = node.head, node.path
        if fold(head) in GAME_REFERENCES:
            return self._about_the_game(fold(head), path)
        if not path:
            return self._plain(head)
        held = self.variable(head)
        number = int(path[0][:9]) if path[0].isdecimal() else None
        thing = self._thing(held if isinstance(held, str) else head, number)
        match path[number is not None :]:
            case ():
                return thing.name
            case (attribute,):
                return self.read(thing, attribute)
        raise Mistake(f"{thing.name} has no {'.'.join(path)}", f"write it like @{typed(thing.name)}.men")

    def _plain(self, head: str) -> Value:
        if fold(head) in GAME_REFERENCES:
            return self._about_the_game(fold(head), ())
        if (held := self.variable(head)) is not None:
            return held
        if named := self.find(head):
            example = "int" if named.kind == "commander" else "men"
            raise Mistake(
                f"@{head} needs to say what about {named.name}", f"write it like @{typed(named.name)}.{example}"
            )
        known = [f"@{name}" for name in (*self.locals, *shelf(self._state.variables).load_all(), "last")]
        raise UnknownName(
            head, f'nothing is called "@{head}"', suggest(f"@{head}", known, f"set it first, like let {head} = 1")
        )

    def attribute(self, name: str) -> Attribute[Any]:
        book = self._game().book
        if name in book.attributes:
            return book.attributes[name]
        for other in books.names():
            if name in books.load(other).attributes:
                raise Mistake(
                    f"this rulebook has no use for {name}", f"it belongs to the other rulebook: rules {other}"
                )
        hint = suggest(name, book.attributes, f"there are {listed(book.attributes)}")
        raise Mistake(f'a formation has nothing called "{name}"', hint)

    def read(self, thing: Selection[Any] | Commander, name: str) -> Value:
        if isinstance(thing, Commander):
            if name not in COMMANDER_ATTRIBUTES:
                hint = suggest(name, COMMANDER_ATTRIBUTES, f"there are {listed(COMMANDER_ATTRIBUTES)}")
                raise Mistake(f'a commander has nothing called "{name}"', hint)
            return read_commander(thing, name)
        attribute = self.attribute(name)
        if attribute.is_secret and any(map(attribute.is_secret, thing.units)):
            self.read_a_secret = True
        return attribute.read(self._game(), thing)

    def _about_the_game(self, head: str, path: tuple[str, ...]) -> Value:
        state, known = self._state, GAME_REFERENCES[head]
        if len(path) != bool(known) or (path and path[0] not in known):
            options = listed((f"@{head}.{name}" for name in known), "or") or f"@{head}"
            raise Mistake(f"there is no @{'.'.join([head, *path])}", f"write {options}")
        if head == "last":
            if not state.settings.last:
                raise Refusal("nothing has been rolled yet, so there is no @last", "roll first, like /r 1d20")
            return self._recall(state.settings.last)
        if head == "dice":
            dice = self._game().dice
            return len(dice.stream.entered) if isinstance(dice, GameDice) else 0
        if head == "odds":
            odds = shelf(state.notes).find("odds") or {}
            if path[0] not in odds:
                has = listed(f"@odds.{name}" for name in odds)
                raise Refusal(
                    f"there is no @odds.{path[0]} yet", f"the last odds gave {has}" if odds else "ask for odds first"
                )
            return self._recall(odds[path[0]])
        battle = state.now.battle
        if path[0] == "round":
            return battle.round if battle else 0
        if not battle or not battle.over:
            return "none"
        return "draw" if battle.winner is None else state.formations[battle.sides[battle.winner].armies[0]].name

    def bare(self, node: ast.Bare) -> Value:
        words, game = node.words, self._game()
        if self.exists(words):
            return self._thing(words, None).name
        book_words = (word for sort in game.book.words(game.figures).values() for word in sort)
        known = [*STATUSES, *COMMANDER_STATUSES, "draw", "none", *book_words]
        if fold(words) in known:
            return fold(words)
        head = words.partition(".")[0]
        if self.exists(head) or self.variable(head) is not None or fold(head) in GAME_REFERENCES:
            written = f"@{typed(head) if ' ' not in head else chr(34) + head + chr(34)}{words[len(head) :]}"
            raise Mistake(f'"{words}" lacks its @', f"write {written}")
        unknown = self._unknown(*split_number(words))
        fallback = "text needs quotes, and a variable needs @"
        raise UnknownName(
            words, unknown.message, unknown.hint if "did you" in unknown.hint else suggest(words, known, fallback)
        )
