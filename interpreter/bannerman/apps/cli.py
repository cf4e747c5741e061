"""The `bannerman` command."""

import gc
import sys
import time
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from bannerman.apps import terminal
from bannerman.apps.options import Call, options, parse, plain_errors, read
from bannerman.catalog import catalog
from bannerman.event import Event, Notice
from bannerman.events.table import Printed, Rolled
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source, is_data
from bannerman.refusal import Refusal
from bannerman.render.formats import PNG
from bannerman.service.library import list_scripts, read_script
from bannerman.service.session import Session, back_up
from bannerman.text.english import counted
from bannerman.text.names import typed

# A formula may start with a minus sign.
_TAKES_A_FORMULA = {"ignore_unknown_options": True}
_DEFAULT_CAMPAIGN = Path("war.campaign")


@click.group(invoke_without_command=True)
@click.version_option(package_name="bannerman", message="bannerman %(version)s")
@options()
@click.pass_context
def main(context: click.Context, /, **settings: Any) -> None:
    """Fight tabletop wars from a script, a prompt or pasted chat.

    With no command it opens the prompt, where help lists the statements.
    """
    context.with_resource(plain_errors())
    if context.invoked_subcommand is None:
        at_a_terminal = sys.stdin.isatty()
        _run(Call(**settings), () if at_a_terminal else ("-",), interactive=at_a_terminal)
    elif Call(**settings) != Call(answers={}):
        raise click.UsageError(f"put the options after the command: bannerman {context.invoked_subcommand} --…")


@main.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("-i", "--interactive", is_flag=True, help="Stay at the prompt afterwards.")
@options()
def run(files: tuple[str, ...], interactive: bool, **settings: Any) -> None:
    """Run scripts; - is standard input."""
    if interactive and not sys.stdin.isatty():
        files, interactive = (*files, *(() if "-" in files else ("-",))), False
    _run(Call(**settings), files, interactive=interactive)


def _read_script(name: str) -> Source:
    """Read a script. A roster or an export becomes the statement that imports it."""
    return Source(f'import "{name}"', "<command>", folder=Path()) if is_data(Path(name)) else read(name)


def _run(call: Call, files: tuple[str, ...], *, interactive: bool) -> None:
    call.require_output_apart_from(*files)
    if interactive and (call.output or call.format == PNG):
        raise click.UsageError("at the prompt, write a report to a file with export FORMAT FILE")
    sources = [_read_script(name) for name in files]
    with call.session() as session:
        try:
            statements = [statement for source in sources for statement in parse(source)]
        except ScriptError as error:
            raise session.with_plain_hint(error, has_run=False, player=call.player) from None
        if files and not statements:
            terminal.tell("There are no statements to run.")
        try:
            call.play(session, lambda: call.run(session, statements), goes_on=interactive)
        except ScriptError as error:
            session.with_plain_hint(error, has_run=not call.campaign and call.player is None, player=call.player)
            if not interactive:
                raise
            terminal.write_error(error)
        if interactive:
            from bannerman.apps.repl.loop import Repl

            Repl(session, call).run()


@main.command()
@click.argument("file", default="-")
@click.option("--dry-run", is_flag=True, help="Only show what was understood.")
@click.option("--round", "then_round", is_flag=True, help="Then fight a round in each battle that has all its orders.")
@options()
def paste(file: str, dry_run: bool, then_round: bool, **settings: Any) -> None:
    """Run the orders in text copied from chat."""
    call = Call(**settings, fights_a_round=then_round and not dry_run)
    if file == "-" and sys.stdin.isatty():
        terminal.tell("Paste the text, then press Ctrl-D on a new line (on Windows, Ctrl-Z and Enter).")
    call.require_output_apart_from(file)
    source = read(file)
    who: dict[str, Any] = {"trust": call.trust, "player": call.player}
    with call.session() as session:
        if not dry_run:
            how: dict[str, Any] = {"first": call.entered_dice, "reader": call.reader, "then_round": then_round}
            call.play(session, partial(session.paste, source, **who, **how))
            return
        preview = session.preview(source, for_posting=call.format not in ("json", "text") or bool(call.reader), **who)
    remark = [] if preview.orders or call.format == "json" else [Notice("No order would be run.")]
    call.report([*preview.lines, *remark])
    if preview.error:
        raise preview.error


