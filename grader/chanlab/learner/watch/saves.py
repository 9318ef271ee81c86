"""Noticing that files were saved.

It looks at them again and again. The kernel's notifications would be cheaper, but a container gets
none for a folder that is shared from Windows.
"""

import os
from collections.abc import Iterable
from pathlib import Path

_Stamp = tuple[int, int, int] | None


def _stamp(path: Path) -> _Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns


class Saves:
    def __init__(self, paths: Iterable[Path]) -> None:
        self._stamps = {path: _stamp(path) for path in paths}
        self._settling: set[Path] = set()

    def look(self) -> set[Path]:
        """Files that have changed and then been still for one look, since a save takes steps."""
        now = {path: _stamp(path) for path in self._stamps}
        changing = {path for path, stamp in now.items() if stamp != self._stamps[path]}
        self._stamps = now
        self._settling |= changing
        if changing:
            return set()
        saved, self._settling = self._settling, set()
        return saved

    def overlook(self) -> None:
        """Forgets what has changed so far."""
        self.look()
        self._settling.clear()

    @property
    def under_way(self) -> bool:
        return bool(self._settling)
