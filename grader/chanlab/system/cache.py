"""Things that can be made again, stored under a hash of all that went into them."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

import platformdirs

from chanlab.model.errors import ChanlabError
from chanlab.system import files


def digest(parts: Iterable[bytes | str]) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else os.fsencode(part)
        hasher.update(b"%d:%b" % (len(data), data))
    return hasher.hexdigest()[:24]


def folder(kind: str) -> Path:
    base = os.environ.get("CHANLAB_CACHE") or platformdirs.user_cache_dir("chanlab")
    path = Path(base).absolute() / kind
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ChanlabError(
            f"Cannot make the cache folder {path}: {error.strerror}.\n"
            "Set CHANLAB_CACHE to a folder that you can write to."
        ) from error
    return path


def made_once(kind: str, key: str, make: Callable[[Path], None]) -> Path:
    """A folder that `make` has filled. Others who want it meanwhile wait, and none sees it half
    made, even after a kill."""
    done = folder(kind) / key
    if done.is_dir():
        return done
    with files.locked(done):
        if not done.is_dir():
            staging = done.with_suffix(".new")
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir()
            make(staging)
            staging.rename(done)
    return done
