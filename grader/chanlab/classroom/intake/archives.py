"""Listing what a student sent. Nothing is ever unpacked onto the disk."""

import importlib
import io
import os
import re
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

LARGEST = 64 << 20  # all of one submission's archives, unpacked
MOST_ENTRIES = 10_000
DEEPEST = 3  # archives within archives

ARCHIVE = re.compile(r"\.(zip|tgz|tbz2?|txz|tar(-\d+| ?\(\d+\))?(\.(gz|bz2|xz))?)$", re.IGNORECASE)
FOREIGN_ARCHIVE = re.compile(r"\.(rar|7z|zst|gz|bz2|xz)$", re.IGNORECASE)
# The module for each, which is imported only when it is needed: Python can be built without it.
_COMPRESSORS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}
_IS_UTF8 = 1 << 11  # among a zip entry's flags
_LINK = "is a link"
_SPECIAL = "is not an ordinary file"


class Refused(Exception):  # noqa: N818 (it is a finding about the submission)
    """The submission cannot be read, or not safely. The message says why."""


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes] | None]
    fault: str = ""  # ends a sentence that begins with the path
    is_folder: bool = False

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_litter(self) -> bool:
        return any(map(is_litter, self.parts))

    def read(self, most: int) -> bytes:
        if self.size > most:
            raise Refused(f"{self.path} is larger than {_amount(most)}")
        with _reading(self.path), self.open() or io.BytesIO() as file:
            return file.read(self.size)


def is_litter(name: str) -> bool:
    return name.startswith(".") or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def _amount(size: int) -> str:
    return f"{size >> 20} MB" if size >> 20 else f"{size >> 10} KB"


@contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        yield
    except Refused:
        raise
    except Exception as error:  # damaged bytes make the libraries raise nearly any kind
        why = getattr(error, "strerror", None) or "it is damaged, or is not what its name says"
        raise Refused(f"{path} cannot be read: {why}") from error


def on_disk(path: Path, parts: tuple[str, ...] = ()) -> Iterator[Entry]:
    """A file, or all that a folder holds but litter. `parts` is the name that `path` goes by."""
    with _reading("/".join(parts) or path.name):
        status = path.lstat()
        names = sorted(os.listdir(path)) if stat.S_ISDIR(status.st_mode) else None
    if names is None:
        fault = _LINK if path.is_symlink() else "" if path.is_file() else _SPECIAL
        yield Entry(parts or (path.name,), status.st_size, lambda: path.open("rb"), fault)
    elif len(parts) > 64:
        raise Refused(f"{parts[0]} has folders more than 64 deep")
    for name in names or ():
        if not is_litter(name):
            yield from on_disk(path / name, (*parts, name))


def _member(
    name: str, size: int, opener: Callable[[], IO[bytes] | None], fault: str, is_folder: bool
) -> Entry:
    parts = tuple(part for part in re.split(r"[/\\]", name) if part not in ("", "."))
    if ".." in parts or re.match(r"[/\\].|[A-Za-z]:[/\\]", name):
        fault = "points outside the archive"
    return Entry(parts, size, opener, fault, is_folder or not parts)


def _name(info: zipfile.ZipInfo) -> str:
    """`zip` and macOS write UTF-8 without saying so, and zipfile then takes it for CP437."""
    if info.flag_bits & _IS_UTF8:
        return info.filename
    try:
        return info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def in_zip(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for info in archive.infolist():
        fault = ""
        if stat.S_ISLNK(info.external_attr >> 16):
            fault = _LINK
        elif info.flag_bits & 1:
            fault = "needs a password"
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            fault = "is compressed in an unusual way"  # zipfile bounds the output of no other
        is_folder = info.filename.endswith(("/", "\\"))
        yield _member(_name(info), info.file_size, partial(archive.open, info), fault, is_folder)


def _in_tar(archive: tarfile.TarFile) -> Iterator[Entry]:
    for info in archive:
        is_link = info.issym() or info.islnk()
        is_ordinary = (info.isfile() or info.isdir()) and info.size >= 0
        fault = _LINK if is_link else "" if is_ordinary else _SPECIAL
        yield _member(info.name, info.size, partial(archive.extractfile, info), fault, info.isdir())


def _decompressed(data: bytes, module: str, path: str) -> bytes:
    try:
        library = importlib.import_module(module)
    except ImportError as error:
        raise Refused(
            f"{path} needs the `{module}` module, and the grader's Python was built without it"
        ) from error
    return bytes(library.open(io.BytesIO(data)).read(LARGEST + 1))


class _Unpacking:
    """One allowance for all of a submission's archives, however they are nested."""

    def __init__(self) -> None:
        self._size = self._entries = 0

    def files(self, entries: Iterable[Entry], depth: int) -> Iterator[Entry]:
        for entry in entries:
            self._entries += 1
            if self._entries > MOST_ENTRIES:
                raise Refused(f"it holds more than {MOST_ENTRIES:,} files")
            if entry.fault:
                raise Refused(f"{entry.path} {entry.fault}")
            if depth:
                self._spend(entry.size, entry)
            if entry.is_folder or entry.is_litter:
                continue
            if not ARCHIVE.search(entry.parts[-1]):
                yield entry
            elif depth == DEEPEST:
                raise Refused(f"{entry.path} is an archive within {DEEPEST} others")
            else:
                yield from self.files(self._members(entry), depth + 1)

    def _spend(self, size: int, entry: Entry) -> None:
        self._size += size
        if self._size > LARGEST:
            raise Refused(f"unpacked, it is larger than {_amount(LARGEST)} (at {entry.path})")

    def _members(self, entry: Entry) -> Iterator[Entry]:
        data = entry.read(LARGEST)
        self._spend(len(data), entry)
        with _reading(entry.path):
            for magic, module in _COMPRESSORS.items():
                if data.startswith(magic):
                    data = _decompressed(data, module, entry.path)
                    self._spend(len(data), entry)
                    break
            if data.startswith(b"PK"):
                members = in_zip(zipfile.ZipFile(io.BytesIO(data)))
            else:
                members = _in_tar(tarfile.TarFile(fileobj=io.BytesIO(data)))
            for member in members:
                yield replace(member, parts=(*entry.parts, *member.parts))


def unpacked(entries: Iterable[Entry]) -> list[Entry]:
    """The files among these and inside their archives. One fault refuses them all."""
    return list(_Unpacking().files(entries, 0))
