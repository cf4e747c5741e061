"""Finding the troops that the nouns of a plain order stand for, in the speaker's view of their battles."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import dropwhile

from msgspec.structs import replace

from bannerman.chat.plain.lexicon import A_TACTIC, Phrases, lexicon
from bannerman.engine import battles, names, players, rights
from bannerman.engine.game import Force
from bannerman.engine.state import Formation, Side
from bannerman.evaluator.context import Context
from bannerman.language.plain import NAMES, NO_WORD, Word, group_nouns, split_words
from bannerman.text.names import fold, split_number

OWN, FRIEND, ENEMY = "own", "friend", "enemy"


class TroopNames:
    """The names by which a speaker may call troops.

    The value of a name in a `Word` is a key of `_called`, perhaps with the number of a sub unit.
    """

    def __init__(self, view: Context) -> None:
        self.view, self._game, game, speaker = view, view.game, view.game, view.speaker
        self.lexicon, self.is_a_players = lexicon(game.book.folder), speaker.role == "player"
        own = players.battles_of(view.whole.campaign, speaker.name) if self.is_a_players else []
        fought = [game.campaign.battles[number] for number in own] if self.is_a_players else battles.open_battles(game)
        self.is_between_battles = self.is_a_players and not own
        armies = [game.formations[army] for battle in fought for side in battle.sides for army in side.armies]
        present = [game.formations[number] for army in armies for number in (army.id, *army.attached)]
        present = present or list(names.all_formations(game))
        self._own = {each.id for each in present if rights.commands(game, speaker, view.draft.settings, each)}
        topmost = (each for each in present if each.kind == "army" or each.army not in self._own)
        self.we = [game.select(each) for each in topmost if each.id in self._own]
        """The speaker's armies, and their units in the armies of others."""
        self._chosen = view.focus.battle if view.focus.battle in own else 0
        """The battle that "we" and "they" are in, if a player has chosen one of theirs."""
        self.phrases: Phrases = {}
        self._side, self._select = cache(self._side_of_army), cache(lambda number: game.select(game.formations[number]))
        self._called: dict[str, dict[int, Formation]] = defaultdict(dict)
        self._learn(present)
        # A player's other armies are known by name, so that the rules can say why they take no order here.
        away = [each for each in names.all_armies(game) if own and each.id not in self._own]
        away = [each for each in away if rights.commands(game, speaker, view.draft.settings, each)]
        self._own |= {each.id for each in away}
        self._add("NAME", ((each.name, each) for each in away))
        self.tactics = {
            " ".join(split_words(form)): tactic
            for tactic in game.book.words(game.figures).get("tactics", [])
            for form in (f"{tactic.removesuffix('e')}es", f"{tactic.removesuffix('e')}ing", tactic)
        }
        """The tactics, by each form of their names."""
        for form, tactic in self.tactics.items():
            self.phrases.setdefault(tuple(form.split()), Word("DEED", f"{A_TACTIC}:{tactic}"))
        for name in (player.name for player in view.draft.players.values()):
            self.phrases.setdefault(tuple(split_words(name)), Word("OWNER", OWN if name == speaker.name else "player"))

    def _learn(self, formations: list[Formation]) -> None:
        """Index formations by name, leader, kind, last word, a word of the leader's name and chief word.

        The earlier wins.
        """
        game = self._game
        led = [(game.commanders[each.leader].name, each) for each in formations if each.leader in game.commanders]
        kinds = [(each.kind, each) for each in formations if each.kind not in ("army", "unit")]
        for each in formations:
            kinds += ((word, each) for unit in each.numbered.values() for word in game.book.kinds_in(game.units[unit]))
        self._add("NAME", ((each.name, each) for each in formations))
        self.leaders = self._add("NAME", led)
        self._add("KIND", kinds)
        self._add("NAME", ((part, each) for each in formations for part in self._parts(each.name.split()[-1])))
        self.leaders |= self._add("NAME", ((part, each) for name, each in led for part in self._parts(name)))
        # Velaryon is enough for House Velaryon of Driftmark, and for the Velaryon Host.
        heads = ((self._parts(fold(each.name).partition(" of ")[0]), each) for each in formations)
        self._add("NAME", ((parts[-1], each) for parts, each in heads if parts))

    def _parts(self, name: str) -> list[str]:
        return [part for part in split_words(name) if part.isalpha() and (part,) not in self.lexicon.phrases]

    def _add(self, kind: str, found: Iterable[tuple[str, Formation]]) -> set[str]:
        added = set()
        for text, formation in found:
            key = " ".join(phrase := tuple(split_words(fold(text).removeprefix("the "))))
            if phrase and (phrase not in self.phrases or key in added):
                added.add(key)
                self._called[key][formation.id] = formation
                self.phrases[phrase] = Word("ARMY" if kind == "NAME" and formation.kind == "army" else kind, key)
        return added

    def has_sub_unit(self, key: str, number: str) -> bool:
        return number.isdecimal() and key not in self.leaders and bool(self.named(Word("NAME", f"{key}.{number}")))

    def with_nouns(self, words: list[Word]) -> list[Word]:
        """Group words into nouns. The value of each is whose troops it means, or "" if the clause must show that."""
        if not self.is_a_players:
            # Somebody with no side is taken to speak for the army that they name after "with", or else first.
            words_in_turn = [*dropwhile(lambda word: word.value != "with", words), *words]
            named = [force for word in words_in_turn if word.kind in NAMES for force in self.named(word)]
            self.we = [self.army_of(force) for force in named[:1]]
            self._own = {number for army in self.we for number in (army.formation.id, *army.formation.attached)}
        return [self._with_side(word) if word.parts else word for word in group_nouns(words)]

    def _with_side(self, noun: Word) -> Word:
        owner, group, name = (noun.part(*kinds) or NO_WORD for kinds in (["OWNER"], ["GROUP"], NAMES))
        side = {OWN: OWN, "": OWN if noun.part("WE") else ""}.get(owner.value, ENEMY)
        if len(sides := set(map(self.whose, self.named(name)))) == 1 and not (side and name.kind == "KIND"):
            side = sides.pop()
        is_a_body = {"army": True, "many": bool(side), "weakest": side != OWN}.get(group.value)
        if is_a_body or noun.part(*NAMES, "PLACE", "ALL", "WE", "IT") or owner.value in ("foe", "player"):
            return replace(noun, value=side)
        # "A unit" and a bare "his" point at no troops.
        return Word("HEDGE" if group.kind or side == ENEMY else "FILLER", text=group.text)

    def _side_of_army(self, army: int, *, enemy: bool = False) -> Side | None:
        commitment = self._game.campaign.commitments.get(army)
        return self._game.campaign.battles[commitment.battle].sides[commitment.side ^ enemy] if commitment else None

    def whose(self, force: Force) -> str:
        sides = (self._side(each.formation.army) for each in self.we)
        is_allied = any(force.formation.army in side.armies for side in sides if side)
        return OWN if force.formation.id in self._own else FRIEND if is_allied else ENEMY

    def army_of(self, force: Force) -> Force:
        return self._select(force.formation.army)

    def able(self, noun: Word, sort: str) -> list[list[Force]]:
        """Return each set of the speaker's troops that a noun may stand for, if they are of the sort that can act."""
        found = [each for each in self.candidates(noun) if self.whose(each) == OWN and self._is_a(each, sort)]
        is_plural = noun.part("ALL", "WE") or noun.text.endswith(f"{sort}s")
        if not is_plural:
            return [[each] for each in found]
        # "We retreat" is never meant for two battles at once.
        return [[each for each in found if self.battle_of(each) == at] for at in sorted({*map(self.battle_of, found)})]

    def battle_of(self, force: Force) -> int:
        commitment = self._game.campaign.commitments.get(force.formation.army)
        return commitment.battle if commitment else 0

    def _is_a(self, force: Force, sort: str) -> bool:
        if sort == "troops":
            return force.formation.kind == "unit" or (force.formation.kind == "army" and len(force.units) == 1)
        return force in self.we if "army" in sort else sort in ("any", force.formation.kind)

    def candidates(self, noun: Word, *, enemy: bool = False, whole_line: bool = False, battle: int = 0) -> list[Force]:
        """Return all that a noun may stand for, on the enemy's side or on the speaker's.

        Those in `battle`, or in the speaker's chosen one, are meant if there are any.
        """
        sides = filter(None, (self._side(each.formation.army, enemy=True) for each in self.we))
        foes = [self._select(army) for side in sides for army in side.armies]
        named = [self.named(word) for word in noun.parts if word.kind in NAMES] or [foes if enemy else self.we]
        within = {each.formation.id for each in named[0]}
        found = [each for each in named[-1] if within & {each.formation.id, each.formation.army}]
        is_unresolved = noun.part("IT") and not whole_line
        if is_unresolved or (noun.value and (noun.value == ENEMY) != enemy):
            return []
        found = [each for each in found if (self.whose(each) == ENEMY) == enemy]
        found = [each for each in found if self.battle_of(each) == (battle or self._chosen) != 0] or found
        place = noun.part("PLACE")
        return self._units_at(place.value, found[0], whole_line=whole_line) if place and found else found

    def named(self, name: Word) -> list[Force]:
        game, (key, number) = self._game, split_number(name.value)
        formations = self._called.get(key, {}).values()
        # An army's own dwarves are not the whole army.
        split = [each for each in formations if number is not None or (each.kind, name.kind) == ("army", "KIND")]
        members = [each.numbered.get(at) for each in split for at in (each.numbered if number is None else [number])]
        units = [names.single_unit(game, game.units[member]) for member in members if member]
        return units + [self._select(each.id) for each in formations if each not in split]

    def _units_at(self, place: str, army: Force, *, whole_line: bool) -> list[Force]:
        """Return the sub units at a place in the line. Spares that wait behind it count only for `whole_line`."""
        side, other = self._side(army.formation.army), self._side(army.formation.army, enemy=True)
        line = [self._game.units[member] for member in side.line] if side else []
        if other and not whole_line:
            line = [unit for unit in line if unit.opponent] or line[: len(other.line)]
        chosen = {"left": line[:1], "right": line[-1:], "centre": line[(len(line) - 1) // 2 : len(line) // 2 + 1]}
        return [names.single_unit(self._game, unit) for unit in chosen[place]]