@main.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@options()
def check(files: tuple[str, ...], **settings: Any) -> None:
    """Report every error that can be found without rolling."""
    call = Call(**settings)
    sources = [read(name) for name in files]
    with call.session(must_exist=True) as session:
        errors = session.check(sources, call.entered_dice, player=call.player)
    for error in errors:
        terminal.write_error(error)
        terminal.tell("")
    if errors:
        terminal.tell(f"{counted(len(errors), 'error')} found.")
        sys.exit(1)
    call.report([Notice("No errors found.")])


def _formula_from(words: tuple[str, ...]) -> str:
    """Join the arguments into one formula. Refuse an unknown option, or a `*` that the shell has expanded."""
    for word in words:
        if word.startswith("--"):
            raise click.NoSuchOption(word)
    files = {path.name for path in Path().glob("[!.]*")} if words[1:] else set()
    if files and files <= set(words):
        raise click.UsageError('the shell has put file names in the place of *: use quotes, like "2d6 * 2"')
    return " ".join(" ".join(words).split())


@main.command(context_settings=_TAKES_A_FORMULA)
@click.argument("formula", nargs=-1, required=True)
@options()
def roll(formula: tuple[str, ...], **settings: Any) -> None:
    """Roll a formula, such as 4d6kh3. With --quiet, print only the total."""
    call, text = Call(**settings), _formula_from(formula)
    statements = parse(Source(text if text.startswith(("/", "!")) else f"/r {text}", "<formula>"))
    for statement in statements:
        if not isinstance(statement, st.Chat):
            raise ScriptError("this is a statement, not a roll", statement.span, "bannerman run takes scripts")

    def throw() -> list[Event]:
        events = call.run(session, statements)
        rolls = [event for event in events if isinstance(event, Rolled)] if call.quiet else []
        return [*events, *(Printed(each.roll.result, secret=each.secret, seen_by=each.seen_by) for each in rolls)]

    with call.session() as session:
        call.play(session, throw)


@main.command(context_settings=_TAKES_A_FORMULA)
@click.argument("subject", nargs=-1, metavar="FORMULA|FILE")
@click.option("--battle", metavar="NUMBER|PLACE", help="Which battle, if several are open.")
@options()
def odds(subject: tuple[str, ...], battle: str | None, **settings: Any) -> None:
    """Chances of a formula, or of the battle that a script or a campaign leaves open."""
    call, text = Call(**settings), _formula_from(subject)
    is_file = len(subject) == 1 and (text == "-" or text.endswith(".war") or (len(text) < 250 and Path(text).is_file()))
    if not text and not call.campaign:
        raise click.UsageError("name a formula, a script, or a --campaign")
    if is_file and call.campaign:
        raise click.UsageError("with --campaign, ask about orders like this: bannerman odds 'if { retreat Stark }'")
    script = parse(read(subject[0])) if is_file else ()
    question = parse(Source("odds" if is_file else f"odds {_as_a_roll_in_roll20(text, call)}", "<odds>"))
    if len(question) > 1:
        raise ScriptError("this is a second statement", question[1].span, "bannerman run takes scripts")

    choice = parse(Source(f"battle {battle if battle.isdecimal() else typed(battle)}", "--battle")) if battle else ()
    with call.session(must_exist=True) as session:
        call.report(
            session.suppose(call.entered_dice, [*script, *choice], question, player=call.player, reader=call.reader)
        )


def _as_a_roll_in_roll20(text: str, call: Call) -> str:
    """Put a Roll20 formula in double brackets, as its `3d6>4` counts dice only inside a roll."""
    from bannerman.dice.notation import read_roll

    with suppress(ScriptError):
        if call.dialect == "roll20" and read_roll(text, "roll20").text == text:
            return f"[[{text}]]"
    return text


