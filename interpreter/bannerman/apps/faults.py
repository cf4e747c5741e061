"""Reporting an unexpected error in an app that serves other people."""

import traceback

from bannerman.apps import terminal
from bannerman.storage.store import CampaignError


def report(error: Exception) -> str:
    """Write the error to the game master's terminal, and return words for it that anybody may be told."""
    if isinstance(error, CampaignError):
        terminal.write_error(error)
        return "The campaign file cannot be used just now. The game master's terminal says why."
    terminal.tell("".join(traceback.format_exception(error)))
    return "This met a fault in Bannerman. The game master's terminal has the details."
