"""The bug corpus: programs that state their own bug, and that -DFIXED repairs."""

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from chanlab.search import explore
from chanlab.search.search import Subject
from chanlab.system.kit import HARNESS

FOLDER = HARNESS / "tests" / "corpus"
HALVES = ("tuning", "held-out")


@dataclass(frozen=True)
class Bug:
    path: Path
    kind: str
    verdict: str
    uses_go: bool

    @property
    def name(self) -> str:
        return self.path.stem

    def built(self, fixed: bool = False) -> AbstractContextManager[Subject]:
        definitions = ["FIXED"] if fixed else []
        recipe = explore.Recipe([str(self.path)], str(FOLDER), [], definitions, [])
        return explore.main_subject(recipe)


def _read(path: Path) -> Bug:
    text = path.read_text()
    stated = re.search(r"^// Kind: (.+)\n// Verdict: (\S+)$", text, re.M)
    if not stated:
        raise ValueError(f"{path} must open with `// Kind:` and `// Verdict:` lines")
    return Bug(path, stated[1], stated[2], '#include "go.h"' in text)


def load(half: str) -> list[Bug]:
    return [_read(path) for path in sorted((FOLDER / half).glob("*.c"))]