@main.command()
@click.argument("battle", type=click.IntRange(1), required=False)
@click.option("--round", "round_number", type=click.IntRange(1), metavar="N", help="Only this round of the battle.")
@click.option("--all", "whole", is_flag=True, help="Undone rounds too; with no BATTLE, all that has happened.")
@click.option("--export", is_flag=True, help="The whole campaign, secrets too, as one JSON document.")
@options("campaign", "format", "brief", "output", "pictures", "as", "for", "gm")
def log(battle: int | None, round_number: int | None, whole: bool, export: bool, **settings: Any) -> None:
    """List a campaign's battles, or print one. Any format but text prints all if none is named."""
    call = Call(**settings)
    if not call.campaign:
        raise click.UsageError("name the campaign: bannerman log --campaign FILE")
    if (battle or round_number) and export:
        raise click.UsageError("--export is of the whole campaign, so it takes no battle or round")
    if export and call.viewer is not None:
        raise click.UsageError("--export holds every secret; for a player, write log --all --format json --for NAME")
    with call.session(must_exist=True) as session:
        # The dice of a record can be verified only if it is whole.
        undone = whole or call.format == "json"
        if export:
            terminal.write_bytes(session.export() + b"\n", call.output)
        elif battle or round_number or call.format == PNG:
            call.report(session.log(battle or 0, round_number, player=call.viewer, undone=undone), is_history=True)
        elif whole or call.brief or call.format != "text":
            call.report(session.log(player=call.viewer, undone=undone), is_history=True)
        else:
            how = f"bannerman log --campaign {call.campaign} NUMBER prints one."
            call.report([session.battle_list(how, player=call.viewer)])


def _show(statement: str, call: Call) -> None:
    """Run a statement that only looks at the campaign, and report its answer."""
    if not call.campaign:
        raise click.UsageError("name the campaign with --campaign FILE")
    with call.session(must_exist=True) as session:
        call.report(call.run(session, parse(Source(statement, "<command>"))))


@main.command()
@click.argument("name", nargs=-1)
@options("campaign", "format", "output", "as", "for", "gm")
def status(name: tuple[str, ...], **settings: Any) -> None:
    """Show a campaign's armies and battles, or one formation."""
    _show(f"status {typed(' '.join(name))}" if name else "status", Call(**settings))


@main.command()
@options("campaign", "format", "output", "as", "for")
def battles(**settings: Any) -> None:
    """List the open battles, and who is waited for in each."""
    _show("battles", Call(**settings))


@main.command()
@options("campaign", "format", "output", "as", "for")
def receipts(**settings: Any) -> None:
    """Show each player's receipt, to be sent to them in private; with --for, one player's."""
    call = Call(**settings)
    if call.viewer is None:
        _show("receipts", structs.replace(call, gm=True))
        terminal.tell("Each receipt is for its own player alone.")
    else:
        _show("orders", call)


@main.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@options("campaign", "output", "as", "for")
def roster(files: tuple[str, ...], **settings: Any) -> None:
    """Write the armies of a campaign or a script as CSV, which import reads."""
    call = Call(**settings)
    if not (files or call.campaign):
        raise click.UsageError("name a script, or a --campaign")
    call.require_output_apart_from(*files)
    script = tuple(statement for name in files for statement in parse(_read_script(name)))
    with call.session(must_exist=True) as session:
        csv = session.roster(script, player=call.viewer)
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    terminal.write_bytes(csv.encode("utf-8-sig" if call.output else "utf-8"), call.output)


@main.command("library")
@click.argument("name", required=False)
@options("output")
def show_library(name: str | None, **settings: Any) -> None:
    """List the scripts that come with Bannerman, or print one to copy."""
    call = Call(**settings)
    if name is None:
        call.report([list_scripts()])
    else:
        terminal.write_bytes(read_script(name), call.output)


