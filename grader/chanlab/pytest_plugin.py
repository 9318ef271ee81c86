"""Lets pytest grade labs: `pytest labs/09-pubsub` has an item for each test of each step."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from chanlab.course.lab import Lab, Step
from chanlab.model.result import TestResult
from chanlab.report import failure
from chanlab.search import step_grader
from chanlab.search.search import Budget
from chanlab.system import exits
from chanlab.system.errors import ChanlabError

_ENVIRONMENT_ERROR = 2


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("chanlab")
    group.addoption(
        "--chanlab-from", type=Path, metavar="DIR", help="grade DIR/NN-name/, not labs/NN-name/"
    )
    group.addoption("--chanlab-seed", type=int, default=0, metavar="N", help="try other schedules")
    group.addoption("--chanlab-schedules", type=int, metavar="N", help="schedules to try a test")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name == "lab.toml" and file_path.parent.parent.name == "labs":
        return LabFile.from_parent(parent, path=file_path)
    return None


class LabFile(pytest.File):
    def collect(self) -> Iterator[StepGroup]:
        folder = self.path.parent.resolve()
        try:
            steps = Lab(folder, folder.parents[1] / "solutions" / folder.name).steps
        except ChanlabError as error:
            raise self.CollectError(str(error)) from error
        for step in steps:
            yield StepGroup.from_parent(self, name=f"step{step.number}", step=step)


class StepGroup(pytest.Collector):
    def __init__(self, *, step: Step, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.step = step

    def collect(self) -> Iterator[LabItem]:
        for test in self.step.tests:
            yield LabItem.from_parent(self, name=test.name, group=self)

    @cached_property
    def results(self) -> dict[str, TestResult]:
        """One build and one search serve all of the step's tests that were selected."""
        options = self.config.option
        selected = [item.name for item in self.session.items if item.parent is self]
        budget = Budget(options.chanlab_seed, options.chanlab_schedules)
        try:
            if options.chanlab_from and not options.chanlab_from.is_dir():
                raise ChanlabError(f"There is no folder {options.chanlab_from}.")
            folder = step_grader.solution_folder(self.step, options.chanlab_from)
            (graded,) = step_grader.grade(self.step, folder, [budget], only=selected)
        except Exception as error:  # Without a verdict, no test has failed.
            pytest.exit(f"chanlab: {exits.describe(error)}", _ENVIRONMENT_ERROR)
        return {result.name: result for result in graded.tests}


class LabItem(pytest.Item):
    def __init__(self, *, group: StepGroup, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.group = group

    def runtest(self) -> None:
        step, results = self.group.step, self.group.results
        result = results[self.name]
        stakes = (results[t.name].stake if t.name in results else t.weight for t in step.tests)
        points = step.points * result.stake / sum(stakes)
        self.user_properties += [
            ("verdict", result.verdict),
            ("schedules", result.schedules),
            ("score", round(points if result.passed else 0, 2)),
            ("max_score", round(points, 2)),
        ]
        if not result.passed:
            lines = failure.explain(result, step.verdict_hints.get(result.verdict, ""))
            heading = f"{result.verdict}: {result.about}".removesuffix(": ")
            pytest.fail("\n".join([heading, "", *(line.safe for line in lines)]), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.group.step.id} {self.name}"
