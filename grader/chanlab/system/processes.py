"""Running tools and runners side by side, no more at once than there are processors."""

import ctypes
import fcntl
import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

from chanlab.system import resources
from chanlab.system.errors import Quit

PROCESSORS = len(os.sched_getaffinity(0))

_libc = ctypes.CDLL(None, use_errno=True)
_MFD_CLOEXEC = 1

_slots = threading.Semaphore(PROCESSORS)
_running: set[subprocess.Popen[bytes]] = set()
_stopped_by: list[BaseException] = []  # what each later command raises in place of running
_abandoned: set[subprocess.Popen[bytes]] = set()

# Settings that would change what the compiler or a sanitizer does, and so a verdict.
_IGNORED = ("TSAN_OPTIONS", "ASAN_OPTIONS", "UBSAN_OPTIONS", "LSAN_OPTIONS", "LD_PRELOAD")
_IGNORED_BY_CLANG = ("CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH")
_IGNORED_BY_MAKE = ("MAKEFLAGS", "MAKELEVEL", "MFLAGS", "OUT", "MAIN", "EXTRA", "SYMBOLS")


def one_at_a_time() -> None:
    """For a process that is one of several, each of which has one processor."""
    global PROCESSORS, _slots
    PROCESSORS, _slots = 1, threading.Semaphore(1)


def environment() -> dict[str, str]:
    ignored = _IGNORED + _IGNORED_BY_CLANG + _IGNORED_BY_MAKE
    kept = {k: v for k, v in os.environ.items() if k not in ignored}
    return kept | {"LC_ALL": "C", "TZ": "UTC"}


def run(
    command: Sequence[str | Path],
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    descriptors: Sequence[int] = (),
) -> subprocess.CompletedProcess[str]:
    """Runs a command to its end. Bytes of its output that are not UTF-8 are replaced."""
    # The output goes to files and not pipes, so that the limit on file size also bounds it.
    with _slots, _memory_file() as out, _memory_file() as err:
        if _stopped_by:
            raise _stopped_by[0]
        try:
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env=env or environment(),
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                pass_fds=descriptors,
            )
        except OSError as error:
            raise resources.fault(f"Cannot run {command[0]}: {error.strerror}.") from error
        _running.add(process)
        try:
            if not _stopped_by:  # or stop_all may have come too early to see this one
                process.wait()
        finally:
            process.kill()
            _running.discard(process)
        if _stopped_by:
            raise _stopped_by[0]
        if process in _abandoned:
            raise Quit("SIGQUIT: quit. The program was still being built, so there is no dump.")
        return subprocess.CompletedProcess(command, process.returncode, _text(out), _text(err))


def _memory_file() -> BinaryIO:
    """Through the C library, since not every build of Python has os.memfd_create."""
    descriptor = _libc.memfd_create(b"output", _MFD_CLOEXEC)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    file = open(descriptor, "rb")  # noqa: SIM115 (the caller closes it)
    fcntl.fcntl(file, fcntl.F_SETFL, os.O_APPEND)  # or the writes of two processes may overlap
    return file


def _text(file: BinaryIO) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")


def pass_on_quit(name: str) -> None:
    """Sends SIGQUIT to the running commands of that name. A terminal has sent it to the others
    too, so whatever they go on to say or make is not to be trusted."""
    for process in list(_running):
        if isinstance(process.args, Sequence) and str(process.args[0]).endswith(name):
            process.send_signal(signal.SIGQUIT)
        else:
            _abandoned.add(process)
            process.kill()


def stop_all(reason: BaseException | None = None) -> None:
    """Ends every running command, and lets no other start. Each raises `reason`."""
    _stopped_by.append(reason or KeyboardInterrupt())
    for process in list(_running):
        process.kill()


def each[T, R](function: Callable[[T], R], items: Iterable[T], at_once: int = 16) -> Iterator[R]:
    """Like map, but overlapping. Results come in order, as soon as they are there."""
    pool = ThreadPoolExecutor(at_once)
    try:
        try:
            results = pool.map(function, items)
        except RuntimeError as error:
            raise resources.fault(f"Cannot start a thread: {error}.") from error
        yield from results
    except Exception:
        pool.shutdown(cancel_futures=True)  # The others may be using a folder that is about to go.
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