@main.command()
@click.argument("copy", required=False, type=click.Path(path_type=Path))
@options("campaign")
def backup(copy: Path | None, campaign: Path | None) -> None:
    """Copy a campaign safely, even while it is in use."""
    if not campaign or not campaign.is_file():
        raise click.UsageError("name a campaign that exists: bannerman backup --campaign FILE")
    dated = f"{campaign.name}.{time.strftime('%Y-%m-%d-%H%M%S')}"
    copy = campaign.with_name(dated) if copy is None else copy / dated if copy.is_dir() else copy
    back_up(campaign, copy)
    terminal.write_report([Notice(f'Copied to "{copy}". Open the copy with --campaign, like any other.')])


@main.command()
@options("campaign")
def discord(campaign: Path | None) -> None:
    """Run the war in a Discord server."""
    if not campaign:
        raise click.UsageError("name the campaign: bannerman discord --campaign FILE")
    _require_extra("discord", "discord", "truststore")
    from bannerman.apps.discord.start import serve

    with Session(campaign=campaign) as session:
        if session.is_new:
            terminal.tell(f'Started a new campaign in "{campaign}".')
        _prefer_short_pauses()
        serve(session)


@main.command()
@options("campaign")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Listen here; 0.0.0.0 opens it to your network.")
@click.option("--port", type=click.IntRange(0, 65535), default=8642, show_default=True, help="0 takes a free one.")
@click.option("--public-url", metavar="URL", help="The address for links, behind a tunnel or a proxy.")
@click.option("--no-browser", is_flag=True, help="Only print the game master's link.")
def serve(campaign: Path | None, host: str, port: int, public_url: str | None, no_browser: bool) -> None:
    """Open the war as a table in the browser."""
    _require_extra("web", "starlette", "uvicorn", "segno", "ifaddr")
    from bannerman.apps.web import start

    with Session(campaign=campaign or _DEFAULT_CAMPAIGN) as session:
        _prefer_short_pauses()
        start.serve(session, host, port, public_url, opens_browser=not no_browser)


@main.command()
@options("campaign")
def links(campaign: Path | None) -> None:
    """Print everybody's private link to the table in the browser."""
    from bannerman.service.table import links

    with Call(campaign or _DEFAULT_CAMPAIGN).session(must_exist=True) as session:
        if not (address := session.transact(links.address, keep=False)):
            hint = f"run bannerman serve --campaign {session.campaign} first"
            raise Refusal("this campaign has no address yet", hint)
        terminal.write_report([Notice(f"{each.name} {each.url(address)}") for each in session.transact(links.issue)])


@main.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors add this.")
def lsp() -> None:
    """Serve an editor, by the Language Server Protocol."""
    _require_extra("lsp", "pygls")
    from bannerman.apps.lsp.server import server

    if sys.stdin.isatty():
        terminal.tell("Bannerman is ready for editors, which start this command themselves: see docs/commands.md.")
    else:
        _prefer_short_pauses()
        # A full collection takes longer than a completion, and by default typing would cause one every few keys.
        gc.set_threshold(700, 10, 1000)
        server.start_io()


def _prefer_short_pauses() -> None:
    """Tune a server to collect garbage little and often, and to switch threads sooner."""
    gc.freeze()
    gc.set_threshold(700)
    sys.setswitchinterval(0.001)


def _require_extra(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        command = click.get_current_context().info_name
        hint = f'in the project\'s folder, run python3 start.py {command}, or pip install ".[{extra}]"'
        raise Refusal(f"the {extra} extra is not installed", hint)


@main.command()
@click.argument("files", nargs=-1, metavar="FILE...")
def verify(files: tuple[str, ...]) -> None:
    """Check the sealed dice and the battles of a published record, made with --format json."""
    from bannerman.analysis import verification

    verdict = verification.verify(catalog(), [read(name) for name in files or ("-",)])
    terminal.write_report(verdict.report())
