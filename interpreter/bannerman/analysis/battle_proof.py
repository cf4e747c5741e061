"""Checking that the battles of a published record follow from its dice."""

from typing import Any

from bannerman.dice.source import Throw
from bannerman.engine.audit import Discrepancy, FieldAudit, require
from bannerman.engine.rulebook import AnyRulebook
from bannerman.evaluator import library
from bannerman.evaluator.catalog import Catalog
from bannerman.event import Event, found_in
from bannerman.events import field, table
from bannerman.events.referee import Arrived, Released
from bannerman.refusal import Refusal


class BattleProof:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._book: AnyRulebook | None = None
        self._house_rules: dict[str, str | None] = {}
        self._audits: dict[int, FieldAudit[Any]] = {}
        self._over: set[int] = set()

    @property
    def unfinished(self) -> list[int]:
        return sorted(filter(None, self._audits))

    def follow(self, event: Event, *, checks_rolls: bool, checks_results: bool) -> None:
        """What is not checked is still followed, as a seal may be made in the middle of a battle."""
        self._note_rules(event)
        self._forget_what_it_changes(event)
        is_of_a_fight = isinstance(
            event, field.Combat | field.BattleOpened | field.RoundBegan | field.RoundEnded
        ) or self._is_the_books(event)
        require(
            event.in_battle in self._audits
            or not (checks_results and isinstance(event, field.BattleEnded) and event.in_battle in self._over),
            "the battle is already over",
        )
        if not self._book or self._book.is_scripted or not (is_of_a_fight or event.in_battle in self._audits):
            return
        audit = self._audit_of(event)
        for check, is_strict in ((audit.check_roll, checks_rolls), (audit.follow, checks_results)):
            try:
                check(event)
            except Discrepancy:
                if is_strict:
                    raise
                audit.forget()
                break
        if isinstance(event, field.BattleEnded):
            del self._audits[event.in_battle]
            self._over.add(event.in_battle)

    def _is_the_books(self, event: Event) -> bool:
        return bool(self._book and type(event) in self._book.wording and any(found_in(event, Throw)))

    def _audit_of(self, event: Event) -> FieldAudit[Any]:
        assert self._book
        if not (audit := self._audits.get(event.in_battle)):
            audit = self._audits[event.in_battle] = self._book.audit(self._figures())
        if not event.in_battle and isinstance(event, field.Combat) and event.strike():
            # Outside a battle, each contest stands alone.
            audit.require_nothing_due()
            audit.forget()
        return audit

    def _figures(self) -> Any:
        assert self._book
        try:
            return library.figures_in_force(self._catalog, self._book.name, tuple(self._house_rules.items()))
        except (Refusal, ValueError, KeyError, TypeError):
            raise Discrepancy("the house rules are not possible") from None

    def _note_rules(self, event: Event) -> None:
        books, before = self._catalog.books.values(), self._house_rules
        if isinstance(event, field.BattleOpened):
            book = next(
                (
                    each
                    for each in books
                    if (each.is_scripted if event.is_custom else event.rulebook in (each.name, each.title))
                ),
                None,
            )
            require(book, f'there is no rulebook called "{event.rulebook}"')
            self._house_rules = {**event.house_rules, **dict.fromkeys(event.rules_removed)}
        else:
            book = next((each for each in books if type(event) in each.wording), None)
        if isinstance(event, table.RuleChanged):
            self._house_rules = {**before, **event.changes} if event.in_force is None else event.in_force
        require(not (book and self._book not in (None, book)), "this belongs to the other rulebook")
        self._book = book or self._book
        for audit in self._audits.values() if self._house_rules != before else ():
            audit.figures = self._figures()
            audit.forget()

    def _forget_what_it_changes(self, event: Event) -> None:
        match event:
            case table.Undone():
                changed = list(self._audits)
            case table.Overridden(name, attribute) if self._book and attribute in self._book.attributes:
                changed = [number for number, audit in self._audits.items() if audit.concerns(name)]
            case Released(names):
                changed = [number for number, audit in self._audits.items() if any(map(audit.concerns, names))]
            case field.RoundUndone() | field.Merged() | Arrived():
                changed = [event.in_battle]
            case field.Raised(taken_from=donor) if donor:
                changed = [event.in_battle]
            case _:
                changed = []
        if isinstance(event, table.Undone | field.RoundUndone) and event.in_battle in self._over and self._book:
            self._over.remove(event.in_battle)
            self._audit_of(event)
        for number in (each for each in changed if each in self._audits):
            self._audits[number].forget()
