"""Who holds which lock, and from when to when."""

from dataclasses import dataclass
from itertools import count

from chanlab.model.codes import EventKind
from chanlab.model.result import Event, Failure, Object
from chanlab.report import text
from chanlab.report.actions import Action, Remark
from chanlab.report.picture.layout import Layout
from chanlab.report.picture.model import Bar, Status


@dataclass(frozen=True)
class _Hold:
    lock: Object
    goroutine: int
    shared: bool
    start: float
    depth: int


class Locks:
    def __init__(self, layout: Layout, failure: Failure) -> None:
        self._layout = layout
        self._failure = failure
        self._held: list[_Hold] = []
        self.colours: dict[Object, int] = {}
        for hold in _held_at_first(failure):
            self._take(*hold, start=0)

    def follow(self, event: Event, lock: Object, action: Action) -> None:
        name = self._layout.names[lock]
        if event.kind == EventKind.UNLOCKED:
            # As in the journal: any goroutine may unlock, but its own hold is the first to end.
            holds = [hold for hold in self._held if hold.lock is lock]
            for hold in sorted(holds, key=lambda hold: hold.goroutine != event.goroutine)[:1]:
                self._end(hold, self._layout.dot)
            self._show(lock)
            deferred = Remark.DEFERRED in action.notes
            action.notes = [note for note in action.notes if note != Remark.DEFERRED]
            action.note(f"releases {name}" + (", as deferred" if deferred else ""))
        else:
            self._take(lock, event.goroutine, event.kind == EventKind.RLOCKED, self._layout.dot)
            action.note(
                f"takes {name}" + (" for reading" if event.kind == EventKind.RLOCKED else "")
            )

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
        label = self._layout.names[hold.lock] + (" (read)" if hold.shared else "")
        colour = self.colours[hold.lock]
        self._layout.bars.append(
            Bar("held", hold.goroutine, hold.start, end, label, hold.depth, colour)
        )

    def _show(self, lock: Object) -> None:
        holds = [hold for hold in self._held if hold.lock is lock]
        holders = ", ".join(text.tag(self._failure, hold.goroutine) for hold in holds)
        how = "held for reading" if any(hold.shared for hold in holds) else "held"
        self._layout.set(lock, Status(f"{how} by {holders}" if holds else "free"))


def _held_at_first(failure: Failure) -> list[tuple[Object, int, bool]]:
    """If the journal's beginning is lost, what was held there is found by undoing the rest."""
    if failure.events and not failure.events_lost:
        return []
    held = [(hold.lock, hold.goroutine, hold.shared) for hold in failure.holds]
    for event in reversed(failure.events):
        if event.kind == EventKind.UNLOCKED and event.object:
            held.append((event.object, event.goroutine, False))
        elif event.kind in (EventKind.LOCKED, EventKind.RLOCKED):
            holds = [hold for hold in held if hold[0] is event.object]
            for hold in sorted(holds, key=lambda hold: hold[1] != event.goroutine)[:1]:
                held.remove(hold)
    return held
