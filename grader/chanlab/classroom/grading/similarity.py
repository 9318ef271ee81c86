"""Grouping files that are nearly the same, for a person to look at. No score depends on it.

A file is the set of its runs of a few tokens, less the skeleton's. rensa makes a MinHash of the
set, and its index finds the few earlier files that a new one could be like.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from rensa import RMinHash, RMinHashLSH

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.intake.submission import Found, skeleton
from chanlab.course.lab import Lab
from chanlab.system import cache
from chanlab.system.kit import INCLUDE

THRESHOLD = 0.8  # of the runs that either file has, those that both have
FEWEST = 30  # runs
SHORT = 80  # runs. Shorter answers agree by nature, so only the same text is flagged
_RUN = 6
_HASHES, _BANDS = 128, 16
_CROWD = 50  # a file with so many near it is not indexed, which keeps each search short

_TOKEN = re.compile(
    r"""//.*|/\*[\s\S]*?(?:\*/|\Z)|\#[ \t]*include.*|[{}]
    |("(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|\w+|\S)""",
    re.VERBOSE,
)
_C_WORDS = frozenset(
    "break case char continue default do double else enum for goto if int long return sizeof "
    "static struct switch typedef union unsigned void while calloc malloc realloc free".split()
)


@dataclass(frozen=True, slots=True)
class Match:
    student: str
    likeness: float
    same_text: bool  # names and comments too


@dataclass(eq=False, slots=True)
class Group:
    """A file, and the later ones that are more like it than like any other."""

    file: str
    who: str  # a student's label, or the path of one of the instructor's solutions
    is_student: bool
    size: int
    sketch: RMinHash
    text: str  # a digest
    matches: list[Match] = field(default_factory=list)


def _tokens(source: bytes) -> list[str]:
    return list(filter(None, _TOKEN.findall(source.decode("utf-8-sig", errors="replace"))))


class _File:
    def __init__(self, lab: Lab, name: str) -> None:
        self.name = f"{lab.name}/{name}"
        self.groups: list[Group] = []
        self._solutions: list[Group] = []
        self._by_text: dict[str, Group] = {}
        self._index = RMinHashLSH(THRESHOLD, _HASHES, _BANDS)
        headers = [INCLUDE / "go.h", *lab.folder.glob("*.h")]
        given = {token for path in headers for token in _tokens(path.read_bytes())}
        self._words = _C_WORDS | {word for word in given if "_" in word or len(word) > 6}
        self._skeleton = self._runs(skeleton(lab, name))
        for path in (lab.solutions / name, *sorted(lab.solutions.glob(f"alternatives/*/{name}"))):
            if path.is_file():
                who = Path("solutions", lab.name, path.relative_to(lab.solutions))
                self.add(str(who), path.read_bytes(), is_student=False)

    def _runs(self, source: bytes) -> set[str]:
        """Names that a student chose are all alike here, so renaming hides nothing."""
        plain = [
            token if token in self._words else re.sub(r"^[^\W\d].*|^\".*", "x", token)
            for token in _tokens(source)
        ]
        return {" ".join(plain[at : at + _RUN]) for at in range(len(plain) - _RUN + 1)}

    def add(self, who: str, source: bytes, is_student: bool = True) -> None:
        runs = self._runs(source) - self._skeleton
        if len(runs) < FEWEST:
            return
        sketch, text = RMinHash(_HASHES, 0), cache.digest(source.split())
        sketch.update(sorted(runs))
        new = Group(self.name, who, is_student, len(runs), sketch, text)
        if is_student:
            near = [self.groups[at] for at in sorted(self._index.query(sketch))]
            twin = self._by_text.get(text)
            _match(new, [twin] if twin else near)
            _match(new, self._solutions)
            self._by_text.setdefault(text, new)
            if not twin and len(near) < _CROWD:
                self._index.insert(len(self.groups), sketch)
        else:
            self._solutions.append(new)
        self.groups.append(new)


def _match(new: Group, others: list[Group]) -> None:
    def closeness(other: Group) -> tuple[float, bool]:
        return new.sketch.jaccard(other.sketch), new.text == other.text

    others = [one for one in others if new.size >= SHORT or one.text == new.text]
    closest = max(others, key=closeness, default=None)
    if closest and closeness(closest)[0] >= THRESHOLD:
        closest.matches.append(Match(new.who, *closeness(closest)))


class Index:
    def __init__(self, assignment: Assignment) -> None:
        self._files = {
            (lab.name, name): _File(lab, name)
            for lab in assignment.labs
            for name in assignment.files(lab)
        }

    def add(self, student: str, found: Found) -> None:
        for file, source in found.files.items():
            self._files[file].add(student, source)

    def groups(self) -> list[Group]:
        """The closest first, and of those the longest: they are the least likely to be chance."""
        found = (g for file in self._files.values() for g in file.groups if g.matches)
        return sorted(found, key=lambda g: (-max(one.likeness for one in g.matches), -g.size))
