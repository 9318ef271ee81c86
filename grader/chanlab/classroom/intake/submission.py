"""Picking the editable files out of one submission, wherever the student put them."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Literal

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.intake import archives
from chanlab.classroom.intake.archives import Entry, Refused
from chanlab.course.lab import SKELETONS, Lab, Step
from chanlab.report.text import listed

LARGEST_FILE = 256 << 10

File = tuple[str, str]  # a lab's name, and the name of one of its editable files
Status = Literal[
    "graded", "empty", "missing", "ambiguous", "unreadable", "undated", "unmarked", "error"
]

# What platforms, browsers and editors add to a name.
_ADDITIONS = r"(-\d+| ?\(\d+\)|( -)? copy( \d+)?)*\.c(\.txt)?"


@dataclass(frozen=True)
class Found:
    files: Mapping[File, bytes] = field(default_factory=dict)
    undecided: frozenset[File] = frozenset()  # for a person to find or choose
    status: Status = "graded"
    notes: tuple[str, ...] = ()  # sentences, fit for the student to read

    def solution(self, step: Step) -> dict[str, bytes] | None:
        if any((step.lab.name, name) not in self.files for name in step.files):
            return None
        return {name: self.files[step.lab.name, name] for name in step.files}


def wanted(assignment: Assignment) -> list[File]:
    return [(lab.name, name) for lab in assignment.labs for name in assignment.files(lab)]


def goes_by(name: str, sent: str) -> bool:
    return bool(re.fullmatch(re.escape(name.removesuffix(".c")) + _ADDITIONS, sent, re.IGNORECASE))


def skeleton(lab: Lab, name: str) -> bytes:
    path = lab.folder / SKELETONS / name
    return path.read_bytes() if path.is_file() else b""


def nothing(assignment: Assignment, status: Status, why: str) -> Found:
    """For a submission that can be given no score."""
    return Found({}, frozenset(wanted(assignment)), status, (why,))


def find(path: Path, assignment: Assignment) -> Found:
    """`path` is one student's folder, archive or file."""
    return among(archives.on_disk(path.resolve()), assignment)


def among(entries: Iterable[Entry], assignment: Assignment) -> Found:
    try:
        return _choose(archives.unpacked(entries), assignment)
    except Refused as refused:
        return nothing(assignment, "unreadable", f"The submission was refused: {refused}.")


def _choose(entries: list[Entry], assignment: Assignment) -> Found:
    files: dict[File, bytes] = {}
    doubts: dict[File, str] = {}
    absent: list[File] = []
    for lab in assignment.labs:
        for name in assignment.files(lab):
            sharing = [one for one in assignment.labs if name in assignment.files(one)]
            candidates = _candidates(entries, lab, name, sharing)
            paths = [entry.path for entry in candidates.values()]
            if not candidates:
                absent.append((lab.name, name))
            elif len(candidates) > 1:
                doubts[lab.name, name] = f"{name} could be {listed(paths, 'or')}, which differ."
            elif len(sharing) > 1 and not _is_in(lab, *candidates.values()):
                labs = listed([one.name for one in sharing], "or")
                doubts[lab.name, name] = f"{paths[0]} could be for {labs}: put it in that folder."
            else:
                (files[lab.name, name],) = candidates
    notes = [*dict.fromkeys(doubts.values()), *_absence(absent, entries, bool(files or doubts))]
    closed = [entry.path for entry in entries if archives.FOREIGN_ARCHIVE.search(entry.path)]
    if absent and closed:
        notes.append(f"{closed[0]} was not opened: only zip and tar archives are.")
        return Found(files, frozenset([*doubts, *absent]), "unreadable", tuple(notes))
    status: Status = "ambiguous" if doubts else "graded" if files else "empty"
    return Found(files, frozenset(doubts), status, tuple(notes))


def _absence(absent: list[File], entries: list[Entry], has_others: bool) -> list[str]:
    if not absent:
        return []
    note = f"The submission has no {listed(list(dict.fromkeys(n for _, n in absent)), 'or')}."
    if has_others:
        return [note]
    return [note, f"It holds {listed([e.path for e in entries]) or 'nothing'}."]


def _folders(entry: Entry) -> list[str]:
    return [part.lower() for part in entry.parts[:-1]]


def _names(lab: Lab) -> set[str]:
    return {lab.name.lower(), lab.short_name.lower()}


def _is_in(lab: Lab, entry: Entry) -> bool:
    return not _names(lab).isdisjoint(_folders(entry))


def _is_another_file(entry: Entry, lab: Lab, name: str, sharing: list[Lab]) -> bool:
    """Students send the whole handout, where a test or the harness may have the same name."""
    folders = _folders(entry)
    if "harness" in folders or (
        folders[-1:] == ["tests"] and (lab.folder / "tests" / name).exists()
    ):
        return True
    in_some_lab = any(
        outer in ("labs", "solutions") and re.match(r"\d\d-", inner)
        for outer, inner in pairwise(folders)
    )
    return not _is_in(lab, entry) and (in_some_lab or any(_is_in(one, entry) for one in sharing))


def _candidates(
    entries: list[Entry], lab: Lab, name: str, sharing: list[Lab]
) -> dict[bytes, Entry]:
    """By content, since two copies of one text leave nothing to choose."""
    named = [
        entry
        for entry in entries
        if goes_by(name, entry.parts[-1]) and not _is_another_file(entry, lab, name, sharing)
    ]

    def unless_all(is_unwanted: Callable[[Entry], bool]) -> list[Entry]:
        return [entry for entry in named if not is_unwanted(entry)] or named

    named = unless_all(lambda entry: ("solutions", lab.name) in pairwise(_folders(entry)))
    named = unless_all(lambda entry: len(sharing) > 1 and not _is_in(lab, entry))
    untouched = skeleton(lab, name).split()
    named = unless_all(lambda entry: entry.read(LARGEST_FILE).split() == untouched)
    texts: dict[bytes, Entry] = {}
    for entry in sorted(named, key=lambda entry: entry.parts):
        texts.setdefault(entry.read(LARGEST_FILE), entry)
        if len(texts) > 8:  # more than a note names
            break
    return texts
