"""The language server, as a process. In a script here, ‸ marks the cursor."""

import asyncio
import json
import shutil
import subprocess

import pytest
import pytest_lsp
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

from helpers import COMMAND, ROOT

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_lsp.fixture(scope="module", config=ClientServerConfig(server_command=[*COMMAND, "lsp"]))
async def client(lsp_client: LanguageClient):
    await lsp_client.initialize_session(lsp.InitializeParams(client_capabilities("visual-studio-code")))
    yield
    await lsp_client.shutdown_session()


def units(text):
    return len(text.encode("utf-16-le")) // 2


class Script:
    def __init__(self, client, path, text):
        self.client, self.uri, self.version = client, path.as_uri(), 0
        self.document = lsp.TextDocumentIdentifier(self.uri)
        self._take(text)
        client.text_document_did_open(
            lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(self.uri, "bannerman", 0, self.text))
        )

    def _take(self, text):
        before = text.partition("‸")[0]
        self.text, self.cursor = (
            text.replace("‸", ""),
            lsp.Position(before.count("\n"), units(before.rpartition("\n")[2])),
        )
        self.client.diagnostics.pop(self.uri, None)

    def change(self, text):
        self._take(text)
        self.version += 1
        document = lsp.VersionedTextDocumentIdentifier(version=self.version, uri=self.uri)
        changes = [lsp.TextDocumentContentChangeWholeDocument(self.text)]
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, changes))

    def _index(self, position):
        lines = self.text.split("\n")
        before = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
        return sum(len(each) + 1 for each in lines[: position.line]) + len(before)

    def marked(self, span):
        return self.text[self._index(span.start) : self._index(span.end)]

    def edited(self, edits):
        text = self.text
        for edit in sorted(edits, key=lambda each: -self._index(each.range.start)):
            text = text[: self._index(edit.range.start)] + edit.new_text + text[self._index(edit.range.end) :]
        return text

    async def errors(self, count):
        """A slow check is published in two steps, so this waits for the number that is expected."""
        async with asyncio.timeout(30):
            while self.uri not in self.client.diagnostics or len(self.client.diagnostics[self.uri]) != count:
                await asyncio.sleep(0.005)
        return self.client.diagnostics[self.uri]

    async def complete(self):
        return (
            await self.client.text_document_completion_async(lsp.CompletionParams(self.document, self.cursor))
        ).items

    async def hover(self):
        found = await self.client.text_document_hover_async(lsp.HoverParams(self.document, self.cursor))
        return found and found.contents.value

    async def definition(self):
        return await self.client.text_document_definition_async(lsp.DefinitionParams(self.document, self.cursor))

    async def rename(self, name):
        params = lsp.RenameParams(text_document=self.document, position=self.cursor, new_name=name)
        return (await self.client.text_document_rename_async(params)).changes


@pytest.fixture
def edit(client, tmp_path):
    return lambda text, name="war.war": Script(client, tmp_path / name, text)


ARMIES = "army Stark 3000\narmy Two Kings 2000\n"


# Errors


async def test_errors_follow_the_text_and_nothing_is_written(edit, tmp_path):
    script = edit(ARMIES + 'deploy Strak vs Two Kings\nsave "copy.war"')
    first, second = await script.errors(2)
    assert (
        script.marked(first.range) == "Strak" and "did you mean Stark?" in first.message and "prompt" in second.message
    )
    script.change(ARMIES + "deploy Stark vs Two Kings")
    await script.errors(0)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "before", ['print "🐉🐉"', 'print "e\u0301é"', "print\u200b \u2060 1", "print 1\f", "print 1\r\nprint 2"]
)
@pytest.mark.parametrize("form", ["{}; status ⟦Stra\u200bk⟧ ", "{0}; macro go {{\n{0}; status ⟦Stra\u200bk⟧ }}\n/go"])
async def test_places_are_exact_behind_emoji_accents_and_invisible_characters(edit, before, form):
    text = ARMIES + form.format(before)
    script = edit(text.replace("⟦", "‸").replace("⟧", ""))
    (error,) = await script.errors(1)
    assert (error.range.start, script.marked(error.range)) == (script.cursor, "Stra\u200bk")


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("stauts Stark", "status Stark"),
        ("status Strak.2", "status Stark.2"),
        ('status "Two Kigns".1', "status Two Kings.1"),
        ("print @Stark.moral", "print @Stark.morale"),
        ("print @Kings.men", 'print @"Two Kings".men'),
        ("let levy = 1; print @levi", "let levy = 1; print @levy"),
        ("macro volley { }; /voley", "macro volley { }; /volley"),
        ("macro go { status Strak }", "macro go { status Stark }"),
        ("rule rouns = 4", "rule rounds = 4"),
        ("2d6 + 1", "/r 2d6 + 1"),
    ],
)
async def test_did_you_mean_is_a_quick_fix(edit, client, wrong, right):
    script = edit(ARMIES + wrong)
    errors = await script.errors(1)
    params = lsp.CodeActionParams(script.document, errors[0].range, lsp.CodeActionContext(errors))
    fix, *_ = await client.text_document_code_action_async(params)
    assert script.edited(fix.edit.changes[script.uri]) == ARMIES + right


