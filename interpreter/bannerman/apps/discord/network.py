"""Failures between the bot and Discord: which will pass, and what to tell the game master."""

import ssl

import aiohttp
import discord

NETWORK_ERRORS = (OSError, aiohttp.ClientError, discord.HTTPException)


def is_temporary(error: discord.HTTPException) -> bool:
    """Return whether the same request may work later. Discord refuses with 400 as well as with 403 and 404."""
    return error.status in (401, 429) or error.status >= 500


def explain(error: Exception | None) -> tuple[str, str]:
    """Return the problem, and what to do about it."""
    if isinstance(error, ssl.SSLCertVerificationError):
        hint = "check the computer's date, and whether an antivirus program or the network inspects secure connections"
        return f"Discord's certificate is not trusted by this computer: {error}", hint
    problem = ": ".join(filter(None, ["Discord cannot be reached", str(error or "")]))
    return problem, "check your internet connection, and https://discordstatus.com"
