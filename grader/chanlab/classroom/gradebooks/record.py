"""What --out remembers between runs: which assignment it is for, each student's score and how it
came about, what each regrade changed, and what was written for a platform to import."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.lateness import Penalty
from chanlab.classroom.gradebooks import canvas, moodle, stored
from chanlab.classroom.gradebooks.gradebook import Grade
from chanlab.classroom.gradebooks.stored import Row
from chanlab.classroom.gradebooks.uploads import Uploads
from chanlab.classroom.grading import feedback
from chanlab.classroom.grading.marks import Marks, StepMarks, number
from chanlab.classroom.intake import sheets
from chanlab.classroom.intake.students import Student
from chanlab.report.text import harmless, listed
from chanlab.system import cache
from chanlab.system.errors import ChanlabError

NAME = "record.json"


@dataclass(frozen=True)
class Change:
    regrade: int  # counts the runs that changed a score
    student: str
    before: str
    after: str
    why: str

    def __str__(self) -> str:
        return f"From {self.before or 'no score'} to {self.after or 'no score'}. {self.why}"


@dataclass
class Record:
    title: str | None = None  # None if nothing has been graded here
    steps: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)  # the lists that scores depended on
    students: list[Row] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    uploads: dict[str, Uploads] = field(default_factory=dict)  # by the name of the file
    dues: list[str] = field(default_factory=list)  # each deadline that it was graded with

    @property
    def former_dues(self) -> list[datetime]:
        return list(map(datetime.fromisoformat, self.dues))

    def check(self, out: Path, assignment: Assignment, options: Sequence[str]) -> None:
        """Refuses a run that would replace another assignment's grades, or drop marks by hand."""
        steps = [step.id for step in assignment.steps]
        if self.title is not None and (self.title, self.steps) != (assignment.title, steps):
            raise ChanlabError(
                f"{out} holds the grades of {self.title} ({listed(self.steps)}), and this is "
                f"{assignment.title} ({listed(steps)}). Give each assignment its own --out. If it "
                "is the same one, with a new title or other steps, add --same-assignment."
            )
        if forgotten := [option for option in self.options if option not in options]:
            raise ChanlabError(
                f"{out} was graded with {listed(forgotten)}, and scores would change without that. "
                "Give it again, with a file that exists. To do without it, add --same-assignment."
            )

    def update(self, assignment: Assignment, rows: Mapping[Student, Row]) -> list[Change]:
        """Takes this run's rows in place of the last one's. Returns what that changes."""
        before, gone = stored.matched(self.students, list(rows))
        regrade = self.changes[-1].regrade + 1 if self.changes else 1
        found = [
            (one.label, old, new["score"], _why(before[one], new) if one in before else _NEW)
            for one, new in rows.items()
            if (old := before.get(one, {}).get("score", "")) != new["score"]
        ]
        found += [(row["label"], row["score"], "", _GONE) for row in gone if row["score"]]
        changes = [Change(regrade, *one) for one in found] if self.students else []
        self.title, self.steps = assignment.title, [step.id for step in assignment.steps]
        if assignment.due and assignment.due.isoformat() not in self.dues:
            self.dues.append(assignment.due.isoformat())
        self.students = list(rows.values())
        self.changes += changes
        return changes

    def dumps(self) -> bytes:
        uploads = {name: one.written for name, one in self.uploads.items()}
        return stored.dumps(**asdict(self) | {"uploads": uploads})

    def changes_as_csv(self) -> bytes:
        rows = ([str(c.regrade), c.student, c.before, c.after, c.why] for c in self.changes)
        return sheets.write([["regrade", "student", "from", "to", "why"], *rows])


_NEW = "They were not in the last run."
_GONE = "They are in neither the submissions nor a list now."


def _step_facts(step: StepMarks, marks: Marks, spec: str) -> Row:
    solution = marks.found.solution(step.step)
    return {
        "score": number(step.score),
        "points": number(step.step.points),
        "files": cache.digest(solution.values()) if solution else "",
        "spec": spec,
        "failed": sorted(test.name for test in step.tests if not test.passed),
        "waived": sorted(step.waived),
        "error": bool(step.error),
    }


def row(grade: Grade, marks: Marks, penalty: Penalty, specs: Mapping[str, str]) -> Row:
    """`specs` has a digest of each step's tests and seed."""
    return stored.person(grade.student) | {
        "score": number(grade.score),
        "status": grade.status,
        "late": "" if penalty.doubt else number(penalty.percent),
        "late_why": penalty.doubt or penalty.why,
        "by_hand": list(map(feedback.hand_line, marks.by_hand)),
        "steps": {one.step.id: _step_facts(one, marks, specs[one.step.id]) for one in marks.steps},
    }