@pytest.mark.parametrize(("only", "fixes"), [(["source.fixAll"], 0), (["refactor", "quickfix"], 1), ([""], 1)])
async def test_only_the_kinds_of_action_that_are_asked_for_are_given(edit, client, only, fixes):
    script = edit(ARMIES + "status Strak")
    errors = await script.errors(1)
    params = lsp.CodeActionParams(script.document, errors[0].range, lsp.CodeActionContext(errors, only))
    assert len(await client.text_document_code_action_async(params)) == fixes


@pytest_lsp.fixture(scope="module", config=ClientServerConfig(server_command=[*COMMAND, "lsp"]))
async def plain_client(lsp_client: LanguageClient):
    await lsp_client.initialize_session(lsp.InitializeParams(lsp.ClientCapabilities()))
    yield
    await lsp_client.shutdown_session()


async def test_an_editor_is_sent_only_what_it_says_that_it_understands(plain_client, tmp_path):
    script = Script(
        plain_client, tmp_path / "a.war", "army Stark 1000; army Vale 1000\ndeploy Stark vs Vale\nstatus Strak"
    )
    errors = await script.errors(1)
    params = lsp.CodeActionParams(script.document, errors[0].range, lsp.CodeActionContext(errors))
    assert not await plain_client.text_document_code_action_async(params)
    *_, last = await plain_client.text_document_document_symbol_async(lsp.DocumentSymbolParams(script.document))
    assert (script.marked(last.location.range), last.kind) == ("deploy Stark vs Vale", lsp.SymbolKind.Namespace)


async def test_an_error_in_an_imported_file_shows_at_the_import_until_that_is_mended(edit, client, tmp_path):
    (tmp_path / "armies.war").write_text("army Stark 1000\nstatus Strak")
    script = edit('# First\nimport "armies.war"')
    (error,) = await script.errors(1)
    assert script.marked(error.range) == 'import "armies.war"' and "armies.war:2:8" in error.message
    (tmp_path / "armies.war").write_text("army Stark 1000")
    client.text_document_did_save(
        lsp.DidSaveTextDocumentParams(lsp.TextDocumentIdentifier((tmp_path / "armies.war").as_uri()))
    )
    await script.errors(0)


async def test_a_script_that_would_never_end_hangs_nothing(edit):
    script = edit(ARMIES + 'status St‸\nwhile true { let x = 1 }\nimport "/dev/stdin"')
    assert [each.label for each in await script.complete()][:1] == ["Stark"]
    assert [each.message[:11] for each in (await script.errors(3))[1:]] == ["this while ", "cannot read"]


async def test_a_block_that_is_never_closed_is_one_error_and_the_rest_is_still_read(edit):
    script = edit(ARMIES + "macro go(n) {\n  army Vale @n\n\narmy Reach 1000\nstatus Vale\nstatus Rea‸")
    assert [script.marked(each.range) for each in await script.errors(2)] == ["{", "Rea"]
    assert "Reach" in [each.label for each in await script.complete()]


# Completion


@pytest.mark.parametrize(
    ("text", "offered", "not_offered"),
    [
        ("deploy ‸\narmy Vale 1000", "Stark", "Vale"),
        ("this is broken\ndeploy Stark vs Two K‸", "Two Kings", "Stark"),
        ("deploy Stark vs Two Kings\nflank ‸", "Two Kings.2", "Stark.1"),
        ("deploy Stark vs Two Kings\nfight\nretreat ‸", "Two Kings.2", "round"),
        ("macro go(far) {\n  reserve St‸\n}", "Stark.3", "Two Kings"),
        ("macro go(far) {\n  print @f‸\n}", "@far", "@last"),
        ("print @Stark.mo‸", "@Stark.morale", "@Stark.men"),
        ('import "more.war"\nimport "roster.csv"\nstatus V‸', "Vale", "Stark"),
        ('import "roster.csv"\nstatus ‸', "Isles", "Vale"),
        ('import "m‸', '"more.war"', '"roster.csv"'),
    ],
)
async def test_completion(edit, tmp_path, text, offered, not_offered):
    (tmp_path / "more.war").write_text("army Vale 1000")
    (tmp_path / "roster.csv").write_text("army,count\nIsles,1000")
    labels = [each.label for each in await edit(ARMIES + text).complete()]
    assert offered in labels and not_offered not in labels


