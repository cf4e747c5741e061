"""What names, references and bare words stand for."""

from collections.abc import Callable

from bannerman.dice import roller
from bannerman.dice.source import GameDice
from bannerman.dice.values import Value, show
from bannerman.engine import names
from bannerman.engine.attributes import COMMANDER_ATTRIBUTES, COMMANDER_STATUSES, read_commander
from bannerman.engine.draft import Draft
from bannerman.engine.figures import SharedFigures
from bannerman.engine.game import Force, Game, Selection
from bannerman.engine.rulebook import Attribute
from bannerman.engine.state import Commander, Formation, Scene, StoredValue, Unit
from bannerman.engine.values import is_secret, restored
from bannerman.events.field import STATUSES
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import pointing_at
from bannerman.refusal import Mistake, Refusal, UnknownName
from bannerman.text.english import listed
from bannerman.text.names import fold, split_number, typed
from bannerman.text.spelling import suggest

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
    def __init__(self, draft: Draft, game: Game, current_battle: Callable[[], int]) -> None:
        self._draft = draft
        self._current_battle = current_battle
        self.game = game
        self.locals: dict[str, Value] = {}
        self.secret_locals: set[str] = set()
        self.units_visited = 0
        self.read_a_secret = False

    # Names

    def exists(self, text: str) -> bool:
        return names.exists(self.game, text)

    def text_of(self, name: st.Name) -> str:
        """A name as it was written, or as a variable holds it."""
        if isinstance(name.text, str):
            return name.text
        with pointing_at(name.span):
            head, path = name.text.head, name.text.path
            if all(part.isdecimal() for part in path):
                held = self.variable(head)
                return ".".join([head if held is None and self.exists(head) else show(self._plain(head)), *path])
            return show(self.reference(name.text))

    def new_name(self, name: st.Name) -> str:
        text = " ".join(self.text_of(name).split())
        with pointing_at(name.span):
            names.check_new(self.game, text)
        return text

    def thing(self, name: st.Name) -> Force | Commander:
        with pointing_at(name.span):
            return self._thing(self.text_of(name), name.number)

    def thing_called(self, text: str) -> Force | Commander | None:
        """For where a name that stands for nothing is no error."""
        try:
            return self._thing(text, None) if self.exists(text) else None
        except Refusal:
            return None

    def formation(self, name: st.Name) -> Force:
        with pointing_at(name.span):
            return names.as_force(self.game, self._thing(self.text_of(name), name.number))

    def army(self, name: st.Name) -> Formation:
        with pointing_at(name.span):
            return names.as_army(self.game, self._thing(self.text_of(name), name.number))

    def _thing(self, text: str, number: int | None) -> Force | Commander:
        try:
            thing = names.lookup(self.game, text, number)
        except UnknownName as unknown:
            if self.variable(unknown.name) is not None and "did you mean" not in unknown.hint:
                unknown.hint = f"to use the variable, write @{unknown.name}"
            raise
        self.units_visited += len(thing.units) if isinstance(thing, Selection) else 0
        return thing

    # References

    def variable(self, name: str) -> Value | None:
        key = fold(name)
        if key in self.locals:
            self.read_a_secret |= key in self.secret_locals
            return self.locals[key]
        held = self._draft.variables.get(key)
        return self._recall(held) if held else None

    def _recall(self, held: StoredValue) -> Value:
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
        if named := names.find(self.game, head):
            example = f"@{typed(named.name)}.{'int' if named.kind == 'commander' else 'men'}"
            raise Mistake(f"@{head} needs to say what about {named.name}", f"write it like {example}")
        known = [f"@{name}" for name in (*self.locals, *self._draft.variables, "last")]
        hint = suggest(f"@{head}", known, f"set it first, like let {head} = 1")
        raise UnknownName(head, f'nothing is called "@{head}"', hint)

    def attribute(self, name: str) -> Attribute[Unit, Formation, Scene, SharedFigures]:
        book = self.game.book
        if name in book.attributes:
            return book.attributes[name]
        for other in self._draft.books.values():
            if name in other.attributes:
                hint = f"it belongs to the other rulebook: rules {other.name}"
                raise Mistake(f"this rulebook has no use for {name}", hint)
        hint = suggest(name, book.attributes, f"there are {listed(book.attributes)}")
        raise Mistake(f'a formation has nothing called "{name}"', hint)

    def read(self, thing: Force | Commander, name: str) -> Value:
        if isinstance(thing, Commander):
            if name not in COMMANDER_ATTRIBUTES:
                hint = suggest(name, COMMANDER_ATTRIBUTES, f"there are {listed(COMMANDER_ATTRIBUTES)}")
                raise Mistake(f'a commander has nothing called "{name}"', hint)
            return read_commander(thing, name)
        attribute = self.attribute(name)
        if attribute.is_secret and any(map(attribute.is_secret, thing.units)):
            self.read_a_secret = True
        return attribute.read(self.game, thing)

    def _about_the_game(self, head: str, path: tuple[str, ...]) -> Value:
        draft, known = self._draft, GAME_REFERENCES[head]
        if len(path) != bool(known) or (path and path[0] not in known):
            options = listed((f"@{head}.{name}" for name in known), "or") or f"@{head}"
            raise Mistake(f"there is no @{'.'.join([head, *path])}", f"write {options}")
        if head == "last":
            if not draft.settings.last:
                raise Refusal("nothing has been rolled yet, so there is no @last", "roll first, like /r 1d20")
            return self._recall(draft.settings.last)
        if head == "dice":
            return len(draft.stream.entered) if isinstance(self.game.dice, GameDice) else 0
        if head == "odds":
            odds = draft.notes.get("odds", {})
            if path[0] not in odds:
                has = f"the last odds gave {listed(f'@odds.{name}' for name in odds)}"
                raise Refusal(f"there is no @odds.{path[0]} yet", has if odds else "ask for odds first")
            return self._recall(odds[path[0]])
        battle = draft.campaign.battles.get(self._current_battle())
        if path[0] == "round":
            return battle.round if battle else 0
        if not battle or not battle.over:
            return "none"
        return "draw" if battle.winner is None else battle.sides[battle.winner].names[0]

    def bare(self, node: ast.Bare) -> Value:
        words, game = node.words, self.game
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
        unknown = names.unknown(game, *split_number(words))
        fallback = suggest(words, known, "text needs quotes, and a variable needs @")
        raise UnknownName(words, unknown.message, unknown.hint if "did you" in unknown.hint else fallback)
