"""Checking a published battle against War Systems."""

from fractions import Fraction
from math import ceil, floor

from msgspec.structs import replace

from bannerman.engine.audit import Condition, Discrepancy, FieldAudit, agree, require, require_dice
from bannerman.engine.figures import band_for
from bannerman.engine.rounds import PAIR
from bannerman.engine.troops import share_out
from bannerman.event import Event
from bannerman.events.field import FIGHTING, BattleOpened, Left, Status, Troops
from bannerman.rulebooks.warsystems import casualties, clash
from bannerman.rulebooks.warsystems.events import Casualties, Cause, Clashed, Party
from bannerman.rulebooks.warsystems.figures import HIDDEN, Effect, Figures
from bannerman.rulebooks.warsystems.pool import Pool, pool_of_troops


class WarSystemsAudit(FieldAudit[Figures]):
    def forget(self) -> None:
        super().forget()
        self._troops: dict[str, tuple[Troops, ...]] = {}
        self._losses_due: list[tuple[Party, bool, Effect, int, Fraction]] = []
        self._leaving_due: tuple[str, Status] | None = None
        self._terrain: str | None = None

    def check_roll(self, event: Event) -> None:
        if not isinstance(event, Clashed):
            return
        first, second = event.first, event.second
        for party in (first, second):
            for source in party.sources:
                require(
                    source.sign == {"fatigue": -1}.get(source.cause.sort, 1)
                    or source.cause.sort in ("tactic", "bonus"),
                    f"the sign of a die of {party.name} is wrong",
                )
                require(
                    abs(source.sign) == 1 and (not source.amount or source.cause.sort == "bonus"),
                    f"a die of {party.name} does not count as it fell",
                )
            total = sum(source.amount + source.sign * sum(die.face for die in source.dice) for source in party.sources)
            agree(f"the total of {party.name}", party.total, total)
        lead = first.total - second.total
        agree("the difference", event.difference, abs(lead))
        agree("the winner", event.winner, (first if lead > 0 else second).name if lead else "")

    def follow(self, event: Event) -> None:
        match event:
            case Clashed():
                self.require_nothing_due()
                self._clash(event)
            case Casualties():
                self._suffer(event)
            case Left(name, status):
                if self._leaving_due or status not in ("retreated", "surrendered"):
                    require((name, status) == self._leaving_due, f"nothing makes {name} leave as {status}")
                self._leaving_due = None
        super().follow(event)
        if isinstance(event, BattleOpened):
            self._terrain = event.terrain

    def require_nothing_due(self) -> None:
        if self._losses_due:
            raise Discrepancy(f"the losses of {self._losses_due[0][0].name} are left out")
        if self._leaving_due:
            raise Discrepancy(f"{self._leaving_due[0]} should have left, {self._leaving_due[1]}")

    def score(self, units: list[Condition]) -> float | None:
        men = [unit.men if unit.status in (FIGHTING, None) else 0 for unit in units]
        return None if None in men else sum(filter(None, men))

    def _clash(self, event: Clashed) -> None:
        figures, parties = self.figures, (event.first, event.second)
        first, _ = self.enemies(event.first.name, event.second.name)
        require(event.role != PAIR or first.side != 1, "in a pair, the side named first rolls first")
        agree("the terrain", event.terrain, None if event.role == clash.SKIRMISH else self._terrain)
        pools = [self._pool(party, enemy.tactic, event.terrain) for party, enemy in (parties, parties[::-1])]
        companies = min(pool.companies for pool in pools) if figures.margin == "scaled" else 1
        scaled = agree("the scaled difference", event.scaled, clash.scaled(event.difference, companies))
        if not scaled:
            require(event.row is None, "a tie has no row")
            return
        row, won = band_for(figures.results, scaled), int(event.winner == event.second.name)
        agree("the row", event.row, (row.from_, row.to))
        winner, loser = parties[won], parties[1 - won]
        losses = casualties.losses(row, winner.men, loser.men)
        self._losses_due = [
            (winner, True, row.winner, losses[0], pools[won].healing),
            (loser, False, row.loser, losses[1], pools[1 - won].healing),
        ]

    def _pool(self, party: Party, against: str, terrain: str) -> Pool:
        figures, name, unit = self.figures, party.name, self.units[party.name]
        unit.men = agree(f"the number of men of {name}", party.men, unit.men)
        require(all(each.count > 0 and each.level > 0 for each in party.troops), f"{name} has impossible troops")
        agree(f"the number of men of {name}", party.men, sum(each.count for each in party.troops))
        self._troops[name] = agree(f"what {name} is made of", party.troops, self._troops.get(name))
        lurks = any(source.cause.where == HIDDEN for source in party.sources)
        pool = pool_of_troops(figures, party.troops, terrain, lurks)
        sign, edge = figures.tactics.get(party.tactic, {}).get(against, (1, ()))
        wanted = [(part.cause, [part.sides] * part.count, 1) for part in pool.parts]
        wanted += [(Cause("tactic", party.tactic, where=against), list(edge), sign)] if edge else []
        for tired in [source.cause for source in party.sources if source.cause.sort == "fatigue"][:1]:
            require(tired.subject in ("moderate", "severe"), f"there is no fatigue called {tired.subject}")
            wanted.append((Cause("fatigue", tired.subject), list(figures.toll(tired.subject).die), -1))
        shown = [source for source in party.sources if source.cause.sort != "bonus"]
        agree(f"the number of sorts of dice of {name}", len(shown), len(wanted))
        for source, (cause, sides, sign) in zip(shown, wanted, strict=True):
            agree(f"the reason for a die of {name}", (source.cause, source.sign), (cause, sign))
            require_dice(name, source.dice, sides)
        return pool

    def _suffer(self, event: Casualties) -> None:
        require(self._losses_due and not self._leaving_due, "nothing before this calls for it")
        party, won, effect, lost, healing = self._losses_due.pop(0)
        status = casualties.fate(party.men, lost, effect)
        healing = Fraction(0) if status else healing
        claimed = event.unit, event.won, event.men_before, event.percent, event.lost, event.fatigue, event.ground
        agree("the loss", claimed, (party.name, won, party.men, effect.losses, lost, effect.fatigue, effect.ground))
        # A fraction may have been carried from a clash before the record.
        agree("the healing", event.healing, str(healing or ""))
        require(floor(lost * healing) <= event.returned <= ceil(lost * healing), "the number healed is wrong")
        shares = list(
            zip(party.troops, share_out(lost - event.returned, [each.count for each in party.troops]), strict=True)
        )
        agree("the loss by contingent", [(each.before, each.lost) for each in event.contingents], shares)
        self._troops[party.name] = tuple(
            replace(each, count=each.count - loss) for each, loss in shares if each.count > loss
        )
        self.units[party.name].men = party.men - lost + event.returned
        self._leaving_due = (party.name, status) if status else None
