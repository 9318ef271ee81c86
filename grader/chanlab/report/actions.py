"""From the journal's events to beats: one for each thing that a reader would say was done.

The journal has several events for one statement. They are gathered into a beat, a locked section
that nobody interrupts becomes one beat, and repeats are counted.
"""

import re
from dataclasses import dataclass, field
from itertools import zip_longest

from chanlab.model.result import Event, Failure, Object, Place
from chanlab.report import text

_LONGEST_LOOP = 4  # beats
_LONGEST_SECTION = 6  # lines of source between a lock and its unlock

# How much a beat matters.
ROUTINE, NORMAL, TELLING, ESSENTIAL = range(4)
_ROUTINE_KINDS = {"go", "add", "done", "retain", "release", "now", "call", "exit", "mock", "len"}
OUTCOMES = {"locked", "rlocked", "unlocked", "sent", "received", "count", "value", "end", "wake"}
OUTCOMES |= {"park", "drained", "refused", "spurious", "timed-out", "several-ready"}
_BRANCH = re.compile(r"\b(if|for|while|switch|goto)\b|^}")
_NOT_WORK = re.compile(r"^(#|$)|defer")
DEFERRED = "unlocks, as deferred"
_INTERRUPTED = "then is interrupted"
_LOCKS = ("lock", "rlock")
_ACCESSES = {"read", "write", "load", "store"}


@dataclass
class Beat:
    goroutine: int
    place: Place | None
    source: str
    kind: str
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
            self.kind in (*_LOCKS, "unlock") and not self.woken and self.notes in ([], [DEFERRED])
        )

    def note(self, words: str, weight: int = ROUTINE) -> None:
        self.notes.append(words)
        self.weight = max(self.weight, weight)


def begin(event: Event) -> Beat:
    place = text.caller(event.stack)
    weight = ROUTINE if event.kind in _ROUTINE_KINDS else NORMAL
    source = text.statement(place.text) if place else ""
    beat = Beat(event.goroutine, place, source, event.kind, event.time, event.object, weight)
    beat.direct = not event.stack or place == event.stack[0]
    verb = "writes" if event.kind.endswith(("write", "store")) else "reads"
    name = event.object.name if event.object and event.object.name else "it"
    if event.kind == "go":
        beat.started.append(event.other)
    elif event.kind == "choose":
        is_time = event.value >= 10**6 - 1  # no test chooses so large a count
        value = text.duration(event.value) if is_time else str(event.value)
        beat.note(f"chooses {value}", TELLING)
    elif event.kind == "fire" and event.object:
        beat.place = event.object.made_at
        beat.source = text.code(beat.place)
        beat.note("fires", TELLING)
    elif event.kind == "unlock" and beat.direct and source.startswith(("}", "return")):
        beat.note(DEFERRED)
    elif event.racing:
        on_channel = event.object and event.object.made_at
        beat.note("RACE" if on_channel else f"RACE: {verb} {name}", ESSENTIAL)
    elif event.kind in _ACCESSES and event.detail == "value" and abs(event.value) < 2**31:
        beat.note(f"{verb} {event.value}" if name == "it" else f"{verb} {name} = {event.value}")
    return beat


def ending(failure: Failure, event: Event) -> Beat:
    words = "(main returns)" if text.function_of(failure, 1) == "main" else "(the test ends)"
    return Beat(1, None, words, event.kind, event.time, weight=ESSENTIAL)


def add_outcome(beat: Beat, event: Event) -> None:
    if event.kind == "wake":
        beat.woken.append(event.other)
    elif event.kind == "park":
        beat.parked = True
        if event.detail == "sleep":
            beat.note(f"sleeps {text.duration(event.value)}")
        else:
            beat.note("waits" if event.detail in ("wait_blocked", "join") else "blocks")
        if event.detail in ("wait_blocked", "join", "sync.WaitGroup.Wait"):
            beat.weight = ROUTINE
    elif event.kind == "drained":
        name = event.object.name if event.object and beat.kind == "select" else ""
        beat.note(f"{name or 'it'} is closed")
    elif event.kind == "refused":
        beat.note("nothing is ready" if beat.kind == "select" else "it is taken")
    elif event.kind == "several-ready":
        beat.note(f"{event.value} cases are ready")
    elif event.kind == "spurious":
        beat.note("wakes with no signal, as POSIX allows", ESSENTIAL)
    elif event.kind == "timed-out":
        beat.note("times out", TELLING)
    elif event.kind == "count" and beat.kind == "signal" and event.value == 0 and beat.direct:
        beat.note("nobody is waiting", TELLING)
    elif event.kind in ("sent", "received") and beat.kind == "select" and event.object:
        verb = "sends on" if event.kind == "sent" else "receives from"
        beat.note(f"{verb} {event.object.name or 'a ' + event.object.kind}")


def contended_in(events: tuple[Event, ...]) -> set[Object | None]:
    """Variables that one goroutine writes and another uses."""
    users: dict[Object | None, set[int]] = {}
    for event in events:
        users.setdefault(event.object, set()).add(event.goroutine)
    written = {event.object for event in events if event.kind == "write"}
    return {one for one in written if len(users[one]) > 1}


def is_told(event: Event, contended: set[Object | None]) -> bool:
    if event.kind in ("read", "write"):
        return event.object in contended
    return event.racing or not event.kind.startswith("racy-")


