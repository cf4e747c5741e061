"""The language server on a script of 2,000 lines: .venv/bin/python benchmarks/editor.py"""

import asyncio
import sys
import time

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

URI = "untitled:war"
BATTLE = """# Battle {0}
commander Lord{0} Of{0}: int +1
army North{0}: 3000 men, 1 mage, led by Lord{0} Of{0}
army South{0} 2000
macro volley{0}(bonus = 0) {{
  /r 2d6 + @bonus
}}
deploy North{0} vs South{0}
when @North{0}.morale < 2: retreat North{0}
flank South{0}.1
round
/volley{0} 2
if @battle.winner == none {{
  fight
}}
advance 1 week
"""
LINES = "".join(map(BATTLE.format, range(125))).splitlines()
TYPED = "print @North0.men + 1; status Suoth0"
SECONDS_BETWEEN_KEYS = 0.15


class Typist:
    def __init__(self):
        self.client, self.version, self.published = LanguageClient("benchmark", "1"), 0, asyncio.Queue()
        self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.put_nowait(params))

    async def errors(self):
        while (found := await self.published.get()).version != self.version:
            pass
        return found.diagnostics

    async def type_at(self, line):
        """For each key: the seconds until completion has answered, and until that line's errors are shown."""
        document = lsp.TextDocumentIdentifier(URI)
        for end in range(1, len(TYPED) + 1):
            self.version += 1
            change = lsp.TextDocumentContentChangeWholeDocument("\n".join([*LINES[:line], TYPED[:end], *LINES[line:]]))
            started = time.perf_counter()
            changed = lsp.VersionedTextDocumentIdentifier(version=self.version, uri=URI)
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(changed, [change]))
            await self.client.text_document_completion_async(lsp.CompletionParams(document, lsp.Position(line, end)))
            completed, errors = time.perf_counter() - started, await self.errors()
            yield completed, time.perf_counter() - started
            await asyncio.sleep(SECONDS_BETWEEN_KEYS)
        assert [(each.range.start.line, "did you mean South0" in each.message) for each in errors] == [(line, True)]


async def main():
    typist, times = Typist(), []
    await typist.client.start_io(sys.executable, "-m", "bannerman", "lsp")
    await typist.client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    item = lsp.TextDocumentItem(URI, "bannerman", 0, "\n".join(LINES))
    typist.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
    for line in (len(LINES), len(LINES) // 32 * 16, 16):
        await asyncio.sleep(5)
        times += [each async for each in typist.type_at(line)]
    await typist.client.shutdown_async(None)
    typist.client.exit(None)
    await typist.client.stop()
    missed = 0
    for work, seconds, most in zip(
        ("Completion", "Errors"), map(sorted, zip(*times, strict=True)), (50, 200), strict=True
    ):
        slow, median = (1000 * seconds[len(seconds) * share // 100] for share in (95, 50))
        result = f"{slow:.0f} ms (median {median:.0f} ms, slowest {1000 * seconds[-1]:.0f} ms)"
        target = f"under {most} ms" + ", MISSED" * (slow > most)
        print(f"| {work} after a key in {len(LINES):,} lines, 95th percentile | {result} | {target} |")
        missed += slow > most
    return bool(missed)


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
