"""Groups, whose members all get the one submission that any of them handed in."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from chanlab.classroom.assign.names import folded
from chanlab.classroom.intake.students import Student, letters, under
from chanlab.report.text import listed
from chanlab.system.errors import ChanlabError


def is_named_for(label: str, group: str) -> bool:
    return bool(letters(group)) and letters(label) == letters(group)


def take_submissions(students: list[Student], names: Iterable[str]) -> list[Student]:
    """Removes and returns those that have a group's name in place of a student's. Canvas's have
    a member's id as well, so they stay."""
    keys = set(map(letters, names)) - {""}
    taken = [one for one in students if letters(one.label) in keys and "canvas" not in one.ids]
    students[:] = [one for one in students if one not in taken]
    return taken


def form(students: Sequence[Student], submissions: Sequence[Student]) -> None:
    """Gives each member the group's work. `submissions` are those of `take_submissions`."""
    groups = defaultdict(list)
    for one in students:
        if one.group:
            groups[folded(one.group)].append(one)
    for submission in submissions:
        if len(names := [name for name in groups if is_named_for(submission.label, name)]) != 1:
            raise ChanlabError(
                f"The submission `{submission.label}` could be of the group {listed(names, 'or')}. "
                "Give the groups names that differ in a letter or a digit."
            )
    for name, members in groups.items():
        senders = [one for one in members if one.sent]
        senders += [one for one in submissions if is_named_for(one.label, name)]
        work = [
            under(one.label, source) if senders[1:] else source
            for one in senders
            for source in one.sent
        ]
        stamps = [stamp for one in senders for stamp in one.stamps]
        stamps = stamps or [stamp for one in members for stamp in one.stamps]
        flags = [one.marked_late for one in senders if one.marked_late is not None]
        for one in members:
            if one.name and is_named_for(one.label, name):  # as Canvas calls a group's member
                one.label = one.name
            one.sent, one.stamps, one.team = list(work), stamps, members
            one.marked_late = any(flags) if flags else None


def _unaccented(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", letters(name))))


def _is_like(label: str, name: str) -> bool:
    words = [word for word in map(_unaccented, name.split()) if word[1:]]
    return any(word in _unaccented(label) for word in [_unaccented(name), *words])


def unexplained(students: Sequence[Student]) -> list[str]:
    """Canvas's submissions that have another name than their sender's, as a group's have."""
    return [
        one.label
        for one in students
        if one.marked_late is not None and not one.group and not _is_like(one.label, one.name)
    ]
