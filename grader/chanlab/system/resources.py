"""Telling when the machine has run short of disk, memory or a `ulimit`. That is never a verdict."""

import errno
import os
import re
import resource
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from chanlab.system.errors import ChanlabError

_UNLIMITED = 1 << 62
_FEWEST_OPEN_FILES = 64
_LEAST_FREE_SPACE = 64 << 20

# For each limit: its option of `ulimit`, what it limits, and the value below which it is suspect.
_LIMITS = {
    resource.RLIMIT_FSIZE: ("-f", "the size of a file", 32 << 20),
    resource.RLIMIT_AS: ("-v", "address space", _UNLIMITED),
    resource.RLIMIT_DATA: ("-d", "memory", _UNLIMITED),
    resource.RLIMIT_STACK: ("-s", "the stack", 8 << 20),
    resource.RLIMIT_CPU: ("-t", "CPU time", _UNLIMITED),
    resource.RLIMIT_NOFILE: ("-n", "open files", 256),
    resource.RLIMIT_NPROC: ("-u", "processes", 1024),
}

_ERRORS = (
    *(errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO, errno.ESTALE),
    *(errno.EMFILE, errno.ENFILE, errno.EAGAIN),
)
_ERROR_TEXT = re.compile(rf": '?({'|'.join(map(os.strerror, _ERRORS))})'?\.?$", re.MULTILINE)

# These come from a person or from the kernel's out-of-memory killer, never from the process itself.
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGQUIT, signal.SIGHUP)


def is_below(limit: int, needed: int) -> bool:
    """Whether this process's RLIMIT_ constant `limit` allows less than `needed`."""
    return 0 <= resource.getrlimit(limit)[0] < needed


def shortages(*folders: Path) -> list[str]:
    """What is low now, each with its cure. The temporary folder is always looked at."""
    found = [
        f"`ulimit {option}` limits {what}. Raise that limit."
        for limit, (option, what, enough) in _LIMITS.items()
        if is_below(limit, enough)
    ]
    with suppress(OSError):  # There may be no temporary folder at all.
        for folder in (*folders, Path(tempfile.gettempdir())):
            if (free := shutil.disk_usage(folder).free) < _LEAST_FREE_SPACE:
                found.append(f"{folder} has only {free >> 10} KB free. Make room there.")
    return found


def fault(problem: str, *folders: Path) -> ChanlabError:
    """The error for something that the machine did, with the likely causes."""
    cures = shortages(*folders) or ["Try again. If it happens again, run `chanlab doctor`."]
    said = f"{problem}\nThe fault is this machine's and not the code's, so there is no verdict."
    return ChanlabError("\n  ".join([said, *cures]))


def check_tool(name: str, status: int, errors: str) -> None:
    """Raises if a tool was killed from outside, or failed and names an error of the machine."""
    if -status in _FROM_OUTSIDE:
        raise fault(f"`{name}` was killed: by a person, by a limit, or for want of memory.")
    if status != 0 and (named := _ERROR_TEXT.search(errors)):
        raise fault(f"`{name}` failed: {named[1]}.")


def check_limits() -> None:
    """Deals with the two limits that could change a result without making anything fail."""
    if is_below(resource.RLIMIT_NOFILE, _FEWEST_OPEN_FILES):
        raise fault(f"A build must be able to open {_FEWEST_OPEN_FILES} files at once.")
    # A soft limit sends SIGXCPU, as chanlab's own limits do. A hard one sends SIGKILL.
    seconds, _ = resource.getrlimit(resource.RLIMIT_CPU)
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder. A failure to write while it is in use is explained."""
    try:
        with tempfile.TemporaryDirectory(prefix="chanlab-") as folder:
            yield Path(folder).resolve()
    except OSError as error:
        if error.errno not in (*_ERRORS, errno.EFBIG, errno.ENOMEM):
            raise
        raise fault(f"The temporary files could not be used: {error.strerror}.") from error
