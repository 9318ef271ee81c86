"""Each goroutine's life: when it starts, runs, waits and ends."""

from dataclasses import dataclass

from chanlab.model.codes import State
from chanlab.model.result import Event, Failure
from chanlab.report import text, waits
from chanlab.report.picture.channels import value_of
from chanlab.report.picture.layout import Layout
from chanlab.report.picture.model import CLOCK, Bar, Status

_READY = Status("ready to run")
_RUNNING = Status("running", "running")


@dataclass(frozen=True)
class _Wait:
    start: float
    words: str
    asleep: bool = False
    until: int | None = None  # on the clock


class Lifetimes:
    def __init__(self, layout: Layout, failure: Failure) -> None:
        self._layout = layout
        self._failure = failure
        self._born: dict[int, float] = {}  # of those alive
        self._waits: dict[int, _Wait] = {}
        self._running: int | None = None

    def _meet(self, number: int, state: Status) -> bool:
        """One that is first seen in mid-life has been there since the top."""
        if is_new := number not in self._born:
            self._born[number] = 0
            self._layout.set(number, state, row=0)
        return is_new

    def start(self, number: int) -> None:
        self._born[number] = self._layout.bottom
        self._layout.set(number, Status("has not run yet"))

    def run(self, number: int) -> None:
        if self._running is not None and self._running != number:
            self._layout.set(self._running, _READY)
        self._running = None if number == CLOCK else number
        if number != CLOCK:
            self._meet(number, Status("not yet seen"))
            self._end_wait(number, self._layout.top)
            self._layout.set(number, _RUNNING)

    def park(self, event: Event) -> None:
        until = event.time + event.value if event.value >= 0 else None
        assert event.reason
        value = value_of(event) if event.element else ""
        words = waits.waiting(self._failure, event.reason, event.awaited, self._layout.names, value)
        words += f" until {text.duration(until)}" if until is not None else ""
        self._waits[event.goroutine] = _Wait(
            self._layout.dot, words, event.reason == State.SLEEP, until
        )
        self._layout.set(event.goroutine, Status(words, "blocked"))
        self._running = None

    def wake(self, number: int, at: float) -> None:
        if self._meet(number, Status("waits", "blocked")):
            self._waits[number] = _Wait(0, "waits")
        self._end_wait(number, at)
        self._layout.set(number, _READY)

    def clock_moved(self, time: int) -> None:
        self.run(CLOCK)
        for number, wait in list(self._waits.items()):
            if wait.until is not None and wait.until <= time:
                self.wake(number, self._layout.dot)

    def end(self, number: int) -> None:
        self._layout.bars.append(Bar("alive", number, self._born.pop(number), self._layout.dot))
        self._layout.set(number, Status("has ended", "ended"))
        self._running = None

    def finish(self, end: float) -> None:
        """The failure knows how each stands at the end, even one that the journal never shows."""
        layout = self._layout
        for g in self._failure.goroutines:
            if g.state in (State.RUNNING, State.RUNNABLE):
                self._meet(g.number, _READY)
                if g.state == State.RUNNING or g.number in self._waits:
                    self._end_wait(g.number, layout.top)
                    layout.set(g.number, _RUNNING if g.state == State.RUNNING else _READY)
                continue
            words = waits.waiting(self._failure, g.state, g.waits_for, layout.names)
            self._meet(g.number, Status(words, "blocked"))
            wait = self._waits.setdefault(g.number, _Wait(0, words, g.state == State.SLEEP))
            if self._failure.kind in waits.STUCK and wait.until is None:
                layout.bars.append(Bar("stuck", g.number, wait.start, end, wait.words))
                layout.set(g.number, Status(self._waits.pop(g.number).words, "stuck"))
        for number in list(self._waits):
            self._end_wait(number, end)
        layout.bars += [Bar("alive", number, born, end) for number, born in self._born.items()]

    def _end_wait(self, number: int, end: float) -> None:
        if wait := self._waits.pop(number, None):
            bar = Bar("asleep" if wait.asleep else "blocked", number, wait.start, end, wait.words)
            self._layout.bars.append(bar)
