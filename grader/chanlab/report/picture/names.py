"""One name for each channel and lock, used all over the page."""

import re

from chanlab.model.codes import EventKind
from chanlab.model.result import Event, Failure, Object
from chanlab.report.text import Names

_NAMED_BY = (
    EventKind.LOCKED,
    EventKind.RLOCKED,
    EventKind.UNLOCKED,
    EventKind.COUNT,
    EventKind.PARK,
)  # kinds of event
_CALLS = {
    EventKind.SEND: "chan_send",
    EventKind.RECV: "chan_recv",
    EventKind.CLOSE: "chan_close",
    EventKind.LOCK: "lock",
    EventKind.RLOCK: "lock",
    EventKind.ADD: "wg_add",
    EventKind.DONE: "wg_done",
    EventKind.WAIT: "wait",
    EventKind.PARK: "on_(?:send|recv|recv_ok)",
}


def _as_written(event: Event) -> dict[Object, str]:
    """What the event's line calls its objects, if there is no doubt which is which."""
    if event.kind not in _CALLS or not event.stack or not event.object:
        return {}
    written = re.findall(rf"{_CALLS[event.kind]}\(&?([^,()]*)([,()])", event.stack[0].text)
    objects = event.awaited if event.kind == EventKind.PARK else (event.object,)
    if len(written) != len(objects):
        return {}
    pairs = zip(objects, written, strict=True)
    return {one: name for one, (name, end) in pairs if name and end != "("}


def names_in(failure: Failure) -> Names:
    events = failure.events
    objects = [e.object for e in events if e.object and (e.object.made_at or e.kind in _NAMED_BY)]
    objects += [one for event in events for one in event.awaited]
    objects += [one for g in failure.goroutines for one in g.waits_for]
    objects += [hold.lock for hold in failure.holds]
    called: dict[Object, str] = {}
    for event in sorted(events, key=lambda event: bool(event.stack and event.stack[0].own)):
        called.update(_as_written(event))  # so the learner's own words win
    return Names(objects, called)
