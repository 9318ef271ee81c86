"""What is set, what it is worth and when it is due. See docs/instructors/assignments.md."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from chanlab.classroom.assign.lateness import LatePolicy
from chanlab.classroom.assign.names import folded
from chanlab.classroom.assign.visibility import RULES, Visibility
from chanlab.course import validation
from chanlab.course.course import Course, select
from chanlab.course.lab import Lab, Step
from chanlab.course.validation import Kind, Table
from chanlab.system.errors import ChanlabError
from chanlab.system.kit import KIT

FORMAT = 1
# Of the file of marks by hand, which also has a column for each item of the rubric.
MARKS_COLUMNS = (
    *("student", "name", "adjust", "comment", "waive", "score"),
    *("submitted", "use", "ignore", "submission", "note"),
)


@dataclass(frozen=True)
class Assignment:
    title: str
    steps: tuple[Step, ...]  # with this assignment's points, tests and hints: grade these
    hints: bool = True
    visibility: Visibility = field(default_factory=Visibility)  # of the hidden tests
    seed: int = 0  # for grading; a student's own check uses 0
    late: LatePolicy = field(default_factory=LatePolicy)
    rubric: Mapping[str, float] = field(default_factory=dict)  # what is marked by hand: its points
    slip_record: Path | None = None  # which the term's assignments share, if there are slip days

    @property
    def due(self) -> datetime | None:
        return self.late.due

    @property
    def test_points(self) -> float:
        return round(sum(step.points for step in self.steps), 2)

    @property
    def max_score(self) -> float:
        return round(self.test_points + sum(self.rubric.values()), 2)

    @property
    def labs(self) -> tuple[Lab, ...]:
        return tuple(dict.fromkeys(step.lab for step in self.steps))

    def files(self, lab: Lab) -> tuple[str, ...]:
        """Those that a student edits and submits. Two labs may use one name."""
        return tuple(dict.fromkeys(n for step in self.steps if step.lab is lab for n in step.files))


def of_targets(course: Course, targets: Iterable[str]) -> Assignment:
    """The steps as their labs have them, with no deadline."""
    steps = course.select(targets)
    return Assignment(", ".join(dict.fromkeys(step.lab.title for step in steps)), tuple(steps))


def chosen(file: Path | None, targets: Sequence[str], verb: str) -> Assignment:
    """From a command's --assignment or --lab. `verb` is what the command does."""
    if bool(file) == bool(targets):
        raise ChanlabError(f"Say what to {verb}, with either --assignment FILE or --lab LAB.")
    if file:
        return load(file)
    course = Course.around_or_shipped(Path.cwd())
    if course.is_handout:
        raise ChanlabError(
            f"{course.root} is a handout, so its labs have no hidden tests. Run this outside it, "
            "with the chanlab that wrote it."
        )
    return of_targets(course, targets)


def load(path: Path) -> Assignment:
    table = validation.read_toml(path)
    validation.check_format(path, table, FORMAT)
    for name, inner in table.items():
        for key in sorted(inner.keys() & _KEYS.keys()) if validation.is_table(inner) else ():
            raise validation.fault(
                path, f"`{key}` is under [{name}]: move it above the first [table]"
            )
    validation.check(path, "the file", table, _KEYS, required=("title", "steps"))
    return Assignment(
        title=" ".join(table["title"].split()),
        steps=tuple(_as_set(path, table, step) for step in _priced_steps(path, table)),
        hints=table.get("hints", True),
        visibility=_visibility(path, table),
        seed=table.get("seed", 0),
        late=_late_policy(path, table),
        rubric=_rubric(path, table.get("rubric", {})),
        slip_record=_slip_record(path, table.get("late", {})),
    )


def _rubric(path: Path, items: Table) -> dict[str, float]:
    validation.check(path, "[rubric]", items, dict.fromkeys(items, _POINTS))
    taken = {"", *MARKS_COLUMNS}
    for item in items:
        if (key := folded(item.replace("_", " "))) in taken:
            problem = "is the name of another column in the file of marks. Choose another"
            raise validation.fault(path, f"in [rubric], `{item}` {problem}")
        taken.add(key)
    return items


def _slip_record(path: Path, late: Table) -> Path | None:
    """By default it is at the top of the course, so that all of a term's files find the same."""
    home = path.resolve().parent
    if "slip_days" not in late:
        for key in sorted(late.keys() & {"max_slip_days", "slip_record"}):
            raise validation.fault(path, f"in [late], `{key}` needs `slip_days`, the term's number")
        return None
    if "slip_record" in late:
        return home / str(late["slip_record"])
    course = Course.around(home)
    return (course.root if course else home) / "slip-days.json"


def _labs(path: Path, folders: Sequence[str]) -> list[Lab]:
    """Those of `courses`, of the course that the file is in, and of the kit: the first wins."""
    home = path.resolve().parent
    named = [Course((home / name.replace("\\", "/")).resolve()) for name in folders]
    for name, course in zip(folders, named, strict=True):
        if not course.labs:
            raise validation.fault(
                path,
                f"in `courses`, `{name}` has no labs/NAME/lab.toml. Name the folder that holds "
                "labs/ and solutions/, relative to this file",
            )
    labs: dict[str, Lab] = {}
    for course in (*named, Course.around_or_shipped(home), Course(KIT)):
        if course.is_handout:
            raise validation.fault(
                path,
                f"{course.root} is a handout, so its labs have no hidden tests. Keep this file "
                "outside it, and use the chanlab that wrote it",
            )
        for lab in course.labs:
            labs.setdefault(lab.short_name.lower(), lab)
    return list(labs.values())


