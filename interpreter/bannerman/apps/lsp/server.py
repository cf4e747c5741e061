"""The handlers for the protocol's requests and notifications."""

import asyncio
from collections.abc import Callable
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from bannerman.apps.colours import coloured_parts
from bannerman.apps.lsp.documents import OpenScript, Worker
from bannerman.apps.lsp.positions import Positions
from bannerman.refusal import Refusal
from bannerman.service.editing.document import Document, ShouldStop
from bannerman.service.editing.problems import Problem
from bannerman.service.editing.script_file import Edit, Place

Result = TypeVar("Result")

_TOKEN_TYPES = {
    "keyword": "keyword",
    "macro": "function",
    "name": "type",
    "reference": "variable",
    "number": "number",
    "text": "string",
    "comment": "comment",
}
_SYMBOL_KINDS = {
    "macro": lsp.SymbolKind.Function,
    "table": lsp.SymbolKind.Enum,
    "let": lsp.SymbolKind.Variable,
    "army": lsp.SymbolKind.Class,
    "deploy": lsp.SymbolKind.Event,
    "every": lsp.SymbolKind.Event,
}
_MOST_COMPLETIONS = 100


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("bannerman", version("bannerman"), text_document_sync_kind=lsp.TextDocumentSyncKind.Full)
        self.scripts: dict[str, OpenScript] = {}
        self.worker = Worker()
        self.positions = lru_cache(8)(lambda text: Positions(text, self.workspace.position_codec))

    def editor_supports(self, feature: str) -> bool:
        """Say whether the editor has declared a capability, given as a dotted path under `text_document`."""
        found = self.client_capabilities.text_document
        for name in feature.split("."):
            found = found and getattr(found, name)
        return bool(found)

    def range(self, place: Place) -> lsp.Range:
        return self.positions(place.file.text).range(place.start, place.end)

    def text_edit(self, edit: Edit) -> lsp.TextEdit:
        return lsp.TextEdit(self.range(edit.place), edit.text)

    def uri(self, place: Place, asked_about: str) -> str:
        path = place.file.path
        if not path:
            return asked_about
        known = (uri for uri, each in self.scripts.items() if each.path and each.path.resolve() == path.resolve())
        return next(known, path.as_uri())

    async def check(self, uri: str) -> None:
        script = self.scripts[uri]
        script.changes += 1
        async for problems in self.worker.check(script):
            script.problems = problems
            diagnostics = [self.diagnostic(each) for each in problems]
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, diagnostics, script.version))

    def diagnostic(self, problem: Problem) -> lsp.Diagnostic:
        return lsp.Diagnostic(
            self.range(problem.place), problem.message, lsp.DiagnosticSeverity.Error, source="bannerman"
        )

    async def ask(
        self,
        at: lsp.TextDocumentIdentifier,
        position: lsp.Position,
        question: Callable[[Document, int, ShouldStop], Result],
    ) -> Result | None:
        if (script := self.scripts.get(at.uri)) is None:
            return None
        offset = self.positions(script.text).offset(position)
        try:
            return await self.worker.ask(script, lambda document, should_stop: question(document, offset, should_stop))
        except Refusal as refusal:
            message = "; ".join(filter(None, [refusal.message, refusal.hint]))
            raise JsonRpcException(message, lsp.LSPErrorCodes.RequestFailed) from None


