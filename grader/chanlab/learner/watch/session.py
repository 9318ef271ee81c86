"""Which step is watched, what is being checked, and what there is to show. It knows no terminal."""

import functools
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Concatenate, ParamSpec

from chanlab.build import toolchain
from chanlab.course.course import Course
from chanlab.course.lab import Step
from chanlab.learner import actions, guidance
from chanlab.learner.progress import Progress
from chanlab.learner.watch.job import Job
from chanlab.learner.watch.saves import Saves
from chanlab.model.codes import Kind
from chanlab.model.result import StepResult, TestResult
from chanlab.report import failure, picture, summary, text
from chanlab.report.text import Line
from chanlab.search import step_grader
from chanlab.search.search import Budget
from chanlab.system import files
from chanlab.system.errors import ChanlabError

P = ParamSpec("P")

_BUSY_PAUSE, _IDLE_PAUSE = 0.004, 0.02  # seconds between two ticks


def _surviving_errors[**P](
    action: Callable[Concatenate[Session, P], None],
) -> Callable[Concatenate[Session, P], None]:
    @functools.wraps(action)
    def guarded(session: Session, /, *args: P.args, **kwargs: P.kwargs) -> None:
        try:
            action(session, *args, **kwargs)
        except (ChanlabError, OSError) as error:
            session.show([Line(line) for line in text.short_paths(str(error)).split("\n")])

    return guarded


def _open_in_browser(page: Path) -> None:
    """Away from this terminal, which a text browser would take over and others would write on."""
    subprocess.Popen(
        [sys.executable, "-m", "webbrowser", page.as_uri()],
        env={name: value for name, value in os.environ.items() if name != "TERM"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


class Session:
    def __init__(self, course: Course, target: str | None) -> None:
        self.course = course
        self.progress = Progress(course)
        self.on_change: Callable[[], None] = lambda: None
        self.result: StepResult | None = None  # of `step`, as its files are or last were
        self.body: list[Line] = []
        self.is_aside = False  # the body is a hint or the like, in front of a verdict
        self._job: Job[StepResult] | None = None
        self._saves = Saves(s.lab.folder / name for s in course.steps for name in s.files)
        self.step = (
            actions.step_meant(self.progress, target)
            if target
            else self.progress.current() or course.steps[-1]
        )
        for sanitizer in toolchain.CHECKED_BUILDS:
            toolchain.runner(sanitizer)  # once, and not in each job
        self.go_to(self.step)

    @property
    def is_checking(self) -> bool:
        return self._job is not None

    @property
    def pause(self) -> float:
        return _BUSY_PAUSE if self._job or self._saves.under_way else _IDLE_PAUSE

    def show(self, lines: list[Line], is_verdict: bool = False) -> None:
        self.body, self.is_aside = lines, self.result is not None and not is_verdict
        self.on_change()

    def close(self) -> None:
        if self._job:
            self._job.drop()
        self._job = None

    @_surviving_errors
    def tick(self) -> None:
        saved = self._saves.look()
        if saved:
            self.go_to(self._step_of(saved))
        elif self._saves.under_way:
            self.close()
        elif job := self._job:
            try:
                for result in job.fresh_items():
                    self._take(result)
            finally:
                if job.finished:
                    self.close()
                    self.on_change()

    def _step_of(self, saved: set[Path]) -> Step:
        """Saving another step's file moves to that step."""
        steps = [s for s in self.course.steps if saved & {s.lab.folder / n for n in s.files}]
        return self.step if self.step in steps else self.progress.first_open(steps)

    def _check(self, steps: Sequence[Step]) -> None:
        self.close()
        names = [step.id for step in steps]
        # The job reads the labs afresh, in case their tests have changed since the start.
        self._job = Job(
            lambda: step_grader.check_until_failure(
                Course(self.course.root).select(names), None, Budget()
            )
        )
        self.on_change()

    def _take(self, result: StepResult) -> None:
        (self.step,) = self.course.select([result.id])
        self.result = result
        self.progress.checked(self.step, result)
        self.show_verdict()

    # ---- What the keys do. ----

    def go_to(self, step: Step) -> None:
        if step is not self.step:
            self.step, self.result, self.body = step, None, []
        self._check([step])

    def next(self) -> None:
        """On to a later step that fails, by way of solved ones whose files have changed."""
        steps, left = self.course.steps, self.progress.unsolved()
        after = steps.index(self.step) + 1
        ahead = [step for step in steps[after:] + steps[:after] if step in left]
        if self.result and self.result.passed:
            ahead.sort(key=lambda step: self.progress.state(step) != "edited")
        self._check(ahead or [self.step])

    def show_verdict(self) -> None:
        if not self.result:
            self.show([])
        elif self.result.passed:
            done = "Solved. Press n for the next step, or s to compare with the reference."
            lines = [Line(), Line(done if self.progress.unsolved() else "Every step is solved.")]
            warnings = failure.diagnostics(self.result.tests[0].warnings)
            self.show(
                [*lines, Line(), *warnings, *summary.test_lines(self.result)], is_verdict=True
            )
        else:
            explained = guidance.first_failure(self.step, self.result, with_task=False)
            self.show([*explained, Line(), *summary.test_lines(self.result)], is_verdict=True)

    @_surviving_errors
    def hint(self) -> None:
        self.show(actions.hint(self.progress, self.step)[1:])

    @_surviving_errors
    def solution(self) -> None:
        self.show([Line(), *actions.solution(self.progress, self.step)])

    def _failed_schedule(self) -> TestResult:
        test = self.result.first_failure if self.result else None
        if not test or not test.replay or not test.failure or test.failure.kind == Kind.TODO:
            raise ChanlabError("\nNo schedule has failed, so there is none to show.")
        return test

    @_surviving_errors
    def replay(self) -> None:
        test = self._failed_schedule()
        in_gdb = Line(f"To stop there in gdb: chanlab replay {test.replay} --gdb", "quiet")
        self.show([Line(), *failure.explain(test, whole=True), in_gdb])

    @_surviving_errors
    def picture(self) -> None:
        path = self.course.own_folder / "picture.html"
        files.write_whole(path, picture.page(self._failed_schedule()).encode(), durable=False)
        self.show(
            [Line(), Line("If no browser has opened the picture, it is at"), Line(path.as_uri())]
        )
        _open_in_browser(path)

    @_surviving_errors
    def reset(self) -> None:
        self.close()
        said = actions.reset(self.course, [self.step])
        self._saves.overlook()  # so that no check takes this news off the screen
        self.result = None
        self.show([Line(), *said])

    def dump(self) -> None:
        if self._job:
            self._job.ask_for_dump()
