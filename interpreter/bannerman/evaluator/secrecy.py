"""Noticing that a statement has read a secret, after which what it prints, rolls or keeps is secret too."""

from collections.abc import Callable

from bannerman.engine import audiences, names
from bannerman.engine.draft import Draft
from bannerman.engine.game import Force, Game, Selection
from bannerman.engine.state import GAME_MASTER, GUEST, Commander, LastOdds, Speaker, Variable
from bannerman.engine.values import Slot
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.scope import Scope
from bannerman.event import Audience
from bannerman.language import expressions as ast
from bannerman.refusal import Refusal, UnknownName
from bannerman.text.names import fold, split_number
from bannerman.values.value import Value, texts_in

_TICKS_OF_A_SECOND_READING = 80


class SecrecyScope(Scope):
    """A scope that notes each secret it reads. A value is secret if the public view gives another value or none."""

    def __init__(
        self,
        catalog: Catalog,
        draft: Draft,
        game: Game,
        current_battle: Callable[[], int],
        view_of: Callable[[Speaker], tuple[Draft, Game]] | None,
    ) -> None:
        """Make a scope. A trial gives no `view_of`, as nobody reads its results."""
        super().__init__(catalog, draft, game, current_battle)
        self._view_of = view_of
        self._secrets_read: Audience | None = None
        self.must_conceal = False
        """Whether the game master's code has read a secret, so that the variables which it may set become secret."""
        self.readable: dict[str, Slot] = {}
        self.writable: dict[str, Slot] = {}
        """Variables that have been set once with every check, and can now be set without."""
        self.concealed: dict[tuple[int, int], object] = {}
        """The blocks whose variables have been made secret, by their identity and the statement from which."""
        self.no_longer_shared: set[str] = set()
        """The shared variables that have been made secret, of which the game master must be told."""
        self.prepared: dict[object, Callable[[], None]] = {}
        """In a trial: what repeats a statement for one target."""
        self.unknown_to_caller: frozenset[str] = frozenset()
        """Folded arguments of an allowed macro that name nothing for its caller, and so must name nothing in it."""
        self.thrown_before: int | None = None
        """Set during a player's standing order. It cannot read earlier rolls or odds, or it could be steered after
        its round has been seen and undone."""

    def forget(self) -> None:
        """Have every name looked up and checked again, as its meaning or the speaker's rights may have changed."""
        self.readable, self.writable, self.concealed, self.macros = {}, {}, {}, {}
        self.readers, self.prepared = {}, {}
        self.must_conceal = self._secrets_read is not None and self.speaker.role == "game master"

    @property
    def secrets_read(self) -> Audience | None:
        """Return who may know all that has been read so far. None is everyone."""
        return self._secrets_read

    @secrets_read.setter
    def secrets_read(self, audience: Audience | None) -> None:
        if audience != self._secrets_read:
            self._secrets_read = audience
            self.forget()

    @property
    def hides_from_caller(self) -> bool:
        return self.secrets_read is not None and self.caller.name not in self.secrets_read.players

    def note_secret(self, audience: Audience | None) -> None:
        self.secrets_read = audiences.narrower(self.secrets_read, audience)

    def note_concealed(self, name: str, before: Variable | None) -> None:
        if before and before.allowed and not before.secret:
            self.no_longer_shared.add(name)

    def note_if_secret(self, value: object, read: Callable[[Scope], object]) -> None:
        """Call `read` on the public view, and note a secret if it gives another value."""
        if self._secrets_read == audiences.GAME_MASTER_ALONE:
            return
        if self._view_of and self.speaker.role != "guest" and not self._reads_alike(GUEST, value, read):
            caller_knows = self.caller == self.speaker or self._reads_alike(self.caller, value, read)
            self.note_secret(audiences.only(self.caller) if caller_knows else audiences.GAME_MASTER_ALONE)

    def _reads_alike(self, reader: Speaker, value: object, read: Callable[[Scope], object]) -> bool:
        assert self._view_of
        self.fuel -= _TICKS_OF_A_SECOND_READING
        other = Scope(self.catalog, *self._view_of(reader), self.current_battle)
        other.speaker = other.caller = reader
        try:
            return read(other) == value
        except Refusal:
            return False

    def held_variable(self, name: str) -> Variable | None:
        held = super().held_variable(name)
        if held and (held.secret or self.draft.settings.has_players):
            self.note_if_secret(held, lambda scope: scope.held_variable(name))
        if held:
            self.readable[fold(name)] = held.slot
        return held

    def reference(self, node: ast.Reference) -> Value:
        value = super().reference(node)
        if self.is_in_a_trial and len(node.path) == 1 and not node.path[0].isdecimal():
            name = self.locals.get(fold(node.head))
            if isinstance(name, str) and self.speaker is self.caller is GAME_MASTER:
                self.readers[node, name] = self.reader(self.lookup(name), fold(node.path[0]))
        return value

    def note_has_keys(self, variable: str) -> None:
        if variable in self.readable and variable not in self.locals:
            self.readable[f"{variable}."] = self.readable[variable]

    def visited_in(self, force: Force) -> list[Force]:
        visited = super().visited_in(force)
        if self.draft.settings.has_players:
            name = names.unambiguous(self.game, force)
            self.note_if_secret(
                [each.name for each in visited],
                lambda seen: [each.name for each in seen.visited_in(names.as_force(seen.game, seen.lookup(name)))],
            )
        return visited

    def last_roll(self) -> Variable | None:
        if self.thrown_before == self.game.dice.thrown:
            raise Refusal("a player's standing order can read only its own rolls", "keep the number with let first")
        held = super().last_roll()
        if held and held.secret:
            self.note_if_secret(held, Scope.last_roll)
        return held

    def last_odds(self) -> LastOdds | None:
        held = super().last_odds() if self.thrown_before is None else None
        if held and held.secret:
            self.note_secret(audiences.only(self.speaker))
        return held

    def read(self, thing: Force | Commander, name: str) -> Value:
        value = super().read(thing, name)
        if self._view_of and (self.draft.settings.has_players or self._has_secrets(thing)):
            self.note_if_secret(
                value, lambda scope: scope.read(scope.lookup(names.unambiguous(self.game, thing)), name)
            )
        return value

    def _has_secrets(self, thing: Force | Commander) -> bool:
        units = thing.units if isinstance(thing, Selection) else ()
        return any(self.game.book.without_secrets(each) is not each for each in units)

    def bare(self, node: ast.Bare) -> Value:
        value = super().bare(node)
        # Everybody knows which armies there are, and reading them all again would be slow.
        if self.draft.settings.has_players and (fold(node.words) != "armies" or self.exists(node.words)):
            self.note_if_secret(value, lambda scope: scope.bare(node))
        return value

    def ids_in_locals(self) -> dict[str, int]:
        """Return the id that each name in the locals stands for, or 0 if the caller cannot see what has that name."""
        ids = {}
        for text in (
            each for value in self.locals.values() for each in texts_in(value) if names.exists(self.game, each)
        ):
            meant = text if self.caller == self.speaker else self._callers_namesake(text)
            named = names.all_called(self.game, split_number(meant)[0])[0]
            ids[text] = 0 if fold(text) in self.unknown_to_caller else named.id
        return ids

    def keep_meanings(self, ids: dict[str, int]) -> None:
        """Stop names from standing for other things than `ids_in_locals` once found.

        A name means the same one of several namesakes, and names nothing if only others now have it.
        """
        self.preferred_ids, taken_over = ids.values(), set()
        for text, number in ids.items():
            found = [each.id for each in names.all_called(self.game, split_number(text)[0])]
            taken_over |= {fold(text)} if found and number not in found else set()
        self.unknown_to_caller = frozenset(taken_over)

    def exists(self, text: str) -> bool:
        return super().exists(text) and fold(text) not in self.unknown_to_caller

    def lookup(self, text: str, number: int | None = None) -> Force | Commander:
        if self.unknown_to_caller and fold(text) in self.unknown_to_caller:
            raise UnknownName(text, f'nothing is called "{text}"', "")
        thing = super().lookup(text, number)
        if self._view_of and self.caller != self.speaker and self.speaker.role == "game master":
            # An allowed macro must not tell its caller that something which they cannot see exists.
            self.note_if_secret(thing.name, lambda scope: scope.lookup(names.unambiguous(self.game, thing)).name)
        return thing
