"""A schedule that never ends has no story to tell, only the lines that it keeps coming back to."""

from collections import Counter

from chanlab.model.codes import Kind
from chanlab.model.result import Event, Failure
from chanlab.report import actions, story, text, waits
from chanlab.report.actions import Derived
from chanlab.report.text import Line

_SHOWN = 6  # lines


def is_looping(failure: Failure) -> bool:
    """Whether it ran out of steps, or one goroutine has had the journal all to itself."""
    alone = len({event.goroutine for event in failure.events}) == 1
    return failure.kind == Kind.ENDLESS or (alone and failure.events_lost > 0)


def _latest(failure: Failure) -> tuple[Event, ...]:
    """The later half of the journal, which leaves out how the loop began."""
    return failure.events[len(failure.events) // 2 :]


def _repeated(failure: Failure) -> list[actions.Action]:
    """The lines that are run most, in the order in which they come."""
    told = [
        actions.begin(e) for e in _latest(failure) if e.goroutine and e.kind not in actions.OUTCOMES
    ]
    counts = Counter(
        (action.goroutine, action.place, action.source) for action in told if action.source
    )
    most = {line for line, count in counts.most_common(_SHOWN) if count > 1}
    return [
        actions.Action(goroutine, place, source, Derived.REPEATED, time=0)
        for goroutine, place, source in counts
        if (goroutine, place, source) in most
    ]


def describe(failure: Failure) -> list[Line]:
    repeated = _repeated(failure)
    if not repeated:
        return []
    lines = [Line(), Line("What it does over and over:", "heading")]
    lines += story.render(failure, repeated)
    if failure.time > failure.events[0].time:
        lines.append(Line(f"Time passes as it does so: it is now {text.duration(failure.time)}."))
    busy = {event.goroutine for event in _latest(failure)}
    idle = [
        group
        for group in waits.groups(failure)
        if busy.isdisjoint(g.number for g in group) and any(p.own for p in group[0].stack)
    ]
    if idle:
        lines += [Line("All the while:", "heading"), *waits.describe_groups(failure, idle)]
    return lines
