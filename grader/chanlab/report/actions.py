"""From the journal's events to actions: one for each thing that a reader would say was done.

The journal has several events for one statement. They are gathered into an action, a locked section
that nobody interrupts becomes one action, and repeats are counted.
"""

import re
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import zip_longest
from pathlib import PurePath

from chanlab.model.codes import NOTES, EventKind, Kind, State
from chanlab.model.result import Event, Failure, Object, Place
from chanlab.report import text

_LONGEST_LOOP = 4  # actions
_LONGEST_SECTION = 6  # lines of source between a lock and its unlock

# How much an action matters.
ROUTINE, NORMAL, NOTABLE, ESSENTIAL = range(4)
_ROUTINE_KINDS = {
    EventKind.GO,
    EventKind.ADD,
    EventKind.DONE,
    EventKind.RETAIN,
    EventKind.RELEASE,
    EventKind.NOW,
    EventKind.CALL,
    EventKind.EXIT,
    EventKind.MOCK,
    EventKind.LEN,
}
OUTCOMES = NOTES | {EventKind.END, EventKind.WAKE, EventKind.PARK}
_BRANCH = re.compile(r"\b(if|for|while|switch|goto)\b|^}")
_NOT_WORK = re.compile(r"^(#|$)|defer")
_LOCKS = (EventKind.LOCK, EventKind.RLOCK)
_WRITES = {EventKind.WRITE, EventKind.STORE, EventKind.WRITE_ACCESS}
_ACCESSES = {EventKind.READ, EventKind.WRITE, EventKind.LOAD, EventKind.STORE}


class Remark(StrEnum):
    """The notes on an action that later passes look for."""

    DEFERRED = "unlocks, as deferred"
    BLOCKS = "blocks"
    BLOCKS_FOR_EVER = "blocks for ever"
    INTERRUPTED = "then is interrupted"
    ENDS = "then ends"
    FAILS = "FAILS here"


class Derived(StrEnum):
    """The kinds of action that stand for no single event."""

    SECTION = "section"  # from a lock to its unlock
    REPEATED = "repeated"
    FAILURE = "failure"
    CLOCK = "clock"
    VERDICT = "verdict"


@dataclass
class Action:
    goroutine: int
    place: Place | None
    source: str
    kind: EventKind | Derived
    time: int
    object: Object | None = None
    weight: int = NORMAL
    notes: list[str] = field(default_factory=list)
    woken: list[int] = field(default_factory=list)
    started: list[int] = field(default_factory=list)
    times: int = 1
    last_line: int = 0
    parked: bool = False
    direct: bool = True  # done by that line itself, and not by a function that it calls

    @property
    def is_plain_locking(self) -> bool:
        """A lock or unlock at which nothing else happened."""
        return (
            self.kind in (*_LOCKS, EventKind.UNLOCK)
            and not self.woken
            and self.notes in ([], [Remark.DEFERRED])
        )

    def note(self, words: str, weight: int = ROUTINE) -> None:
        self.notes.append(words)
        self.weight = max(self.weight, weight)


def begin(event: Event) -> Action:
    place = text.caller(event.stack)
    weight = ROUTINE if event.kind in _ROUTINE_KINDS else NORMAL
    source = text.statement(place.text) if place else ""
    action = Action(event.goroutine, place, source, event.kind, event.time, event.object, weight)
    action.direct = not event.stack or place == event.stack[0]
    verb = "writes" if event.kind in _WRITES else "reads"
    name = event.object.name if event.object else ""
    if event.kind == EventKind.GO:
        action.started.append(event.other)
    elif event.kind == EventKind.CHOOSE:
        is_time = event.value >= 10**6 - 1  # no test chooses so large a count
        value = text.duration(event.value) if is_time else str(event.value)
        action.note(f"chooses {value}", NOTABLE)
    elif event.kind == EventKind.STALL:
        action.note(f"is held up here for {text.duration(event.value)}", ESSENTIAL)
    elif event.kind == EventKind.FIRE and event.object:
        action.place = event.object.made_at
        action.source = text.code(action.place)
        action.note("fires", NOTABLE)
    elif event.kind == EventKind.UNLOCK and action.direct and source.startswith(("}", "return")):
        action.note(Remark.DEFERRED)
    elif event.racing:
        on_channel = event.object and event.object.made_at
        action.note("RACE" if on_channel else f"RACE: {verb} {name or 'it'}", ESSENTIAL)
    elif event.kind in _ACCESSES and event.has_value and abs(event.value) < 2**31:
        action.note(f"{verb} {event.value}" if not name else f"{verb} {name} = {event.value}")
    return action


def ending(failure: Failure, event: Event) -> Action:
    words = "(main returns)" if text.function_of(failure, 1) == "main" else "(the test ends)"
    return Action(1, None, words, event.kind, event.time, weight=ESSENTIAL)


