"""The one thread that uses the campaign, so that the event loop never waits for it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from bannerman.service.hosting.host import Host

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class CampaignThread:
    """Calls are made in the order given."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self._thread = ThreadPoolExecutor(1, "campaign")

    async def call(
        self, function: Callable[Parameters, Result], *arguments: Parameters.args, **named: Parameters.kwargs
    ) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, partial(function, *arguments, **named))

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
