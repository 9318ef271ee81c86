"""What students are given: the assigned steps, and a grader to check them with.

A lab's files are chosen one by one, and its folder is never copied whole: an instructor's may hold
a solved file, or an editor's backup of one.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import tomli_w

from chanlab.build import lab_files
from chanlab.classroom.assign import handout_pages, submit
from chanlab.classroom.assign.assignment import Assignment
from chanlab.course.course import HANDOUT_RECORD
from chanlab.course.lab import SKELETONS, Lab, Step
from chanlab.course.validation import Table
from chanlab.learner import scaffold
from chanlab.system.errors import ChanlabError
from chanlab.system.kit import KIT

_MAKEFILE = """\
include scripts/learner.mk

.PHONY: submit
submit: setup ## pack your files into submission.zip, and show their score
\t@$(CHANLAB) submit
"""
_IGNORED = f".venv/\n__pycache__/\n.chanlab/\n/{scaffold.EDITOR_FLAGS}\n/{submit.ARCHIVE}\n"
# An instructor may have kept a sample's seed, or its names.
_SAMPLES = ("docs/instructors/assignments.md", "docs/instructors/guide.md")


def contents(assignment: Assignment) -> dict[str, bytes]:
    """Every file of the handout, by its path."""
    files = scaffold.standalone_kit() | dict(scaffold.files_under(KIT / "docs", KIT))
    for name in _SAMPLES:
        files.pop(name, None)
    files |= merged(public_files(assignment, lab) for lab in assignment.labs)
    files |= {
        "Makefile": _MAKEFILE.encode(),
        ".gitignore": _IGNORED.encode(),
        "README.md": handout_pages.front_page(assignment).encode(),
        HANDOUT_RECORD: submit.record(assignment, files),
    }
    return handout_pages.without_dead_links(files)


def cautions(assignment: Assignment) -> Iterator[str]:
    """What an instructor may not expect of the handout."""
    for step in assignment.steps:
        if earlier := handout_pages.left_out_before(assignment, step):
            yield (
                f"{step.short_id} shares its file with {' and '.join(earlier)}, which you have not "
                "assigned. Students get the bare skeleton, since anything more is a solution: they "
                "do that work too, or bring their own file. To give them its tests, assign it for "
                "0 points."
            )
    for lab in assignment.labs:
        for name in assignment.files(lab):
            working = lab.folder / name
            if working.is_file() and working.read_bytes() != _skeleton(lab, name):
                yield f"{working} has been edited. The handout has the copy in {SKELETONS}/."


def _skeleton(lab: Lab, name: str) -> bytes:
    path, reference = lab.folder / SKELETONS / name, lab.solutions / name
    if not path.is_file():
        raise ChanlabError(f"{path} is missing. Put the file there as students are to get it.")
    if reference.is_file() and reference.read_bytes().split() == path.read_bytes().split():
        raise ChanlabError(f"{path} is the solution. Take out what students are to write.")
    return path.read_bytes()


def _step_table(assignment: Assignment, step: Step, with_hidden: bool) -> Table:
    secret = set() if with_hidden else {"hidden"}
    secret |= set() if assignment.hints else {"hints", "verdict_hints"}
    table = {key: value for key, value in step.lab.step_table(step).items() if key not in secret}
    return {"number": step.number} | table | {"points": step.points}


def _has_demo(assignment: Assignment, lab: Lab) -> bool:
    return set(lab.manifest.get("demo", [])) <= set(assignment.files(lab))


def manifest(assignment: Assignment, lab: Lab, with_hidden: bool = False) -> bytes:
    """A lab.toml with only the assigned steps."""
    keys = ("format", "title", "std", "provided", *["demo"] * _has_demo(assignment, lab))
    table = {key: lab.manifest[key] for key in keys if key in lab.manifest}
    steps = [step for step in assignment.steps if step.lab is lab]
    table["step"] = [_step_table(assignment, step, with_hidden) for step in steps]
    return tomli_w.dumps(table, multiline_strings=True).encode()


def merged(of_each_lab: Iterable[Mapping[str, bytes]]) -> dict[str, bytes]:
    """Labs may share a file. Those from two courses may also use one name for different files."""
    files: dict[str, bytes] = {}
    for own in of_each_lab:
        for name, content in own.items():
            if files.setdefault(name, content) != content:
                raise ChanlabError(f"Two labs need different files as {name}. Rename one of them.")
    return files


def _lesson_files(lab: Lab, barred: set[Path]) -> set[Path]:
    """The lesson, and the files of the lab that it links to."""
    waiting, chosen = [lab.folder / "README.md"], set[Path]()
    while waiting:
        path = waiting.pop()
        if path.is_relative_to(lab.folder) and path.is_file() and path not in barred | chosen:
            chosen.add(path)
            if path.suffix == ".md":
                links = handout_pages.links(path.read_text(encoding="utf-8", errors="replace"))
                waiting += [Path(os.path.normpath(path.parent / name)) for name in links]
    return chosen


def _fixed_files(assignment: Assignment, lab: Lab) -> dict[str, Path]:
    """A replay token's fingerprint covers all headers and support files, so none is left out."""
    steps, demo = [step for step in assignment.steps if step.lab is lab], lab.folder / "demo.c"
    barred = {lab.folder / name for step in lab.steps for name in step.files} | {lab.manifest_path}
    barred |= set() if _has_demo(assignment, lab) else {demo}
    wanted = {demo, *lab.headers, *lab.support, *_lesson_files(lab, barred)}
    wanted |= {test.source for step in steps for test in step.tests if not test.hidden}
    chosen = [
        path for path in wanted - barred if path.is_relative_to(lab.folder) and path.is_file()
    ]
    compiled = {path for path in chosen if path.suffix == ".c"}
    compiled |= {path for step in steps for path in lab_files.interface(step)}
    included = lab_files.with_included(lab, sorted(compiled))
    for path in included.values():
        if lab_files.is_secret(lab, path):
            raise ChanlabError(
                f"A public file of {lab.name} includes {path.resolve()}, which students must not "
                f"get. Move it out of {lab.solutions.parent}, or let only hidden tests include it."
            )
    return {lab_files.name_in_course(lab, path): path for path in chosen} | included


def public_files(assignment: Assignment, lab: Lab) -> dict[str, bytes]:
    """What students get of a lab, by path in the course."""
    for test in (test for step in lab.steps for test in step.tests):
        if test.hidden and test.source.is_relative_to(lab.folder):
            raise ChanlabError(
                f"The hidden test `{test.name}` is in {test.source}, among the public ones. "
                f"Move it to a file in {lab.solutions / 'hidden'}."
            )
    folder = f"labs/{lab.name}"
    own = {name: _skeleton(lab, name) for name in assignment.files(lab)}
    own |= {f"{SKELETONS}/{name}": content for name, content in own.items()}
    own["lab.toml"] = manifest(assignment, lab)
    files = {name: path.read_bytes() for name, path in _fixed_files(assignment, lab).items()}
    if f"{folder}/README.md" in files:
        lesson = files[f"{folder}/README.md"].decode("utf-8-sig", errors="replace")
        noted = handout_pages.lesson(assignment, lab, lesson, _has_demo(assignment, lab))
        own["README.md"] = noted.encode()
    return dict(sorted(files.items())) | {f"{folder}/{name}": text for name, text in own.items()}