def _store_words(event: Event) -> str:
    """The store that a note of weak memory speaks of."""
    if not event.other:
        return "the initial value"
    value = f" of {event.value}" if abs(event.value) < 2**31 else ""
    places = [f" at {PurePath(place.file).name}:{place.line}" for place in event.stack[:1]]
    return f"the store{value}{''.join(places)}"


_WEAK_MEMORY = {
    EventKind.SAW_STORE: "sees {}",
    EventKind.MISSED_STORE: "misses {}",
    EventKind.OVERWRITTEN: "takes effect before {}",
}


def add_outcome(action: Action, event: Event) -> None:
    if event.kind == EventKind.WAKE:
        action.woken.append(event.other)
    elif event.kind == EventKind.PARK:
        action.parked = True
        if event.reason == State.SLEEP:
            action.note(f"sleeps {text.duration(event.value)}")
        else:
            action.note("waits" if event.reason in (State.OTHERS, State.JOIN) else Remark.BLOCKS)
        if event.reason in (State.OTHERS, State.JOIN, State.GROUP):
            action.weight = ROUTINE
    elif event.kind == EventKind.DRAINED:
        name = event.object.name if event.object and action.kind == EventKind.SELECT else ""
        action.note(f"{name or 'it'} is closed")
    elif event.kind == EventKind.REFUSED:
        action.note("nothing is ready" if action.kind == EventKind.SELECT else "it is taken")
    elif event.kind == EventKind.SEVERAL_READY:
        action.note(f"{event.value} cases are ready")
    elif event.kind == EventKind.SPURIOUS:
        action.note("wakes with no signal, as POSIX allows", ESSENTIAL)
    elif event.kind == EventKind.WEAK_FAILURE:
        action.notes = []
        action.note("fails though the value is as expected, as a weak one may", ESSENTIAL)
    elif event.kind in _WEAK_MEMORY:
        action.note(_WEAK_MEMORY[event.kind].format(_store_words(event)), ESSENTIAL)
    elif event.kind == EventKind.TIMED_OUT:
        action.note("times out", NOTABLE)
    elif (
        event.kind == EventKind.COUNT
        and action.kind == EventKind.SIGNAL
        and event.value == 0
        and action.direct
    ):
        action.note("nobody is waiting", NOTABLE)
    elif (
        event.kind in (EventKind.SENT, EventKind.RECEIVED)
        and action.kind == EventKind.SELECT
        and event.object
    ):
        verb = "sends on" if event.kind == EventKind.SENT else "receives from"
        action.note(f"{verb} {event.object.name or 'a ' + event.object.kind}")


def contended_in(events: tuple[Event, ...]) -> set[Object | None]:
    """Variables that one goroutine writes and another uses."""
    users: dict[Object | None, set[int]] = {}
    for event in events:
        users.setdefault(event.object, set()).add(event.goroutine)
    written = {event.object for event in events if event.kind == EventKind.WRITE}
    return {one for one in written if len(users[one]) > 1}


def is_told(event: Event, contended: set[Object | None]) -> bool:
    if event.kind in (EventKind.READ, EventKind.WRITE):
        return event.object in contended
    return event.racing or event.kind not in (EventKind.READ_ACCESS, EventKind.WRITE_ACCESS)


def _resumes(action: Action, event: Event) -> bool:
    """Whether a wait ended in a way that its first line does not tell."""
    selected = action.kind == EventKind.SELECT and event.kind in (
        EventKind.SENT,
        EventKind.RECEIVED,
    )
    return action.parked and (selected or event.kind in (EventKind.DRAINED, EventKind.TIMED_OUT))


def with_stalls_joined(events: tuple[Event, ...]) -> list[Event]:
    """A goroutine that does nothing between two stalls has been held up once."""
    joined: list[Event] = []
    held: dict[int, int] = {}  # by goroutine: the index of its stall
    for event in events:
        if event.kind != EventKind.STALL:
            held.pop(event.goroutine, None)
        elif (index := held.setdefault(event.goroutine, len(joined))) < len(joined):
            joined[index] = replace(joined[index], value=joined[index].value + event.value)
            continue
        joined.append(event)
    return joined


def _gather(failure: Failure) -> list[Action]:
    actions: list[Action] = []
    latest: dict[int, Action] = {}  # by goroutine
    contended = contended_in(failure.events)
    events = with_stalls_joined(failure.events)
    for event, following in zip_longest(events, events[1:]):
        action = latest.get(event.goroutine)
        if event.kind == EventKind.STALL:  # what comes of its last operation still belongs to that
            actions.append(begin(event))
            continue
        if event.kind == EventKind.MAIN_RETURNED:
            if failure.kind in (Kind.GOROUTINE, Kind.TIMER):
                actions.append(ending(failure, event))
        elif event.kind in OUTCOMES:
            if action and _resumes(action, event):
                action = Action(
                    action.goroutine, action.place, action.source, action.kind, event.time
                )
                actions.append(action)
            if action:
                add_outcome(action, event)
        elif is_told(event, contended):
            action = begin(event)
            actions.append(action)
        if not action:
            continue
        latest[event.goroutine] = action
        switches = following and following.goroutine != event.goroutine
        if switches and event.goroutine and event.kind not in (EventKind.PARK, EventKind.END):
            interrupt(action)
    return _without_bookkeeping([action for action in actions if action.source])


