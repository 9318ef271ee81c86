"""What a result depends on: the files that the compiler read, and those that it looked for.

The first come from clang's depfile. The second matter because a new file can take the place of one
that was found later in the search path, and clang does not list them. So each name that was
included is tried in each folder that is searched.
"""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from chanlab.build import toolchain
from chanlab.system import cache
from chanlab.system.kit import HARNESS, INCLUDE

# With __has_include or __has_embed, a file that is absent decides what is compiled.
_NAMED = re.compile(rb'(?:include|embed|import)(?:_next)?[\s(]*["<]([^\n\0">]{1,200})[">]')
_NOT_OF_COURSE = (f"{INCLUDE}/", f"{HARNESS}/confine/", "/usr/include/")
_FOLDER_OPTION = r"(?:-I|-iquote|--embed-dir=)(.+)"
_FORMAT = "1"  # of a stored Inputs


@dataclass(frozen=True)
class Inputs:
    read: frozenset[str] = frozenset()  # as the compiler spelled them
    digests: Mapping[str, str | None] = field(default_factory=dict)  # None for an absent file
    is_certain: bool = True  # false if a file changed while the compiler ran, or it made no list

    def __or__(self, other: Inputs) -> Inputs:
        agree = all(self.digests.get(path, now) == now for path, now in other.digests.items())
        is_certain = agree and self.is_certain and other.is_certain
        return Inputs(self.read | other.read, {**self.digests, **other.digests}, is_certain)

    def are_unchanged(self, base: str | Path = "") -> bool:
        """Relative paths start at `base`."""
        return self.is_certain and all(
            cache.file_digest(os.path.join(base, path)) == digest
            for path, digest in self.digests.items()
        )

    def without(self, folder: Path) -> Inputs:
        inside = f"{folder}{os.sep}"
        return Inputs(
            frozenset(path for path in self.read if not path.startswith(inside)),
            {path: digest for path, digest in self.digests.items() if not path.startswith(inside)},
            self.is_certain,
        )


def combined(several: Iterable[Inputs]) -> Inputs:
    total = Inputs()
    for one in several:
        total |= one
    return total


def is_course_file(path: str) -> bool:
    """As opposed to a header of the system or of chanlab."""
    return not toolchain.is_system_file(path) and not path.startswith(_NOT_OF_COURSE)


def depfile_options(depfile: Path) -> list[str | Path]:
    return ["-MT", "target", "-MF", depfile]


def _search_folders(command: Sequence[str]) -> set[str]:
    return {found[1] for word in command if (found := re.fullmatch(_FOLDER_OPTION, word, re.S))}


def listed_in(depfile: Path, command: Sequence[str]) -> list[str]:
    """The paths in the order of first use. `command` ends with the source file.

    clang escapes a space, # and $ as make does, and leaves a newline as it is. It writes a
    backslash as a slash, which is undone for the paths that the command names.
    """
    text = os.fsdecode(depfile.read_bytes()).removesuffix("\n").replace(" \\\n ", "")
    words = re.findall(r"(?:\\[ #]|[^ ])+", text)[1:]
    named = {command[-1], os.path.dirname(command[-1]), *_search_folders(command)}
    changed = sorted((path for path in named if "\\" in path), key=len, reverse=True)

    def restored(word: str) -> str:
        path = re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")
        start = next((p for p in changed if path.startswith(p.replace("\\", "/"))), "")
        return start + path[len(start) :]

    return list(map(restored, words))


def from_depfile(depfile: Path, command: Sequence[str], began_ns: int, base: str = "") -> Inputs:
    """For a `command` that ends with its source file, and began at that time in `base`."""
    if not depfile.exists():
        return Inputs(is_certain=False)
    # The files of #embed are listed by their real paths, however they were found.
    inside = os.path.realpath(base) + os.sep if base else ""
    read = [p.removeprefix(inside) if is_course_file(p) else p for p in listed_in(depfile, command)]
    own = [path for path in read if not toolchain.is_system_file(path)]
    folders = _search_folders(command) | set(map(os.path.dirname, own))
    names = {p[len(f) + 1 :] for p in own for f in folders if p.startswith(f + os.sep)}
    for file in filter(Path.is_file, (Path(base, path) for path in own)):
        names.update(map(os.fsdecode, _NAMED.findall(file.read_bytes())))
    tried = {os.path.join(f, name) for f in folders for name in names if not os.path.isabs(name)}

    digests, is_certain = {}, True
    for path in tried.union(read):
        try:
            digests[path] = digest = cache.file_digest(os.path.join(base, path))
            changed_ns = os.stat(os.path.join(base, path)).st_ctime_ns if digest else 0
            is_certain &= changed_ns <= began_ns and (digest is not None or path not in read)
        except OSError:  # Such as a name in a comment that leads into a private folder.
            is_certain = False
    return Inputs(frozenset(read), digests, is_certain)


def recall[T](kind: str, key: str, version: str, base: str | Path = "") -> tuple[T, Inputs] | None:
    """A stored value, unless something that it depends on has changed."""
    stored: tuple[T, Inputs] | None = cache.load(kind, key, _FORMAT + version)
    return stored if stored and stored[1].are_unchanged(base) else None


def remember(kind: str, key: str, version: str, value: object, inputs: Inputs) -> None:
    if inputs.is_certain:
        cache.store(kind, key, (value, inputs), _FORMAT + version)


def cached[T](
    kind: str, key: str, compute: Callable[[], tuple[T, Inputs]], base: str | Path = ""
) -> tuple[T, Inputs]:
    """For what the compiler makes. The value may hold only Python's own types, since every version
    of chanlab reads it."""
    version = toolchain.compiler().stamp
    with cache.computing(kind, key):
        found: tuple[T, Inputs] | None = recall(kind, key, version, base)
        if not found:
            found = compute()
            remember(kind, key, version, *found)
    return found
