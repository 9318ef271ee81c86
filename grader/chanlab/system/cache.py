"""Things that can be made again, stored under a hash of all that went into them.

An entry is a folder (`made_once`) or a file that holds one value (`store`). Each carries checksums,
which are checked at every use, so a damaged entry is the same as a missing one.
"""

import hashlib
import os
import pickle
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs

from chanlab.system import files
from chanlab.system.errors import ChanlabError

_FOLDER, _VALUE = ".built", ".value"
_CHECKSUM = ".checksum"

# A file can change twice within one tick of its file system's clock, which may be this long.
_TICK_NS = 2 * 10**9
_file_digests: dict[tuple[int, ...], str] = {}


def digest(parts: Iterable[bytes | str]) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else os.fsencode(part)
        hasher.update(b"%d:%b" % (len(data), data))
    return hasher.hexdigest()[:24]


def file_digest(path: str | Path) -> str | None:
    """None if there is no such file. A process reads a file again only if it has changed."""
    try:
        status = os.stat(path)
        stamp = (status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns)
        if stamp in _file_digests:
            return _file_digests[stamp]
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError, NotADirectoryError:
        return None
    if time.time_ns() - status.st_ctime_ns > _TICK_NS:
        _file_digests[stamp] = found
    return found


def root() -> Path:
    base = os.environ.get("CHANLAB_CACHE") or platformdirs.user_cache_dir("chanlab")
    return Path(base).absolute()


def unwritable(error: OSError) -> ChanlabError:
    return ChanlabError(
        f"Cannot write in the cache folder {root()}: {error.strerror}.\n"
        "Set CHANLAB_CACHE to a folder that you can write to, on a disk that has room."
    )


def folder(kind: str) -> Path:
    try:
        (root() / kind).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable(error) from error
    return root() / kind


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _checksum(entry: Path) -> bytes:
    """Covers the name, content and execute permission of each file in a folder."""
    paths = sorted(
        os.path.join(parent, name)
        for parent, _, names in os.walk(entry)
        for name in names
        if name != _CHECKSUM
    )
    start = len(str(entry))
    facts = ((path[start:], file_digest(path), os.stat(path).st_mode & 0o100) for path in paths)
    return digest(map(ascii, facts)).encode()


def _is_whole(entry: Path) -> bool:
    try:
        return (entry / _CHECKSUM).read_bytes() == _checksum(entry)
    except OSError:
        return False


def made_once(kind: str, key: str, make: Callable[[Path], None]) -> Path:
    """A folder that `make` has filled, and that nothing may change afterwards. Others who want it
    meanwhile wait, and none sees it half made, even after a kill."""
    entry = root() / kind / f"{key}{_FOLDER}"
    if _is_whole(entry):
        return entry
    staging = entry.with_suffix(".new")
    try:
        with files.locked(entry):
            if not _is_whole(entry):
                try:
                    _remove(staging)
                    staging.mkdir()
                    make(staging)
                    (staging / _CHECKSUM).write_bytes(_checksum(staging))
                    _remove(entry)
                    staging.rename(entry)
                finally:
                    shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        raise unwritable(error) from error
    return entry


def _value_path(kind: str, key: str) -> Path:
    return root() / kind / f"{key}{_VALUE}"


def _read(path: Path) -> bytes | None:
    """A value's file without its checksum, or None if it is missing or damaged."""
    try:
        checksum, _, rest = path.read_bytes().partition(b"\n")
    except OSError:
        return None
    return rest if checksum == digest([rest]).encode() else None


def load(kind: str, key: str, version: str = "") -> Any:
    """What was stored under `key` with this `version`, or None."""
    stored_version, _, pickled = (_read(_value_path(kind, key)) or b"").partition(b"\n")
    return pickle.loads(pickled) if pickled and stored_version == version.encode() else None


def store(kind: str, key: str, value: object, version: str = "") -> None:
    """Replaces any other version. If the cache is full or read-only, the value is not kept."""
    rest = version.encode() + b"\n" + pickle.dumps(value)
    with suppress(OSError):
        files.write_whole(_value_path(kind, key), f"{digest([rest])}\n".encode() + rest, False)


@contextmanager
def computing(kind: str, key: str) -> Iterator[None]:
    """Makes others who want this value wait for it, if the cache can hold a lock."""
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(files.locked(_value_path(kind, key)))
        yield


def remove_damaged() -> list[Path]:
    """Checks every entry, and returns those that it removed."""

    def is_damaged(entry: Path) -> bool:
        whole = _is_whole(entry) if entry.suffix == _FOLDER else _read(entry) is not None
        return not whole and os.path.lexists(entry)

    removed = []
    entries = [*root().glob(f"*/*{_FOLDER}"), *root().glob(f"*/*{_VALUE}")]
    for entry in filter(is_damaged, sorted(entries)):
        with files.locked(entry):
            if is_damaged(entry):  # Another chanlab may just have made it again.
                _remove(entry)
                removed.append(entry)
    return removed