def _without_bookkeeping(actions: list[Action]) -> list[Action]:
    """Drops the uneventful among a test's notes, its looks at the clock and the steps of provided
    code. One stays if it is the only sign that a goroutine is running a line of the learner's."""
    kept: list[Action] = []
    parked_at: dict[int, Place | None] = {}  # by goroutine
    for action in actions:
        own = bool(action.place and action.place.own)
        quiet = action.kind == EventKind.MOCK or (
            action.kind == EventKind.NOW and not (own and action.direct)
        )
        comes_back = own and (not kept or kept[-1].goroutine != action.goroutine)
        comes_back = comes_back and parked_at.get(action.goroutine) != action.place
        quiet = quiet or text.is_provided(action.place)
        if (
            not quiet
            or action.notes not in ([], [Remark.DEFERRED])
            or action.woken
            or action.started
            or comes_back
        ):
            kept.append(action)
            parked_at[action.goroutine] = action.place if action.parked else None
    return kept


def interrupt(action: Action) -> None:
    if not action.parked and Remark.INTERRUPTED not in action.notes:
        own = action.place and action.place.own
        action.note(Remark.INTERRUPTED, ESSENTIAL if own else NOTABLE)


def _section(failure: Failure, lock: Action, unlock: Action) -> str | None:
    """The source between a lock and its unlock, if the two can be told as one action."""
    if not (lock.kind in _LOCKS and unlock.kind == EventKind.UNLOCK and not lock.notes):
        return None
    start, end = lock.place, unlock.place
    same = lock.goroutine == unlock.goroutine and lock.object is unlock.object
    same = same and lock.direct and unlock.direct
    if not (same and start and end and start.function == end.function):
        return None
    if not 0 <= end.line - start.line <= _LONGEST_SECTION:
        return None
    inside = failure.sources[start.file][start.line : end.line - 1]
    work = [line for line in map(text.statement, inside) if not _NOT_WORK.search(line)]
    # The journal does not say which branches were taken, so only straight code is quoted.
    if not work or any(_BRANCH.search(line) for line in work):
        return f"{lock.source} ... {unlock.source if 'unlock' in unlock.source else ''}".rstrip()
    return " ".join(work)


def _absorbs(action: Action, last: Action) -> bool:
    """Takes in the action before it, if that is an earlier turn of the same line."""
    same = (last.goroutine, last.place, last.time) == (action.goroutine, action.place, action.time)
    locks_another = action.direct and action.kind in _LOCKS and last.object is not action.object
    if not same or locks_another or last.weight >= NOTABLE:
        return False
    if {last.kind, action.kind} <= _ACCESSES and last.notes and action.notes:
        gap = ["..."] if len(last.notes) > 1 else []
        action.notes = [last.notes[0], *gap, *action.notes]
    elif last.notes == action.notes[: len(last.notes)]:
        action.times += last.times if last.kind == action.kind and action.direct else 0
    else:
        return False
    action.started = last.started + action.started
    action.woken = last.woken + action.woken
    return True


def _fold(failure: Failure, actions: list[Action]) -> list[Action]:
    folded: list[Action] = []
    for action in actions:
        if folded and (inside := _section(failure, folded[-1], action)) is not None:
            lock = folded.pop()
            action.last_line = action.place.line if action.place else 0
            action.place, action.source, action.kind = lock.place, inside, Derived.SECTION
            action.notes = [
                "under the lock",
                *(note for note in action.notes if note != Remark.DEFERRED),
            ]
        if folded and _absorbs(action, folded[-1]):
            folded.pop()
        folded.append(action)
    return folded


def _fold_loops(actions: list[Action]) -> list[Action]:
    """Keeps one turn of a loop that a goroutine goes round undisturbed."""
    shapes = [(b.goroutine, b.place, b.time, b.notes, b.woken, b.weight < NOTABLE) for b in actions]
    kept: list[Action] = []
    at = 0
    while at < len(actions):
        length = turns = 1
        for size in range(2, _LONGEST_LOOP + 1):
            turn = shapes[at : at + size]
            count = 1
            while shapes[at + count * size : at + (count + 1) * size] == turn:
                count += 1
            if count > 1 and all(shape[-1] for shape in turn):
                length, turns = size, count
                break
        kept += actions[at : at + length]
        if turns > 1:
            kept[-1].notes = [*kept[-1].notes, f"ends a loop of {turns} rounds"]
        at += length * turns
    return kept


def actions_of(failure: Failure, brief: bool) -> list[Action]:
    """Without `brief`, every turn of a loop is told."""
    actions = _fold(failure, _gather(failure))
    return _fold_loops(actions) if brief else actions
