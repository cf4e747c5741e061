"""Run Bannerman from a clone, setting it up in .venv the first time.

python3 start.py                  the prompt
python3 start.py serve            the table in the browser
python3 start.py run FILE.war     any bannerman command
python3 start.py test             the tests
python3 start.py test -m slow     the slow tests, such as those that drive a browser
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
EXTRAS = {"serve": "[web]", "discord": "[discord]", "lsp": "[lsp]", "test": "[test]"}
# Many tests wait for a browser, a terminal or the disk, so there is work for more processes than cores.
WORKERS = [f"--numprocesses={min((os.cpu_count() or 1) + 1, 10)}", "--dist=worksteal"]
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(extra: str) -> None:
    stamp = ENVIRONMENT / f"installed{extra}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Setting up in {ENVIRONMENT} (only this once)...", file=sys.stderr)
    for command in (
        [sys.executable, "-m", "venv", ENVIRONMENT],
        [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", f".{extra}"],
        [PYTHON, "-m", "compileall", "-q", "interpreter"],
    ):
        if subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
            sys.exit("Setting up failed; the lines above say why. It needs the internet the first time.")
    stamp.write_text(wanted)


def main(arguments: list) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is run before anything has checked the version
        sys.exit("Bannerman needs Python 3.11 or later: see https://www.python.org/downloads/")
    testing = arguments[:1] == ["test"]
    set_up(EXTRAS.get(arguments[0], "") if arguments else "")
    command = [PYTHON, "-m", "bannerman", *arguments]
    if testing:
        os.chdir(ROOT)
        command = [PYTHON, "-m", "pytest", *WORKERS, "-m", "not slow", *arguments[1:]]
    if os.name != "nt":
        # The program takes the place of this one, so that every signal reaches it.
        os.execv(PYTHON, command)
    # Ctrl-C is for the program that we start.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
