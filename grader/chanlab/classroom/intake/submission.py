"""Picking the editable files out of one submission, wherever the student put them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Literal

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.intake import archives, unused_files
from chanlab.classroom.intake.archives import Entry, Refused
from chanlab.classroom.intake.unused_files import LARGEST_FILE, Spare
from chanlab.classroom.intake.unused_files import skeleton as skeleton
from chanlab.course.lab import Lab, Step
from chanlab.report.text import listed
from chanlab.system.errors import ChanlabError

_NAMED = 20  # files, in one note

File = tuple[str, str]  # a lab's name, and the name of one of its editable files
Status = Literal[
    "graded",
    "empty",
    "missing",
    "ambiguous",
    "unreadable",
    "undated",
    "unmarked",
    "error",
    "draft",
    "provisional",
    "overridden",
    "excused",
]

# What platforms, browsers and editors add to a name.
_ADDITIONS = r"(-\d+| ?\(\d+\)|( -)? copy( \d+)?)*\.c(\.txt)?"


@dataclass(frozen=True)
class Choice:
    """The instructor's decision that a file is the work, or is not."""

    where: str
    text: str  # its path, or as in `final.c as queue.c`
    is_used: bool


@dataclass(frozen=True)
class Found:
    files: Mapping[File, bytes] = field(default_factory=dict)
    undecided: frozenset[File] = frozenset()  # for a person to find or choose
    status: Status = "graded"
    notes: tuple[str, ...] = ()  # sentences, fit for the student to read
    contested: frozenset[File] = frozenset()  # among `files`, but another could be the work

    def solution(self, step: Step) -> dict[str, bytes] | None:
        if any((step.lab.name, name) not in self.files for name in step.files):
            return None
        return {name: self.files[step.lab.name, name] for name in step.files}


def wanted(assignment: Assignment) -> list[File]:
    return [(lab.name, name) for lab in assignment.labs for name in assignment.files(lab)]


def goes_by(name: str, sent: str) -> bool:
    return bool(re.fullmatch(re.escape(name.removesuffix(".c")) + _ADDITIONS, sent, re.IGNORECASE))


def nothing(assignment: Assignment, status: Status, why: str) -> Found:
    """For a submission that can be given no score."""
    return Found({}, frozenset(wanted(assignment)), status, (why,))


def find(path: Path, assignment: Assignment) -> Found:
    """`path` is one student's folder, archive or file."""
    return among(archives.on_disk(path.resolve()), assignment)


def among(
    entries: Iterable[Entry], assignment: Assignment, choices: Sequence[Choice] = ()
) -> Found:
    try:
        return _choose(archives.unpacked(entries), assignment, choices)
    except Refused as refused:
        return nothing(assignment, "unreadable", f"The submission was refused: {refused}.")


def _meant(path: str, where: str, entries: list[Entry]) -> Entry:
    """The file with that path, or else the only one whose path ends so."""
    key = "/" + path.replace("\\", "/").strip("/").lower()
    fits = [entry for entry in entries if entry.path == path]
    fits = fits or [entry for entry in entries if f"/{entry.path.lower()}".endswith(key)]
    if len(fits) != 1:
        problem = "is several files" if fits else "is not in the submission"
        paths = listed([entry.path for entry in fits or entries], most=_NAMED) or "nothing"
        raise ChanlabError(f"{where}: `{path}` {problem}. It holds {paths}.")
    return fits[0]


def _used_as(choice: Choice, entries: list[Entry], assignment: Assignment) -> tuple[File, Entry]:
    path, _, target = choice.text.partition(" as ")
    entry = _meant(path.strip(), choice.where, entries)
    spare = Spare(entry, entry.read(LARGEST_FILE))
    fits = every = [(lab, name) for lab in assignment.labs for name in assignment.files(lab)]
    if target := target.strip().lower():
        fits = [(lab, n) for lab, n in fits if target in (n, *(f"{o}/{n}" for o in _names(lab)))]
    fits = [(lab, name) for lab, name in fits if spare.is_named_like(name)] or fits
    fits = [(lab, name) for lab, name in fits if _is_in(lab, entry)] or fits
    fits = [(lab, name) for lab, name in fits if spare.defines(lab, name)] or fits
    if len(fits) != 1:
        forms = [f"`{path} as {lab.short_name}/{name}`" for lab, name in fits or every]
        raise ChanlabError(
            f"{choice.where}: say which file it stands for: {listed(forms, 'or', most=_NAMED)}."
        )
    return (fits[0][0].name, fits[0][1]), entry


