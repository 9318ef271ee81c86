"""What a check or an exploration found. Every renderer starts from these."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from chanlab.model.codes import Code, EventKind, MentionCode, ObjectKind, State

Verdict = Literal[
    "pass",
    "compile-error",
    "forbidden",
    "wrong",
    "race",
    "deadlock",
    "leak",
    "livelock",
    "panic",
    "memory",
    "crash",
    "limit",
]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
ENOUGH_SCHEDULES = 32  # two turns of all the samplers


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    column: int = 0
    function: str = ""
    text: str = ""  # the source line
    own: bool = False  # in a file that the learner edits


Stack = tuple[Place, ...]  # innermost first


def blame(stack: Stack) -> Place | None:
    """The frame to show: the learner's innermost, or failing that the innermost of all."""
    return next((place for place in stack if place.own), stack[0] if stack else None)


@dataclass(frozen=True)
class Diagnostic:
    """Something said about the source, by the compiler or by a rule."""

    severity: Literal["error", "warning"]
    message: str
    place: Place | None = None
    advice: str = ""


@dataclass(frozen=True, eq=False)
class Object:
    """A channel, a timer or a variable. Two are the same only if they are identical."""

    kind: ObjectKind
    name: str
    made_at: Place | None
    capacity: int = 0  # of a channel


@dataclass(frozen=True)
class Mention:
    """Another place that a failure involves."""

    code: MentionCode
    goroutine: int
    stack: Stack


@dataclass(frozen=True)
class Goroutine:
    """A goroutine that was alive at the failure."""

    number: int
    state: State
    stack: Stack
    waits_for: tuple[Object, ...]


@dataclass(frozen=True)
class Origin:
    function: str
    parent: int
    created_at: Place | None


@dataclass(frozen=True)
class Hold:
    lock: Object
    goroutine: int
    shared: bool
    stack: Stack


@dataclass(frozen=True)
class Event:
    """One entry of the journal."""

    kind: EventKind
    reason: State | None  # why a goroutine parks
    goroutine: int  # 0 for a timer
    other: int
    object: Object | None
    step: int
    time: int
    value: int
    racing: bool
    stack: Stack
    has_value: bool = False  # `value` is what was read or written
    element: str = ""  # the value that is sent, offered or handed over
    length: int = 0  # of the channel's buffer, after a send or a receive
    awaited: tuple[Object, ...] = ()  # by a goroutine that parks


@dataclass(frozen=True)
class Failure:
    kind: str  # finer than the verdict: the code's Kind, or else why the program was never run
    message: str
    diagnostics: tuple[Diagnostic, ...] = ()  # if the program was never run
    code: Code | None = None  # if it was
    arguments: Mapping[str, int | str] = field(default_factory=dict)  # the code's
    has_threads: bool = False  # the program uses pthreads, and not go.h
    doing: str = ""
    variable: str = ""
    goroutine: int = 0
    stack: Stack = ()
    time: int = 0
    mentions: tuple[Mention, ...] = ()
    goroutines: tuple[Goroutine, ...] = ()
    origins: Mapping[int, Origin] = field(default_factory=dict)
    holds: tuple[Hold, ...] = ()
    events: tuple[Event, ...] = ()
    events_lost: int = 0
    dump: str = ""
    plan: str = ""  # the schedule, as harness/sim/plan.h writes it
    sources: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # lines, by file

    @property
    def place(self) -> Place | None:
        return blame(self.stack)


@dataclass(frozen=True)
class TestResult:
    __test__ = False  # for pytest

    name: str
    verdict: Verdict
    about: str = ""
    schedules: int = 0
    exhausted: bool = False
    cut_short: bool = False  # the budget's work ran out before its schedules did
    abandoned: int = 0  # runs of the proof that could only have repeated a schedule
    steps: int = 0  # in all the sampled schedules
    strategy: str = ""
    sanitizer: str = "tsan"
    replay: str | None = None
    failure: Failure | None = None
    output: str = ""  # of the failing schedule, or of the last
    output_size: int = 0
    weight: float = 1
    hidden: bool = False
    warnings: tuple[Diagnostic, ...] = ()

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    @property
    def is_conclusive(self) -> bool:
        """False for a pass from a search that could afford too few schedules to mean much."""
        return not (self.passed and self.cut_short and self.schedules < ENOUGH_SCHEDULES)

    @property
    def stake(self) -> float:
        """A test of weight 0 earns nothing, but costs as one of weight 1 when it fails."""
        return self.weight or int(not self.passed)


@dataclass(frozen=True)
class StepResult:
    id: str
    title: str
    max_score: float
    tests: tuple[TestResult, ...]
    source: str = ""  # a digest of the files that were graded

    @property
    def first_failure(self) -> TestResult | None:
        return next((test for test in self.tests if not test.passed), None)

    @property
    def verdict(self) -> Verdict:
        return self.first_failure.verdict if self.first_failure else "pass"

    @property
    def passed(self) -> bool:
        return self.first_failure is None

    @property
    def score(self) -> float:
        total = sum(test.stake for test in self.tests)
        earned = sum(test.weight for test in self.tests if test.passed)
        return self.max_score if self.passed else round(self.max_score * earned / (total or 1), 2)
