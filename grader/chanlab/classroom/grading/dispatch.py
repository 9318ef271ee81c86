"""Keeping the workers busy, with only a few submissions in memory at a time."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait

from chanlab.build import toolchain
from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.grading import marks
from chanlab.classroom.grading.jobs import Job, StepSpec
from chanlab.classroom.grading.marks import Marks, StepMarks
from chanlab.classroom.grading.outputs import Outputs
from chanlab.classroom.grading.workers import Workers
from chanlab.classroom.intake.submission import Found
from chanlab.course.lab import Step
from chanlab.system.errors import ChanlabError

_AHEAD = 3  # jobs sent, for each that can run
_BEHIND = 32  # submissions that may wait for a slow one, for each job that can run


class Dispatcher:
    """Each result is stored when it comes, and a job that two submissions share runs once."""

    def __init__(
        self, assignment: Assignment, out: Outputs, workers: Workers, afresh: bool
    ) -> None:
        self.ran: set[str] = set()
        self.reused: dict[str, str] = {}  # the identity of the kit that made each
        self._specs = {step: StepSpec.of(step, assignment.seed) for step in assignment.steps}
        self._out, self._workers, self._afresh = out, workers, afresh
        self._running: dict[str, Future[bytes]] = {}
        self._errors: dict[str, BaseException] = {}

    def marks(self, submissions: Iterable[Found]) -> Iterator[Marks]:
        """In the order of `submissions`, whatever the order of the work."""
        waiting: deque[tuple[Found, dict[Step, str]]] = deque()

        def finished() -> Iterator[Marks]:
            while waiting and not any(key in self._running for key in waiting[0][1].values()):
                found, keys = waiting.popleft()
                yield Marks(found, tuple(self._marks(s, found, keys.get(s)) for s in self._specs))

        for found in submissions:
            waiting.append((found, self._start(found)))
            yield from finished()
            room = max(1, self._workers.count())
            while len(self._running) >= _AHEAD * room or len(waiting) >= _BEHIND * room:
                self._collect()
                yield from finished()
        while waiting:
            self._collect()
            yield from finished()

    @property
    def reused_from_another_kit(self) -> int:
        """How many of the reused results another version of chanlab or of the compiler made."""
        ours = str(toolchain.identity())
        return sum(identity != ours for identity in self.reused.values())

    def _start(self, found: Found) -> dict[Step, str]:
        keys = {}
        for step, spec in self._specs.items():
            if (solution := found.solution(step)) is None:
                continue
            job = Job(spec, solution)
            key = keys[step] = job.key
            if key in self.ran or key in self.reused:
                continue
            stored = self._out.recall(key)
            if stored and not self._afresh and tuple(t.name for t in stored.tests) == spec.tests:
                self.reused[key] = stored.grader
                continue
            self.ran.add(key)
            try:
                self._running[key] = self._workers.submit(job)
            except Exception as error:  # the workers are gone
                self._errors[key] = error
        return keys

    def _collect(self) -> None:
        done = wait(self._running.values(), return_when=FIRST_COMPLETED).done
        for key in [key for key, future in self._running.items() if future in done]:
            try:
                content = self._running.pop(key).result()
            except CancelledError:
                self._errors[key] = ChanlabError("The connection to the workers was lost.")
            except Exception as error:  # one submission must not cost the class its grades
                self._errors[key] = error
            else:
                self._out.store(key, content)

    def _marks(self, step: Step, found: Found, key: str | None) -> StepMarks:
        if key is None:
            return marks.without_files(step, found)
        if key in self._errors:
            return marks.failed(step, self._errors[key])
        if stored := self._out.recall(key):
            return marks.scored(step, stored)
        return marks.failed(step, ChanlabError(f"results/{key}.json is gone, or damaged."))