def _decided(
    choices: Sequence[Choice], entries: list[Entry], assignment: Assignment
) -> tuple[dict[File, Entry], list[Entry]]:
    """The files that the instructor chose to use, and those to ignore."""
    chosen: dict[File, Entry] = {}
    for choice in filter(lambda choice: choice.is_used, choices):
        file, entry = _used_as(choice, entries, assignment)
        if chosen.setdefault(file, entry) is not entry:
            raise ChanlabError(f"{choice.where}: {chosen[file].path} is already used as {file[1]}.")
    return chosen, [_meant(one.text, one.where, entries) for one in choices if not one.is_used]


def _choose(entries: list[Entry], assignment: Assignment, choices: Sequence[Choice]) -> Found:
    chosen, ignored = _decided(choices, entries, assignment)
    free = [entry for entry in entries if entry not in (*ignored, *chosen.values())]
    files = {file: entry.read(LARGEST_FILE) for file, entry in chosen.items()}
    doubts: dict[File, str] = {}
    texts = list(files.values())  # that are graded, or that a doubt names
    for lab in assignment.labs:
        for name in (name for name in assignment.files(lab) if (lab.name, name) not in chosen):
            sharing = [one for one in assignment.labs if name in assignment.files(one)]
            candidates = _candidates(free, lab, name, sharing)
            paths = [entry.path for entry in candidates.values()]
            texts += candidates
            if len(candidates) > 1:
                doubts[lab.name, name] = f"{name} could be {listed(paths, 'or')}, which differ."
            elif candidates and len(sharing) > 1 and not _is_in(lab, *candidates.values()):
                labs = listed([one.name for one in sharing], "or")
                doubts[lab.name, name] = f"{paths[0]} could be for {labs}: put it in that folder."
            elif candidates:
                (files[lab.name, name],) = candidates

    spares = unused_files.spares(entries, assignment.labs, texts)
    rivals = _rivals([one for one in spares if one.entry in free], assignment, files)
    rivals = {file: paths for file, paths in rivals.items() if file not in chosen}
    absent = [file for file in wanted(assignment) if file not in files and file not in doubts]
    notes = [f"{entry.path} is graded as {name}." for (_, name), entry in chosen.items()]
    notes += [*dict.fromkeys(doubts.values()), *_absence(absent, entries, bool(files or doubts))]
    notes += _on_spares(spares, rivals)
    undecided = {*doubts, *(file for file in absent if file in rivals)}
    status: Status = "ambiguous" if undecided else "graded" if files else "empty"
    contested = {file for file in files if file in rivals}
    if closed := [entry.path for entry in free if archives.FOREIGN_ARCHIVE.search(entry.path)]:
        notes.append(f"{closed[0]} was not opened: only zip and tar archives are.")
        contested |= files.keys() - chosen.keys()
        if absent:
            undecided, status = {*undecided, *absent}, "unreadable"
    return Found(files, frozenset(undecided), status, tuple(notes), frozenset(contested))


def _rivals(
    spares: list[Spare], assignment: Assignment, files: Mapping[File, bytes]
) -> dict[File, list[str]]:
    """For each editable file, the paths of the others that could be it: by their name if that
    suggests one, or else by their functions. A backup or a text counts only for want of work."""
    every = [(lab, name) for lab in assignment.labs for name in assignment.files(lab)]
    rivals: dict[File, list[str]] = {}
    for spare in spares:
        fits = [(lab, name) for lab, name in every if spare.is_named_like(name)]
        for lab, name in fits or [file for file in every if spare.defines(*file)]:
            others = [one for one in assignment.labs if one is not lab]
            if spare.has_another_purpose(lab) or _is_another_file(spare.entry, lab, name, others):
                continue
            untouched = skeleton(lab, name)
            if spare.is_c or files.get((lab.name, name), untouched).split() == untouched.split():
                rivals.setdefault((lab.name, name), []).append(spare.entry.path)
    return rivals


def _on_spares(spares: list[Spare], rivals: Mapping[File, list[str]]) -> list[str]:
    notes = [
        f"Not used, but could be meant as {name}: {listed(paths, most=_NAMED)}."
        for (_, name), paths in rivals.items()
    ]
    named = {path for paths in rivals.values() for path in paths}
    rest = [one.entry.path for one in spares if one.is_c and one.entry.path not in named]
    return [*notes, f"Not used: {listed(rest, most=_NAMED)}."] if rest else notes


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
