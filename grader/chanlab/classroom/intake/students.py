"""Who is in the class: those who sent something, joined with those whom a list names."""

import difflib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from chanlab.classroom.assign.names import folded
from chanlab.classroom.intake.archives import Entry
from chanlab.classroom.intake.submission import Choice
from chanlab.classroom.intake.times import Stamp
from chanlab.report.text import harmless, listed
from chanlab.system.errors import ChanlabError

type Source = Callable[[], Iterable[Entry]]


@dataclass(eq=False)
class Student:
    label: str  # in grades.csv
    name: str = ""  # from a list
    aliases: list[str] = field(default_factory=list)  # logins, addresses and numbers
    ids: dict[str, str] = field(default_factory=dict)  # by platform
    sent: list[Source] = field(default_factory=list)
    marked_late: bool | None = None  # by Canvas
    stamps: list[Stamp] = field(default_factory=list)  # several, if several of a group submitted
    due: Stamp | None = None  # their own, in Moodle
    extension: Stamp | None = None  # granted in Moodle
    draft: str = ""  # Moodle's status, if that says that the work was never submitted
    group: str = ""
    team: list[Student] = field(default_factory=list, repr=False)  # the group, with this student
    choices: list[Choice] = field(default_factory=list)  # the instructor's, among their files
    doubt: str = ""  # why they may have submitted, though nothing has their name
    sent_as: str = ""  # the label, before it was changed to differ from another's
    folder: str = ""  # for feedback
    loose_file: str = ""  # the loose file that this is made of, if it may be no student's at all

    @property
    def goes_by(self) -> list[str]:
        names = [self.label, self.sent_as, self.name, *self.aliases, *_turned(self.name)]
        return [name for name in names if name]

    @property
    def is_timed(self) -> bool:
        return bool(self.stamps) or self.marked_late is not None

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
    due: Stamp | None = None
    extension: Stamp | None = None
    group: str = ""
    draft: str = ""


def under(folder: str, source: Source) -> Source:
    """Puts its files in a folder, to tell them from those of the same name in another."""
    return lambda: (replace(entry, parts=(folder, *entry.parts)) for entry in source())


def _turned(name: str) -> list[str]:
    """Ada Lovelace is Lovelace, Ada."""
    last, comma, first = name.partition(",")
    if comma:
        return [f"{first.strip()} {last.strip()}"]
    first, space, last = name.rpartition(" ")
    return [f"{last}, {first}"] if space else []


def letters(name: str) -> str:
    """As Canvas writes a name in a file's."""
    return re.sub(r"[\W_]", "", folded(name))


def _keys(platform: str, platform_id: str, name: str, aliases: Sequence[str]) -> list[set[str]]:
    """From the surest kind to the least sure."""
    exact = {unicodedata.normalize("NFC", alias) for alias in aliases}
    logins = {alias.partition("@")[0] for alias in exact}
    names = {letters(form) for form in (name, *_turned(name))}
    kinds = (exact, set(map(folded, exact)), logins, set(map(folded, logins)), names)
    return [keys - {""} for keys in ({platform and platform_id}, *kinds)]


def pairs(
    students: Sequence[Student], rows: Sequence[Listing], platform: str
) -> dict[int, Student]:
    """Each row's student, by the row's index, where neither could be anybody else."""
    theirs = {
        one: _keys(platform, one.ids[platform], "", [])
        if platform in one.ids
        else _keys("", "", one.name or one.label, [one.label, *one.aliases])
        for one in students
    }
    ours = {at: _keys(platform, row.id, row.name, row.aliases) for at, row in enumerate(rows)}
    paired: dict[int, Student] = {}
    for kind in range(len(_keys("", "", "", []))):
        index = defaultdict(list)
        for student, keys in theirs.items():
            for key in keys[kind]:
                index[key].append(student)
        fits = {at: {one for key in keys[kind] for one in index[key]} for at, keys in ours.items()}
        claims = Counter(student for found in fits.values() for student in found)
        for at, found in fits.items():
            if len(found) == 1 and claims[student := next(iter(found))] == 1:
                paired[at] = student
                del ours[at], theirs[student]
    return paired


def _refuse_repeats(rows: Sequence[Listing], found: dict[int, Student]) -> None:
    """Ann and ann are no repeat if each has been found."""
    seen: dict[tuple[str, ...], int] = {}
    for at, row in enumerate(rows):
        key = (row.id,) if row.id else tuple(map(folded, row.aliases or [row.name]))
        if (first := seen.setdefault(key, at)) != at and not {first, at} <= found.keys():
            earlier = rows[first]
            raise ChanlabError(
                f"{row.where}, lists `{key[0]}` again, after {earlier.where}. Keep one row, or "
                "tell two students apart with an `id` column."
            )


