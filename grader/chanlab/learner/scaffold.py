"""Making a course outside the kit, and bringing one up to date without touching anyone's work."""

import json
import os
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from chanlab.build import toolchain
from chanlab.course.course import Course
from chanlab.course.lab import SKELETONS
from chanlab.system import cache, files
from chanlab.system.errors import ChanlabError
from chanlab.system.kit import KIT, PACKAGE

EDITOR_FLAGS = "compile_flags.txt"
_FOLDERS = ("labs", "solutions", "docs", "harness")
_LEFT_OUT = ("harness/tests/", "harness/build/", "kit/")
SETUP = (
    *(".devcontainer/Dockerfile", ".devcontainer/devcontainer.json", ".gitattributes", "LICENSE"),
    *("pyproject.toml", "requirements.lock", "scripts/learner.mk", "scripts/common.bash"),
    *("scripts/install_toolchain.py", "scripts/setup", "scripts/toolchain"),
)


@dataclass
class Changes:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # the user's, where the kit has a new version


def editor_flags() -> str:
    """For clangd, which reads them from a course's root."""
    flags = [
        "-xc",
        *toolchain.flags("PROGRAM_LANGUAGE", "WARNINGS", "LAB_WARNINGS"),
        "-Iharness/include",
    ]
    return "".join(f"{flag}\n" for flag in flags)


def files_under(folder: Path, base: Path) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(base).as_posix()
        if path.is_file() and "__pycache__" not in path.parts and not name.startswith(_LEFT_OUT):
            skeleton = path.parent / SKELETONS / path.name  # the kit's own labs may be solved
            yield name, (skeleton if skeleton.is_file() else path).read_bytes()


def standalone_kit() -> dict[str, bytes]:
    """A checkout with no labs or solutions: the grader, the harness, and what sets them up."""
    grader = files_under(PACKAGE, PACKAGE)
    contents = {f"grader/chanlab/{name}": content for name, content in grader}
    contents.update(files_under(KIT / "harness", KIT))
    contents["README.md"] = b"# chanlab's grader\n"  # pyproject.toml names one
    return contents | {name: (KIT / name).read_bytes() for name in SETUP}


def _shipped() -> dict[str, bytes]:
    starter = PACKAGE / "learner" / "starter"
    contents = dict(files_under(starter, starter)) | {EDITOR_FLAGS: editor_flags().encode()}
    for folder in _FOLDERS:
        contents.update(files_under(KIT / folder, KIT))
    return contents


def _read_record(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes())["files"])
    except FileNotFoundError, ValueError, LookupError, TypeError:
        return {}  # then every file that differs counts as the user's


def _digest_of(path: Path) -> str | None:
    """None if nothing is there. A link or a folder is never the kit's."""
    if path.is_symlink() or not path.is_file():
        return "other" if os.path.lexists(path) else None
    return cache.digest([path.read_bytes()])


def _own_command() -> str:
    """A shell script that runs this chanlab, for where it is not on the PATH."""
    return f'exec {shlex.quote(sys.executable)} -P -m chanlab "$@"\n'


def write_course(root: Path) -> Changes:
    """A file is replaced or removed only if it is exactly as an earlier `init` wrote it."""
    if root.resolve() == KIT or any(root.resolve().is_relative_to(KIT / f) for f in _FOLDERS):
        raise ChanlabError(f"{root} is chanlab's own. Name another folder for the course.")
    record = Course(root).own_folder / "shipped.json"
    shipped, changes = _shipped(), Changes()
    digests = {name: cache.digest([content]) for name, content in shipped.items()}
    with files.locked(record):
        before = _read_record(record)
        for name in sorted(shipped.keys() | {n for n in before if n.startswith(_FOLDERS)}):
            path, wanted = root / name, digests.get(name)
            found = _digest_of(path)
            if found == wanted or ".." in path.relative_to(root).parts:
                continue
            if found not in (None, before.get(name)):
                changes.kept += [name] * (wanted != before.get(name))
            elif wanted is None:
                path.unlink()
                changes.removed.append(name)
            else:
                files.write_whole(path, shipped[name], durable=False)
                (changes.updated if found else changes.added).append(name)
        files.write_whole(record, json.dumps({"format": 1, "files": digests}, indent=1).encode())
    files.write_whole(record.with_name("command"), os.fsencode(_own_command()))
    return changes
