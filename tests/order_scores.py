"""Score the reading of plain orders: python tests/order_scores.py [-v] FILE…

A row of a file has a scene, a player, a text and a label, with tabs between. The label is statements, ASK or TALK.
In a message of several lines, ⏎ divides the lines, and their labels too. With -v the failures are listed.
A draft that is right counts as understood, and one that is wrong as a question. So does an order that the rules refuse.
"""

import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path

from bannerman.chat.plain.reader import PlainReader
from helpers import game

FOLDER = Path(__file__).parent / "orders"
GRAVE = re.compile(r"(?:^|: )(?:retreat|withdraw|surrender) ")
GOOD = ("understood", "asked", "talk")


@cache
def scene(name):
    return game((FOLDER / f"{name}.war").read_text("utf-8"))


def with_reader(session, player, use):
    def look(run):
        view = run.interpreter()
        with view.speaking(run.speaker(player)):
            return use(PlainReader(view))

    return session.transact(look, keep=False)


def read(session, player, lines, exact=()):
    return with_reader(session, player, lambda reader: reader.read_message(lines, exact))


def meaning(name, statements):
    """The statements, with spellings that mean the same made the same."""
    found = set()
    for statement in statements:
        text = re.sub(r"< (\d+)", lambda bound: f"<= {int(bound[1]) - 1}", statement.replace('"', ""))
        whole = re.fullmatch(r"(reserve|retreat|surrender|hide) (.+)()|(tactic) (.+)( \w+)", text)
        if not whole:
            found.add(text.casefold())
            continue
        verb, formation, tactic = (each for each in whole.groups() if each is not None)
        found |= {f"{verb} {each.text}{tactic}" for each in scene(name).run(f"for u in {formation} {{ print @u }}")}
    return found


def is_refused(name, player, statements):
    return any(line.reading != "order" for line in scene(name).preview("\n".join(statements), player=player).lines)


def judge(name, player, plain, label):
    if not (plain.statements or plain.doubt):
        return "talk" if label == "TALK" else "missed"
    if plain.statements and meaning(name, plain.statements) == meaning(name, label.split("; ")):
        return "understood"
    is_held = plain.statements and plain.is_sure and not any(map(GRAVE.search, plain.statements))
    if is_held and not is_refused(name, player, plain.statements):
        return "misread"
    return {"TALK": "talk questioned", "ASK": "asked"}.get(label, "order questioned")


def score(path, on_failure=lambda *details: None):
    counts = Counter()
    for row in path.read_text("utf-8").splitlines():
        name, player, text, labels = row.split("\t")
        lines, results = text.split(" ⏎ "), []
        for line, plain, label in zip(lines, read(scene(name), player, lines), labels.split(" ⏎ "), strict=True):
            results.append(judge(name, player, plain, label))
            counts[{"TALK": "talk lines", "ASK": "unclear lines"}.get(label, "orders")] += 1
            counts["understood and sure"] += results[-1] == "understood" and plain.is_sure
            if results[-1] not in GOOD:
                on_failure(results[-1], f"{player}: {line} | wanted {label} | got {plain.doubt or plain.statements}")
        counts.update(results)
        if len(lines) > 1:
            counts.update({"messages": 1, "messages right": all(each in GOOD for each in results)})
    return counts


if __name__ == "__main__":
    for argument in (each for each in sys.argv[1:] if each != "-v"):
        print(argument, dict(score(Path(argument), *[print] * ("-v" in sys.argv))))
