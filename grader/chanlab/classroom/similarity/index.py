"""Finding the file that each student's is most like, in time that is linear in the class.

An inverted index gives the few files that share the most of a new one's rare fingerprints, and
only those are compared with it. The skeleton's fingerprints never count.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from heapq import nlargest
from pathlib import Path
from typing import Literal

from chanlab.build import references
from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.intake import downloads
from chanlab.classroom.intake.submission import Found, among, skeleton
from chanlab.classroom.similarity import fingerprints
from chanlab.course.lab import Lab
from chanlab.system import cache
from chanlab.system.errors import ChanlabError

# The likeness that is flagged, from each number of fingerprints up. Short answers agree by nature,
# so below these only the same text is flagged.
THRESHOLDS = {100: 0.7, 50: 0.9, 30: 0.97}
FEWEST = 15  # fingerprints. A shorter answer is never flagged
_LISTED = 24  # files for one fingerprint
_COMPARED = 8  # files for each new one

type Source = Literal["class", "earlier term", "reference"]


@dataclass(frozen=True, eq=False, slots=True)
class Work:
    """One person's version of one file."""

    who: str  # a student's label, or a path
    source: Source
    content: bytes
    prints: array[int]
    text: str  # a digest, which ignores white space


@dataclass(frozen=True, slots=True)
class Match:
    work: Work
    likeness: float
    same_text: bool  # names and comments too

    @property
    def percent(self) -> int:
        return int(100 * self.likeness)


@dataclass(frozen=True, slots=True)
class Group:
    """A file, and the students' files that are more like it than like any other."""

    file: str
    work: Work
    matches: list[Match] = field(default_factory=list)

    def page(self, match: Match) -> str:
        """Where in --out the two files are shown side by side."""
        key = cache.digest([ascii((self.file, self.work.who, match.work.who))])
        return f"similar/{key[:16]}.html"


def likeness(one: frozenset[int], other: Iterable[int], size: int) -> float:
    """The shared fingerprints, as a part of the geometric mean of the two files' numbers."""
    return float(len(one.intersection(other)) / (len(one) * size) ** 0.5)


def is_flagged(likeness: float, size: int) -> bool:
    """`size` is the shorter file's."""
    return any(size >= least and likeness >= enough for least, enough in THRESHOLDS.items())


class _Collection:
    def __init__(self) -> None:
        self._by_text: dict[str, Work] = {}
        self._holders: dict[int, list[Work]] = defaultdict(list)
        self._frequency: Counter[int] = Counter()

    def add(self, work: Work) -> None:
        if self._by_text.setdefault(work.text, work) is work:
            self._frequency.update(work.prints)
            for one in work.prints:
                if self._frequency[one] <= _LISTED:
                    self._holders[one].append(work)

    def _candidates(self, work: Work) -> list[Work]:
        votes: dict[Work, float] = defaultdict(float)
        for one in work.prints:
            for holder in self._holders.get(one, ()):
                votes[holder] += 1 / self._frequency[one]
        return nlargest(_COMPARED, votes, key=votes.__getitem__)

    def closest(self, work: Work) -> tuple[Work, Match] | None:
        if twin := self._by_text.get(work.text):
            return twin, Match(work, 1, same_text=True)
        prints = frozenset(work.prints)
        scores = {
            other: likeness(prints, other.prints, len(other.prints))
            for other in self._candidates(work)
        }
        flagged = (o for o in scores if is_flagged(scores[o], min(len(o.prints), len(prints))))
        best = max(flagged, key=scores.__getitem__, default=None)
        return (best, Match(work, scores[best], same_text=False)) if best else None


def published(lab: Lab, name: str) -> Iterator[tuple[Path, bytes]]:
    """The reference's version of a file, and each alternative's."""
    shown = Path("solutions", lab.name)
    if (lab.solutions / name).is_file():
        yield shown / name, (lab.solutions / name).read_bytes()
    for alternative, path in references.alternatives(lab).items():
        if content := references.alternative_files(lab, alternative).get(name):
            yield shown / "alternatives" / path.name / (name if path.is_dir() else ""), content


class _File:
    """Everybody's versions of one of a lab's files."""

    def __init__(self, lab: Lab, name: str) -> None:
        self._name = f"{lab.name}/{name}"
        self._skeleton = fingerprints.of(skeleton(lab, name))
        self._known, self._class = _Collection(), _Collection()
        self.groups: dict[Work, Group] = {}
        for who, content in published(lab, name):
            self.add(str(who), content, "reference")

    def add(self, who: str, content: bytes, source: Source) -> None:
        prints = array("I", sorted(fingerprints.of(content) - self._skeleton))
        if len(prints) < FEWEST:
            return
        work = Work(who, source, content, prints, cache.digest(content.split()))
        if source != "class":
            self._known.add(work)
            return
        known, classmate = self._known.closest(work), self._class.closest(work)
        # Two copies of one reference are like each other too, which says nothing more.
        if known and classmate and _closeness(classmate[1]) <= _closeness(known[1]):
            classmate = None
        for other, match in filter(None, (known, classmate)):
            self.groups.setdefault(other, Group(self._name, other)).matches.append(match)
        self._class.add(work)


def _closeness(match: Match) -> tuple[float, bool]:
    return match.likeness, match.same_text


def _term(path: Path, assignment: Assignment) -> Iterator[tuple[str, Found]]:
    graded = path / "feedback"  # as `grade` writes it
    with downloads.opened(graded if graded.is_dir() else path, assignment) as (students, _):
        for student in students:
            yield f"{path}: {student.label}", among(student.entries(), assignment)


class Index:
    def __init__(self, assignment: Assignment, earlier: Iterable[Path] = ()) -> None:
        """Each of `earlier` is a term's submissions, or the folder that they were graded into."""
        self._files = {
            (lab.name, name): _File(lab, name)
            for lab in assignment.labs
            for name in assignment.files(lab)
        }
        for path in earlier:
            files = 0
            for who, found in _term(path, assignment):
                self.add(who, found, "earlier term")
                files += len(found.files)
            if not files:
                raise ChanlabError(
                    f"{path} holds none of this assignment's files. Give --earlier that term's "
                    "submissions for the same lab, or the folder that they were graded into."
                )

    def add(self, who: str, found: Found, source: Source = "class") -> None:
        for file, content in found.files.items():
            self._files[file].add(who, content, source)

    def groups(self) -> list[Group]:
        """The closest first, and of those the longest: they are the least likely to be chance."""
        return sorted(
            (group for file in self._files.values() for group in file.groups.values()),
            key=lambda group: (max(map(_closeness, group.matches)), len(group.work.prints)),
            reverse=True,
        )
