"""How a chanlab process ends when it has no verdict: on an error, a bug of its own, or Ctrl-C.

Exit status 1 means a verdict, so none of these gives it, and none shows a traceback. This module
is imported before Ctrl-C is handled, so it imports next to nothing at first.
"""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
lazy import tempfile
lazy import threading
lazy import traceback

from chanlab.system.errors import ChanlabError
lazy from chanlab.system import processes

NO_VERDICT = 2
_ENDINGS = (signal.SIGINT, signal.SIGTERM)

_received: list[int] = []
_deferring = False


def _on_ending(number: int, frame: object) -> None:
    _received.append(number)
    if not _deferring:
        sys.exit(128 + number)


def _on_unraisable(event: sys.UnraisableHookArgs) -> None:
    """Python drops an exception that is raised in a finaliser, so the signal is sent again."""
    if _received and event.exc_type is SystemExit:
        threading.Timer(0.01, os.kill, (os.getpid(), _received[0])).start()
    elif event.exc_value and not _received:
        print(f"chanlab: {describe(event.exc_value)}", file=sys.stderr)


def _on_thread_error(event: threading.ExceptHookArgs) -> None:
    if event.exc_value and not _received:
        print(f"chanlab: {describe(event.exc_value)}", file=sys.stderr)


def leave_if_interrupted() -> None:
    """An error after Ctrl-C is not worth telling: the signal has also ended the child processes."""
    if _received:
        sys.exit(128 + _received[0])


@contextmanager
def signals_deferred() -> Iterator[None]:
    """For the main thread to start a Python process, which begins with Ctrl-C blocked."""
    global _deferring
    _deferring = True
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
        _deferring = False
        leave_if_interrupted()


def describe(error: BaseException) -> str:
    """An error as a user is told of it. Of a bug, that is one line, and where the details are."""
    if isinstance(error, ChanlabError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The machine, or `ulimit -v`, leaves chanlab too little memory. There is no verdict."
    summary = f"{type(error).__name__}: {error}".splitlines()[0][:200]
    summary = summary.encode("unicode_escape").decode()  # it may hold a user's text
    try:
        descriptor, path = tempfile.mkstemp(prefix="chanlab-bug-", suffix=".txt")
        with open(descriptor, "w", errors="backslashreplace") as file:
            print(sys.orig_argv, sys.version, sep="\n", file=file)
            traceback.print_exception(error, file=file)
    except OSError as failure:
        return f"a bug in chanlab ({summary}). Its details could not be saved: {failure.strerror}"
    return f"a bug in chanlab ({summary}). The details are in {path}"


def run(main: Callable[[], object]) -> None:
    """Runs `main`, tells of any error that it raises, and leaves no child process behind."""
    sys.unraisablehook = _on_unraisable
    try:
        try:
            for number in _ENDINGS:
                signal.signal(number, _on_ending)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _ENDINGS)
            threading.excepthook = _on_thread_error
            main()
        finally:
            for number in _ENDINGS:
                signal.signal(number, signal.SIG_DFL)  # a second one ends the process at once
            processes.stop_all()
    except (Exception, KeyboardInterrupt) as error:
        leave_if_interrupted()
        try:
            print(f"chanlab: {describe(error)}", file=sys.stderr)
        finally:
            sys.exit(NO_VERDICT)
