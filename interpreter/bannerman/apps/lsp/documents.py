"""The open scripts, and the one thread that works on them. A check gives way to whatever the editor asks."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from bannerman.refusal import Interrupted
from bannerman.service.editing.document import Document, ShouldStop
from bannerman.service.editing.problems import Problem

Result = TypeVar("Result")

# Editors ask for completion straight after a keystroke, and it should not have to wait.
_SECONDS_BEFORE_A_CHECK = 0.01
_SECONDS_BEFORE_FIRST_RESULTS = 0.03


class OpenScript:
    def __init__(self, path: Path | None, text: str, version: int) -> None:
        self.path, self.text, self.version = path, text, version
        self.changes = 0
        self.problems: list[Problem] = []
        self.document = Document(path)
        """Only the thread may touch it."""


class Worker:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "scripts")
        self._questions = 0

    async def _run(self, script: OpenScript, work: Callable[[Document], Result]) -> Result:
        text = script.text

        def on_the_thread() -> Result:
            script.document.update(text)
            return work(script.document)

        return await asyncio.get_running_loop().run_in_executor(self._thread, on_the_thread)

    async def ask(self, script: OpenScript, question: Callable[[Document, ShouldStop], Result]) -> Result | None:
        """Answer a question on the thread. If the text changes meanwhile, it is given up and the answer is None."""
        changes = script.changes
        self._questions += 1
        try:
            return await self._run(script, lambda document: question(document, lambda: script.changes != changes))
        except Interrupted:
            return None
        finally:
            self._questions -= 1

    async def check(self, script: OpenScript) -> AsyncIterator[list[Problem]]:
        """Yield the problems that are found soon, and then all of them if that takes longer. A change ends it."""
        changes, is_first = script.changes, True

        def should_stop() -> bool:
            return script.changes != changes or self._questions > 0

        def look(document: Document) -> tuple[list[Problem], bool]:
            document.resolve(should_stop)
            until = time.monotonic() + _SECONDS_BEFORE_FIRST_RESULTS
            try:
                document.check(lambda: should_stop() or (is_first and time.monotonic() > until))
            except Interrupted:
                if should_stop():
                    raise
                return document.problems(), False
            return document.problems(), True

        while True:
            await asyncio.sleep(_SECONDS_BEFORE_A_CHECK)
            if script.changes != changes:
                return
            with suppress(Interrupted):
                problems, is_whole = await self._run(script, look)
                if script.changes == changes:
                    yield problems
                if is_whole:
                    return
                is_first = False
