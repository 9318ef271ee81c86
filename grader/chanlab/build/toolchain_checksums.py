"""Checking the toolchain's files against the checksums that came with its packages."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from chanlab.build import toolchain
from chanlab.system import cache
from chanlab.system.errors import ChanlabError


def _is_header(name: str) -> bool:
    return "include" in Path(name).parts


def _damaged(prefix: Path, only_headers: bool) -> Iterator[Path]:
    """The installer removes libraries and data that are never used, so only a header or a program
    counts as missing. A library that is needed and missing stops the compiler outright."""
    for record in sorted(prefix.glob("conda-meta/*.json")):
        try:
            entries = json.loads(record.read_bytes())["paths_data"]["paths"]
        except ValueError, LookupError:
            yield record
            continue
        for entry in entries:
            name, wanted = entry["_path"], entry.get("sha256_in_prefix") or entry.get("sha256")
            if entry["path_type"] != "hardlink" or name.endswith(".pyc") or not wanted:
                continue
            if _is_header(name) or not only_headers:
                found = cache.file_digest(prefix / name)
                if found != wanted and (found or _is_header(name) or name.startswith("bin/")):
                    yield prefix / name


def check(only_headers: bool = False) -> None:
    """Raises if chanlab's own toolchain is in use, and is not as it was installed."""
    if os.environ.get("CHANLAB_CLANG"):
        return
    if damaged := list(_damaged(toolchain.prefix(), only_headers)):
        more = f", and so are {len(damaged) - 1} more files" * (len(damaged) > 1)
        raise ChanlabError(
            f"The toolchain is damaged: {damaged[0]} is changed or missing{more}.\n"
            f"Remove {toolchain.prefix()}, and chanlab installs it again."
        )


def check_after_failure(read: Iterable[str], errors: str) -> None:
    """A damaged system header would look like a mistake in the code that includes it. Checking
    takes a while, so it is done only if a header is missing, or newer than the installation."""
    if os.environ.get("CHANLAB_CLANG"):
        return
    installed = (toolchain.prefix() / "installed").stat().st_mtime
    headers = filter(toolchain.is_system_file, read)
    if "' file not found" in errors or any(os.path.getmtime(h) > installed for h in headers):
        check(only_headers=True)
