"""The one event of a custom rulebook, and its wording. Those of its script's rolls are in events/referee.py."""

from collections.abc import Iterator

from bannerman.events.field import Combat, Strike
from bannerman.render.lines import Line
from bannerman.render.narration import Namer, Wording
from bannerman.render.wording import phrases

WORDING = Wording()


class EngagementBegan(Combat):
    first: str
    second: str
    role: str
    by_captain: bool = False
    tactics: dict[str, str] = {}
    bonuses: dict[str, list[str]] = {}

    def strike(self) -> Strike:
        return Strike(self.first, self.second, self.role)


@WORDING.of(EngagementBegan)
def _engagement_began(event: EngagementBegan) -> Iterator[Line]:
    notes = []
    for name in (event.first, event.second):
        if facts := [*filter(None, [event.tactics.get(name)]), *event.bonuses.get(name, [])]:
            notes.append(f"{name}: {', '.join(facts)}")
    notes += ["by the captain"] if event.by_captain else []
    yield phrases.engagement(event.first, phrases.ROLES[event.role], event.second, notes)


@WORDING.highlight(EngagementBegan, "Tactics")
def _tactics(event: EngagementBegan, called: Namer) -> list[tuple[str, str]]:
    return [(tactic, called(name)) for name, tactic in event.tactics.items()]
