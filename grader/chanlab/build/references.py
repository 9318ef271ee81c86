"""A lab's right solutions: the reference, and the alternatives that are laid over it.

An alternative is a folder of whole files, alternatives/N-name/, or a unified diff,
alternatives/N-name.patch. docs/instructors/writing-labs.md has the format.
"""

import codecs
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from chanlab.build import toolchain
from chanlab.course.lab import Lab, Step
from chanlab.system import processes
from chanlab.system.errors import ChanlabError

type Files = dict[str, bytes]


def _without_bom_or_cr(content: bytes) -> bytes:
    return content.replace(codecs.BOM_UTF8, b"").replace(b"\r\n", b"\n")


def patch_header(patch: Path) -> dict[str, str]:
    """The `Key: value` lines above the diff, in small letters."""
    header = patch.read_text("utf-8-sig", errors="replace").partition("\n--- ")[0].lower()
    return dict(re.findall(r"^(\w+):[ \t]*(\S+)", header, re.MULTILINE))


def apply_patch(patch: Path, files: Mapping[str, bytes]) -> Files:
    """All of `files`, after the patch. It must fit exactly, whatever the line ends of either."""
    with tempfile.TemporaryDirectory(prefix="chanlab-") as scratch:
        for name, content in files.items():
            Path(scratch, name).write_bytes(_without_bom_or_cr(content))
        Path(scratch, "diff").write_bytes(_without_bom_or_cr(patch.read_bytes()))
        command = [toolchain.tool("patch"), "--batch", "--forward", "--fuzz=0", "--input=diff"]
        done = processes.run(command, cwd=Path(scratch))
        if done.returncode != 0:
            raise ChanlabError(f"{patch} does not apply:\n{done.stdout}{done.stderr}")
        return {name: Path(scratch, name).read_bytes() for name in files}


def alternatives(lab: Lab) -> dict[str, Path]:
    """Each alternative's folder or patch, by its name in small letters, such as `2-plain`."""
    found: dict[str, Path] = {}
    for path in sorted(lab.solutions.glob("alternatives/[0-9]*-*")):
        if path.is_dir() or path.suffix == ".patch":
            name = path.name.removesuffix(".patch").lower()
            if name in found:
                raise ChanlabError(f"{found[name]} and {path} have one name. Rename one of them.")
            found[name] = path
    return found


def alternatives_of(step: Step) -> list[str]:
    return [name for name in alternatives(step.lab) if name.startswith(f"{step.number}-")]


def _c_files(folder: Path) -> Files:
    return {path.name: path.read_bytes() for path in sorted(folder.glob("*.c"))}


def alternative_files(lab: Lab, name: str, _wanted_by: tuple[Path, ...] = ()) -> Files:
    """The whole files that an alternative puts in place of the reference's."""
    path = alternatives(lab).get(name)
    if not path:
        asker = f", which {_wanted_by[-1].name} has as its `Base`" if _wanted_by else ""
        raise ChanlabError(f"{lab.solutions / 'alternatives'} has no `{name}`{asker}.")
    if path.is_dir():
        return _c_files(path)
    if path in _wanted_by:
        raise ChanlabError(f"{path} is based on itself. Correct its `Base` line.")
    base = patch_header(path).get("base")
    own = alternative_files(lab, base, (*_wanted_by, path)) if base else {}
    before = _c_files(lab.solutions) | own
    after = apply_patch(path, before)
    changed = [file for file in after if after[file] != _without_bom_or_cr(before[file])]
    return own | {file: after[file] for file in changed}


def reference(step: Step, alternative: str = "") -> Files:
    """The step's files as the reference has them, with those of an alternative laid over them."""
    folder = step.lab.solutions
    if missing := [folder / name for name in step.files if not (folder / name).is_file()]:
        raise ChanlabError(f"{step.id} has no reference: {missing[0]} is missing.")
    files = {name: (folder / name).read_bytes() for name in step.files}
    if not alternative:
        return files
    own = alternative_files(step.lab, alternative)
    if not own.keys() & files.keys():
        path = alternatives(step.lab)[alternative]
        raise ChanlabError(f"{path} must replace {' or '.join(files)}, for {step.id}.")
    return {name: own.get(name, content) for name, content in files.items()}
