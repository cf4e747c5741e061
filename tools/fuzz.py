"""Fuzz one reader with atheris: python tools/fuzz.py script|formula|paste|plain [libFuzzer flags]

Anything but a result or a ScriptError is a find, and belongs in the tests.
"""

import sys
import tempfile
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from unittest import mock

import atheris

with atheris.instrument_imports(include=["bannerman"], enable_loader_override=False):
    import bannerman
    from bannerman.evaluator.options import Mode
    from bannerman.render.formats import FORMATS
    from bannerman.service.intake import outcome  # noqa: F401 - imported here so that it is instrumented

    roll, distribution, report = bannerman.roll, bannerman.distribution, bannerman.report
    Session, ScriptError = bannerman.Session, bannerman.ScriptError

ROOT = Path(__file__).parent.parent


def play(way, text):
    without_odds = mock.patch("bannerman.service.session.Mode", partial(Mode, dry_run=True))
    with without_odds, Session(1) as session, suppress(ScriptError):
        report(getattr(session, way)(text), FORMATS[len(text) % len(FORMATS)], gm=True).encode()


@cache
def scene():
    session = Session(1)
    session.run((ROOT / "tests/orders/ford.war").read_text("utf-8"))
    return session


def plain(text):
    with suppress(ScriptError):
        report(scene().preview(text, player="Alice").lines).encode()


def paste(text):
    """Half of the texts meet declared players, whose names decide where a message begins."""
    if len(text) % 2:
        play("paste", text)
        return
    with suppress(ScriptError):
        report(scene().preview(text).lines).encode()


def formula(text):
    for dialect in ("foundry", "roll20", "avrae"):
        with suppress(ScriptError):
            str(roll(text, dialect=dialect, seed=1))
            if len(text) < 10:
                distribution(text, dialect=dialect)


def samples(target):
    if target == "plain":
        return {line.split("\t")[2] for line in (ROOT / "tests/orders/tuning.tsv").read_text("utf-8").splitlines()}
    texts = [path.read_text("utf-8") for folder in ("tests/cases", "examples") for path in (ROOT / folder).rglob("*.*")]
    # Loops that run to their limit would take all the time.
    texts = [text for text in texts if len(text) < 700 and "limit" not in text]
    if target == "formula":
        return {line[3:] for text in texts for line in text.splitlines() if line.startswith(("/r ", "!r "))}
    if target == "paste":
        copies = {text.replace("Ines", "Alice").replace("Omar", "Bob") for text in texts if "Ines" in text}
        export = '{"messages": [{"timestamp": "2026-05-02T19:10:04", "content": "hold", "author": {"name": "Bob"}}]}'
        return {export, *copies, *(f"Tom — 3:52 PM\n{text}" for text in texts)}
    return set(texts)


def main(target, *flags):
    run = {"script": partial(play, "run"), "paste": paste, "plain": plain, "formula": formula}[target]
    with tempfile.TemporaryDirectory() as corpus:
        for number, text in enumerate(samples(target)):
            Path(corpus, str(number)).write_text(text, "utf-8")
        arguments = [sys.argv[0], corpus, "-max_total_time=600", "-timeout=60", "-max_len=700", *flags]
        atheris.Setup(arguments, lambda data: run(data.decode("utf-8", "replace")))
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
