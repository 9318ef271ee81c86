"""One step of one submission, with all that any machine needs to grade it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache as once
from pathlib import Path

from chanlab.build import confine, lab_files, toolchain
from chanlab.classroom.grading.outcome import Outcome, TestOutcome
from chanlab.course.course import Course
from chanlab.course.lab import Step
from chanlab.model import dialects
from chanlab.model.codes import Kind
from chanlab.model.result import Failure, TestResult
from chanlab.report import advice, failure, picture, redaction
from chanlab.search import step_grader
from chanlab.search.search import Budget
from chanlab.system import cache, files
from chanlab.system.errors import ChanlabError
from chanlab.system.kit import HARNESS

_EVENTS = 300  # of a failure, that feedback tells; replaying its token tells them all


@dataclass(frozen=True)
class StepSpec:
    """A step as the instructor set it. It holds no solution."""

    step: str
    course: Mapping[str, bytes]  # the lab's files and all that they include, by path in the course
    public: frozenset[str]  # those of them that students have
    tests: tuple[str, ...]
    verdict_hints: dict[str, str]
    seed: int
    digest: str  # of all that can change an outcome, which points and deadlines cannot

    @staticmethod
    def of(step: Step, seed: int) -> StepSpec:
        lab = step.lab

        def named(paths: Iterable[Path]) -> dict[str, Path]:
            return {lab_files.name_in_course(lab, path): path for path in paths}

        sources, interface = lab_files.fixed_sources(step), lab_files.interface(step)
        skeletons = named(path for path in interface if path.suffix == ".c")
        included = lab_files.with_included(lab, [*interface, *sources])
        used = named(lab.headers) | {n: path for n, path in included.items() if n not in skeletons}
        tests = named([*lab.folder.glob("tests/*.c"), *lab.solutions.glob("hidden/*.c")])
        carried = named([lab.manifest_path]) | tests | skeletons | used
        course = {name: carried[name].read_bytes() for name in sorted(carried)}

        open_sources = [path for path in sources if not lab_files.is_secret(lab, path)]
        shown = named(lab.headers) | lab_files.with_included(lab, [*interface, *open_sources])
        public = frozenset(n for n, path in shown.items() if not lab_files.is_secret(lab, path))

        # Instructors keep results under this digest, so what goes into it must not be rearranged.
        names = tuple(test.name for test in step.tests)
        bans = [(ban.calls, ban.why) for ban in step.bans]
        settings = ascii((step.id, step.files, names, bans, step.verdict_hints, seed))
        contents = (part for name in sorted(used) for part in (name, course[name]))
        dialect = [lab.std] if lab.std != dialects.DEFAULT else []
        digest = cache.digest([settings, *contents, *dialect])
        return StepSpec(step.id, course, public, names, step.verdict_hints, seed, digest)


@dataclass(frozen=True)
class Job:
    spec: StepSpec
    solution: Mapping[str, bytes]

    @property
    def key(self) -> str:
        return cache.digest([self.spec.digest, *self.solution.values()])


@once
def _course_at(root: Path) -> Course:
    return Course(root)


def _laid_out(spec: StepSpec) -> Course:
    """Grading uses a copy, so that it is the same everywhere and an edit cannot change it."""

    def make(into: Path) -> None:
        for name, content in spec.course.items():
            files.write_whole(into / name, content, durable=False)

    key = cache.digest(part for item in spec.course.items() for part in item)
    return _course_at(cache.made_once("courses", key, make).resolve())


def _for_the_student(result: TestResult, root: Path, spec: StepSpec) -> TestResult:
    """With the paths of the student's own copy, and no source that is not in that copy."""

    def is_shown(file: str) -> bool:
        return file in spec.public or file.startswith("harness/include/")

    def shortened(text: str) -> str:
        return text.replace(f"{root}/", "").replace(f"{HARNESS}/", "harness/")

    safe = redaction.without_source(result, is_shown, shortened)
    return replace(safe, replay=None if safe.hidden else safe.replay)


def _shortened(found: Failure) -> Failure:
    """Telling all of a test at scale takes longer than running it, and a megabyte."""
    early = found.events[:-_EVENTS]
    if any(event.racing for event in early):
        return found
    return replace(
        found, events=found.events[-_EVENTS:], events_lost=found.events_lost + len(early)
    )


def _in_words(result: TestResult, step: Step, root: Path, spec: StepSpec) -> TestOutcome:
    plain = TestOutcome(result.name, result.verdict, result.about, result.hidden, result.schedules)
    if not result.failure:
        return plain
    safe = _for_the_student(replace(result, failure=_shortened(result.failure)), root, spec)
    assert safe.failure
    hint = step.verdict_hints.get(safe.verdict, "")
    has_run = not safe.failure.diagnostics and safe.failure.kind != Kind.TODO
    return replace(
        plain,
        kind=safe.failure.kind,
        topic=advice.topic(safe.failure),
        message=failure.headline(safe.failure),
        replay=result.replay or "",
        report="\n".join(line.safe for line in failure.explain(safe, hint)).rstrip(),
        picture=picture.page(safe, hint) if has_run else "",
    )


def run(job: Job) -> Outcome:
    """Every submission is graded here, on any worker or platform."""
    confine.require()
    spec, course = job.spec, _laid_out(job.spec)
    (step,) = course.select([spec.step])
    tests = tuple(test for test in step.tests if test.name in spec.tests)
    step = replace(step, tests=tests, verdict_hints=spec.verdict_hints)
    budget = Budget(spec.seed, is_secret=True)
    for _ in range(2):  # The machine may be why a test is stuck, so that must happen twice.
        try:
            (result,) = step_grader.grade(step, step.lab.folder, [budget], job.solution)
        except ChanlabError as error:
            raise ChanlabError(str(error).replace(f"{course.root}/", "")) from error
        if not step_grader.is_stuck(result):
            break
    outcomes = tuple(_in_words(test, step, course.root, spec) for test in result.tests)
    return Outcome(step.id, str(toolchain.identity()), outcomes)
