"""One name for each channel and lock, used all over the page."""

import re

from chanlab.model.result import Event, Failure, Object
from chanlab.report.text import Names

_NAMED_BY = ("locked", "rlocked", "unlocked", "count", "park")  # kinds of event
_CALLS = {
    "send": "chan_send",
    "receive": "chan_recv",
    "close": "chan_close",
    "lock": "lock",
    "rlock": "lock",
    "add": "wg_add",
    "done": "wg_done",
    "wait": "wait",
    "park": "on_(?:send|recv|recv_ok)",
}


def _as_written(event: Event) -> dict[Object, str]:
    """What the event's line calls its objects, if there is no doubt which is which."""
    if event.kind not in _CALLS or not event.stack or not event.object:
        return {}
    written = re.findall(rf"{_CALLS[event.kind]}\(&?([^,()]*)([,()])", event.stack[0].text)
    objects = event.awaited if event.kind == "park" else (event.object,)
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
