"""The part of a campaign that the rules read. They only index its tables, so a draft can load rows as they are used."""

from typing import Generic, TypeAlias, TypeVar

from msgspec import Struct

from bannerman.engine.state import (
    Battle,
    Commander,
    Commitment,
    Counters,
    Encounter,
    Formation,
    Named,
    OpenLine,
    Scene,
    SceneT,
    Unit,
)

UnitT = TypeVar("UnitT", bound=Unit, covariant=True)
FormationT = TypeVar("FormationT", bound=Formation, covariant=True)


class CampaignOf(Struct, Generic[UnitT, FormationT, SceneT], kw_only=True, omit_defaults=True):
    counters: Counters
    contest: Encounter[SceneT]
    """The contest that is fought outside any battle."""

    units: dict[int, UnitT] = {}
    formations: dict[int, FormationT] = {}
    commanders: dict[int, Commander] = {}
    battles: dict[int, Battle[SceneT]] = {}
    open_battles: dict[int, bool] = {}
    commitments: dict[int, Commitment] = {}
    recovering: dict[int, bool] = {}
    """The units that time may heal, so that `advance` need not visit all the others."""
    names: dict[str, Named] = {}
    open_lines: dict[int, OpenLine] = {}
    """By the number of the entry in the history that made each."""


Campaign: TypeAlias = CampaignOf[Unit, Formation, Scene]
