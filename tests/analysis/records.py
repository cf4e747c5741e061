"""Publishing a record, and verifying it."""

import json

from bannerman import report
from bannerman.analysis.verification import verify
from bannerman.language.source import Source
from helpers import CATALOG


def published(session, battle=None, **how):
    return [json.loads(line) for line in report(session.log(battle), "json", **how).splitlines()]


def verdict(record):
    return verify(CATALOG, [Source("\n".join(map(json.dumps, record)), "record")])
