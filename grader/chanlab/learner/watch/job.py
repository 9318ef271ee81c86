"""Work that can be dropped at any moment: a fork, all that it starts, and its scratch files."""

import multiprocessing
import os
import shutil
import signal
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TypeVar

from chanlab.system import exits
from chanlab.system.errors import ChanlabError

T = TypeVar("T")


def _work[T](produce: Callable[[], Iterable[T]], results: Connection, scratch: str) -> None:
    os.setpgid(0, 0)
    signal.set_wakeup_fd(-1)
    tempfile.tempdir = os.environ["TMPDIR"] = scratch
    try:
        for item in produce():
            results.send(item)
    except ChanlabError as error:
        results.send(error)
    except Exception as error:
        results.send(ChanlabError(exits.describe(error)))
    results.send(None)


class Job[T]:
    def __init__(self, produce: Callable[[], Iterable[T]]) -> None:
        forking = multiprocessing.get_context("fork")
        self._scratch = tempfile.mkdtemp(prefix="chanlab-")
        self._results, sender = forking.Pipe(duplex=False)
        self._process = forking.Process(target=_work, args=(produce, sender, self._scratch))
        self._process.start()
        sender.close()
        assert self._process.pid
        self._pid = self._process.pid
        self.finished = False

    def fresh_items(self) -> Iterator[T]:
        """What has been produced since the last call. It does not wait."""
        while not self.finished and self._results.poll():
            try:
                item = self._results.recv()
            except EOFError:
                item = ChanlabError("The check was killed before it had a verdict. Save again.")
            self.finished = item is None or isinstance(item, ChanlabError)
            if isinstance(item, ChanlabError):
                raise item
            if item is not None:
                yield item

    def ask_for_dump(self) -> None:
        os.kill(self._pid, signal.SIGQUIT)

    def drop(self) -> None:
        self._process.kill()
        with suppress(ProcessLookupError):  # it had not yet made its group, so has started nothing
            os.killpg(self._pid, signal.SIGKILL)
        self._process.join()
        self._results.close()
        shutil.rmtree(self._scratch, ignore_errors=True)
