"""Whose is each thing in a folder of submissions, or in Canvas's or Moodle's download."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.intake import archives
from chanlab.classroom.intake.archives import Entry
from chanlab.classroom.intake.students import Source, Student
from chanlab.classroom.intake.submission import goes_by, wanted
from chanlab.system.errors import ChanlabError

_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(_(?P<file>.*))?", re.S)
_CANVAS = re.compile(
    r"((?=(LATE_)?anon_)|(?P<name>[^ .,-]*?)_)(?P<late>LATE_)?"
    r"(?P<id>(?(name)\d+|anon_[A-Za-z0-9]+))_"
    r"(\d+_(?P<file>.+)|text\.html|link\.html)"
)


@dataclass(frozen=True)
class _Item:
    """Something at the top of the folder or the zip."""

    name: str
    is_file: bool
    source: Source


def _in_folder(folder: Path) -> list[_Item]:
    return [
        _Item(path.name, path.is_file(), partial(archives.on_disk, path, (path.name,)))
        for path in sorted(folder.iterdir())
        if not archives.is_litter(path.name)
    ]


def _grouped(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        if entry.parts and not archives.is_litter(entry.parts[0]):
            groups[entry.parts[0]].append(entry)
    return groups


def _in_zip(archive: zipfile.ZipFile, assignment: Assignment) -> list[_Item]:
    entries = list(archives.in_zip(archive))
    if loose := next((entry for entry in entries if entry.parts[:1] == ("..",)), None):
        raise ChanlabError(f"{archive.filename} was refused: {loose.path} {loose.fault}.")
    groups = _grouped(entries)
    if len(groups) == 1 and not _MOODLE.fullmatch(min(groups)):  # the class's folder, zipped
        inner = _grouped(replace(entry, parts=entry.parts[1:]) for entry in entries)
        if _could_be_class(list(inner), assignment):
            groups = inner
    return [
        _Item(name, len(group[0].parts) == 1 and not group[0].is_folder, group.copy)
        for name, group in sorted(groups.items())
    ]


def _is_of_one_student(name: str, assignment: Assignment) -> bool:
    files = wanted(assignment)
    return name == "labs" or any(name == lab or goes_by(file, name) for lab, file in files)


def _could_be_class(names: list[str], assignment: Assignment) -> bool:
    return len(names) > 1 and not any(_is_of_one_student(name, assignment) for name in names)


def _on_wrapping(folder: Path, assignment: Assignment) -> list[str]:
    """Unpacking a download often leaves the class one folder further down."""
    only, *others = (folder / item.name for item in _in_folder(folder))
    if others or _MOODLE.fullmatch(only.name):
        return []
    try:
        names = [item.name for item in _in_folder(only)]
    except OSError:  # a file, or a submission that will be reported as unreadable
        return []
    if not _could_be_class(names, assignment):
        return []
    return [
        f"{only.name} is the only folder, and is taken for one student. If it holds the class, "
        "name it as SUBMISSIONS."
    ]


def _renamed(source: Source, file: str | None) -> Iterator[Entry]:
    """Without the platform's prefix, or the student's own folder."""
    for entry in source():
        yield replace(entry, parts=((file,) if file else ()) + entry.parts[1:] or entry.parts)


def _owner(
    item: _Item, is_canvas: bool, assignment: Assignment
) -> tuple[Student, str | None] | None:
    """The student, and the name that they gave the item."""
    if found := _MOODLE.fullmatch(item.name):
        label = found["name"] or found["id"]
        return Student(label, ids={"moodle": found["id"]}), found["file"]
    if is_canvas and item.is_file and (found := _CANVAS.fullmatch(item.name)):
        student = Student(found["name"] or found["id"], marked_late=bool(found["late"]))
        student.ids, student.aliases = {"canvas": found["id"]}, [found["id"]]
        return student, found["file"]
    if not item.is_file:
        return Student(item.name), None
    if found := archives.ARCHIVE.search(item.name) or archives.FOREIGN_ARCHIVE.search(item.name):
        return Student(item.name[: found.start()]), item.name
    if item.name.lower().endswith(".c"):
        (_, only), *others = wanted(assignment)
        return Student(item.name[:-2]), item.name if others else only
    return None


def _could_be_canvas(items: list[_Item]) -> bool:
    """Not if two names have one id, as with ada_2027_03_hw.zip and bob_2027_03_hw.zip."""
    names = defaultdict(set)
    for item in items:
        if found := _CANVAS.fullmatch(item.name):
            names[found["id"]].add(found["name"])
    return all(len(of_one) == 1 for of_one in names.values())


def _students(path: Path, items: list[_Item], assignment: Assignment) -> list[Student]:
    if own := [item.name for item in items if _is_of_one_student(item.name, assignment)]:
        raise ChanlabError(
            f"{path} holds {own[0]}, so it looks like one student's work. Name the folder that "
            "holds a folder or an archive for each student."
        )
    students: dict[object, Student] = {}
    loose_files = []
    is_canvas = _could_be_canvas(items)
    for item in items:
        if owner := _owner(item, is_canvas, assignment):
            student, file = owner
            student = students.setdefault(tuple(student.ids.items()) or student.label, student)
            student.sent.append(partial(_renamed, item.source, file))
        else:
            source = partial(_renamed, item.source, item.name)
            loose_files.append(Student(Path(item.name).stem, sent=[source], loose_file=item.name))
    if not students:
        raise ChanlabError(
            f"{path} holds no submissions. It needs a folder or an archive for each student, or "
            "the files of a Canvas or Moodle download."
        )
    return [*students.values(), *loose_files]


@contextmanager
def opened(path: Path, assignment: Assignment) -> Iterator[tuple[list[Student], list[str]]]:
    """The students, whose files can be read meanwhile, and remarks."""
    if path.is_dir():
        yield _students(path, _in_folder(path), assignment), _on_wrapping(path, assignment)
        return
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise ChanlabError(
            f"{path} is not a zip file, or is damaged. Download it again, or unpack it and name "
            "the folder."
        ) from error
    with archive:
        yield _students(path, _in_zip(archive, assignment), assignment), []
