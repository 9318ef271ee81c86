"""How far a learner has come. docs/learners/guide.md describes the file."""

import json
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Literal

from chanlab.course.course import Course
from chanlab.course.lab import Step
from chanlab.model.codes import Kind
from chanlab.model.result import StepResult
from chanlab.report import advice
from chanlab.system import cache, files
from chanlab.system.errors import ChanlabError

FORMAT = 1

State = Literal["new", "tried", "solved", "edited", "broken"]


@dataclass(frozen=True)
class Record:
    has_passed: bool = False  # ever
    source: str = ""  # a digest of the step's files at the last check
    verdict: str = ""  # of that check
    kind: str = ""  # the topic of its failure, for advice
    hints: int = 0  # shown so far
    asked_for_solution: bool = False


def _source_now(step: Step) -> str:
    paths = (step.lab.folder / name for name in step.files)
    return cache.digest(path.read_bytes() for path in paths if path.is_file())


def _record(table: dict[str, Any]) -> Record:
    record = Record(**table)
    if any(type(getattr(record, one.name)) is not one.type for one in fields(Record)):
        raise TypeError("a value has the wrong type")
    return record


class Progress:
    def __init__(self, course: Course) -> None:
        self.course = course
        self._path = course.own_folder / "progress.json"
        self._latest = ""
        self._records: dict[str, Record] = {}
        self._read()

    def __getitem__(self, step: Step) -> Record:
        return self._records.get(step.id, Record())

    def state(self, step: Step) -> State:
        record = self[step]
        if not record.has_passed:
            return "tried" if record.verdict and record.kind != Kind.TODO else "new"
        if record.source != _source_now(step):
            return "edited"
        return "solved" if record.verdict == "pass" else "broken"

    def unsolved(self) -> list[Step]:
        """Those that are not known to pass as their files are now."""
        return [step for step in self.course.steps if self.state(step) != "solved"]

    def latest(self) -> Step | None:
        """The step that was last worked on."""
        return next((step for step in self.course.steps if step.id == self._latest), None)

    def current(self) -> Step | None:
        """The step that the learner is on, unless all are done."""
        latest = self.latest()
        left = [s for s in self.course.steps if self.state(s) not in ("solved", "edited")]
        later = [step for step in left if not latest or step.id >= latest.id]
        return next(iter(later or left), None)

    def first_open(self, steps: list[Step]) -> Step:
        """The first of these whose last check did not pass, or else the last."""
        return next((step for step in steps if self[step].verdict != "pass"), steps[-1])

    def checked(self, step: Step, result: StepResult, on_its_own: bool = True) -> None:
        failure = result.first_failure.failure if result.first_failure else None
        changes: dict[str, Any] = {"has_passed": True} if result.passed else {}
        changes |= {"source": result.source, "verdict": result.verdict}
        self.note(step, on_its_own, kind=advice.topic(failure) if failure else "", **changes)

    def note(self, step: Step, now_on_it: bool = False, **changes: Any) -> None:
        """Changes fields of the step's record, keeping what other processes have noted."""
        with files.locked(self._path):
            self._read()
            before = self._text()
            self._records[step.id] = replace(self[step], **changes)
            self._latest = step.id if now_on_it else self._latest
            if self._text() != before:
                files.write_whole(self._path, self._text().encode())

    def _text(self) -> str:
        steps = {name: asdict(record) for name, record in sorted(self._records.items())}
        table = {"format": FORMAT, "latest": self._latest, "steps": steps}
        return json.dumps(table, indent=1) + "\n"

    def _read(self) -> None:
        if not self._path.exists():
            return
        try:
            table = json.loads(self._path.read_bytes())
            if table["format"] > FORMAT:
                raise ChanlabError(
                    f"{self._path} was written by a newer chanlab. Upgrade this one."
                )
            self._latest = table["latest"]
            self._records = {name: _record(one) for name, one in table["steps"].items()}
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise ChanlabError(
                f"{self._path} is damaged ({error}). Your code is not in it: delete it, and "
                "`chanlab check --all` finds the solved steps again."
            ) from error
