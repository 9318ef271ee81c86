"""Who waits for what, who holds it, and the cycle if there is one."""

import re
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from chanlab.model.codes import Code, EventKind, Kind, State
from chanlab.model.result import Failure, Goroutine, Hold, Object, Stack, blame
from chanlab.report import text
from chanlab.report.text import Line, Names

STUCK = (Kind.DEADLOCK, Kind.GOROUTINE)
SHOWN = 6
_VERBS = {
    State.SEND: "waits to send{value} on {objects}",
    State.RECV: "waits to receive from {objects}",
    State.SEND_NIL: "sends on a nil channel, which blocks for ever (no chan_make?)",
    State.RECV_NIL: "receives from a nil channel, which blocks for ever (no chan_make?)",
    State.SELECT: "waits in a select on {objects}",
    State.NO_CASES: "waits in a select with no cases",
    State.SLEEP: "sleeps",
    State.MUTEX: "waits to lock {objects}",
    State.WRITER: "waits to lock {objects} for writing",
    State.READER: "waits to lock {objects} for reading",
    State.COND: "waits for a signal on {objects}",
    State.GROUP: "waits for {objects} to reach zero",
    State.ONCE: "waits for the first call of {objects} to return",
    State.JOIN: "waits for another {noun} to end",
    State.SEMAPHORE: "waits at {objects}",
    State.BARRIER: "waits for the others at {objects}",
    State.GATE: "is being held up by the test",
    State.OTHERS: "waits for the others to block",
}


def _holds(failure: Failure, waiter: Goroutine) -> list[Hold]:
    return [hold for hold in failure.holds if hold.lock in waiter.waits_for]


def _writers_ahead(failure: Failure, reader: Goroutine) -> list[int]:
    if reader.state != State.READER or not all(h.shared for h in _holds(failure, reader)):
        return []
    writers = (g for g in failure.goroutines if g.state == State.WRITER)
    return [g.number for g in writers if g.waits_for == reader.waits_for]


def blockers(failure: Failure, waiter: Goroutine) -> list[int]:
    """The goroutines that keep a lock from it."""
    return _writers_ahead(failure, waiter) or [hold.goroutine for hold in _holds(failure, waiter)]


def cycle(failure: Failure) -> list[int]:
    """Goroutines that each wait for the next, the last for the first; or none."""
    waits_for = {g.number: blockers(failure, g) for g in failure.goroutines}
    try:
        TopologicalSorter(waits_for).prepare()
    except CycleError as error:
        found: list[int] = error.args[1][:0:-1]
        first = found.index(min(found))
        return found[first:] + found[:first]
    return []


def why_stuck(failure: Failure, waiter: Goroutine) -> list[str]:
    alive = {g.number for g in failure.goroutines}
    reasons = [
        f"new readers queue behind {text.goroutine(failure, number)}, which waits to write"
        for number in _writers_ahead(failure, waiter)[:1]
    ]
    for hold in _holds(failure, waiter)[:3]:
        holder = text.goroutine(failure, hold.goroutine)
        if hold.goroutine == waiter.number:
            holder = f"this same {text.noun(failure)}"
        gone = "" if hold.goroutine in alive else ", and it has ended without unlocking"
        how = "held for reading" if hold.shared else "held"
        reasons.append(f"{how} by {holder} since {text.where(blame(hold.stack))}{gone}")
    complete = bool(failure.events) and not failure.events_lost
    if waiter.state == State.MUTEX and waiter.waits_for and not reasons and complete:
        mutex = "mutex" if failure.has_threads else "Mutex"
        reasons.append(f"nobody has locked it: it is a copy of a {mutex} that was locked")
    if waiter.state == State.GROUP and waiter.waits_for:
        reasons += _waitgroup_state(failure, waiter.waits_for[0])
    return [*reasons, *_nil_cases(waiter), *_started_by(failure, waiter)]


def _nil_cases(waiter: Goroutine) -> list[str]:
    """The journal has only the channels that a select waits on. Its line may have more cases."""
    line = text.statement(waiter.stack[0].text) if waiter.stack else ""
    if waiter.state != State.SELECT or not waiter.waits_for or line.count("chan_select(") != 1:
        return []
    nil = len(re.findall(r"\bon_(?:send|recv|recv_ok)\(", line)) - len(waiter.waits_for)
    verb = "is" if nil == 1 else "are"
    return [f"{text.count(nil, 'case')} {verb} switched off by a nil channel"] if nil > 0 else []


