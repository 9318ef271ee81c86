"""Failures for the picture's tests. Each program in pictured/ is explored once."""

import json
import re
from functools import cache
from pathlib import Path

from chanlab.report import picture
from chanlab.search import explore
from chanlab.search.search import Budget

FOLDER = Path(__file__).parent / "pictured"


@cache
def failing(name, *definitions, no_race=False):
    files = [str(FOLDER / f"{name}.c")]
    recipe = explore.Recipe(files, str(FOLDER), [], list(definitions), [], no_race=no_race)
    return explore.explore(recipe, Budget(0, 50))


def drawn(result):
    """The diagram, as the page's scripts get it."""
    found = re.search(r'type="application/json">(.*?)</script>', picture.page(result))
    return json.loads(found[1])


def states(diagram, row):
    """How everything stands after that row, by name."""
    known = {}
    for one in diagram["rows"][: row + 1]:
        known |= {diagram["things"][int(at)]["name"]: s for at, s in one["changes"].items()}
    return known
