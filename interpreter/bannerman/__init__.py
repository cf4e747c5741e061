"""Bannerman: a chat-macro language for tabletop wars."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bannerman.catalog import picture, report
    from bannerman.dice.api import distribution, roll
    from bannerman.language.errors import ScriptError
    from bannerman.service.session import Session
    from bannerman.storage.store import CampaignError

__all__ = ["CampaignError", "ScriptError", "Session", "distribution", "picture", "report", "roll"]

_HOMES = {
    "CampaignError": "storage.store",
    "ScriptError": "language.errors",
    "Session": "service.session",
    "distribution": "dice.api",
    "picture": "catalog",
    "report": "catalog",
    "roll": "dice.api",
}


def __getattr__(name: str) -> object:
    """Load each part on first use, so that one roll does not pay for the rulebooks."""
    if name not in _HOMES:
        raise AttributeError(f"module 'bannerman' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"bannerman.{_HOMES[name]}"), name)
    return value