def _started_by(failure: Failure, waiter: Goroutine) -> list[str]:
    """One that waits in provided code, as an idle actor does, has no line of the learner's."""
    if not text.is_provided(text.caller(waiter.stack)):
        return []
    starts = (
        e.stack for e in failure.events if e.kind == EventKind.GO and e.other == waiter.number
    )
    return [f"started at {text.where(p)}: {text.code(p)}" for p in map(text.caller, starts)]


def _waitgroup_state(failure: Failure, group: Object) -> list[str]:
    counts = [e.value for e in failure.events if e.kind == EventKind.COUNT and e.object is group]
    added = {e.object for e in failure.events if e.kind == EventKind.ADD}
    strays = [e for e in failure.events if e.kind == EventKind.DONE and e.object not in added]
    reasons = [f"its counter is still {counts[-1]}"] if counts else []
    if strays and not failure.events_lost:
        place = text.where(blame(strays[0].stack))
        reasons.append(f"the wg_done at {place} is on a copy of a WaitGroup: pass a pointer")
    return reasons


def waiting(
    failure: Failure, state: State, objects: tuple[Object, ...], names: Names, value: str = ""
) -> str:
    """What a goroutine in that state does, such as "waits to lock mu". `value` is one that it
    waits to send."""
    listed = ", ".join(names[one] for one in objects) or "it"
    return _VERBS.get(state, "is still running").format(
        objects=listed, noun=text.noun(failure), value=value and f" {value}"
    )


def groups(failure: Failure) -> list[list[Goroutine]]:
    """Goroutines that wait alike, the most telling group first, and in each the one to name."""
    alike: dict[tuple[str, Stack, tuple[Object, ...]], list[Goroutine]] = {}
    for g in failure.goroutines:
        locks = tuple(one for one in g.waits_for if not one.made_at)
        alike.setdefault((g.state, g.stack, locks), []).append(g)
    ring = cycle(failure)
    found = [sorted(group, key=lambda g: g.number not in ring) for group in alike.values()]
    return sorted(
        found, key=lambda g: (g[0].number not in ring, not any(p.own for p in g[0].stack))
    )


def group_words(failure: Failure, group: list[Goroutine], names: Names) -> str:
    waiter = group[0]
    verb = waiting(failure, waiter.state, waiter.waits_for, names)
    if waiter.state == State.SELECT and not waiter.waits_for and failure.events:
        verb = _VERBS[State.SELECT].format(objects="nil channels only, which blocks for ever")
    others = len(group) - 1
    more = f", as {'does' if others == 1 else 'do'} {text.count(others, 'other')}" if others else ""
    return f"{text.goroutine(failure, waiter.number)} {verb}{more}"


def cycle_words(failure: Failure, ring: list[int]) -> str:
    chain = " waits for ".join(f"{text.noun(failure)} {number}" for number in ring[:2])
    chain += "".join(f", which waits for {number}" for number in [*ring[2:], ring[0]])
    return f"The cycle: {chain}."


def describe_groups(failure: Failure, found: list[list[Goroutine]]) -> list[Line]:
    names = Names([one for group in found for one in group[0].waits_for])
    lines = []
    for group in found[:SHOWN]:
        lines.append(Line(f"  {group_words(failure, group, names)}"))
        if place := text.caller(group[0].stack):
            lines.append(Line(f"      {text.where(place)}: {text.code(place)}", "quiet"))
        lines += [Line(f"      {reason}") for reason in why_stuck(failure, group[0])]
    if len(found) > SHOWN:
        rest = sum(len(group) for group in found[SHOWN:])
        lines.append(Line(f"  ...and {text.count(rest, f'more {text.noun(failure)}')}", "quiet"))
    return lines


def describe(failure: Failure) -> list[Line]:
    lines = describe_groups(failure, groups(failure))
    if len(ring := cycle(failure)) > 1:
        lines.append(Line(f"  {cycle_words(failure, ring)}", "problem", prose=True))
    return lines


def left_waiting(failure: Failure) -> list[Line]:
    """If the failure is the end of something that is still waited on, those who wait."""
    if failure.code is not Code.RELEASED_UNDER_WAITER:
        return []
    ended = [event.object for event in failure.events[-1:]]
    left = tuple(g for g in failure.goroutines if any(one in ended for one in g.waits_for))
    return describe_groups(failure, groups(replace(failure, goroutines=left)))
