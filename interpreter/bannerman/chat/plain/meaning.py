"""From one clause to statements: who acts, on whom, and on what condition."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec import Struct

from bannerman.chat.plain.context import END, NEAR
from bannerman.chat.plain.lexicon import A_TACTIC, NAMES, Meaning
from bannerman.chat.plain.troops import Troops, is_of_sort
from bannerman.engine.game import Force
from bannerman.language.plain import Clause, Condition, Noun, Word
from bannerman.text.english import listed
from bannerman.text.names import split_number, typed

_BEFORE_THE_DEED = ("move", "not", "if", "always", "first")
_POINTS_AT_A_TARGET = ("to", "on")


class Unclear(Exception):
    """Its argument says why, to the player."""


class Given(Struct, frozen=True):
    statement: str
    troops: list[Force]
    """The actor, and then any target."""
    replaces: tuple[str, ...]
    """Two orders that have the same cannot both be meant."""


class _Mention(Struct):
    nouns: list[Noun]
    """Several, if they were joined by "and"."""
    preposition: str
    after_the_deed: bool


class Interpretation:
    """`antecedent` is what "it" would stand for. With `inherits`, it is also the actor of a clause that names none.

    As a target, "it" may also be `earlier_targets`.
    """

    def __init__(
        self, clause: Clause, troops: Troops, antecedent: list[Force], earlier_targets: list[Force], *, inherits: bool
    ) -> None:
        self._earlier_targets = earlier_targets
        self._troops, self._condition = troops, clause.condition
        self._antecedent, self._inherits = antecedent, inherits
        deeds = [part for part in clause.parts if isinstance(part, Word) and part.kind == "DEED"]
        # "Flank" is a deed and a tactic too.
        twofold = [each for each in deeds if each.text in troops.tactics and not each.value.startswith(A_TACTIC)]
        if twofold and any(each.value == "tactic" for each in deeds):
            deeds = [Word("DEED", f"{A_TACTIC}:{each.text}") if each in twofold else each for each in deeds]
        self._may_be_a_tactic = bool(twofold)
        is_ended = any(each.value == END.value for each in deeds)
        self._words = {word for each in deeds if (word := each.value.partition(":")[2]) and not is_ended}
        self._mentions = _mentions(clause)
        self.deeds = {each.value.partition(":")[0] for each in deeds}
        self.deeds |= {each.preposition for each in self._mentions if each.preposition in _POINTS_AT_A_TARGET}

    def orders(self, meanings: Sequence[Meaning]) -> list[Given]:
        """The first meaning that fits the deeds and the actor."""
        reasons = []
        for meaning in (each for each in meanings if each.fits(self.deeds)):
            try:
                return self._as(meaning)
            except _WrongActor:
                pass
            except Unclear as unclear:
                reasons.append(unclear)
        raise reasons[0] if reasons else Unclear("it is not clear which order is meant")

    def likely(self, meanings: Sequence[Meaning]) -> list[list[Given]]:
        """What it could be, if it said more."""
        found: list[list[Given]] = []
        for meaning in (each for each in meanings if each.nearly_fits(self.deeds) and self.deeds - {"move"}):
            with suppress(Unclear):
                found.append(self._as(meaning))
        return found

    def _as(self, meaning: Meaning) -> list[Given]:
        if len(self._words) != ("{word}" in meaning.statement):
            raise Unclear("it does not name one tactic")
        pointed = [each for each in self._mentions if each.preposition in _POINTS_AT_A_TARGET]
        aimed_at = pointed or [
            each for each in self._mentions if each.after_the_deed and each.preposition in ("", NEAR.value)
        ]
        aimed_at += [
            each
            for each in self._mentions
            if each.nouns[0].value_of("PLACE") and each not in aimed_at and meaning.target != "friend"
        ]
        aimed_at = aimed_at if meaning.target else []
        actors = self._actors(meaning, [each for each in self._mentions if each not in aimed_at])
        orders = []
        for actor in actors:
            target = self._target(meaning, actor, [noun for each in aimed_at for noun in each.nouns])
            statement = meaning.statement.format(
                actor=typed(actor.name),
                army=typed(self._troops.army_of(actor).name),
                target=target and typed(target.name),
                word="".join(self._words),
            )
            test = self._test(self._condition, actor, bool(target)) if self._condition else ""
            statement = f"when {test}: {statement}" if test else statement
            orders.append(Given(statement, [actor, *filter(None, [target])], (actor.name, meaning.chooses, test)))
        return orders

    def _actors(self, meaning: Meaning, mentions: list[_Mention]) -> list[Force]:
        named = [each for each in mentions if not all(map(_is_pronoun, each.nouns))]
        # A choice can be put "on" troops, but in "retreat to Tully" they are only a place.
        places = (NEAR.value,) if meaning.chooses else (NEAR.value, *_POINTS_AT_A_TARGET)
        if not meaning.target and any(each.preposition in places for each in mentions):
            raise Unclear("it names troops as a place, and this order has none")
        if not (meaning.target or meaning.chooses) and named and any(map(_is_made_to_do_it, mentions[1:])):
            raise Unclear('it is not clear who "them" are')

        groups = [_distinct(force for noun in each.nouns for force in self._stands_for(noun)) for each in named]
        # In "we retreat North 1" and "Tywin sends the Kingsguard", the army only gives the order.
        groups = [each for each in groups if not all(force.is_army for force in each)] or groups
        actors = _distinct(force for each in groups for force in each)
        if groups and len(actors) > len(groups[0]):
            raise Unclear(f"it is not clear whether {listed([each.name for each in actors], 'or')} is to do it")
        actors = actors or self._unnamed_actors(meaning, has_pronoun=bool(mentions))
        if not all(is_of_sort(each, meaning.actor) for each in actors):
            raise _WrongActor("these troops cannot do that")
        return actors

    def _unnamed_actors(self, meaning: Meaning, *, has_pronoun: bool) -> list[Force]:
        if meaning.actor == "army" and self._troops.has_a_side:
            return self._troops.own_armies()
        if subjects := self._subjects():
            return subjects
        fits = all(is_of_sort(each, meaning.actor) for each in self._antecedent) and meaning.actor != "named army"
        if self._antecedent and fits and (has_pronoun or self._inherits):
            return self._antecedent
        implied = self._troops.own_of_kind(meaning.actor) if self.deeds & set(meaning.implies_actor) else []
        if len(implied) != 1:
            raise Unclear("it does not say which troops are to do it")
        return implied

    def _stands_for(self, noun: Noun, actor: Force | None = None, *, enemy: bool = False) -> list[Force]:
        found = [] if noun.value_of("IT") is not None else self._troops.candidates(noun, actor, enemy=enemy)
        if noun.value_of("GROUP") == "one":
            found = [each for each in found if not each.is_army or len(each.units) == 1]
        is_plural = noun.value_of("ALL") is not None or noun.value_of("WE") is not None
        is_plural &= self._troops.has_a_side or any(word.kind in NAMES for word in noun.words)
        written = " ".join(word.text for word in noun.words)
        if not found or (noun.value_of("GROUP") == "weakest" and not enemy):
            raise Unclear(f'it is not clear which troops "{written}" are')
        if len(found) > 1 and not is_plural:
            raise Unclear(f'"{written}" could be {listed([each.name for each in found], "or", most=4)}')
        return found

    def _target(self, meaning: Meaning, actor: Force, nouns: list[Noun]) -> Force | None:
        if not meaning.target:
            return None
        enemy = meaning.target != "friend"
        named = [noun for noun in nouns if noun.value_of("IT") is None]
        if meaning.target == "end of the enemy line" and not any(noun.value_of("PLACE") for noun in named):
            raise Unclear("it does not say which end of the line")
        found = _distinct(force for noun in named for force in self._stands_for(noun, actor, enemy=enemy))
        found = [each for each in found if not each.is_army] or found
        if nouns and not named:
            earlier = self._subjects() or _distinct([*self._antecedent, *self._earlier_targets])
            found = [
                each for each in earlier if self._troops.is_enemy(each, actor) == enemy and each.name != actor.name
            ]
        if not found and meaning.target == "enemy or its army" and (nouns or not self._may_be_a_tactic):
            found = self._troops.enemy_armies(actor)
        if len(found) != 1:
            raise Unclear("it does not name one target")
        # Only a flank must strike the very end. Otherwise players often mean the end of those who are fighting.
        is_by_place = any(noun.value_of("PLACE") for noun in named) and meaning.target != "enemy or its army"
        if is_by_place and self._troops.waits_behind_the_fighting(found[0]):
            raise Unclear(f"{found[0].name} is at that end of the line, but has no opponent")
        return found[0]

    def _subjects(self) -> list[Force]:
        nouns = self._condition.subjects if self._condition else []
        found = _distinct(force for noun in nouns if not _is_pronoun(noun) for force in self._stands_for(noun))
        if len(found) > 1:
            raise Unclear("its condition is about several formations")
        return found

    def _test(self, condition: Condition, actor: Force, has_target: bool) -> str:
        subjects = self._subjects()
        says_they = any(word.text == "they" for noun in condition.subjects for word in noun.words)
        if (has_target and not subjects) or (says_they and actor.is_army):
            raise Unclear("its condition does not say whom it is about")
        subject, measure = subjects[0] if subjects else actor, condition.measure or self._troops.measure
        nouns = condition.subjects if subjects else [noun for each in self._mentions for noun in each.nouns]
        if subject.is_army and all(noun.value_of("ARMY") is None for noun in nouns):
            subject = self._one_part_of(subject)
        if not condition.measure and condition.number > self._troops.figure(subject, measure) + 1:
            raise Unclear(f"its condition does not say what {condition.number:,} counts")
        stem, number = split_number(subject.name)
        head = stem if stem.isalpha() else f'"{stem}"'
        return f"@{head}{f'.{number}' if number else ''}.{measure} {condition.comparison} {condition.number}"

    def _one_part_of(self, army: Force) -> Force:
        """One who plays only a unit means that unit by "I" and "we"."""
        parts = self._troops.own_part(army) or [army]
        if len(parts) > 1:
            raise Unclear(f"its condition could be about {listed([each.name for each in parts], 'or', most=4)}")
        return parts[0]


class _WrongActor(Unclear):
    pass


def _mentions(clause: Clause) -> list[_Mention]:
    mentions: list[_Mention] = []
    preposition, after_the_deed, listing = "", False, False
    for part in clause.parts:
        if isinstance(part, Word):
            after_the_deed |= part.kind == "DEED" and part.value not in _BEFORE_THE_DEED
            preposition, listing = part.value if part.kind == "PREPOSITION" else "", part.kind == "LIST"
        elif listing and mentions:
            mentions[-1].nouns.append(part)
            listing = False
        else:
            mentions.append(_Mention([part], preposition, after_the_deed))
            preposition = ""
    return mentions


def _is_made_to_do_it(mention: _Mention) -> bool:
    """As in "Vanguard, make them surrender"."""
    return not mention.after_the_deed and any(word.text in ("them", "em") for word in mention.nouns[0].words)


def _is_pronoun(noun: Noun) -> bool:
    return noun.value_of("IT") is not None or (len(noun.words) == 1 and noun.value_of("OWNER") in ("either", "enemy"))


def _distinct(forces: Iterable[Force]) -> list[Force]:
    return list({force.name: force for force in forces}.values())
