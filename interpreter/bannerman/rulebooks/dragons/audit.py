"""Checking a published battle against War and Dragon Combat."""

from fractions import Fraction
from typing import cast

from bannerman.dice.recheck import bonus_follows
from bannerman.engine.audit import Condition, Discrepancy, FieldAudit, agree, require, require_dice
from bannerman.engine.rounds import PAIR
from bannerman.event import Event, found_in
from bannerman.events.field import FIGHTING, Combat, Left, RoundBegan, RoundEnded, Status
from bannerman.rulebooks.dragons import events, outcome
from bannerman.rulebooks.dragons.dragon_attack import ATTACK
from bannerman.rulebooks.dragons.events import Check
from bannerman.rulebooks.dragons.figures import Figures
from bannerman.text.english import listed


def _higher(first: Check, second: Check) -> tuple[str, str]:
    """The winner and the loser, who are nobody in a tie."""
    if first.total == second.total:
        return "", ""
    return (first.name, second.name) if first.total > second.total else (second.name, first.name)


class DragonsAudit(FieldAudit[Figures]):
    def forget(self) -> None:
        super().forget()
        self._has_lost_the_thread = True
        """Whether the next event may follow from one that has been forgotten."""
        self._engaged: events.Engaged | None = None
        self._rolls = 0
        self._engaged_this_round: set[str] | None = None
        self._blow: tuple[str, str, int, int] | None = None
        """The winner, the loser, the damage, and the damage if it is reversed."""
        self._was_overturned = False
        self._overturns: set[tuple[str, str, str]] = set()
        self._dealt_damage: set[int | None] | None = None
        self._routing: list[str] = []
        self._may_withdraw = True
        self._is_scored = True
        self._hit_points: dict[str, int] = {}
        self._beaten: tuple[str, str] | None = None
        """The dragon that has lost a duel, and its fate."""

    # One roll

    def check_roll(self, event: Event) -> None:
        figures = self.figures
        for check in found_in(event, Check):
            answers = isinstance(event, events.OpposedRoll) and check is event.second and len(check.dice) > 1
            self._check_total(check, figures.dice_against_dragon if answers else 1)
        match event:
            case events.OpposedRoll():
                self._check_opposed_roll(event)
            case events.RoutRoll(check, needs_over, escaped):
                agree("the escape", (needs_over, escaped), (figures.escape_over, check.total > figures.escape_over))
            case events.FleeRoll(check, needs, fled):
                agree("the flight", (needs, fled), (figures.flee_needs, check.total >= figures.flee_needs))
            case events.WithdrawalRoll(own, enemy, won) | events.EnlistRoll(_, _, own, enemy, won):
                agree(f"the success of {own.name}", won, own.total > enemy.total)
            case events.Initiative(first, second, winner):
                agree("the winner", winner, _higher(first, second)[0])
            case events.Exchange(first, second, loser):
                agree("the loser", loser, _higher(first, second)[1])
            case events.FatalityRoll(name, die, fate, lives_on, rider):
                require_dice(name, [die], [figures.die])
                needs = agree("the roll to live", lives_on, figures.rider_lives if rider else figures.dragon_lives)
                lives = "alive" if rider else "badly wounded" if die.face < figures.lightly_wounded else "wounded"
                agree(f"the fate of {name}", fate, "dead" if die.face < needs else lives)

    def _check_total(self, check: Check, dice: int) -> None:
        require_dice(check.name, check.dice, [self.figures.die] * dice)
        for bonus in (each for each in check.bonuses if each.dice or each.formula):
            require(bonus_follows(bonus.formula, bonus.dice, bonus.amount), f"{bonus.reason} is not what its dice give")
        total = sum(die.face for die in check.dice) // dice + sum(each.amount for each in check.bonuses)
        agree(f"the total of {check.name}", check.total, total)

    def _check_opposed_roll(self, roll: events.OpposedRoll) -> None:
        first, second, top = roll.first, roll.second, self.figures.die
        other, face = second.name if second else roll.against, first.dice[0].face
        require((second is None) == (face in (1, top)), "the second party rolls unless the first throws a natural")
        if second is None:
            # A record of 0.1.0 does not name a party that did not roll.
            winner = first.name if face == top else other or (roll.winner != first.name and roll.winner)
        elif roll.natural:
            require(second.dice[0].face in (1, top) and len(second.dice) == 1, "there is no natural here")
            winner = other if second.dice[0].face == top else first.name
        else:
            winner = _higher(first, second)[0]
        agree("the winner", roll.winner, winner)

    # What follows from it

    def follow(self, event: Event) -> None:
        if isinstance(event, Combat | events.DuelEnded) and not self._is_due(event):
            self.require_nothing_due(but_for_rolls=isinstance(event, events.OpposedRoll | events.WithdrawalRoll))
        match event:
            case events.Engaged():
                self._engage(event)
            case events.OpposedRoll() if self._in_order(self._engaged):
                self._strike(event)
            case events.Overturned() if self._in_order(self._blow):
                self._overturn(event)
            case events.MoraleLost():
                self._lose_morale(event)
            case events.RoutRoll(check, _, escaped):
                self._routing = self._routing[1:] if self._in_order(self._routing[:1] == [check.name]) else []
                self.leave(check.name, "escaped" if escaped else "captured")
            case events.Freed(name) if name in self.units and self.units[name].status == "captured":
                self.units[name].status = "escaped"
            case events.WithdrawalRoll(succeeded=succeeded):
                self._may_withdraw |= succeeded
            case Left(name, status):
                allowed = status in ("retreated", "surrendered") or (status == "withdrawn" and self._may_withdraw)
                require(allowed, f"nothing lets {name} leave as {status}")
            case events.Scored():
                self._judge(event)
            case RoundBegan():
                require(self._is_scored and not self.ending, "the battle goes on past its end")
                self._engaged_this_round, self._has_lost_the_thread = set(), False
                self._dealt_damage = set() if self.round == 0 else self._dealt_damage
            case RoundEnded(number):
                self._is_scored, self._may_withdraw = number < self.figures.rounds, False
            case _:
                self._follow_duel(event)
        super().follow(event)

    def _is_due(self, event: Event) -> bool:
        consequences = events.Overturned | events.RollStood | events.MoraleLost
        if isinstance(event, consequences):
            return bool(self._blow) or (self._has_lost_the_thread and not self._routing)
        return isinstance(event, events.RoutRoll) and not self._blow

    def _in_order(self, cause: object) -> bool:
        require(cause or self._has_lost_the_thread, "nothing before this calls for it")
        return bool(cause)

    def require_nothing_due(self, *, but_for_rolls: bool = False) -> None:
        if self._blow:
            raise Discrepancy(f"the loss of {self._blow[1]} is left out")
        if self._routing:
            raise Discrepancy(f"the rout of {self._routing[0]} is left out")
        if (engaged := self._engaged) and not but_for_rolls:
            if all(self.units[name].status == FIGHTING for name in (engaged.first, engaged.second)):
                agree(f"the number of rolls of {engaged.first}", self._rolls, engaged.rolls)
            self._engaged = None

    def _engage(self, event: events.Engaged) -> None:
        first, second = self.enemies(event.first, event.second)
        agree(f"whether {event.first} is a dragon", event.role != ATTACK, first.in_line)
        require(event.role != PAIR or first.side != 1, "in a pair, the side named first rolls first")
        if event.role == ATTACK:
            agree("the number of rolls", (event.matched, event.rolls), (1, 1))
        elif first.men is not None and second.men is not None:
            rolls = sorted(-(-men // self.figures.men_per_roll) for men in (first.men, second.men))
            agree("the number of rolls", [event.matched, event.rolls], rolls)
        if self._engaged_this_round is not None and event.role != ATTACK:
            self._engaged_this_round |= {event.first, event.second}
        self._engaged, self._rolls = event, 0

    def _strike(self, roll: events.OpposedRoll) -> None:
        engaged, figures = self._engaged, self.figures
        assert engaged
        parties = roll.first.name, roll.second.name if roll.second else roll.against
        first, second = self.enemies(*agree("the pair of rollers", parties, (engaged.first, engaged.second)))
        self._rolls += 1
        require(self._rolls <= engaged.rolls, "the engagement has no roll left")
        if answer := roll.second:
            require_dice(
                answer.name, answer.dice, [figures.die] * (figures.dice_against_dragon if engaged.role == ATTACK else 1)
            )
        is_natural = not answer or (engaged.role != ATTACK and answer.dice[0].face in (1, figures.die))
        agree("whether it is a natural", roll.natural, is_natural)
        is_unmatched = self._rolls > engaged.matched and not is_natural
        if (engaged.role == ATTACK and self._engaged_this_round is None) or (
            is_unmatched and not (first.men and second.men)
        ):
            self._has_lost_the_thread = True
            return
        damage = {engaged.first: figures.damage, engaged.second: self._damage_to_target(engaged)}
        if is_unmatched:
            damage[engaged.first if (first.men or 0) > (second.men or 0) else engaged.second] = 0
        loser = parties[roll.winner == engaged.first]
        agree("whether it is harmless", roll.harmless, bool(roll.winner) and not damage[loser])
        if roll.winner and damage[loser]:
            self._blow, self._was_overturned = (roll.winner, loser, damage[loser], damage[roll.winner]), False

    def _damage_to_target(self, engaged: events.Engaged) -> int:
        if engaged.role == ATTACK:
            return self.figures.damage + self.figures.dragon_extra_damage * (
                engaged.second in (self._engaged_this_round or ())
            )
        return self.figures.damage if engaged.role == PAIR else self.figures.support_damage

    def _overturn(self, event: events.Overturned) -> None:
        assert self._blow
        winner, loser, _, damage = self._blow
        agree("the overturn", (event.unit, event.cancelled), (loser, self.figures.overturn == "cancel"))
        means = event.army, event.by, event.family
        require(not self._was_overturned, "a roll can be overturned only once")
        require(means not in self._overturns or event.by == "scorpion", f"{event.army} has used its {event.by} already")
        self._overturns.add(means)
        self._blow = (loser, winner, damage, 0) if damage and not event.cancelled else None
        self._was_overturned = True

    def _lose_morale(self, event: events.MoraleLost) -> None:
        unit = self.fighting(event.unit)
        if self._in_order(self._blow) and self._blow:
            agree("the loss", (event.unit, event.amount), self._blow[1:3])
        left = None if unit.morale is None else max(0, unit.morale - event.amount)
        unit.morale, self._blow = agree(f"the morale of {event.unit}", event.morale, left), None
        self._routing = [] if unit.morale else [event.unit]
        if self._dealt_damage is not None and unit.side is not None:
            self._dealt_damage.add(1 - unit.side)

    # The end

    def _counted(self, units: list[Condition]) -> list[int | None]:
        return [unit.morale if unit.status in (FIGHTING, "withdrawn", None) else 0 for unit in units]

    def score(self, units: list[Condition]) -> float | None:
        morale = self._counted(units)
        return None if None in morale else float(Fraction(sum(filter(None, morale)), len(morale) or 1))

    def _judge(self, event: events.Scored) -> None:
        figures = self.figures
        require(self.knows_the_field and not self._is_scored, "it is not yet time to compare the scores")
        require(len(event.morale) == 2 and all(event.morale), "a battle needs two sides")
        agree("the list of sides", event.sides, [listed(armies) for armies in self.armies or ()])
        for index, claimed in enumerate(event.morale):
            known = self._counted(self.side(index))
            agree("the number of sub units that are scored", len(claimed), len(known))
            agree(
                "the morale that is scored",
                sorted(claimed),
                None if None in known else sorted(each or 0 for each in known),
            )
        scores = [Fraction(sum(morale), len(morale)) for morale in event.morale]
        present = [len(self.on_field(index)) for index in (0, 1)]
        dealt = [
            event.because != outcome.NO_DAMAGE if self._dealt_damage is None else index in self._dealt_damage
            for index in (0, 1)
        ]
        winner, because = agree(
            "the outcome", (event.winner, event.because), outcome.judge(figures, scores, dealt, present)
        )
        fought_on = winner is None and (self.round or 0) < outcome.last_round(figures)
        self._is_scored = True
        if not agree("whether the battle goes on", event.fought_on, fought_on):
            self.ending, self.final_scores = (winner, because), list(map(float, scores))
            self._routing = self.on_field(1 - winner) if winner is not None and figures.loser == "routs" else []

    # Duels

    def _follow_duel(self, event: Event) -> None:
        match event:
            case events.DuelBegan(challenger, defender, hit_points):
                self.enemies(challenger, defender)
                require(self._hit_points.keys() != {challenger, defender}, "this duel has already begun")
                full = agree("the number of hit points", hit_points, self.figures.hit_points)
                self._hit_points, self._beaten = dict.fromkeys((challenger, defender), full), None
            case events.Initiative(first, second) if self._in_order(self._hit_points):
                agree("the pair of duellists", [first.name, second.name], list(self._hit_points))
            case events.Exchange(first, second, loser, hit_points) if self._in_order(self._hit_points):
                agree("the pair of duellists", sorted([first.name, second.name]), sorted(self._hit_points))
                require(all(self._hit_points.values()) and not self._beaten, "the duel is already over")
                if loser:
                    self._hit_points[loser] = agree(
                        f"the hit points of {loser}", hit_points, self._hit_points[loser] - 1
                    )
            case events.FleeRoll(check, _, fled) if self._in_order(self._hit_points):
                is_hurt = self._hit_points.get(check.name, self.figures.flee_at + 1) <= self.figures.flee_at
                require(is_hurt, f"{check.name} cannot try to flee yet")
                self._beaten = (check.name, "fled") if fled else None
            case events.FatalityRoll(name, _, fate, _, False) if self._in_order(self._hit_points):
                require(self._hit_points.get(name) == 0, f"{name} has not fallen")
                self._beaten = name, fate
            case events.DuelEnded(winner, loser, fate):
                if self._in_order(self._hit_points):
                    require(
                        (loser, fate) == self._beaten and {winner, loser} == self._hit_points.keys(),
                        "the duel did not end so",
                    )
                self.leave(loser, cast(Status, fate))
                self._hit_points = {}
