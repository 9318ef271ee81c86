"""Who waits for what, who holds it, and the cycle if there is one."""

import re
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from chanlab.model.result import Failure, Goroutine, Hold, Object, Stack, blame
from chanlab.report import text
from chanlab.report.text import Line, Names

STUCK = ("deadlock", "goroutine")  # kinds of failure
SHOWN = 6
_VERBS = {
    "chan send": "waits to send on {}",
    "chan receive": "waits to receive from {}",
    "chan send (nil chan)": "sends on a nil channel, which blocks for ever (no chan_make?)",
    "chan receive (nil chan)": "receives from a nil channel, which blocks for ever (no chan_make?)",
    "select": "waits in a select on {}",
    "select (no cases)": "waits in a select with no cases",
    "sleep": "sleeps",
    "sync.Mutex.Lock": "waits to lock {}",
    "sync.RWMutex.Lock": "waits to lock {} for writing",
    "sync.RWMutex.RLock": "waits to lock {} for reading",
    "sync.Cond.Wait": "waits for a signal on {}",
    "sync.WaitGroup.Wait": "waits for {} to reach zero",
    "sync.Once.Do": "waits for the first call of {} to return",
    "join": "waits for another goroutine to end",
    "semacquire": "waits at {}",
    "barrier": "waits for the others at {}",
    "held by the test": "is being held up by the test",
    "wait_blocked": "waits for the others to block",
}


def _holds(failure: Failure, waiter: Goroutine) -> list[Hold]:
    return [hold for hold in failure.holds if hold.lock in waiter.waits_for]


def _writers_ahead(failure: Failure, reader: Goroutine) -> list[int]:
    if reader.state != "sync.RWMutex.RLock" or not all(h.shared for h in _holds(failure, reader)):
        return []
    writers = (g for g in failure.goroutines if g.state == "sync.RWMutex.Lock")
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
            holder = "this same goroutine"
        gone = "" if hold.goroutine in alive else ", and it has ended without unlocking"
        how = "held for reading" if hold.shared else "held"
        reasons.append(f"{how} by {holder} since {text.where(blame(hold.stack))}{gone}")
    complete = bool(failure.events) and not failure.events_lost
    if waiter.state == "sync.Mutex.Lock" and waiter.waits_for and not reasons and complete:
        reasons.append("nobody has locked it: it is a copy of a Mutex that was locked")
    if waiter.state == "sync.WaitGroup.Wait" and waiter.waits_for:
        reasons += _waitgroup_state(failure, waiter.waits_for[0])
    return [*reasons, *_nil_cases(waiter), *_started_by(failure, waiter)]


def _nil_cases(waiter: Goroutine) -> list[str]:
    """The journal has only the channels that a select waits on. Its line may have more cases."""
    line = text.statement(waiter.stack[0].text) if waiter.stack else ""
    if waiter.state != "select" or not waiter.waits_for or line.count("chan_select(") != 1:
        return []
    nil = len(re.findall(r"\bon_(?:send|recv|recv_ok)\(", line)) - len(waiter.waits_for)
    verb = "is" if nil == 1 else "are"
    return [f"{text.count(nil, 'case')} {verb} switched off by a nil channel"] if nil > 0 else []


def _started_by(failure: Failure, waiter: Goroutine) -> list[str]:
    """One that waits in provided code, as an idle actor does, has no line of the learner's."""
    if not text.is_provided(text.caller(waiter.stack)):
        return []
    starts = (e.stack for e in failure.events if e.kind == "go" and e.other == waiter.number)
    return [f"started at {text.where(p)}: {text.code(p)}" for p in map(text.caller, starts)]


def _waitgroup_state(failure: Failure, group: Object) -> list[str]:
    counts = [e.value for e in failure.events if e.kind == "count" and e.object is group]
    added = {e.object for e in failure.events if e.kind == "add"}
    strays = [e for e in failure.events if e.kind == "done" and e.object not in added]
    reasons = [f"its counter is still {counts[-1]}"] if counts else []
    if strays and not failure.events_lost:
        place = text.where(blame(strays[0].stack))
        reasons.append(f"the wg_done at {place} is on a copy of a WaitGroup: pass a pointer")
    return reasons


def waiting(state: str, objects: tuple[Object, ...], names: Names) -> str:
    """What a goroutine in that state does, such as "waits to lock mu"."""
    listed = ", ".join(names[one] for one in objects) or "it"
    return _VERBS.get(state, "is still running").format(listed)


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
    verb = waiting(waiter.state, waiter.waits_for, names)
    if waiter.state == "select" and not waiter.waits_for and failure.events:
        verb = _VERBS["select"].format("nil channels only, which blocks for ever")
    others = len(group) - 1
    more = f", as {'does' if others == 1 else 'do'} {text.count(others, 'other')}" if others else ""
    return f"{text.goroutine(failure, waiter.number)} {verb}{more}"


def cycle_words(ring: list[int]) -> str:
    chain = " waits for ".join(f"goroutine {number}" for number in ring[:2])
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
        lines.append(Line(f"  ...and {text.count(rest, 'more goroutine')}", "quiet"))
    return lines


def describe(failure: Failure) -> list[Line]:
    lines = describe_groups(failure, groups(failure))
    if len(ring := cycle(failure)) > 1:
        lines.append(Line(f"  {cycle_words(ring)}", "problem", prose=True))
    return lines


def left_waiting(failure: Failure) -> list[Line]:
    """If the failure is the end of something that is still waited on, those who wait."""
    if failure.kind != "misuse" or not failure.message.endswith("still waits on"):
        return []
    ended = [event.object for event in failure.events[-1:]]
    left = tuple(g for g in failure.goroutines if any(one in ended for one in g.waits_for))
    return describe_groups(failure, groups(replace(failure, goroutines=left)))