async def test_a_completion_replaces_exactly_what_was_typed(edit):
    script = edit(ARMIES + 'print "🐉"; status two\u200b k‸ # next')
    assert script.edited([(await script.complete())[0].text_edit]) == ARMIES + 'print "🐉"; status Two Kings # next'


# Hover


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("fla‸nk Stark", "flank ENEMY with UNIT"),
        ("dragon at‸tack Stark", "Example: dragon attack"),
        ("deploy Stark vs Two Kings\nfight\nstatus St‸ark", "Stark.3  1,000 men  ●●●●● 5"),
        ("rule rounds = 6\nrule rou‸nds", "6 (house rule, book: "),
        ("rule spa‸res", "Why: "),
        ("/r 2d‸6 + 3 # volley", "Mean 10, from 5 to 15"),
        ("let n = 2\nlet levy = 1d6 * 1‸00 + @n", "Mean 352, from 102 to 602"),
        ("/em burns [[1d‸6x]] miles", "Mean 4.2, from 1 up"),
        ("if 1d‸20 > 15 { }", "Holds 25.0%"),
        ("# Shoot.\nmacro volley(n = 1) { }\n/vol‸ley", "/volley [n = 1]\nShoot."),
        ("let levy = 1d6\nprint @le‸vy", "let levy = 1d6"),
    ],
)
async def test_hover(edit, text, words):
    assert words in await edit(ARMIES + text).hover()


async def test_hover_shows_a_pool_and_nothing_over_nothing(edit):
    assert "throws 1d20" in await edit("rules warsystems\narmy Ho‸ld: 100 men level 2").hover()
    assert await edit("# a com‸ment", "other.war").hover() is None


# Names


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("print @{Two Ki‸ngs|men}", 1),
        ("army Vale: 1000 men, led by Jon\ncommander Jon: int +1\nprint @J‸on.int", 3),
        ("let n = 1\nmacro go(n) {\n  print @‸n\n}", 3),
        ("macro go(n) { }\nlet n = 1\nlet n = 2\n/r 1d6 + @n‸", 3),
        ('table weather { "rain" }\n/em sees [[1t[wea‸ther]]]', 2),
        ("player Stark plays Stark\nas St‸ark: status", 2),
    ],
)
async def test_go_to_definition(edit, text, line):
    assert (await edit(ARMIES + text).definition()).range.start.line == line


async def test_definitions_in_other_files(edit, tmp_path):
    (tmp_path / "more.war").write_text("\narmy Vale 1000")
    found = await edit('import "more.war"\nstatus V‸ale').definition()
    assert (found.uri, found.range.start) == ((tmp_path / "more.war").as_uri(), lsp.Position(1, 5))
    assert (await edit("import cautious\n/caut‸ious", "b.war").definition()).uri.endswith("cautious.war")
    assert (await edit('import "mo‸re.war"', "c.war").definition()).uri == found.uri


@pytest.mark.parametrize(
    ("text", "name", "renamed"),
    [
        (
            'army St‸ark: 2000 men, family Stark # Stark\nstatus stark.1; print "Stark" + @Stark.1.men\n'
            '/em Stark has [[@Stark.men]] and @{Stark|men}\nif @battle.winner == "Stark" { /r 1d6 + @Stark.men }',
            "Men at Arms",
            'army "Men at Arms": 2000 men, family Stark # Stark\n'
            'status "Men at Arms".1; print "Stark" + @"Men at Arms".1.men\n'
            '/em Stark has [[@"Men at Arms".men]] and @{Men at Arms|men}\n'
            'if @battle.winner == "Men at Arms" { /r 1d6 + @"Men at Arms".men }',
        ),
        (
            "let n = 1; macro go(n) { let n += 1; print @n }; for n in 1..2 { print @n }; print @‸n",
            "@count",
            "let count = 1; macro go(n) { let n += 1; print @n }; for n in 1..2 { print @n }; print @count",
        ),
        (
            "macro g‸o { return 1 }; /go; /macro go; print go()",
            "run",
            "macro run { return 1 }; /run; /macro run; print run()",
        ),
        (
            "macro go(f‸ar = 1) { return @far }; /go far = 3; print go(far = 2)",
            "by",
            "macro go(by = 1) { return @by }; /go by = 3; print go(by = 2)",
        ),
        ("macro v‸ol { }; help vol", "shot", "macro shot { }; help shot"),
        (
            "player A‸l; player Bo\n/w Al hi Al\n/w [Bo, Al] hi",
            "Ann Lee",
            'player Ann Lee; player Bo\n/w "Ann Lee" hi Al\n/w [Bo, Ann Lee] hi',
        ),
        ("army 🐉E\u0301i\u200bre 1; status 🐉É‸ire", "Erin", "army Erin 1; status Erin"),
    ],
)
async def test_rename(edit, text, name, renamed):
    script = edit(text)
    assert script.edited((await script.rename(name))[script.uri]) == renamed


