"""The `import` statement, and the copies of imported files that `save` writes beside its script."""

import os
import re
from hashlib import sha256
from pathlib import Path

from bannerman import limits
from bannerman.engine.verbs import Who, command
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.players import Advisory
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import is_a_roster, is_an_export, read_source
from bannerman.refusal import Mistake, NoFolder
from bannerman.storage.files import read_at_most
from bannerman.text.characters import printable
from bannerman.text.english import listed
from bannerman.text.names import fold
from bannerman.text.spelling import suggest
from bannerman.values.value import as_written

COPIES = "imported files"
"""The kind of row that holds the copies in a campaign, and the name of the folder that `save` writes them to."""


@command('import "FILE"', "import skirmish", topic="Values and macros", who=Who.AUTHOR)
def import_script(context: Interpreter, statement: st.Order) -> None:
    """Run a script, read a roster or a file from Foundry or Roll20, or load a library script by name."""
    context.check_limits()
    written = context.scope.text_of(statement.subject)
    if library.is_named_by(statement.subject):
        name = fold(written)
        if library.base_of(context.catalog, library.script(context.catalog, name)):
            raise Mistake(f"{name} is a rulebook", f"write rules {name}, before the first army")
        run_script(context, statement, name, _from_the_library(context, name))
        return
    if isinstance(statement.subject.text, str) and not statement.subject.span.plain.startswith('"'):
        known = f'the library has {listed(library.names())}; a file needs quotes, like import "{written}.war"'
        raise Mistake(f'the library has no script called "{written}"', suggest(written, library.names(), known))
    path = path_of_file(statement, written)
    context.require(Who.GAME_MASTER, "import a file")
    if is_a_roster(path):
        from bannerman.commands.rosters.mustering import import_roster

        import_roster(context, path)
        copy = read_at_most(path, limits.ROSTER_BYTES, "a roster")
    elif is_an_export(path):
        from bannerman.commands.exports.importing import import_export

        import_export(context, path)
        copy = read_at_most(path, limits.EXPORT_BYTES, "a file from Foundry or Roll20")
    else:
        source = read_source(path)
        # Each turn of a loop adds to one copy, as a later turn may not come to the imports of an earlier one.
        earlier = (span.source for span in context.trace.replay)
        source = next((each for each in earlier if (each.name, each.text) == (source.name, source.text)), source)
        context.meter.work += len(source.text)
        run_script(context, statement, os.path.realpath(path), context.catalog.parser.parse(source))
        copy = context.trace.text_to_replay(source.whole()).encode()
    keep_copy(context, statement, written, path, copy)


def keep_copy(context: Interpreter, statement: st.Order, written: str, path: Path, content: bytes) -> None:
    """Store what a file held when it was read, and have `save` name that copy, as the file itself may change."""
    if not context.transaction:
        return
    name = re.sub(r'["\\]', "_", printable(path.name))
    copy = f"{sha256(content).hexdigest()[:12]}/{name}"
    context.transaction.write({(COPIES, copy): content})
    # A path counts from the script that holds it, and an imported script is itself among the copies.
    replay = f'{statement.verb} "{".." if context.calls.imports else COPIES}/{copy}"'
    if not isinstance(statement.subject.text, str):
        # In a loop, a name that is computed may stand for another file at each turn.
        replay = f"if {statement.subject.span.text} == {as_written(written)} {{ {replay} }}"
        if earlier := context.trace.replay.get(statement.span):
            replay = earlier if replay in earlier else f"{replay} else {earlier}"
    context.trace.replay[statement.span] = replay


def run_script(context: Interpreter, statement: st.Order, identity: str, script: st.Block) -> None:
    """Run the script that an `import` or a `rules` names. `identity` is its real path, or its name in the library."""
    written = context.scope.text_of(statement.subject)
    if identity in context.calls.imports:
        raise Mistake(f'"{written}" imports itself, and this cycle would go on without limit', "take one import out")
    if len(context.calls.imports) >= limits.NESTING:
        raise Mistake(f"imports are nested here past the limit of {limits.NESTING} levels")
    context.calls.imports.append(identity)
    try:
        with context.local_values({}):
            secrets_read = context.scope.secrets_read
            for each in script:
                context.execute_block((each,))
                # Each statement of a file starts afresh, as it would in a run.
                context.scope.secrets_read = secrets_read
    except ScriptError as error:
        error.note_caller("imported at" if statement.verb == "import" else "loaded at", statement.span)
        raise
    finally:
        context.calls.imports.pop()


def _from_the_library(context: Interpreter, name: str) -> st.Block:
    """Return a script of the library, without the macros that the game master has rewritten since importing it."""
    script, saved = library.script(context.catalog, name), context.whole.macros
    if context.speaker.role != "game master" or not library.is_imported(context.catalog, saved, name):
        return script
    own = {
        key for key, each in saved.items() if each.author.role == "game master" and not library.is_origin(each.origin)
    }
    rewritten = [each for each in script if isinstance(each, st.Macro) and fold(each.name) in own]
    if rewritten:
        kept = listed(f"/{each.name}" for each in rewritten)
        context.report(Advisory(f"You keep your own {kept}. For the library's, copy from: bannerman library {name}"))
    return tuple(each for each in script if each not in rewritten)


def path_of_file(statement: st.Order, written: str) -> Path:
    """Return the path of the file that a statement names, counting from the folder of its script."""
    folder = statement.span.source.folder
    if folder is None:
        # Saved code may come from somebody else's campaign.
        problem = "a macro, a standing order or a chat message cannot import a file"
        raise NoFolder(problem, "import it at the top of a script")
    literal = statement.subject.span.text[1:-1] if isinstance(statement.subject.text, str) else written
    if "\0" in literal:
        raise Mistake(f'"{literal}" cannot be the name of a file')
    if os.path.exists(path := folder / literal) and not os.path.isfile(path):  # noqa: PTH110, PTH113 - these never raise
        # Reading a pipe or a device could wait for ever.
        raise Mistake(f'cannot read "{path}": it is not an ordinary file', "name a script or a roster")
    return path


VERBS = [import_script]
