"""Score the reading of plain orders: python tests/order_scores.py FILE…

A line of a file has a scene, a player, a text and a label, with tabs between. The label is statements, ASK or TALK.
"""

import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path

from helpers import game

FOLDER = Path(__file__).parent / "orders"


@cache
def scene(name):
    return game((FOLDER / f"{name}.war").read_text("utf-8"))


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


def judge(name, player, text, label):
    lines = scene(name).preview(text, player=player).lines
    if any(line.reading == "question" for line in lines):
        return {"TALK": "talk questioned", "ASK": "asked"}.get(label, "order questioned")
    if not (orders := [each for line in lines for each in line.statements]):
        return "talk" if label == "TALK" else "missed"
    return "understood" if meaning(name, orders) == meaning(name, label.split("; ")) else "misread"


def score(path):
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()]
    labels = Counter({"TALK": "talk lines", "ASK": "unclear lines"}.get(row[3], "orders") for row in rows)
    return labels + Counter(judge(*row) for row in rows)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(name, dict(score(Path(name))))
