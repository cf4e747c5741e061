"""Turning one clause into orders: who acts, on whom, and on what condition."""

from contextlib import suppress
from itertools import islice, product
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bannerman.chat.plain.lexicon import A_TACTIC, Meaning
from bannerman.chat.plain.troops import ENEMY, FRIEND, OWN, TroopNames
from bannerman.engine.game import Force
from bannerman.evaluator import orders
from bannerman.language.plain import NAMES, Clause, Word, parse_condition
from bannerman.refusal import Refusal
from bannerman.text.names import split_number, typed
from bannerman.values.value import as_number

UNREAD_CONDITION = "it has a condition that cannot be checked"
NOT_IN_A_BATTLE = "you have no troops in a battle"
MOST_OFFERS = 6
_AIMED, _FLANK = ("to", "on"), "end of the enemy line"
WE = Word("NOUN", OWN, parts=(Word("WE"),))
_THEM = Word("NOUN", parts=(Word("IT", "object"),))


class PlainOrder(Struct, frozen=True):
    statement: str
    slot: tuple[str, ...]
    """Its actor, what it chooses, and its condition. Two orders with the same slot exclude each other."""


class Cancellation(Struct):
    """Words that take back an order which their own message has not given."""

    troops: list[Force]
    """The speaker's troops that they name."""
    deeds: set[str]
    form: Literal["cancel order", "deny order", "replace order"]
    """An example of each: "cancel the retreat", "don't retreat", "scratch that, North 2 retreats"."""


class Sense(Struct):
    """What a clause means. With no readings and no doubt, it is talk."""

    readings: list[list[PlainOrder]] = []
    is_sure: bool = False
    doubt: str = ""
    takes_back: bool = False
    cancellation: Cancellation | None = None
    is_a_guess: bool = False
    about: set[str] = set()
    """The troops whose order is incomplete, if that is its doubt."""

    @property
    def slots(self) -> set[tuple[str, ...]]:
        return {order.slot for reading in self.readings for order in reading}


