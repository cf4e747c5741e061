"""Gathering the orders of a message, clause by clause, with what the clauses do to each other."""

from collections import deque
from typing import Final

from msgspec.structs import replace

from bannerman.chat.plain.clauses import clauses_of
from bannerman.chat.plain.meaning import UNREAD_CONDITION, WE, Cancellation, ClauseReader, PlainOrder, Sense
from bannerman.chat.plain.troops import OWN, TroopNames
from bannerman.engine.game import Force
from bannerman.language.plain import HEDGE, NAMES, Clause, Word
from bannerman.text.names import typed

_ORDERS_REMEMBERED = 50
_MOST_WORDS_IN_AN_EXCEPTION = 3
_TAKEN_BACK = "it seems to be taken back"


class OrderCollector:
    """Collects the senses of each line, and applies conditions and changes of mind across clauses and lines."""

    def __init__(self, troops: TroopNames) -> None:
        self.lines: list[list[Sense]] = []
        self._troops, self._named, self._topic, self._last = troops, list[Word](), list[Word](), Clause()
        self._orders = deque([(-1, Clause(), Sense())], _ORDERS_REMEMBERED)
        """The latest orders, each with its line and its clause."""
        self._heading: Clause | None = None
        """A condition on a line of its own, which holds for the orders under it."""
        self._names_others = False
        """Whether the present line names anybody but its writer."""
        self._may_be_quoted = False
        """Whether the orders stand under a line such as "Bob said:"."""
        self._runs_on = False
        """Whether the last line stopped in the middle of a sentence."""
        self._scratches_an_earlier = False
        """Whether words such as "scratch that" have come before the message's first order."""

    def read(self, words: list[Word], calls: list[Sense], *, introduces: bool, is_exact: bool) -> None:
        """Add a line. One that `introduces` ends in a colon or a comma."""
        clauses, senses, condition = list(clauses_of(words, self._troops.lexicon)), list[Sense](), self._heading
        self.lines.append(senses)
        kinds = {word.kind for word in words}
        self._names_others = any(word.parts and word.value != OWN for word in words)
        has_talk = "UNKNOWN" in kinds or any(each.is_talk for each in clauses)
        for clause in clauses:
            if clause.follows("STOP") or (clause.follows("COMMA") and senses and senses[-1].readings):
                condition = self._heading
            if clause.follows("IF"):
                condition = Clause() if condition else clause
            else:
                self._add(replace(clause, condition=clause.condition or condition), calls, among_talk=has_talk)
                condition = condition or (None if senses and senses[-1].readings else clause.condition)
        _drop_what_gives_way(senses)
        if is_exact:
            reading = [PlainOrder("", slot) for sense in senses for slot in sense.slots] or [PlainOrder("", ())]
            senses[:] = [Sense([reading], doubt=UNREAD_CONDITION if self._heading else "")]
            self._orders.append((len(self.lines), self._last, senses[0]))
        for sense in (each for each in senses[:1] if each.readings and self._runs_on):
            sense.readings, sense.doubt = [], "it may be the end of the sentence above it"
        ending = " ".join(word.text for word in words[-3:]).split()
        self._runs_on = any(
            " ".join(ending[-count:]) in self._troops.lexicon.lists["runs_on"] for count in (1, 2, 3, 4)
        )
        has_a_loose_if = "IF" in kinds and (len(senses) > 1 or any(each.follows("IF") for each in clauses[1:]))
        if not any(sense.readings or sense.doubt for sense in senses):
            self._note_heading(clauses, condition, introduces=introduces)
            self._may_be_quoted = introduces and "TALK" in kinds
        elif self._heading or self._may_be_quoted or "HEDGE" in kinds or has_a_loose_if:
            # It is a guess how far each of these reaches. A clause of talk makes the line a draft.
            senses.append(Sense())

    def _note_heading(self, clauses: list[Clause], condition: Clause | None, *, introduces: bool) -> None:
        """Attach a line that is only a condition or a supposition to the order above it, or to those below."""
        is_supposed = any(each.has("SUPPOSE") and (introduces or len(each.content) == 1) for each in clauses)
        # A line such as "next week" or "or not" is a condition too.
        is_supposed |= {word.value for each in clauses for word in each.content} == {"qualifier"}
        excepts = any(word.text == "except" for each in clauses[:1] for word in each.content[:1])
        is_supposed |= excepts and len(clauses[0].content) <= _MOST_WORDS_IN_AN_EXCEPTION
        # A clause ends after a condition's number, even in "unless Bob pays 500 gold".
        is_unless = any(link.value == "unless" for each in clauses[:1] for link in each.links)
        is_one = len(clauses) == 1 or (is_unless and not any(each.links for each in clauses[1:]))
        is_added = is_one and any(link.kind in ("COMMA", "AND") or link.value for link in clauses[0].links)
        is_alone = is_one and clauses[0].follows("IF") and (is_added or clauses[0].has("NOUN", "DEED"))
        is_a_condition = (introduces or is_alone) and condition is not self._heading
        self._heading = Clause() if is_supposed else condition if is_a_condition else None
        line, _, last = self._orders[-1]
        if self._heading and not introduces and line == len(self.lines) - 1:
            last.readings, last.doubt, self._heading = [], UNREAD_CONDITION, None if is_added else self._heading

    def _add(self, clause: Clause, calls: list[Sense], *, among_talk: bool) -> None:
        senses, last = self.lines[-1], self._last
        model, kinds = self._orders[-1][1], {word.kind for word in clause.content}
        if "DITTO" in kinds and kinds <= {"DITTO", "NOUN", "LIST"}:
            clause = replace(model, words=[*clause.words, HEDGE, *(word for word in model.words if word.value != OWN)])
        if clause.follows("STOP") and not last.only_names:
            goes_on = clause.has("NOUN") or any(map(self._troops.lexicon.is_strong, clause.words))
            self._topic = [noun for noun in self._topic if goes_on and noun.part("NAME", "KIND")]
        self._topic = [noun for noun in self._topic if noun.value == OWN or not clause.follows("STOP", "COMMA")]
        # A message that says only "retreat!" is about the writer's army.
        is_bare = not (among_talk or self._names_others or self._named or clause.has("NOUN"))
        is_a_cry = bool(clause.deeds) and clause.deeds <= self._troops.lexicon.lists["cries"]
        implied = [WE] if is_bare and is_a_cry and self._troops.is_a_players else []
        interpretation = ClauseReader(clause, self._troops, self._named, self._topic or implied)
        sense = _as_a_call(clause, calls) if clause.has("CALL") else interpretation.sense()
        subjects = [noun for noun in interpretation.subjects if noun.part(*NAMES, "WE")]
        if changes := clause.retractions if sense.readings else self._changes_of_mind(clause, among_talk=among_talk):
            self._take_back(clause, sense, changes)
        # Two incomplete clauses may make one order, as in "save the mage, only use it to stop a rout".
        stands_apart = subjects or clause.has("CALL") or last.has("CALL") or clause.follows("STOP", "RETRACT")
        if senses and not (senses[-1].readings or sense.readings or stands_apart):
            both = replace(last, words=[*last.words, *clause.words], condition=clause.condition)
            joint = ClauseReader(both, self._troops, self._named, self._topic).sense()
            if joint.readings and not clause.is_talk:
                clause, sense, senses[:] = both, joint, senses[:-1]
        if self._scratches_an_earlier and sense.readings:
            self._scratches_an_earlier = False
            if sense.readings[0][0].statement != "ready":
                own = self._own_troops_in(clause)
                sense.cancellation = Cancellation(own, set(), "replace order") if own else None
            elif clause.retractions:
                sense.cancellation = Cancellation([], set(), "cancel order")
        senses += [sense] if clause.content or sense.takes_back else []
        self._orders += [(len(self.lines), clause, sense)] if sense.readings else []
        named = [word for word in (*clause.words, *(clause.condition or Clause()).words) if word.part(*NAMES)]
        self._last, self._named = clause, [*self._named[-2:], *named]
        self._topic = subjects or [noun for noun in named if noun.value == OWN][:1] or self._topic

    def _changes_of_mind(self, clause: Clause, *, among_talk: bool) -> set[str]:
        """Return the changes of mind in a clause with no order. Talk such as "oops, wrong channel" has none."""
        changes = clause.retractions | clause.deeds & {"cancel"}
        opens_with_no = any(word.text in self._troops.lexicon.lists["denials"] for word in clause.content[:1])
        if opens_with_no and not clause.has("VERB") and any(word.value == OWN for word in clause.words):
            changes.add("correction")
        stands_apart = clause.follows("RETRACT") and clause.links[-1].kind == "COMMA"
        is_known = not (clause.is_talk or clause.has("UNKNOWN"))
        if among_talk:
            return changes & {"cancel", "all"} if stands_apart or is_known else set()
        return changes if clause.has("NOUN", "DEED") else changes - {"instead"}

    def _own_troops_in(self, clause: Clause) -> list[Force]:
        nouns = (noun for noun in clause.words if noun.value == OWN)
        return [force for noun in nouns for force in self._troops.candidates(noun)]

    def _take_back(self, clause: Clause, new: Sense, changes: set[str]) -> None:
        """Apply a change of mind to the last order that it is about, which is asked about unless it is replaced."""
        new.takes_back = True
        replaced = [each for each in self._orders if each[2].slots & new.slots]
        alike = [each for each in self._orders if each[1].gist & clause.gist]
        is_about_a_call = any(deed.startswith("/") for deed in clause.deeds)
        if (len(clause.gist) > 1 or is_about_a_call) and not (replaced or alike or new.readings):
            own, first = self._own_troops_in(clause), clause.content[0]
            if own and clause.deeds == {first.text} == {"cancel"} and _is_plainly_said(clause):
                new.readings = [[PlainOrder(f"cancel {typed(each.name)}", (each.name, "cancel", "")) for each in own]]
                new.is_sure, new.takes_back, new.doubt = True, False, ""
                return
            # "We will not halt!" is talk, unless words such as "actually" come with it.
            is_said = is_about_a_call and any(link.kind == "RETRACT" and link.text for link in clause.links)
            form: Final = "cancel order" if is_said or "cancel" in clause.deeds else "deny order"
            new.cancellation = Cancellation(own, clause.deeds - {"cancel", "not"}, form)
        elif "cancel" in changes and self._orders[-1][0] < 0:
            self._scratches_an_earlier = True
        # "Don't retreat North 1" and "actually, Tully holds too" leave other orders alone.
        is_about_others = changes == {"instead"} if new.readings else clause.deeds - {"not", "cancel"} and not alike
        if is_about_others and not replaced:
            return
        for line, _, old in self._orders if "all" in changes else [(replaced or alike or self._orders)[-1]]:
            is_meant = alike or changes & {"cancel", "all"} or line >= len(self.lines) - 1
            if line == len(self.lines) and ("joke" in changes or new.readings):
                old.readings, old.is_sure, new.takes_back = [], False, False
            elif is_meant and not old.slots & new.slots:
                old.doubt = _TAKEN_BACK


def _is_plainly_said(clause: Clause) -> bool:
    return not (clause.is_talk or clause.condition or clause.has("UNKNOWN", "HEDGE", "DOUBT", "NUMBER"))


def _as_a_call(clause: Clause, calls: list[Sense]) -> Sense:
    """Return the sense of a clause that holds a call of a macro. A call cannot wait for a condition."""
    if clause.is_talk:
        return Sense()
    if clause.condition:
        return Sense(doubt=UNREAD_CONDITION)
    if clause.has("DITTO"):
        return Sense(doubt="each army needs that order written out")
    call = next(calls[int(word.value)] for word in clause.words if word.kind == "CALL")
    return replace(call, is_sure=call.is_sure and not clause.has("HEDGE", "LIST", "DOUBT", "UNKNOWN"))


def _drop_what_gives_way(senses: list[Sense]) -> None:
    """Drop a guess, or an incomplete order, if another clause gives those troops a whole one."""
    certain = {slot for sense in senses if not sense.is_a_guess for slot in sense.slots}
    ordered = {slot[0] for sense in senses for slot in sense.slots}
    for sense in senses:
        if (sense.is_a_guess and sense.slots <= certain) or sense.about & ordered:
            sense.readings, sense.doubt = [], ""