server = Server()


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
async def opened(params: lsp.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    path = to_fs_path(item.uri) if item.uri.startswith("file:") else None
    server.scripts[item.uri] = OpenScript(Path(path) if path else None, item.text, item.version)
    await server.check(item.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
async def changed(params: lsp.DidChangeTextDocumentParams) -> None:
    if script := server.scripts.get(params.text_document.uri):
        script.text, script.version = params.content_changes[-1].text, params.text_document.version
        await server.check(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
async def saved(params: lsp.DidSaveTextDocumentParams) -> None:
    """Check the other open scripts again, as they may import the one that was saved."""
    await asyncio.gather(*(server.check(uri) for uri in server.scripts if uri != params.text_document.uri))


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
async def closed(params: lsp.DidCloseTextDocumentParams) -> None:
    if script := server.scripts.pop(params.text_document.uri, None):
        script.changes += 1
        server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(params.text_document.uri, []))


@server.feature(lsp.SHUTDOWN)
def shut_down(params: None) -> None:
    for script in server.scripts.values():
        script.changes += 1


@server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
async def quick_fixes(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    # Kinds form a tree, whose root is the empty kind.
    wanted = params.context.only or [lsp.CodeActionKind.Empty]
    is_wanted = lsp.CodeActionKind.Empty in wanted or lsp.CodeActionKind.QuickFix in wanted
    if not (is_wanted and server.editor_supports("code_action.code_action_literal_support")):
        return []
    uri, lines = params.text_document.uri, range(params.range.start.line, params.range.end.line + 1)
    script = server.scripts.get(uri)
    current = (each for each in script.problems if each.place.file.text == script.text) if script else ()
    return [
        lsp.CodeAction(
            f"Change to {fix.text}",
            lsp.CodeActionKind.QuickFix,
            [server.diagnostic(problem)],
            is_preferred=len(problem.fixes) == 1,
            edit=lsp.WorkspaceEdit({uri: [server.text_edit(fix)]}),
        )
        for problem in current
        for fix in problem.fixes
        if server.range(problem.place).start.line in lines
    ]


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["@", ".", "/", '"']))
async def completion(params: lsp.CompletionParams) -> lsp.CompletionList:
    found = await server.ask(params.text_document, params.position, Document.complete) or []
    items = [
        lsp.CompletionItem(edit.text, detail=description, sort_text=f"{rank:04}", text_edit=server.text_edit(edit))
        for rank, (edit, description) in enumerate(found[:_MOST_COMPLETIONS])
    ]
    # A name may have spaces, so the editor cannot tell by itself which still fit after the next key.
    return lsp.CompletionList(is_incomplete=True, items=items)


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
async def hover(params: lsp.HoverParams) -> lsp.Hover | None:
    found = await server.ask(params.text_document, params.position, Document.hover)
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, found[0]), server.range(found[1])) if found else None


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
async def definition(params: lsp.DefinitionParams) -> lsp.Location | None:
    place = await server.ask(params.text_document, params.position, lambda document, at, _: document.definition(at))
    return lsp.Location(server.uri(place, params.text_document.uri), server.range(place)) if place else None


@server.feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
async def prepare_rename(params: lsp.PrepareRenameParams) -> lsp.Range | None:
    named = await server.ask(params.text_document, params.position, lambda document, at, _: document.renamable(at))
    return server.range(named[1]) if named else None


@server.feature(lsp.TEXT_DOCUMENT_RENAME)
async def rename(params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    def edits(document: Document, offset: int, should_stop: ShouldStop) -> list[Edit]:
        return document.rename(offset, params.new_name, should_stop)

    changes: dict[str, list[lsp.TextEdit]] = {}
    for edit in await server.ask(params.text_document, params.position, edits) or ():
        uri = server.uri(edit.place, params.text_document.uri)
        unseen = None if uri in changes else server.scripts.get(uri)
        if unseen and unseen.text.splitlines() != edit.place.file.text.splitlines():
            raise JsonRpcException(f"save {edit.place.file.path} first", lsp.LSPErrorCodes.RequestFailed)
        changes.setdefault(uri, []).append(server.text_edit(edit))
    return lsp.WorkspaceEdit(changes)


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
async def outline(params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol] | list[lsp.SymbolInformation]:
    headings = await server.ask(
        params.text_document, lsp.Position(0, 0), lambda document, *_: [*document.index.outline()]
    )
    symbols = [
        lsp.DocumentSymbol(
            each.name, _symbol_kind(each.verb), server.range(each.place), server.range(each.name_place), each.detail
        )
        for each in headings or ()
    ]
    if server.editor_supports("document_symbol.hierarchical_document_symbol_support"):
        return symbols
    uri = params.text_document.uri
    return [lsp.SymbolInformation(lsp.Location(uri, each.range), each.name, each.kind) for each in symbols]


def _symbol_kind(verb: str) -> lsp.SymbolKind:
    """Choose a heading's icon. An editor that lists no kinds knows only those up to Array."""
    kind = _SYMBOL_KINDS.get(verb, lsp.SymbolKind.Object)
    lists_kinds = server.editor_supports("document_symbol.symbol_kind.value_set")
    return kind if lists_kinds or kind <= lsp.SymbolKind.Array else lsp.SymbolKind.Namespace


@server.feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, lsp.SemanticTokensLegend(list(_TOKEN_TYPES.values()), []))
async def colours(params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
    """Return semantic tokens, for editors that read no TextMate grammar."""
    script = server.scripts.get(params.text_document.uri)
    text = script.text if script else ""
    positions, numbers, last = server.positions(text), list[int](), lsp.Position(0, 0)
    for start, end, colour in coloured_parts(text.replace("\r", "\n")):
        here = positions.range(start, end)
        lines = here.start.line - last.line
        numbers += [lines, here.start.character - (0 if lines else last.character)]
        numbers += [here.end.character - here.start.character, list(_TOKEN_TYPES).index(colour), 0]
        last = here.start
    return lsp.SemanticTokens(numbers)