def _step_causes(old: Row, new: Row) -> Iterator[str]:
    """A row that was made from grades.csv has only the scores."""
    differing = {key for key in old if old[key] != new[key]}
    causes = {
        "files": "another file was graded",
        "spec": "its tests or the seed changed",
        "points": f"it is now worth {new['points']}",
        "waived": f"waived: {listed(new['waived']) or 'nothing now'}",
        "error": "the grader failed on it" if new["error"] else "the grader had failed on it",
    }
    yield from (words for key, words in causes.items() if key in differing)
    if differing == {"score", "failed"}:
        yield "it was run again by another compiler or harness"
    if differing == {"score"} and "failed" in old:
        is_held = "" in (old["score"], new["score"])
        yield "which file counts was in doubt" if is_held else "the weights of its tests changed"
    if "failed" in differing and old["files"] and new["files"] and "error" not in differing:
        for verb, these, those in (("passing", old, new), ("failing", new, old)):
            if names := [name for name in these["failed"] if name not in those["failed"]]:
                yield f"now {verb}: {listed(names)}"


def _reasons(old: Row, new: Row) -> Iterator[str]:
    if old["status"] == "missing" != new["status"] and any(
        s["files"] for s in new["steps"].values()
    ):
        yield "There is now a submission."
        return
    for step in sorted(old["steps"].keys() ^ new["steps"].keys()):
        yield f"{step} was {'added' if step in new['steps'] else 'removed'}."
    for step, now in new["steps"].items():
        if (was := old["steps"].get(step, now))["score"] != now["score"]:
            causes = "; ".join(_step_causes(was, now))
            scores = f"{was['score'] or 'no score'} to {now['score'] or 'no score'}"
            yield f"{step} went from {scores}{': ' * bool(causes)}{causes}."
    if old["late"] != new["late"]:
        was, now = (f"{one['late']}%" if one["late"] else "unknown" for one in (old, new))
        yield f"The late penalty went from {was} to {now}. {new['late_why']}".strip()
    for words, these, those in (("No longer by hand", old, new), ("By hand", new, old)):
        lines = [line for line in these["by_hand"] if line not in those["by_hand"]]
        if lines := [line for line in lines if these is new or "not marked yet" not in line]:
            yield f"{words}: {' '.join(lines)}"


def _why(old: Row, new: Row) -> str:
    fallback = f"The status went from {old['status']} to {new['status']}."
    return harmless(" ".join(_reasons(old, new)) or fallback)


def load(out: Path) -> Record:
    if not (out / NAME).is_file():
        return _from_gradebooks(out)
    content = stored.load(out / NAME, *asdict(Record()).keys() - {"dues"})
    return Record(
        **{key: content[key] for key in ("title", "steps", "options", "students")},
        changes=[Change(**change) for change in content["changes"]],
        uploads={name: Uploads(written) for name, written in content["uploads"].items()},
        dues=content.get("dues", []),
    )


def _from_gradebooks(out: Path) -> Record:
    """Version 0.1.0 kept no record, but its other files hold most of one."""
    grades, page = out / "grades.csv", out / "index.html"
    if not grades.is_file():
        return Record()
    sheet = sheets.read(grades, lambda rows: 0, "chanlab's grades.csv")
    steps = sheet.header[3 : sheet.column("status")]
    students: list[Row] = []
    for cells in (dict(zip(sheet.header, one.cells, strict=True)) for one in sheet.rows):
        students.append(
            {key: cells[key] for key in ("name", "score", "status")}
            | {"label": sheets.as_typed(cells["student"]), "aliases": [], "by_hand": []}
            | {"late": cells["late_percent"], "steps": {s: {"score": cells[s]} for s in steps}}
        )
    heading = re.search(r"<h1>(.*?)</h1>", page.read_text() if page.is_file() else "", re.S)
    unscored = [
        row["label"] if re.search(r" \(\d+\)$", row["label"]) else row["name"] or row["label"]
        for row in students
        if not row["score"]
    ]
    uploads = {}
    if (out / "canvas.csv").is_file():
        uploads["canvas.csv"] = canvas.written(out / "canvas.csv")
    if (out / "moodle.csv").is_file():
        uploads["moodle.csv"] = moodle.written(out / "moodle.csv", unscored)
    title = html.unescape(heading[1]) if heading else "an assignment"
    return Record(title, list(steps), [], students, [], uploads)
