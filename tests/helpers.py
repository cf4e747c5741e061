import os
import sys
from pathlib import Path

from click.testing import CliRunner

from bannerman import Session
from bannerman.apps.cli import main
from bannerman.catalog import catalog

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
CASES = ROOT / "tests" / "cases"
COMMAND = [sys.executable, "-m", "bannerman"]


CATALOG = catalog()
parse = CATALOG.parser.parse


def call(*arguments, input=None):
    """Run the command in this process. A traceback fails the test."""
    return CliRunner().invoke(main, [str(each) for each in arguments], input=input, catch_exceptions=False)


def game(script, seed=1):
    session = Session(seed)
    session.run(script)
    return session


def of_type(events, name):
    return [event for event in events if type(event).__name__ == name]


def matches_file(path, text):
    """With UPDATE_SNAPSHOTS=1 the file is written again; read its diff before committing."""
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(text, "utf-8")
    return text == path.read_text("utf-8")


def front_page_orders():
    """The game once Alice has sent and confirmed the words that the README quotes, and her receipt."""
    (words,) = (line[2:] for line in (ROOT / "README.md").read_text("utf-8").splitlines() if line.startswith("> "))
    session = game((EXAMPLES / "ford.war").read_text("utf-8"), seed=3)
    session.paste(words, player="Alice")
    return session, of_type(session.paste("confirm", player="Alice"), "Receipt")[0]
