"""Each goroutine's life: when it starts, runs, waits and ends."""

from dataclasses import dataclass

from chanlab.model.result import Event, Failure
from chanlab.report import text, waits
from chanlab.report.picture.channels import value_of
from chanlab.report.picture.layout import Sheet
from chanlab.report.picture.model import CLOCK, Bar, State

_READY = State("ready to run")
_RUNNING = State("running", "running")


@dataclass(frozen=True)
class _Wait:
    start: float
    words: str
    asleep: bool = False
    until: int | None = None  # on the clock


class Lives:
    def __init__(self, sheet: Sheet, failure: Failure) -> None:
        self._sheet = sheet
        self._failure = failure
        self._born: dict[int, float] = {}  # of those alive
        self._waits: dict[int, _Wait] = {}
        self._running: int | None = None

    def _meet(self, number: int, state: State) -> bool:
        """One that is first seen in mid-life has been there since the top."""
        if is_new := number not in self._born:
            self._born[number] = 0
            self._sheet.set(number, state, row=0)
        return is_new

    def start(self, number: int) -> None:
        self._born[number] = self._sheet.bottom
        self._sheet.set(number, State("has not run yet"))

    def run(self, number: int) -> None:
        if self._running is not None and self._running != number:
            self._sheet.set(self._running, _READY)
        self._running = None if number == CLOCK else number
        if number != CLOCK:
            self._meet(number, State("not yet seen"))
            self._end_wait(number, self._sheet.top)
            self._sheet.set(number, _RUNNING)

    def park(self, event: Event) -> None:
        until = event.time + event.value if event.value >= 0 else None
        words = waits.waiting(event.detail, event.awaited, self._sheet.names)
        words = words.replace("send", f"send {value_of(event)}", 1) if event.element else words
        words += f" until {text.duration(until)}" if until is not None else ""
        self._waits[event.goroutine] = _Wait(self._sheet.dot, words, event.detail == "sleep", until)
        self._sheet.set(event.goroutine, State(words, "blocked"))
        self._running = None

    def wake(self, number: int, at: float) -> None:
        if self._meet(number, State("waits", "blocked")):
            self._waits[number] = _Wait(0, "waits")
        self._end_wait(number, at)
        self._sheet.set(number, _READY)

    def clock_moved(self, time: int) -> None:
        self.run(CLOCK)
        for number, wait in list(self._waits.items()):
            if wait.until is not None and wait.until <= time:
                self.wake(number, self._sheet.dot)

    def end(self, number: int) -> None:
        self._sheet.bars.append(Bar("alive", number, self._born.pop(number), self._sheet.dot))
        self._sheet.set(number, State("has ended", "ended"))
        self._running = None

    def finish(self, end: float) -> None:
        """The failure knows how each stands at the end, even one that the journal never shows."""
        sheet = self._sheet
        for g in self._failure.goroutines:
            if g.state in ("running", "runnable"):
                self._meet(g.number, _READY)
                if g.state == "running" or g.number in self._waits:
                    self._end_wait(g.number, sheet.top)
                    sheet.set(g.number, _RUNNING if g.state == "running" else _READY)
                continue
            words = waits.waiting(g.state, g.waits_for, sheet.names)
            self._meet(g.number, State(words, "blocked"))
            wait = self._waits.setdefault(g.number, _Wait(0, words, g.state == "sleep"))
            if self._failure.kind in waits.STUCK and wait.until is None:
                sheet.bars.append(Bar("stuck", g.number, wait.start, end, wait.words))
                sheet.set(g.number, State(self._waits.pop(g.number).words, "stuck"))
        for number in list(self._waits):
            self._end_wait(number, end)
        sheet.bars += [Bar("alive", number, born, end) for number, born in self._born.items()]

    def _end_wait(self, number: int, end: float) -> None:
        if wait := self._waits.pop(number, None):
            bar = Bar("asleep" if wait.asleep else "blocked", number, wait.start, end, wait.words)
            self._sheet.bars.append(bar)
