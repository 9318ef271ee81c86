"""Who is in the class: those who sent something, joined with those whom a list names."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from chanlab.classroom.assign.names import folded
from chanlab.classroom.intake.archives import Entry
from chanlab.model.errors import ChanlabError
from chanlab.report.text import harmless, listed


@dataclass(frozen=True)
class Stamp:
    """A time of submission, as a sheet has it."""

    text: str
    where: str
    day_first: bool | None = None  # if the sheet's other times show which comes first


@dataclass(eq=False)
class Student:
    label: str  # in grades.csv
    name: str = ""  # from a list
    aliases: list[str] = field(default_factory=list)  # logins, addresses and numbers
    ids: dict[str, str] = field(default_factory=dict)  # by platform
    sent: list[Callable[[], Iterable[Entry]]] = field(default_factory=list)
    marked_late: bool | None = None  # by Canvas
    stamp: Stamp | None = None
    folder: str = ""  # for feedback
    stray: str = ""  # the loose file that this is made of, if it may be no student's at all

    @property
    def goes_by(self) -> list[str]:
        names = [self.label, self.name, *self.aliases, *_turned(self.name)]
        return [name for name in names if name]

    @property
    def is_timed(self) -> bool:
        return self.stamp is not None or self.marked_late is not None

    def entries(self) -> Iterator[Entry]:
        return (entry for source in self.sent for entry in source())


@dataclass(frozen=True)
class Listing:
    """A row of a roster, a gradebook or a worksheet."""

    where: str
    name: str
    aliases: tuple[str, ...]
    id: str = ""  # the platform's
    stamp: Stamp | None = None


def _turned(name: str) -> list[str]:
    """Ada Lovelace is Lovelace, Ada."""
    last, comma, first = name.partition(",")
    if comma:
        return [f"{first.strip()} {last.strip()}"]
    first, space, last = name.rpartition(" ")
    return [f"{last}, {first}"] if space else []


def _letters(name: str) -> str:
    """As Canvas writes a name in a file's."""
    return re.sub(r"[\W_]", "", folded(name))


def _keys(platform: str, platform_id: str, name: str, aliases: Iterable[str]) -> list[set[str]]:
    """From the surest kind to the least sure."""
    exact = {folded(alias) for alias in aliases}
    logins = {alias.partition("@")[0] for alias in exact}
    names = {_letters(form) for form in (name, *_turned(name))}
    return [keys - {""} for keys in ({platform and platform_id}, exact, logins, names)]


def _pairs(
    students: Sequence[Student], rows: Sequence[Listing], platform: str
) -> dict[int, Student]:
    """Each row's student, by the row's index, where neither could be anybody else."""
    theirs = {
        one: [{one.ids[platform]}, set(), set(), set()]
        if platform in one.ids
        else _keys("", "", one.name or one.label, [one.label, *one.aliases])
        for one in students
    }
    ours = {at: _keys(platform, row.id, row.name, row.aliases) for at, row in enumerate(rows)}
    pairs: dict[int, Student] = {}
    for kind in range(4):
        index = defaultdict(list)
        for student, keys in theirs.items():
            for key in keys[kind]:
                index[key].append(student)
        fits = {at: {one for key in keys[kind] for one in index[key]} for at, keys in ours.items()}
        claims = Counter(student for found in fits.values() for student in found)
        for at, found in fits.items():
            if len(found) == 1 and claims[student := next(iter(found))] == 1:
                pairs[at] = student
                del ours[at], theirs[student]
    return pairs


def _refuse_repeats(rows: Sequence[Listing]) -> None:
    seen: dict[tuple[str, ...], Listing] = {}
    for row in rows:
        key = (row.id,) if row.id else tuple(map(folded, row.aliases or [row.name]))
        if (earlier := seen.setdefault(key, row)) is not row:
            raise ChanlabError(
                f"{row.where}, lists `{key[0]}` again, after {earlier.where}. Keep one row, or "
                "tell two students apart with an `id` column."
            )


def join(students: list[Student], rows: Sequence[Listing], platform: str, source: str) -> list[str]:
    """Adds what a list knows, and those whom only it names. Returns remarks."""
    _refuse_repeats(rows)
    pairs = _pairs(students, rows, platform)
    paired = set(pairs.values())
    strangers = [one.label for one in students if one.sent and one not in paired]
    for at, row in enumerate(rows):
        if at not in pairs:
            pairs[at] = Student(row.name if platform and row.name else (*row.aliases, row.name)[0])
            students.append(pairs[at])
        student = pairs[at]
        student.name = student.name or row.name
        student.aliases += row.aliases
        student.stamp = row.stamp or student.stamp
        if platform:
            student.ids[platform] = row.id
    if not strangers:
        return []
    return [f"No single row of {source} fits the submission of {listed(strangers, 'or')}."]


def adopt(students: Sequence[Student], strays: Sequence[Student]) -> list[str]:
    """A loose file such as ada.pdf is from Ada, if a list has her and she sent nothing else.
    Returns remarks."""
    rows = [Listing("", one.name or one.label, (one.label, *one.aliases)) for one in students]
    adopted = set()
    for at, stray in _pairs(strays, rows, "").items():
        if not students[at].sent:
            students[at].sent = stray.sent
            adopted.add(stray)
    left = [one.stray for one in strays if one not in adopted]
    return [f"Left out, as neither a folder nor an archive: {listed(left)}."] if left else []


def settle(students: list[Student]) -> None:
    """Puts them in order, each with a label and a folder that nobody else has."""
    students.sort(key=lambda one: (folded(one.label), one.label, sorted(one.ids.items())))
    shared = Counter(one.label for one in students)
    labels: set[str] = set()
    folders: set[str] = set()
    for one in students:
        if shared[one.label] > 1 and one.ids:
            one.aliases.append(one.label)
            one.label += f" ({next(iter(one.ids.values()))})"
        one.label = _unused(harmless(one.label), labels, str)
        plain = re.sub(r"[^\w@.+-]+", "_", one.label).strip("._+-")[:50]
        one.folder = _unused(plain or "student", folders, folded)


def _unused(name: str, taken: set[str], key: Callable[[str], str]) -> str:
    tries = (f"{name}-{number}" if number > 1 else name for number in range(1, len(taken) + 2))
    free = next(one for one in tries if key(one) not in taken)
    taken.add(key(free))
    return free