def join(students: list[Student], rows: Sequence[Listing], platform: str, source: str) -> list[str]:
    """Adds what a list knows, and those whom only it names. Returns remarks."""
    found = pairs(students, rows, platform)
    _refuse_repeats(rows, found)
    paired = set(found.values())
    unmatched = [one.label for one in students if one.sent and one not in paired]
    for at, row in enumerate(rows):
        if at not in found:
            found[at] = Student(row.name if platform and row.name else (*row.aliases, row.name)[0])
            students.append(found[at])
        student = found[at]
        student.name = student.name or row.name
        student.aliases += row.aliases
        student.stamps = [row.stamp] if row.stamp else student.stamps
        student.due, student.extension = row.due or student.due, row.extension or student.extension
        student.group, student.draft = row.group or student.group, row.draft or student.draft
        if platform:
            student.ids[platform] = row.id
    if not unmatched:
        return []
    return [
        f"No single row of {source} fits the submission of {listed(unmatched, 'or', most=20)}. "
        "Say whose it is in the `submission` column of --marks."
    ]


def refuse_unmatched(students: Sequence[Student], rows: Sequence[Listing]) -> None:
    """For a list that may only add to what is known of those who are already in the class."""
    found = pairs(students, rows, "")
    _refuse_repeats(rows, found)
    for at, row in enumerate(rows):
        if at not in found:
            name = (*row.aliases, row.name)[0]
            called(name, students, row.where)  # for the error, if it could be several
            raise ChanlabError(f"{row.where}: {not_found(name, students)}")


def called(name: str, students: Sequence[Student], where: str) -> list[Student]:
    """The one student whom the instructor means by a name, or a group's members, or nobody."""
    key = folded(name)
    if members := [one for one in students if one.group and folded(one.group) == key]:
        others = [one for one in students if one not in members and key in map(folded, one.goes_by)]
        if others:
            raise ChanlabError(f"{where}: `{name}` is a student and a group. Rename the group.")
        return members
    fits = [one for one in students if key in map(folded, one.goes_by)]
    if fits[1:]:  # Ann and ann are told apart by case, unless a list gives one the other's name
        exact = [one for one in fits if name.strip() in one.goes_by]
        named = [one for one in fits if one.name not in one.aliases and one not in exact]
        if len(exact) == 1 and not any(
            key in map(folded, [one.name, *_turned(one.name)]) for one in named
        ):
            return exact
        shared = Counter(form for one in fits for form in set(map(folded, one.goes_by)))
        own = (
            next(
                (
                    form
                    for form in sorted(one.aliases, key=str.isdigit)
                    if shared[folded(form)] == 1
                ),
                one.label,
            )
            for one in fits
        )
        choice = listed([f"`{form}`" for form in own], "or", most=20)
        raise ChanlabError(f"{where}: `{name}` could be {len(fits)} students. Write {choice}.")
    return fits


def not_found(name: str, students: Sequence[Student]) -> str:
    known = {folded(one): one for s in students for one in (*s.goes_by, s.group) if one}
    close = difflib.get_close_matches(folded(name), known, n=1)
    cure = f"Did you mean `{known[close[0]]}`?" if close else "Use a name from grades.csv."
    return f"no student is called `{name}`. {cure}"


def adopt(students: Sequence[Student], loose_files: Sequence[Student]) -> list[str]:
    """A loose file such as ada.pdf is from Ada, if a list has her and she sent nothing else.
    Returns remarks."""
    rows = [Listing("", one.name or one.label, (one.label, *one.aliases)) for one in students]
    adopted = set()
    for at, loose in pairs(loose_files, rows, "").items():
        if not students[at].sent:
            students[at].sent = loose.sent
            adopted.add(loose)
    left = [one.loose_file for one in loose_files if one not in adopted]
    return [f"Left out, as neither a folder nor an archive: {listed(left)}."] if left else []


def settle(students: list[Student]) -> list[str]:
    """Puts them in order, each with a label and a folder that nobody else has in any letter case,
    since Ann and ann are one folder to Windows and macOS. Returns remarks."""
    students.sort(key=lambda one: (folded(one.label), one.label, sorted(one.ids.items())))
    shared = Counter(folded(one.label) for one in students)
    for one in students:
        if shared[folded(one.label)] > 1:
            one.sent_as = one.label
            one.label += f" ({next(iter(one.ids.values()))})" if one.ids else ""
    labels = _distinct([harmless(one.label) for one in students], [True] * len(students))
    plain = [re.sub(r"[^\w@.+-]+", "_", label).strip("._+-")[:50] or "student" for label in labels]
    folders = _distinct(plain, [a == b for a, b in zip(plain, labels, strict=True)])
    remarks = []
    cure = " If they are one person, say so in the `submission` column of --marks."
    for one, label, folder in zip(students, labels, folders, strict=True):
        if label != harmless(one.label):
            remarks.append(
                f"`{one.label}` differs from another student's name only in case or spacing, so it "
                f"is `{label}` in the grades and the feedback.{'' if one.aliases else cure}"
            )
        one.label, one.folder = label, folder
    return remarks


def _distinct(names: list[str], has_right: list[bool]) -> list[str]:
    """Numbers those that repeat. Of those, the first that has the right to its name keeps it."""
    taken, kept, distinct = set(map(folded, names)), set(), list(names)
    for at in sorted(range(len(names)), key=lambda at: not has_right[at]):
        if folded(names[at]) in kept:
            tries = (f"{names[at]}-{number}" for number in range(2, len(taken) + 3))
            distinct[at] = next(one for one in tries if folded(one) not in taken)
            taken.add(folded(distinct[at]))
        kept.add(folded(names[at]))
    return distinct
