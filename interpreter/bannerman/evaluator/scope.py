"""Looking up what names, references and bare words stand for."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial, reduce

from bannerman.dice import scope
from bannerman.dice.compiler import expression
from bannerman.dice.roller import Roller
from bannerman.dice.source import GameDice
from bannerman.engine import names, players, rights, tracked
from bannerman.engine.attributes import AnyAttribute, attributes_under
from bannerman.engine.commander_attributes import COMMANDER_ATTRIBUTES, COMMANDER_STATUSES, CommanderAttribute
from bannerman.engine.draft import Draft
from bannerman.engine.game import Force, Game, GameOf, Selection
from bannerman.engine.names import Thing
from bannerman.engine.state import GAME_MASTER, GUEST, Battle, Commander, Formation, LastOdds, Named, Scene, Variable
from bannerman.engine.values import restored
from bannerman.engine.views import View
from bannerman.evaluator import library
from bannerman.evaluator.catalog import Catalog
from bannerman.event import found_in
from bannerman.events.field import STATUSES
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import pointing_at
from bannerman.refusal import Forbidden, Mistake, Refusal, UnknownName
from bannerman.text.english import listed
from bannerman.text.names import fold, split_number, typed
from bannerman.text.spelling import Correction, suggest
from bannerman.values.items import contains, item_of
from bannerman.values.value import Container, ListValue, RecordValue, Value, described, frozen, show

GAME_REFERENCES = {
    "battle": {
        "round": "The round being fought, or about to be",
        "winner": "The winning army, draw or none",
        "loser": "The losing side's first army, or none",
        "winners": "A list of the armies that won",
        "losers": "A list of the armies that lost",
        "armies": "A list of the armies on both sides",
        "units": "A list of the sub units that have been deployed in it, without dragons",
        "place": "Where it is fought, or none",
        "waiting": "How many of its players are silent",
    },
    "dice": {"left": "Entered faces not yet used"},
    "odds": {
        "win": "The chance to win, from 0 to 1",
        "draw": "The chance of a draw",
        "loss": "The chance to lose",
        "exact": "Whether the odds were exact",
        "mean": "The mean of the formula",
        "chance": "The chance that the condition holds",
    },
    "campaign": {
        "week": "The weeks since the campaign began",
        "rulebook": "The rulebook in force: dragons, warsystems or custom",
    },
    "last": {},
}
LISTS = {
    "armies": "A list of all armies",
    "commanders": "A list of all commanders",
    "kinds": "A list of all kinds of troops",
}
_WITH_NO_BATTLE: dict[str, Value] = {"round": 0, "waiting": 0, "place": "none", "winner": "none", "loser": "none"}
"""What `@battle.…` gives before there is a battle or a result. The others are empty lists."""
_TICKS_OF_A_LOOKUP = 24
_NO_KINDS = ("soldiers", "scorpions")
_COMMON_WORDS = (*STATUSES, *COMMANDER_STATUSES, *st.ROLES, "draw", "none", "men", "dragon", "commander")


class Scope(scope.Scope):
    """Looks names up in the speaker's view, and never outside it."""

    def __init__(self, catalog: Catalog, draft: Draft, game: Game, current_battle: Callable[[], int]) -> None:
        super().__init__()
        self.catalog = catalog
        self.draft = self._whole = draft
        self.game = game
        self.current_battle = current_battle
        self.speaker = self.caller = GAME_MASTER
        self.acts_on: Game | None = None
        """The whole game, while a statement that changes it needs the real things behind the names."""
        self.runs_saved_code = False
        """Whether this is a standing order or a recurring event, whose giver cannot be asked what a name means."""
        self.preferred_ids: Collection[int] = ()
        """Of things that share a name, those that the present event was given for."""
        self.units_visited = 0

    # Names

    def exists(self, text: str) -> bool:
        return names.exists(self.game, text)

    def text_of(self, name: st.Name) -> str:
        """Return a name as it was written, or as the expression in its place gives it."""
        if isinstance(name.text, str):
            return name.text
        with pointing_at(name.span):
            node = name.text
            if isinstance(node, ast.Reference) and all(part.isdecimal() for part in node.path):
                head, path = node.head, node.path
                held = self.variable(head) if not path or self.may_be_variable(head, path[0]) else None
                if not isinstance(held, Container):
                    return ".".join(
                        [head if held is None and self.exists(head) else show(self._without_path(head)), *path]
                    )
            if isinstance(value := expression(node)(Roller(self.game.dice, "", self)), Container):
                raise Mistake(f"{described(value)}, and one name is needed here", "name one item, or use a for loop")
            return show(value)

    def may_be_variable(self, head: str, key: str = "") -> bool:
        """Return whether `@HEAD.KEY` reads a variable, and not troops or a commander of that name.

        A local always wins, and so does the game master's variable over troops that a player named after it.
        Otherwise the troops are meant, but the path is refused if the variable could answer it too.
        """
        named = None if fold(head) in self.locals else names.find(self.game, head)
        if not named or (named.yields_to_variable and self.speaker.role == "game master"):
            return True
        # SecrecyScope is passed over, as a look at a variable that is not meant reads no secret.
        held = Scope.held_variable(self, head) if key else None
        # A guest's variable must not make the game master's references fail.
        if held and (self.speaker.role == "guest" or not held.by_guest) and self._has_part(held.slot.value, key, named):
            problem = f"@{head}.{key} could mean the variable @{head} or the {named.kind} {named.name}"
            hint = f'write @{head}["{key}"] for the variable, or ({typed(named.name)}).{key} for the {named.kind}'
            raise Mistake(problem, hint)
        return False

    def _has_part(self, value: Value, key: str, namesake: Named) -> bool:
        """Return whether a variable's value has this key or item, or names other troops than its namesake."""
        if isinstance(value, str):
            return fold(value) != fold(namesake.name) and self.exists(value)
        if isinstance(value, ListValue):
            return key.isdecimal() and 0 < int(key[:9]) <= len(value.items)
        return isinstance(value, RecordValue) and contains(value, key)

    def new_name(self, name: st.Name) -> str:
        """Return the text of a new name, or refuse it if it is taken.

        Only the names that its giver knows count, as a refusal must not give a hidden one away.
        """
        text = " ".join(self.text_of(name).split())
        with pointing_at(name.span):
            game = self._callers_game() if self._is_argument(name) else self.game
            names.check_new(game, text)
            if self.caller.role == "player":
                names.check_is_no_full_name(game, text)
            if self.caller.role != "game master" and fold(text) in (*LISTS, "none"):
                # It would take the word's place in the game master's scripts.
                raise Mistake(f'"{text}" is a word that scripts read', "choose another name")
            if self.acts_on and self.is_game_masters_variable(text) and fold(text) in self.draft.variables:
                raise Mistake(f'"{text}" is already the name of a variable', "choose another")
        return text

    def is_game_masters_variable(self, text: str) -> bool:
        variable = self._whole.variables.get(fold(text))
        return variable is not None and not variable.by_guest

    def _is_argument(self, name: st.Name) -> bool:
        """Return whether the caller of an allowed macro may have supplied this name."""
        if self.caller == self.speaker:
            return False
        return any(fold(each.head) in self.locals for each in found_in(name.text, ast.Reference))

    def _callers_game(self) -> Game:
        return GameOf(self.game.book, self.game.figures, View(self._whole, self.caller).campaign, self.game.dice)

    def _callers_namesake(self, text: str) -> str:
        """Return the full name of the troops that an allowed macro's caller means, where several share a name."""
        stem, number = split_number(text)
        if len(names.all_called(self.game, stem)) < 2 or not names.exists(game := self._callers_game(), stem):
            return text
        full_name = names.full_name(game, names.lookup(game, stem, rank=lambda _: 0))
        return full_name if number is None else f"{full_name}.{number}"

    def require_clear_names(self, block: st.Block) -> None:
        """Refuse code that will run later if it uses a name that several things share."""
        written = [name.text for name in found_in(block, st.Name)] + [each.words for each in found_in(block, ast.Bare)]
        written += (each.head for each in found_in(block, ast.Reference) if not self.may_be_variable(each.head))
        for stem in (split_number(text)[0] for text in written if isinstance(text, str)):
            if len(names.all_called(self.game, stem)) > 1:
                self.lookup(stem)

    def _rank(self, named: Named) -> int:
        """Rank things that share a name, so that saved code means the one that its writer knew first."""
        if self.speaker.role == "player" and self.runs_saved_code:
            return self.speaker.name in players.in_army(self._whole.campaign, names.owner(self.game, named))
        if named.id in self.preferred_ids:
            return 1
        is_saved = self.runs_saved_code or self.caller != self.speaker
        return -named.id if is_saved and self.speaker.role == "game master" else 0

    def name_for(self, thing: Force | Commander) -> str:
        """Return a thing's name as a value. It is the full name, unless the short one will find it again."""
        namesakes = names.all_called(self.game, split_number(thing.name)[0])
        is_first = (thing if isinstance(thing, Commander) else thing.formation).id == max(namesakes, key=self._rank).id
        if is_first and self.runs_saved_code and self.caller.role == "game master":
            return thing.name
        return names.unambiguous(self.game, thing)

    def known_thing(self, name: st.Name) -> Force | Commander:
        """Return what a name stands for in the speaker's view, or refuse troops whose state they may not know."""
        text = self.text_of(name)
        meant = self._callers_namesake(text) if self._is_argument(name) else text
        return self._require_known(self.lookup(meant, name.number))

    def thing(self, name: st.Name) -> Force | Commander:
        """Return what a name stands for, in the whole game if the statement is acting on that."""
        with pointing_at(name.span):
            return self._in_whole_game(self.known_thing(name))

    def thing_called(self, text: str) -> Force | Commander | None:
        """Return what a name stands for, or None if it is unknown, hidden or unclear."""
        try:
            return self._require_known(self.lookup(text)) if self.exists(text) else None
        except Refusal:
            return None

    def formation(self, name: st.Name) -> Force:
        with pointing_at(name.span):
            return self._in_whole_game(names.as_force(self.game, self.known_thing(name)))

    def army(self, name: st.Name) -> Formation:
        with pointing_at(name.span):
            # Looking it up would load all its sub units.
            named = names.find(self.game, self.text_of(name)) if name.number is None else None
            if named and named.kind == "army" and self.caller == self.speaker and not isinstance(self.draft, View):
                return self._in_whole_game(self.game.formations[named.id])
            return self._in_whole_game(names.as_army(self.game, self.known_thing(name)))

    def _in_whole_game(self, thing: Thing) -> Thing:
        return names.same_in(self.acts_on, thing) if self.acts_on else thing

    def _require_known(self, thing: Force | Commander) -> Force | Commander:
        if isinstance(thing, Selection) and not self.draft.knows(thing.formation):
            played = f": {thing.formation.player} plays it" if thing.formation.player else ""
            problem = f"{rights.called(self.speaker)} may not know how {thing.name} stands off the field{played}"
            raise Forbidden(problem, "an army is seen by its own players, and by everyone while it is in a battle")
        return thing

    def lookup(self, text: str, number: int | None = None) -> Force | Commander:
        try:
            thing = names.lookup(self.game, text, number, self._rank)
        except UnknownName as unknown:
            if self.variable(unknown.name) is not None and not isinstance(unknown.hint, Correction):
                unknown.hint = f"to use the variable, write @{unknown.name}"
            raise
        except Refusal as refusal:
            if not isinstance(refusal, Mistake):
                self._require_known(names.lookup(self.game, split_number(text)[0], rank=self._rank))
            raise
        self.units_visited += len(thing.units) if isinstance(thing, Selection) else 0
        return thing

    # References

    def variable(self, name: str) -> Value | None:
        """Return the value of a local, of `@player` or of a saved variable, or None if there is none."""
        key = fold(name)
        if key in self.locals and (key != "player" or self.caller == self.speaker):
            return self.locals[key]
        if key == "player" and (self.caller.role != "game master" or self.draft.settings.has_players):
            return self.caller.name if self.caller.role == "player" else self.caller.role
        held = self.held_variable(name)
        return held.slot.value if held else None

    def held_variable(self, name: str) -> Variable | None:
        """Return a saved variable. A player's own comes before a shared one."""
        variables = self.draft.variables
        return (variables.get(rights.own_key(self.speaker, name)) if self.speaker.role == "player" else None) or (
            None if ":" in name else variables.get(fold(name))
        )

    def variable_names(self) -> list[str]:
        return self.own_and_shared(self.draft.variables)

    def own_and_shared(self, keys: Iterable[str]) -> list[str]:
        """Return the names among the keys of saved variables or macros, leaving out other players' own."""
        found = {key.removeprefix(rights.own_key(self.speaker, "")) for key in keys}
        return sorted(name for name in found if ":" not in name)

    def last_roll(self) -> Variable | None:
        return self.draft.last_rolls.get(self.speaker.key) or self.draft.last_rolls.get(GUEST.key)

    def last_odds(self) -> LastOdds | None:
        return self.draft.last_odds.get(self.speaker.key)

    def copy_of_locals(self) -> dict[str, Value]:
        return {name: frozen(value) for name, value in self.locals.items()}

    def reference(self, node: ast.Reference) -> Value:
        head, key, path = node.head, fold(node.head), node.path
        self.fuel -= _TICKS_OF_A_LOOKUP
        if key in GAME_REFERENCES and (key in st.TAKEN_NAMES or (path[:1] and path[0] in GAME_REFERENCES[key])):
            own = 1 if GAME_REFERENCES[key] else 0
            return reduce(self.part_of, path[own:], self._game_reference(key, path[:own]))
        if not path:
            return self._without_path(head)
        held = self.variable(head) if self.may_be_variable(head, path[0]) else None
        if isinstance(held, Container):
            self.note_has_keys(key)
        elif not isinstance(held, str):
            if held is not None and not self.exists(head):
                return item_of(held, path[0])
            held = head
        elif self.caller != self.speaker and key in self.locals:
            held = self._callers_namesake(held)
        if isinstance(held, str) and path[1:] and path[0].isdecimal():
            held, path = self.read(self.lookup(held, int(path[0][:9])), path[1]), path[2:]
        return reduce(self.part_of, path, held)

    def note_has_keys(self, variable: str) -> None:
        """Remember that `@VARIABLE.key` has been found to read the variable, and not troops of that name."""

    def part_of(self, holder: Value, key: Value) -> Value:
        """Return `HOLDER.key`. Text is taken for a name, whose parts are its attributes and its sub units."""
        if not (isinstance(holder, str) and isinstance(key, str)):
            return item_of(holder, key)
        self.fuel -= _TICKS_OF_A_LOOKUP
        if key.isdecimal():
            return self.name_for(self.lookup(holder, int(key[:9])))
        if holder == "none" and not self.exists(holder):
            raise Refusal(f"this is none, which has no {key}", "ask first, like if @u.opponent != none { … }")
        if key == "length" and not self.exists(holder):
            raise Mistake("text has nothing called length", "write len(…)")
        return self.read(self.lookup(holder), fold(key))

    def is_unused(self, words: str) -> bool:
        self.fuel -= _TICKS_OF_A_LOOKUP
        return not self.exists(words) and self.variable(words) is None and fold(words) not in LISTS

    def is_troops(self, node: ast.Node) -> bool:
        if not isinstance(node, ast.Reference) or node.path:
            return False
        return self.variable(node.head) is None and self.exists(node.head)

    def sub_units(self, node: ast.Node, name: str) -> Sequence[Value]:
        is_computed = isinstance(node, ast.Reference)
        force = names.as_force(self.game, self.known_thing(st.Name(node.span, node if is_computed else name)))
        return [self.name_for(each) for each in self.visited_in(force)]

    def visited_in(self, force: Force) -> list[Force]:
        """Return the sub units that a loop over a formation visits. For an army, dragons are left out."""
        self.fuel -= _TICKS_OF_A_LOOKUP * len(force.units)
        return [names.single_unit(self.game, unit) for unit in force.units if unit.in_line or not force.is_army]

    def _without_path(self, head: str) -> Value:
        """Return the value of `@HEAD`, or refuse with a hint at what was meant."""
        if (held := self.variable(head)) is not None:
            return held
        if fold(head) in st.TAKEN_NAMES:
            return self._game_reference(fold(head), ())
        if named := names.find(self.game, head):
            example = f"@{typed(named.name)}.{'int' if named.kind == 'commander' else 'men'}"
            raise Mistake(f"@{head} needs to say what about {named.name}", f"write it like {example}")
        known = [f"@{name}" for name in (*self.locals, *self.variable_names(), "last")]
        hint = suggest(f"@{head}", known, f"set it first, like let {head} = 1")
        raise UnknownName(head, f'nothing is called "@{head}"', hint)

    def attribute(self, name: str) -> AnyAttribute:
        attributes = attributes_under(self.game.book)
        if name in attributes:
            return attributes[name]
        for other in self.draft.books.values():
            if name in other.attributes:
                hint = f"it belongs to another rulebook: rules {other.name}"
                raise Mistake(f"this rulebook has no use for {name}", hint)
        known = [*attributes, *tracked.names_for(self.draft, "armies", "units")]
        hint = suggest(name, known, f"there are {listed(known)}; track {name} = 0 adds one")
        raise Mistake(f'a formation has nothing called "{name}"', hint)

    def commander_attribute(self, name: str) -> CommanderAttribute:
        if name in COMMANDER_ATTRIBUTES:
            return COMMANDER_ATTRIBUTES[name]
        known = [*COMMANDER_ATTRIBUTES, *tracked.names_for(self.draft, "commanders")]
        hint = suggest(name, known, f"there are {listed(known)}; track {name} = 0 for commanders adds one")
        raise Mistake(f'a commander has nothing called "{name}"', hint)

    def tracked_for(self, thing: Force | Commander, name: str) -> tracked.Holders | None:
        """Return which holders have a tracked value of this name, or None if it is an attribute."""
        is_commander = isinstance(thing, Commander)
        if name in (COMMANDER_ATTRIBUTES if is_commander else attributes_under(self.game.book)):
            # A campaign may have tracked a name for its armies before it became an attribute.
            is_older = isinstance(thing, Selection) and thing.is_army and name in self.draft.tracked
            return "armies" if is_older else None
        if not (holders := tracked.holders_for(self.draft, thing, name)):
            tracked.refuse_if_for_others(self.draft, self.game, thing, name)
        return holders

    def read(self, thing: Force | Commander, name: str) -> Value:
        return self.reader(thing, name)()

    def reader(self, thing: Force | Commander, name: str) -> Callable[[], Value]:
        """Check that an attribute or a tracked value may be read, and return the function that reads it."""
        if holders := self.tracked_for(thing, name):
            return self._tracked_reader(thing, holders, name)
        if isinstance(thing, Commander):
            return partial(self.commander_attribute(name).read, self.game, thing)
        attribute = self.attribute(name)
        if not attribute.is_public:
            self._require_known(thing)
        return partial(attribute.read, self.game, thing)

    def _tracked_reader(self, thing: Force | Commander, holders: tracked.Holders, name: str) -> Callable[[], Value]:
        holder = tracked.holder_in(self._require_known(thing) if holders == "units" else thing, holders, name)
        if not tracked.is_known(self.draft, holder, name):
            problem = f"{rights.called(self.speaker)} may not know the {name} of {holder.name}"
            raise Forbidden(problem, "only its own players do")
        return partial(tracked.value_of, self.draft, holder, name)

    def _game_reference(self, head: str, path: tuple[str, ...]) -> Value:
        """Return the value of one of `GAME_REFERENCES`, such as `@battle.round`."""
        draft, known = self.draft, GAME_REFERENCES[head]
        if len(path) != bool(known) or (path and path[0] not in known):
            options = listed((f"@{head}.{name}" for name in known), "or") or f"@{head}"
            raise Mistake(f"there is no @{'.'.join([head, *path])}", f"write {options}")
        match head:
            case "last":
                if not (last := self.last_roll()):
                    raise Refusal("nothing has been rolled yet, so there is no @last", "roll first, like /r 1d20")
                return last.slot.value
            case "campaign":
                return draft.campaign.counters.weeks if path == ("week",) else draft.book.name
            case "dice":
                return len(draft.stream.entered) if isinstance(self.game.dice, GameDice) else 0
            case "odds":
                odds = asked.facts if (asked := self.last_odds()) else {}
                if path[0] not in odds:
                    has = f"the last odds gave {listed(f'@odds.{name}' for name in odds)}"
                    raise Refusal(f"there is no @odds.{path[0]} yet", has if odds else "ask for odds first")
                if asked and asked.is_a_guess and isinstance(dice := self.game.dice, GameDice):
                    # It counts as a die, so that the dry run does not trust an error that follows from it.
                    dice.thrown, dice.drawn = dice.thrown + 1, dice.drawn + 1
                return restored(odds[path[0]])
        if battle := draft.campaign.battles.get(self.current_battle()):
            return self._about_the_battle(battle, path[0])
        return _WITH_NO_BATTLE.get(path[0], ListValue())

    def _about_the_battle(self, battle: Battle[Scene], what: str) -> Value:
        game = self.game
        match what:
            case "waiting":
                return len(players.silent(game.at(battle.number)))
            case "round":
                return battle.round
            case "place":
                return battle.place or "none"
            case "units":
                # Those that have since been merged away, or that the reader can no longer see, are left out.
                units = [game.units.get(member) for side in battle.sides for member in side.deployed]
                self.units_visited += len(units)
                in_line = (names.single_unit(game, unit) for unit in units if unit and unit.in_line)
                return ListValue(names.unambiguous(game, each) for each in in_line)
            case "armies":
                sides = list(battle.sides)
            case _ if battle.winner is None:
                return "draw" if battle.over and what == "winner" else _WITH_NO_BATTLE.get(what, ListValue())
            case _:
                sides = [battle.sides[battle.winner if what in ("winner", "winners") else 1 - battle.winner]]
        # Bannerman 0.1.0 kept only the names of a finished battle's armies.
        armies = [name for side in sides for name in [names.of_army(game, each) for each in side.armies] or side.names]
        return next(iter(armies), "none") if what in ("winner", "loser") else ListValue(armies)

    def bare(self, node: ast.Bare) -> Value:
        """Return the value of words without quotes or `@`: a name, a list such as `armies`, or a known word."""
        words, game = node.words, self.game
        self.fuel -= _TICKS_OF_A_LOOKUP
        if self.exists(words):
            return self.name_for(self.lookup(words))
        if fold(words) == "kinds":
            return ListValue(self.kinds())
        if fold(words) in LISTS:
            return self._list_all(fold(words))
        if fold(words) in _COMMON_WORDS:
            return fold(words)
        book_words = (word for sort in game.book.words(game.figures).values() for word in sort)
        known = [*_COMMON_WORDS, *book_words, *library.kinds(self.catalog), *self.draft.kinds_of_troops]
        if fold(words) in known:
            return fold(words)
        head = words.partition(".")[0]
        if words.lower() == f"{head.lower()}.length" and self.variable(head) is not None:
            raise Mistake(f'"{words}" lacks its @, and a length is found with len', f"write len(@{head})")
        if self.exists(head) or self.variable(head) is not None or fold(head) in GAME_REFERENCES:
            written = f"@{typed(head) if ' ' not in head else chr(34) + head + chr(34)}{words[len(head) :]}"
            raise Mistake(f'"{words}" lacks its @', f"write {written}")
        unknown = names.unknown(game, *split_number(words))
        # A capital is more likely a place or a person than a slip for one of these words.
        similar = [] if words[0].isupper() else [*known, *LISTS]
        fallback = suggest(words, similar, "text needs quotes, and a variable needs @")
        raise UnknownName(words, unknown.message, unknown.hint if isinstance(unknown.hint, Correction) else fallback)

    def kinds(self) -> list[str]:
        """Return every word that `@X.kind` may give for troops."""
        of_the_book = (word for word in self.game.book.words(self.game.figures)["troops"] if word not in _NO_KINDS)
        return sorted({"men", "dragon", *of_the_book, *library.kinds(self.catalog), *self.draft.kinds_of_troops})

    def _list_all(self, word: str) -> Value:
        game = self.game
        if word == "armies":
            found = [names.of_army(game, army.id) for army in names.all_armies(game)]
        else:
            found = [names.unambiguous(game, commander) for commander in names.all_commanders(game)]
        self.units_visited += len(game.campaign.names)
        return ListValue(found)