async def test_rename_reaches_an_imported_file_once_it_is_saved(edit, tmp_path):
    (tmp_path / "more.war").write_text("army Vale 1000")
    script, other = edit('import "more.war"\nstatus V‸ale'), edit("\narmy Vale 1000", "more.war")
    with pytest.raises(JsonRpcException, match="save"):
        await script.rename("Eyrie")
    other.change("army Vale 1000")
    assert other.edited((await script.rename("Eyrie"))[other.uri]) == "army Eyrie 1000"


@pytest.mark.parametrize(
    ("text", "name", "words"),
    [
        ("status St‸ark", "two kings", "is taken"),
        ("status St‸ark; for x in Stark { }", "true", "something else"),
        ("macro g‸o { }", "round", "is taken"),
        ("let ‸n = 1", "two words", "cannot be"),
        ("status St‸ark\nretreat retreat: Stark", "Vale", "mend the errors"),
        ("import cautious; /caut‸ious Stark", "wary", "library"),
        ("commander Robb; army Vale: 1000 men, led by J‸on", "Rob", "no commander is called"),
        ("rou‸nd", "turn", "no name here"),
    ],
)
async def test_a_rename_that_would_change_the_meaning_is_refused(edit, text, name, words):
    with pytest.raises(JsonRpcException, match=words):
        await edit(ARMIES + text).rename(name)


async def test_the_outline(edit, client):
    script = edit(
        "army Stark: 1000 men, led by Jon\nlet n = 1; let n = 2\n???\ndeploy Stark vs Vale\nmacro go(x) {\n  let y = 1"
    )
    headings = await client.text_document_document_symbol_async(lsp.DocumentSymbolParams(script.document))
    assert [each.name for each in headings] == ["Stark", "n", "deploy Stark vs Vale", "go"]
    assert script.marked(headings[0].selection_range) == "Stark"


async def test_colours(edit, client):
    script = edit('print "🐉" # hi\n  round')
    tokens = await client.text_document_semantic_tokens_full_async(lsp.SemanticTokensParams(script.document))
    assert list(tokens.data) == [0, 0, 5, 0, 0, 0, 6, 4, 5, 0, 0, 5, 4, 6, 0, 1, 2, 5, 0, 0]


IN_NEOVIM = """
local function until_there_are(count)
  assert(vim.wait(30000, function() return #vim.diagnostic.get(0) == count end))
end
until_there_are(1)
local found = vim.diagnostic.get(0)[1]
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
local params = vim.lsp.util.make_range_params(0, "utf-16")
params.context = { diagnostics = {} }
local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/codeAction", params, 30000))
vim.lsp.util.apply_workspace_edit(answer.result[1].edit, "utf-16")
until_there_are(0)
io.stdout:write(vim.api.nvim_get_current_line())
"""


@pytest.mark.skipif(not shutil.which("nvim"), reason="it needs Neovim")
async def test_in_neovim_an_error_is_shown_and_mended(tmp_path):
    (tmp_path / "a.war").write_text('army Stark 1000\nprint "🐉é"; status Strak\n', "utf-8")
    (tmp_path / "try.lua").write_text(IN_NEOVIM)
    setup = [
        "--cmd",
        f"let g:bannerman_command = {json.dumps([*COMMAND, 'lsp'])}",
        "-u",
        ROOT / "editors/neovim/bannerman.lua",
    ]
    command = ["nvim", "--headless", "-n", "-i", "NONE", *setup, "a.war", "-c", "luafile try.lua", "-c", "qa!"]
    done = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, timeout=90)
    assert done.stdout.decode() == 'print "🐉é"; status Stark', done.stderr