class ClauseReader:
    """Finds the sense of one clause.

    `named` holds the nouns that came before it, and `topic` those that a verb with no subject is about.
    """

    def __init__(self, clause: Clause, troops: TroopNames, named: list[Word], topic: list[Word]) -> None:
        self._clause, self._troops, self._lexicon, self._topic = clause, troops, troops.lexicon, topic
        self._watched = [word for word in clause.condition.words if word.parts] if clause.condition else []
        self._mentions = clause.mentions()
        self.subjects = self._nouns("subject")
        self._named = [noun for noun in (*named, *self._watched, *self.subjects) if noun.part(*NAMES)]
        self._is_rough = clause.has("UNKNOWN", "TALK", "DOUBT", "NUMBER", "MEASURE", "COMPARISON", "OR_LESS", "ORDINAL")
        self._is_sure = not (self._is_rough or clause.has("HEDGE", "BE", "YOU", "DITTO"))
        self._is_sure &= not any(word.is_mended or word.part("IT") or word.value == "able" for word in clause.words)
        self._is_strong = any(map(self._lexicon.is_strong, clause.words))
        self._deeds = clause.deeds | {role for role in _AIMED if self._nouns(role) and clause.deeds <= {"move", "side"}}
        self._tactics = {word.value.partition(":")[2] for word in clause.words if word.value.startswith(A_TACTIC)}
        self._added_tactics: set[str] = set()
        """The tactic of an order that has a target too, as in "North 1 attacks West 2 in a wedge"."""
        has_a_foe = any(noun.value == ENEMY for noun in self._nouns())
        if has_a_foe and "attack" in self._deeds and len(self._tactics) == 1:
            self._added_tactics, self._tactics, self._deeds = self._tactics, set(), self._deeds - {A_TACTIC}
        # A word such as "flank" may be a deed and a tactic too. With no target, it is the tactic.
        for word in (each for each in clause.words if each.text in troops.tactics and each.value in self._deeds):
            tactic = troops.tactics[word.text]
            if tactic == word.value != word.text or word.value.startswith("end of"):
                # "Flanking" is the deed, and "stop charging" chooses no tactic.
                continue
            if "tactic" in self._deeds or all(noun.value == OWN for noun in self._nouns()):
                self._deeds, self._tactics = self._deeds - {word.value} | {A_TACTIC}, self._tactics | {tactic}
                self._is_sure &= "tactic" in self._deeds
            elif word.value == "attack":
                self._added_tactics = {tactic}
        self._is_sure &= not self._added_tactics

    def _nouns(self, *roles: str) -> list[Word]:
        return [noun for role, nouns in self._mentions if role in roles or not roles for noun in nouns]

    def sense(self) -> Sense:
        """Return the sense of the first meaning that gives an order or, if that is a guess, of all the guesses."""
        meanings = list(filter(self._fits, [] if self._is_talk() else self._lexicon.meanings))
        found, doubts = self._read_as_each(meanings)
        if self._troops.is_between_battles and any(map(self._needs_a_battle, meanings)):
            return Sense(doubt=NOT_IN_A_BATTLE)
        if not found and (unchecked := [each for each in meanings if not each.verb]) and self._is_a_clear_order():
            if " vs " in unchecked[0].statement:
                return Sense(doubt=[*doubts, "an attack pairs one sub unit on the field with one of the enemy's"][0])
            # Those who are named cannot do it, so it is put to the rules, which say why.
            found, more_doubts = self._read_as_each([replace(unchecked[0], actor="any", is_a_guess=True)])
            doubts += more_doubts
        is_vague = found or doubts or (self._clause.has("DOUBT") and self._tells_own_troops_to_act())
        if is_vague and (vague := [each for each in self._clause.words if each.kind in ("DOUBT", "NUMBER")]):
            return Sense(doubt=f'it is not clear what "{vague[0].text}" means here')
        if not found:
            return self._incomplete(doubts)
        if found[0][0].statement == "ready" and (battle := self._another_battle()):
            reading = [PlainOrder(f"battle {battle}; ready", ("", "readiness", ""))]
            return Sense([reading], doubt=f"those troops are in battle {battle}, and ready counts for one battle only")
        guesses = [reading for meaning, sense in found if meaning.is_a_guess for reading in sense.readings]
        return Sense(guesses, is_a_guess=True) if found[0][0].is_a_guess else found[0][1]

    def _another_battle(self) -> int:
        """Return the battle of the speaker's troops that the clause names, unless `ready` would be for that one."""
        troops, named = self._troops, (noun for noun in self._nouns() if noun.value == OWN and noun.part(*NAMES))
        meant = {troops.battle_of(force) for noun in named for force in troops.candidates(noun)}
        return max(meant - {troops.view.current_battle_if_clear()}, default=0) if troops.is_a_players else 0

    def _needs_a_battle(self, meaning: Meaning) -> bool:
        # "Hold position" must not pass for `ready` while the army marches on.
        holds = "stand" in self._deeds or ("hold" in self._deeds and bool(self.subjects))
        stands_still = meaning.statement == "ready" and holds
        return stands_still or (bool(meaning.target) and self._is_a_clear_order())

    def _is_a_clear_order(self) -> bool:
        """Return whether known words give the speaker's troops a deed, which needs a target if it is a weak one."""
        has_target = any(noun.part(*NAMES, "PLACE") and noun not in self.subjects for noun in self._nouns())
        is_clear = self._is_strong or ("attack" in self._deeds and has_target)
        return is_clear and any(noun.value == OWN for noun in self.subjects) and not self._clause.has("UNKNOWN", "TALK")

    def _tells_own_troops_to_act(self) -> bool:
        """Return whether it names the speaker's troops and has a verb, whatever else in it is not known."""
        names_own = any(noun.value == OWN and noun.part("NAME", "KIND") for noun in self._nouns())
        return names_own and self._clause.has("DEED", "VERB") and not self._is_talk()

    def _read_as_each(self, meanings: list[Meaning]) -> tuple[list[tuple[Meaning, Sense]], list[str]]:
        """Return the meanings that give an order, each with its sense, and the reasons that others are unclear."""
        found, doubts = list[tuple[Meaning, Sense]](), list[str]()
        for meaning in meanings:
            try:
                found += [(meaning, sense)] if (sense := self._read_as(meaning)).readings else []
            except Refusal as unclear:
                doubts.append(unclear.message)
        return found, doubts

    def _incomplete(self, doubts: list[str]) -> Sense:
        """Return the sense of a clause with no order: a doubt if it names troops in known words, or else talk."""
        if UNREAD_CONDITION in doubts:
            return Sense(doubt=UNREAD_CONDITION)
        is_named = any(noun.part("NAME", "KIND", "PLACE") and (doubts or noun.value == OWN) for noun in self._nouns())
        is_pressing = self._deeds and self._deeds.isdisjoint(self._lexicon.lists["quiet_deeds"])
        only_moves = self._deeds == {"move"} and len(self._nouns()) == 1
        is_named |= bool(doubts) and self._is_a_clear_order()
        is_rough = self._is_rough and not (doubts and self._is_strong and self._tells_own_troops_to_act())
        if not (is_named and is_pressing) or only_moves or is_rough or self._is_talk():
            return Sense()
        nouns = self.subjects or [*self._nouns(), *self._topic]
        about = {force.name for noun in nouns for force in self._troops.candidates(noun)}
        return Sense(doubt=[*doubts, "it is not clear which order is meant"][0], about=about)

    def _is_talk(self) -> bool:
        """Return whether its subject is somebody else, or is a person who may be doing anything but the deed."""
        subjects = [self._antecedent(noun) for noun in self.subjects[-1:]] or self._topic
        is_called = any(noun.value == OWN and noun.part(*NAMES) for noun in subjects)
        if self._clause.is_talk or (self._clause.has("YOU") and not is_called):
            return True
        if any(noun.value in (ENEMY, FRIEND) or noun.part("IT") for noun in subjects):
            return True
        kinds = [word.kind for word in self._clause.words]
        is_governed = "UNKNOWN" in kinds and "DEED" in kinds[kinds.index("UNKNOWN") :]
        has_target = any(noun.part(*NAMES, "PLACE", "ALL") and noun not in self.subjects for noun in self._nouns())
        return is_governed and not has_target and not (self._clause.gist - self._clause.deeds - self._troops.leaders)

    def _fits(self, meaning: Meaning) -> bool:
        """Return whether the deeds fit a meaning. Among unknown words, a guess needs a strong deed."""
        is_faint = meaning.is_a_guess and not meaning.target and not self._is_strong
        if self._is_rough and (is_faint or not self._clause.deeds or meaning.statement == "ready"):
            return False
        deeds = self._deeds if meaning.chooses else self._deeds - self._lexicon.lists["adverbs"]
        return meaning.fits(deeds) and len(self._tactics) == ("{word}" in meaning.statement)

    def _antecedent(self, noun: Word, side: str = "") -> Word:
        """Return the last named noun if this one is a pronoun, or else the noun itself."""
        if not (pronoun := noun.part("IT")):
            return noun
        others = self.subjects if side or pronoun.value == "object" else []
        return next((each for each in reversed(self._named) if each not in others and side in ("", each.value)), noun)

    def _read_as(self, meaning: Meaning) -> Sense:
        actors, targets = self._actors_and_targets(meaning)
        is_sure = self._is_sure and all(noun in (*actors, *targets) or noun.part("WE") for noun in self._nouns())
        is_sure &= bool(actors or not self._topic or meaning.actor == "army") and bool(targets or not meaning.target)
        # "The left" may be either side's, and "our right" may or may not count the spares that wait there.
        places = [(noun.value, place.value) for noun in self._nouns() if (place := noun.part("PLACE"))]
        is_sure &= meaning.target == _FLANK or all(side and place != "right" for side, place in places)
        choices = [self._troops.able(self._antecedent(noun), meaning.actor) for noun in actors]
        if not any(noun.part(*NAMES, "ALL") for noun in actors) and not (choices and all(choices)):
            choices = [self._troops.able(noun, meaning.actor) for noun in self._unnamed_actors(meaning, targets)]
        readings: list[list[PlainOrder]] = []
        tactics = [
            replace(meaning, statement=f"tactic {{actor}} {typed(each)}", chooses="tactic")
            for each in self._added_tactics
        ]
        for groups in islice(product(*choices), MOST_OFFERS) if choices else ():
            forces = [force for group in groups for force in group]
            aims = self._targets(meaning, targets, self._troops.battle_of(forces[0]))
            is_sure &= len(aims) == 1
            for aim in aims[:MOST_OFFERS] if " vs " not in meaning.statement or len(forces) == 1 else ():
                if not meaning.verb or all(self._is_legal(meaning, force, aim) for force in forces):
                    readings.append([self._order(each, force, aim) for each in (*tactics, meaning) for force in forces])
        return Sense(readings[:MOST_OFFERS], is_sure)

    def _actors_and_targets(self, meaning: Meaning) -> tuple[list[Word], list[Word]]:
        """Return the nouns that are to act, and those that they are aimed at."""
        targets = self._nouns(*_AIMED) or self._nouns("object") if meaning.target else []
        if meaning.target not in ("", "friend"):
            foes = [noun for noun in self._nouns() if noun.value == ENEMY or (noun.part("PLACE") and not noun.value)]
            targets = foes or targets
        # A choice can be put "on" troops, but in "retreat to Tully" they are only a place.
        places = ("near",) if meaning.chooses else ("near", *_AIMED)
        groups = [nouns for role, nouns in self._mentions if role not in places and nouns[0] not in targets]
        groups = [nouns for nouns in groups if nouns[0].value in (OWN, "")]
        # In "we retreat North 1" and "Tywin sends the Kingsguard", the army only gives the order.
        named = [nouns for nouns in groups if any(noun.part("NAME", "KIND") for noun in nouns)]
        if len({force.name for nouns in named for force in self._troops.candidates(nouns[0])[:1]}) > 1:
            raise Refusal("it is not clear which troops are to do it")
        return [[], *groups, *named][-1], targets

    def _unnamed_actors(self, meaning: Meaning, targets: list[Word]) -> list[Word]:
        """Return who acts if nobody is named: those of the condition or the last clause, or the only ones who can."""
        if meaning.actor == "army":
            return [WE]
        if not targets and (watched := [noun for noun in self._watched if noun.value == OWN]):
            return watched
        is_bare = not self._is_rough and not self._nouns()
        goes_on = not self.subjects and (is_bare or targets or not self._clause.follows("STOP"))
        if goes_on and self._topic and all(self._troops.able(noun, meaning.actor) for noun in self._topic):
            return self._topic
        if (meaning.actor,) in self._troops.phrases and self._is_strong and (meaning.target or meaning.chooses):
            return [Word("NOUN", OWN, parts=(Word("KIND", meaning.actor),))]
        if targets and meaning.actor == "troops":
            raise Refusal("it does not say which troops are to do it")
        return [WE] if self._clause.condition and self._clause.condition.has("NUMBER") and is_bare else []

    def _targets(self, meaning: Meaning, nouns: list[Word], battle: int) -> list[Force | None]:
        if not meaning.target:
            return [None]
        enemy, is_a_flank = meaning.target != "friend", meaning.target == _FLANK
        nouns = nouns or [Word("NOUN") if is_a_flank else _THEM]
        nouns = [self._antecedent(noun, ENEMY if enemy else OWN) for noun in nouns]
        nouns = [noun for noun in nouns if noun.part("NAME", "KIND", "PLACE")] or nouns
        found = [self._troops.candidates(noun, enemy=enemy, whole_line=is_a_flank, battle=battle) for noun in nouns]
        if not (found and all(found)):
            raise Refusal("it does not name a target")
        return [force for each in found for force in each]

    def _is_legal(self, meaning: Meaning, actor: Force, target: Force | None) -> bool:
        view = self._troops.view
        arguments = [target, actor] if "{target} with" in meaning.statement else [actor, *filter(None, [target])]
        with suppress(Refusal):
            return bool(orders.check(view, view.catalog.verbs[meaning.verb], arguments))
        return False

    def _order(self, meaning: Meaning, actor: Force, target: Force | None) -> PlainOrder:
        army, peers = self._troops.army_of(actor), Word("NOUN", parts=(Word("KIND", actor.formation.kind),))
        army = army if self._troops.whose(army) == OWN and not self._troops.candidates(peers)[1:] else actor
        names = {"actor": actor.name, "army": army.name, "target": target.name if target else ""}
        tactic = "".join(f'"{each}"' if " " in each else each for each in self._tactics)
        statement = meaning.statement.format(word=tactic, **{key: typed(names[key]) for key in names})
        test = self._condition_text(self._clause.condition, actor, target) if self._clause.condition else ""
        return PlainOrder(f"when {test}: {statement}" if test else statement, (actor.name, meaning.chooses, test))

    def _condition_text(self, clause: Clause, actor: Force, target: Force | None) -> str:
        """Return a condition as an expression. With no subject of its own, it is about the actor."""
        troops, game = self._troops, self._troops.view.game
        nouns = [noun for noun in self._watched if not noun.part("IT")]
        watched = [each for noun in nouns[-1:] for each in troops.candidates(noun, enemy=noun.value == ENEMY)]
        is_unclear = len(watched) != 1 if nouns else target or (actor.is_army and self._watched)
        # An army's morale is a mean, which says nothing about each of its sub units.
        said = {each for word in (*self._clause.words, *clause.words) for each in word.text.split()}
        if actor.is_army and actor.units[1:] and not nouns and said.intersection(self._lexicon.lists["one_by_one"]):
            raise Refusal(UNREAD_CONDITION)
        condition = parse_condition(clause.words, self._lexicon.lists)
        if not condition or is_unclear or any(word.value == "unless" for word in clause.links):
            raise Refusal(UNREAD_CONDITION)
        subject, measure = [*watched, actor][0], condition.measure or game.book.measure_under(game.figures)
        # "If we drop to 500" cannot be about a morale of 5.
        if not condition.measure and condition.number > as_number(game.book.attributes[measure].read(game, subject)):
            raise Refusal(UNREAD_CONDITION)
        stem, number = split_number(subject.name)
        head = stem if stem.isalpha() else f'"{stem}"'
        return f"@{head}{f'.{number}' if number else ''}.{measure} {condition.comparison} {condition.number}"
