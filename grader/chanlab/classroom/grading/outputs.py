"""The folder of --out. A file there is replaced or removed only if it is as grading left it."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from chanlab.classroom.grading import outcome
from chanlab.classroom.grading.outcome import Outcome
from chanlab.report.text import listed
from chanlab.system import cache, files
from chanlab.system.errors import ChanlabError


class Outputs:
    """A ledger notes each file's digest before it is written, so a kill leaves none unexplained."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.kept: list[str] = []  # the user's, where ours would have gone
        self._ledger = root / ".chanlab-files"
        self._before: dict[str, set[str]] = defaultdict(set)
        self._now: dict[str, str] = {}
        for line in self._ledger.read_bytes().splitlines() if self._ledger.exists() else ():
            with suppress(ValueError, TypeError):  # a kill may have cut it short
                name, digest = json.loads(line)
                self._before[name].add(digest)

    def _found(self, name: str) -> str | None:
        """The digest of what is there. Whatever lies beyond a link is never ours."""
        path = self.root / name
        if os.path.realpath(path) != os.path.join(os.path.realpath(self.root), name):
            return "other"
        if path.is_file():
            return cache.digest([path.read_bytes()])
        return "other" if path.exists() or any(map(Path.is_file, path.parents)) else None

    def _is_foreign(self, name: str) -> bool:
        return self._found(name) not in (None, *self._before.get(name, ()))

    def refusal(self, names: Iterable[str]) -> ChanlabError:
        return ChanlabError(
            f"{listed([str(self.root / name) for name in names])}: not as chanlab wrote it, so it "
            "was left alone. Move it away and grade again, or choose another --out."
        )

    def claim(self, names: Iterable[str]) -> None:
        """Refuses early, before the time is spent."""
        if foreign := list(filter(self._is_foreign, names)):
            raise self.refusal(foreign)

    def write(self, name: str, content: bytes) -> None:
        found, digest = self._found(name), cache.digest([content])
        if found not in (None, digest, *self._before.get(name, ())):
            self.kept.append(name)
            return
        self._now[name] = digest
        if found != digest:
            with self._ledger.open("a") as ledger:
                ledger.write("\n" + json.dumps([name, digest]))
            files.write_whole(self.root / name, content, durable="/" not in name)

    def sweep(self) -> None:
        """Removes what earlier runs wrote and this one did not, such as a failure's picture."""
        for name in self._before.keys() - self._now.keys():
            if self._found(name) in self._before[name]:
                (self.root / name).unlink()
                with suppress(OSError):  # it stops at the first that is not empty
                    os.removedirs((self.root / name).parent)
        for folder in {"results", *(os.path.dirname(name) for name in self._now)}:
            for path in (self.root / folder).glob(files.STAGING):
                path.unlink()
        lines = (json.dumps(item) for item in sorted(self._now.items()))
        files.write_whole(self._ledger, "\n".join(lines).encode())

    def _slot(self, key: str) -> Path:
        return self.root / "results" / f"{key}.json"

    def recall(self, key: str) -> Outcome | None:
        return outcome.loads(self._slot(key).read_bytes()) if self._slot(key).exists() else None

    def store(self, key: str, content: bytes) -> None:
        """Results are never swept: a student may go back to an earlier version."""
        files.write_whole(self._slot(key), content, durable=False)


@contextmanager
def opened(root: Path) -> Iterator[Outputs]:
    """A second run into the same folder waits for the first."""
    with files.locked(root / ".chanlab-files"):
        yield Outputs(root)