def _resumes(beat: Beat, event: Event) -> bool:
    """Whether a wait ended in a way that its first line does not tell."""
    selected = beat.kind == "select" and event.kind in ("sent", "received")
    return beat.parked and (selected or event.kind in ("drained", "timed-out"))


def _gather(failure: Failure) -> list[Beat]:
    beats: list[Beat] = []
    latest: dict[int, Beat] = {}  # by goroutine
    contended = contended_in(failure.events)
    for event, following in zip_longest(failure.events, failure.events[1:]):
        beat = latest.get(event.goroutine)
        if event.kind == "main-returned":
            if failure.kind in ("goroutine", "timer"):
                beats.append(ending(failure, event))
        elif event.kind in OUTCOMES:
            if beat and _resumes(beat, event):
                beat = Beat(beat.goroutine, beat.place, beat.source, beat.kind, event.time)
                beats.append(beat)
            if beat:
                add_outcome(beat, event)
        elif is_told(event, contended):
            beat = begin(event)
            beats.append(beat)
        if not beat:
            continue
        latest[event.goroutine] = beat
        switches = following and following.goroutine != event.goroutine
        if switches and event.goroutine and event.kind not in ("park", "end"):
            interrupt(beat)
    return _without_bookkeeping([beat for beat in beats if beat.source])


def _without_bookkeeping(beats: list[Beat]) -> list[Beat]:
    """Drops the uneventful among a test's notes, its looks at the clock and the steps of provided
    code. One stays if it is the only sign that a goroutine is running a line of the learner's."""
    kept: list[Beat] = []
    parked_at: dict[int, Place | None] = {}  # by goroutine
    for beat in beats:
        own = bool(beat.place and beat.place.own)
        quiet = beat.kind == "mock" or (beat.kind == "now" and not (own and beat.direct))
        comes_back = own and (not kept or kept[-1].goroutine != beat.goroutine)
        comes_back = comes_back and parked_at.get(beat.goroutine) != beat.place
        quiet = quiet or text.is_provided(beat.place)
        if (
            not quiet
            or beat.notes not in ([], [DEFERRED])
            or beat.woken
            or beat.started
            or comes_back
        ):
            kept.append(beat)
            parked_at[beat.goroutine] = beat.place if beat.parked else None
    return kept


def interrupt(beat: Beat) -> None:
    if not beat.parked and _INTERRUPTED not in beat.notes:
        own = beat.place and beat.place.own
        beat.note(_INTERRUPTED, ESSENTIAL if own else TELLING)


def _section(failure: Failure, lock: Beat, unlock: Beat) -> str | None:
    """The source between a lock and its unlock, if the two can be told as one beat."""
    if not (lock.kind in _LOCKS and unlock.kind == "unlock" and not lock.notes):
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


def _absorbs(beat: Beat, last: Beat) -> bool:
    """Takes in the beat before it, if that is an earlier turn of the same line."""
    same = (last.goroutine, last.place, last.time) == (beat.goroutine, beat.place, beat.time)
    locks_another = beat.direct and beat.kind in _LOCKS and last.object is not beat.object
    if not same or locks_another or last.weight >= TELLING:
        return False
    if {last.kind, beat.kind} <= _ACCESSES and last.notes and beat.notes:
        gap = ["..."] if len(last.notes) > 1 else []
        beat.notes = [last.notes[0], *gap, *beat.notes]
    elif last.notes == beat.notes[: len(last.notes)]:
        beat.times += last.times if last.kind == beat.kind and beat.direct else 0
    else:
        return False
    beat.started = last.started + beat.started
    beat.woken = last.woken + beat.woken
    return True


def _fold(failure: Failure, beats: list[Beat]) -> list[Beat]:
    folded: list[Beat] = []
    for beat in beats:
        if folded and (inside := _section(failure, folded[-1], beat)) is not None:
            lock = folded.pop()
            beat.last_line = beat.place.line if beat.place else 0
            beat.place, beat.source, beat.kind = lock.place, inside, "section"
            beat.notes = ["under the lock", *(note for note in beat.notes if note != DEFERRED)]
        if folded and _absorbs(beat, folded[-1]):
            folded.pop()
        folded.append(beat)
    return folded


def _fold_loops(beats: list[Beat]) -> list[Beat]:
    """Keeps one turn of a loop that a goroutine goes round undisturbed."""
    shapes = [(b.goroutine, b.place, b.time, b.notes, b.woken, b.weight < TELLING) for b in beats]
    kept: list[Beat] = []
    at = 0
    while at < len(beats):
        length = turns = 1
        for size in range(2, _LONGEST_LOOP + 1):
            turn = shapes[at : at + size]
            count = 1
            while shapes[at + count * size : at + (count + 1) * size] == turn:
                count += 1
            if count > 1 and all(shape[-1] for shape in turn):
                length, turns = size, count
                break
        kept += beats[at : at + length]
        if turns > 1:
            kept[-1].notes = [*kept[-1].notes, f"ends a loop of {turns} rounds"]
        at += length * turns
    return kept


def beats_of(failure: Failure, brief: bool) -> list[Beat]:
    """Without `brief`, every turn of a loop is told."""
    beats = _fold(failure, _gather(failure))
    return _fold_loops(beats) if brief else beats
