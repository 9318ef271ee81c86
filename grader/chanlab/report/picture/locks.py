"""Who holds which lock, and from when to when."""

from dataclasses import dataclass
from itertools import count

from chanlab.model.result import Event, Failure, Object
from chanlab.report.actions import DEFERRED, Beat
from chanlab.report.picture.layout import Sheet
from chanlab.report.picture.model import Bar, State


@dataclass(frozen=True)
class _Hold:
    lock: Object
    goroutine: int
    shared: bool
    start: float
    depth: int


class Locks:
    def __init__(self, sheet: Sheet, failure: Failure) -> None:
        self._sheet = sheet
        self._held: list[_Hold] = []
        self.colours: dict[Object, int] = {}
        for hold in _held_at_first(failure):
            self._take(*hold, start=0)

    def follow(self, event: Event, lock: Object, beat: Beat) -> None:
        name = self._sheet.names[lock]
        if event.kind == "unlocked":
            # As in the journal: any goroutine may unlock, but its own hold is the first to end.
            holds = [hold for hold in self._held if hold.lock is lock]
            for hold in sorted(holds, key=lambda hold: hold.goroutine != event.goroutine)[:1]:
                self._end(hold, self._sheet.dot)
            self._show(lock)
            deferred = DEFERRED in beat.notes
            beat.notes = [note for note in beat.notes if note != DEFERRED]
            beat.note(f"releases {name}" + (", as deferred" if deferred else ""))
        else:
            self._take(lock, event.goroutine, event.kind == "rlocked", self._sheet.dot)
            beat.note(f"takes {name}" + (" for reading" if event.kind == "rlocked" else ""))

    def finish(self, end: float) -> None:
        for hold in list(self._held):
            self._end(hold, end)

    def _take(self, lock: Object, goroutine: int, shared: bool, start: float) -> None:
        taken = {hold.depth for hold in self._held if hold.goroutine == goroutine}
        depth = next(depth for depth in count() if depth not in taken)
        self._held.append(_Hold(lock, goroutine, shared, start, depth))
        self.colours.setdefault(lock, len(self.colours))
        self._show(lock)

    def _end(self, hold: _Hold, end: float) -> None:
        self._held.remove(hold)
        label = self._sheet.names[hold.lock] + (" (read)" if hold.shared else "")
        colour = self.colours[hold.lock]
        self._sheet.bars.append(
            Bar("held", hold.goroutine, hold.start, end, label, hold.depth, colour)
        )

    def _show(self, lock: Object) -> None:
        holds = [hold for hold in self._held if hold.lock is lock]
        holders = ", ".join(f"g{hold.goroutine}" for hold in holds)
        how = "held for reading" if any(hold.shared for hold in holds) else "held"
        self._sheet.set(lock, State(f"{how} by {holders}" if holds else "free"))


def _held_at_first(failure: Failure) -> list[tuple[Object, int, bool]]:
    """If the journal's beginning is lost, what was held there is found by undoing the rest."""
    if failure.events and not failure.events_lost:
        return []
    held = [(hold.lock, hold.goroutine, hold.shared) for hold in failure.holds]
    for event in reversed(failure.events):
        if event.kind == "unlocked" and event.object:
            held.append((event.object, event.goroutine, False))
        elif event.kind in ("locked", "rlocked"):
            holds = [hold for hold in held if hold[0] is event.object]
            for hold in sorted(holds, key=lambda hold: hold[1] != event.goroutine)[:1]:
                held.remove(hold)
    return held