def _priced_steps(path: Path, table: Table) -> list[Step]:
    labs = _labs(path, table.get("courses", []))

    def named(where: str, targets: list[str]) -> list[Step]:
        try:
            return select(labs, targets)
        except ChanlabError as error:
            raise validation.fault(path, f"in {where}: {error}") from error

    steps = sorted(named("`steps`", table["steps"]), key=lambda step: (step.lab.name, step.number))
    prices = table.get("points", {})
    validation.check(path, "[points]", prices, dict.fromkeys(prices, _POINTS))
    points: dict[Step, float] = {}
    for target, amount in prices.items():
        step, *others = named("[points]", [target])
        if others:
            problem = f'is several steps. Give each a line, as in "{step.short_id}" = 10'
        elif step not in steps:
            problem = "is not assigned. Add it to `steps`, or remove this line"
        elif step in points:
            problem = f"gives {step.short_id} points a second time. Keep one line"
        else:
            points[step] = amount
            continue
        raise validation.fault(path, f"in [points], `{target}` {problem}")
    return [replace(step, points=points.get(step, step.points)) for step in steps]


def _as_set(path: Path, table: Table, step: Step) -> Step:
    if not table.get("hints", True):
        step = replace(step, hints=(), verdict_hints={})
    if not table.get("hidden_tests", True):
        return replace(step, tests=tuple(test for test in step.tests if not test.hidden))
    if step.lab.step_table(step).get("hidden") and not any(test.hidden for test in step.tests):
        raise validation.fault(
            path,
            f"the hidden tests of {step.id} are not in {step.lab.solutions / 'hidden'}. "
            "Put them back, or set `hidden_tests = false`",
        )
    return step


def _visibility(path: Path, table: Table) -> Visibility:
    show = table.get("show_hidden", "after_due")
    if _is_date(show):
        zone = _zone(path, table, "due" if "due" in table else "show_hidden")
        show = _moment(show, zone, time(23, 59))
    return Visibility(show, table.get("explain_hidden", True))


def _zone(path: Path, table: Table, key: str = "due") -> tzinfo:
    name = table.get("time_zone")
    offset: tzinfo | None = getattr(table[key], "tzinfo", None)
    if name is None and offset:
        return offset
    try:
        return ZoneInfo(name or "")
    except (LookupError, ValueError, OSError) as error:
        problem = f"no `time_zone` is called `{name}`" if name else f"`{key}` needs a `time_zone`"
        raise validation.fault(path, f"{problem}. It must be {_KEYS['time_zone'][0]}") from error


def _moment(value: date, zone: tzinfo, usual: time) -> datetime:
    moment = value if isinstance(value, datetime) else datetime.combine(value, usual)
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _late_policy(path: Path, table: Table) -> LatePolicy:
    late, extensions = table.get("late", {}), table.get("extensions", {})
    validation.check(path, "[late]", late, _LATE_KEYS)
    validation.check(path, "[extensions]", extensions, dict.fromkeys(extensions, _EXTENSION))
    if "due" not in table:
        if late or extensions:
            raise validation.fault(path, f"[late] and [extensions] need `due`: {_KEYS['due'][0]}")
        return LatePolicy()
    zone = _zone(path, table)
    due = _moment(table["due"], zone, time(23, 59))
    deadlines = {
        name: _moment(one, zone, due.time()) if _is_date(one) else due + timedelta(days=one)
        for name, one in extensions.items()
    }
    terms = {key: value for key, value in late.items() if key != "slip_record"}
    return LatePolicy(due, extensions=deadlines, **terms)


def _is_date(value: Any) -> bool:
    return isinstance(value, date) and 1970 < value.year < 9000


_DAYS = validation.whole(0, 366)
_POINTS: Kind = ("a number of points, such as 10 or 7.5, without quotes", validation.is_amount)
_PERCENT: Kind = (
    "a percentage from 1 to 100, such as 10 for a tenth, without quotes",
    lambda value: validation.is_amount(value) and (value == 0 or 1 <= value <= 100),
)
_EXTENSION: Kind = (
    'whole days or a date, with the name in quotes: "ada@example.edu" = 2, or = 2027-03-08',
    lambda value: _is_date(value) or _DAYS[1](value),
)
_KEYS: dict[str, Kind] = {
    "format": validation.exactly(FORMAT),
    "title": ("words in quotes", lambda value: validation.is_text(value) and bool(value.strip())),
    "steps": ('a list such as ["races", "pubsub/3"]', validation.list_of(validation.is_text)),
    "courses": ('a list of folders, such as ["my-labs"]', validation.list_of(validation.is_text)),
    "hidden_tests": validation.SWITCH,
    "show_hidden": (
        '"after_due", "always" or "never", or a date such as 2027-03-12, without quotes',
        lambda value: value in RULES or _is_date(value),
    ),
    "explain_hidden": validation.SWITCH,
    "hints": validation.SWITCH,
    "seed": validation.whole(0, 2**32 - 1),
    "due": ("a date such as 2027-03-05 or 2027-03-05 17:00, without quotes", _is_date),
    "time_zone": (
        'a name such as "Europe/Berlin", "America/New_York" or "UTC"',
        validation.is_text,
    ),
    "points": ('a table, [points], of lines such as "pubsub/3" = 20', validation.is_table),
    "rubric": ('a table, [rubric], of lines such as "Style" = 5', validation.is_table),
    "late": ("a table, [late]", validation.is_table),
    "extensions": ("a table, [extensions]", validation.is_table),
}
_LATE_KEYS: dict[str, Kind] = {
    "percent_per_day": _PERCENT,
    "grace_minutes": validation.whole(0, 7 * 24 * 60),
    "max_percent": _PERCENT,
    "max_days": _DAYS,
    "slip_days": _DAYS,
    "max_slip_days": _DAYS,
    "slip_record": ('a file, such as "slip-days.json"', validation.is_text),
}
