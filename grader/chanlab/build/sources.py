"""The text of the program's files, for showing the lines that a report names."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from chanlab.model.result import Place


def split_lines(content: bytes) -> tuple[str, ...]:
    """As the compiler counts them."""
    return tuple(re.split(r"\r\n|\n|\r", content.decode("utf-8-sig", errors="replace")))


@dataclass
class Sources:
    """`own` holds the learner's files as they were compiled. None means that all are theirs."""

    own: dict[str, bytes] | None = None
    lines: dict[str, tuple[str, ...]] = field(default_factory=dict)
    may_read: Callable[[str], bool] = field(default=lambda _: True)  # others seem empty

    def place(self, file: str, line: int, column: int = 0, function: str = "") -> Place:
        file = os.path.normpath(file)
        if file not in self.lines:
            self.lines[file] = split_lines(self._bytes(file))
        lines = self.lines[file]
        text = lines[line - 1] if 0 < line <= len(lines) else ""
        return Place(file, line, column, function, text, self.own is None or file in self.own)

    def _bytes(self, file: str) -> bytes:
        if self.own and file in self.own:
            return self.own[file]
        return Path(file).read_bytes() if self.may_read(file) and os.path.isfile(file) else b""
