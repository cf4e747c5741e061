"""Writing the lines of a Foundry or Roll20 macro as chat statements."""

import re
from collections.abc import Callable, Iterator

from bannerman import limits
from bannerman.commands.exports.documents import FoundryMacro, Roll20Macro
from bannerman.commands.exports.text import Unsupported, from_html, macro_name, one_line
from bannerman.language.keywords import ROLL_COMMANDS, SPEECH_COMMANDS
from bannerman.language.source import LINE_END
from bannerman.language.speech import is_roll20
from bannerman.refusal import Mistake
from bannerman.text.characters import TO_PLAIN
from bannerman.text.names import fold

_COMMAND = re.compile(r"/([^\s/]\S*)\s*")
_MACRO_CALL = re.compile(r"(?<![^\s,|(\[{=+*/-])#([^\s#]+)")
_TABLE_ROLL = re.compile(r"(?<=\d)t\[([^\[\]{}]+)\]")
_ATTRIBUTE = re.compile(r"@\{([^{}|]*)")
_NEEDS = {
    re.compile(r"@\{\s*(?:selected|target|tracker)\s*\|", re.I): "it needs a token on Roll20's map",
    re.compile(r"%\{|\]\(~"): "it needs an ability on a character sheet",
    re.compile(r"^\s*!|\]\(!", re.M): "it needs one of Roll20's API scripts",
}


def foundry_lines(macro: FoundryMacro) -> list[str]:
    """Return its statements. In Foundry only rolls stand one a line, and anything else is a single message."""
    if macro.type != "chat":
        raise Unsupported(f"it is a {one_line(macro.type[:20])} macro, and only chat macros run here")
    lines = [line for line in map(one_line, LINE_END.split(macro.command or "")) if line]
    if lines and not _is_a_roll(lines[0]):
        text, has_secret = from_html(" ".join(lines))
        if has_secret:
            raise Unsupported("it has a secret block")
        lines = [text] if text else []
    for plain in (line.translate(TO_PLAIN) for line in lines):
        if is_roll20(plain):
            raise Unsupported("it has marks like @{…}, which are text in Foundry and would be run here")
        formulas = [plain.partition("#")[0]] if _is_a_roll(plain) else re.findall(r"\[\[([^\[\]]*+)", plain)
        if any("@" in each for each in formulas):
            raise Unsupported("it needs a character sheet")
    return [_as_chat(line) for line in lines]


class Roll20Reader:
    """Reads the macros of one file, which may call one another. `is_known` is asked about each `@{NAME}`."""

    def __init__(self, macros: list[Roll20Macro], is_known: Callable[[str], bool]) -> None:
        self._actions = {fold(each.name): each.action for each in macros}
        self._is_known = is_known
        self._characters = 0
        self._lines = 0

    def lines(self, macro: Roll20Macro) -> list[str]:
        lines = list(_messages(self._expanded(macro.action, (fold(macro.name),))))
        plain = "\n".join(lines).translate(TO_PLAIN)
        for pattern, reason in _NEEDS.items():
            if pattern.search(plain):
                raise Unsupported(reason)
        for owner in _ATTRIBUTE.findall(plain):
            if not self._is_known(owner.strip()):
                raise Unsupported(f'it needs a character sheet, or an army or a variable called "{owner[:40]}"')
        if call := re.search(r"^#[^\s#]{1,40}", plain, re.M):
            raise Unsupported(f"it calls {call[0]}, which is not in this file")
        return [_as_chat(_TABLE_ROLL.sub(lambda roll: f"t[{macro_name(roll[1])}]", line)) for line in lines]

    def _expanded(self, text: str, callers: tuple[str, ...]) -> str:
        """Put the text of each macro in the place of its `#NAME`, as Roll20 does before it reads a line."""
        self._characters += len(text)
        self._lines += len(LINE_END.split(text))
        if self._characters > limits.EXPORT_CHARACTERS or self._lines > limits.EXPORT_LINES:
            raise Mistake("these macros call one another so often that they are past the limit of size for a file")

        def action(call: re.Match[str]) -> str:
            name = fold(call[1])
            if name in callers or len(callers) > limits.NESTING:
                raise Unsupported("it calls macros that never end")
            return self._expanded(self._actions[name], (*callers, name)) if name in self._actions else call[0]

        return _MACRO_CALL.sub(action, text)


def _messages(text: str) -> Iterator[str]:
    """Yield each message on one line. A query or a template's field may go on over several."""
    lines, depth = list[str](), 0
    for line in filter(None, map(one_line, LINE_END.split(text))):
        lines.append(line)
        if depth or "?{" in line or "{{" in line:
            depth = max(0, depth + line.count("{") - line.count("}"))
        if not depth:
            yield " ".join(lines)
            lines = []
    if lines:
        raise Unsupported("a query or a template in it is never closed")


def _is_a_roll(line: str) -> bool:
    command = _COMMAND.match(line)
    return command is not None and command[1].lower() in ROLL_COMMANDS


def _as_chat(line: str) -> str:
    """Return a line as a roll or as speech, whatever statement its words may look like."""
    if not (command := _COMMAND.match(line)):
        # A query that starts a line may choose its command, which /say would post as text.
        return line if line.startswith("?{") else f"/say {line}"
    if command[1].lower() not in (*ROLL_COMMANDS, *SPEECH_COMMANDS, "as"):
        raise Unsupported(f"it uses /{command[1][:40]}, which is not a roll or speech")
    return line
