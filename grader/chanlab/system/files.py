"""Writing files so that a crash, a full disk or another chanlab never leaves half of one."""

import fcntl
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chanlab.system.errors import ChanlabError

STAGING = "." + "[0-9a-f]" * 16 + ".tmp"  # a pattern for what a kill leaves of write_whole


def write_whole(path: Path, content: bytes, durable: bool = True) -> None:
    """Replaces the file in one step, keeping its mode, and a link to it. What can be made again
    need not be `durable`, which waits for the disk."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    staging = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with staging.open("xb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, staging)
        staging.replace(path)
    finally:
        staging.unlink(missing_ok=True)


def check_replaceable(path: Path, kind: str, signature: bytes) -> None:
    """A slip such as `-o bank.c` must not cost anyone their work. So `path` must be new, empty, or
    an earlier file of this `kind`, which begins with `signature`."""
    if not path.absolute().parent.is_dir():
        raise ChanlabError(f"There is no folder {path.parent}.")
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(signature)) in (b"", signature):
                return
    if path.exists():
        raise ChanlabError(f"{path} exists and is not {kind}, so it was not overwritten.")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Holds a lock that stands for `path`, against other threads and processes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
