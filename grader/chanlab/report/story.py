"""The failing schedule as a story: a line for each thing done, in the program's own source lines.

The journal has several events for one statement. They are gathered into beats, a locked section
that nobody interrupts becomes one beat, and repeats are counted. If the story is still too long,
the beats that matter least are left out.
"""

import re
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import PurePath

from chanlab.report import text
from chanlab.report.text import Line
from chanlab.result import Event, Failure, Object, Place, blame

LINES = 12
_WIDTH = 100
_FEW = 3  # goroutines; so few are all part of the story
_LONGEST_SECTION = 6  # lines of source between a lock and its unlock

# How much a beat matters.
_ROUTINE, _NORMAL, _TELLING, _ESSENTIAL = range(4)
_ROUTINE_KINDS = {"go", "add", "done", "retain", "release", "now", "call", "exit", "mock", "len"}
_OUTCOMES = {"locked", "rlocked", "unlocked", "sent", "received", "count", "value", "end", "wake"}
_OUTCOMES |= {"park", "drained", "refused", "spurious", "timed-out", "several-ready"}
_BRANCH = re.compile(r"\b(if|for|while|switch|goto)\b")
_INTERRUPTED = "then is interrupted"
_ACCESSES = {"read", "write", "load", "store"}


@dataclass
class _Beat:
    goroutine: int
    place: Place | None
    source: str
    kind: str
    time: int
    object: Object | None = None
    weight: int = _NORMAL
    notes: list[str] = field(default_factory=list)
    woken: list[int] = field(default_factory=list)
    started: list[int] = field(default_factory=list)
    times: int = 1
    last_line: int = 0
    parked: bool = False

    def note(self, words: str, weight: int = _ROUTINE) -> None:
        self.notes.append(words)
        self.weight = max(self.weight, weight)


def _begin(event: Event) -> _Beat:
    place = blame(event.stack)
    weight = _ROUTINE if event.kind in _ROUTINE_KINDS else _NORMAL
    source = text.statement(place.text) if place else ""
    beat = _Beat(event.goroutine, place, source, event.kind, event.time, event.object, weight)
    verb = "writes" if event.kind.endswith(("write", "store")) else "reads"
    name = event.object.name if event.object and event.object.name else "it"
    if event.kind == "go":
        beat.started.append(event.other)
    elif event.kind == "choose":
        is_time = event.value >= 10**6 - 1  # no test chooses so large a count
        value = text.duration(event.value) if is_time else str(event.value)
        beat.note(f"chooses {value}", _TELLING)
    elif event.kind == "fire" and event.object:
        beat.place = event.object.made_at
        beat.source = text.code(beat.place)
        beat.note("fires", _TELLING)
    elif event.racing:
        on_channel = event.object and event.object.made_at
        beat.note("RACE" if on_channel else f"RACE: {verb} {name}", _ESSENTIAL)
    elif event.kind in _ACCESSES and event.detail == "value" and abs(event.value) < 2**31:
        beat.note(f"{verb} {event.value}" if name == "it" else f"{verb} {name} = {event.value}")
    return beat


def _add_outcome(beat: _Beat, event: Event) -> None:
    if event.kind == "wake":
        beat.woken.append(event.other)
    elif event.kind == "park":
        beat.parked = True
        if event.detail == "sleep":
            beat.note(f"sleeps {text.duration(event.value)}")
        else:
            beat.note("waits" if event.detail in ("wait_blocked", "join") else "blocks")
        if event.detail in ("wait_blocked", "join", "sync.WaitGroup.Wait"):
            beat.weight = _ROUTINE
    elif event.kind == "drained":
        beat.note("it is closed")
    elif event.kind == "refused":
        beat.note("nothing is ready" if beat.kind == "select" else "it is taken")
    elif event.kind == "several-ready":
        beat.note(f"{event.value} cases are ready")
    elif event.kind == "spurious":
        beat.note("wakes with no signal, as POSIX allows", _ESSENTIAL)
    elif event.kind == "timed-out":
        beat.note("times out", _TELLING)
    elif event.kind == "count" and beat.kind == "signal" and event.value == 0:
        beat.note("nobody is waiting", _TELLING)
    elif event.kind in ("sent", "received") and beat.kind == "select" and event.object:
        verb = "sends on" if event.kind == "sent" else "receives from"
        beat.note(f"{verb} {event.object.name or 'a ' + event.object.kind}")


def _contended(events: tuple[Event, ...]) -> set[Object | None]:
    """Variables that one goroutine writes and another uses."""
    users: dict[Object | None, set[int]] = {}
    for event in events:
        users.setdefault(event.object, set()).add(event.goroutine)
    written = {event.object for event in events if event.kind == "write"}
    return {one for one in written if len(users[one]) > 1}


def _is_told(event: Event, contended: set[Object | None]) -> bool:
    if event.kind in ("read", "write"):
        return event.object in contended
    return event.racing or not event.kind.startswith("racy-")


def _resumes(beat: _Beat, event: Event) -> bool:
    """Whether a wait ended in a way that its first line does not tell."""
    selected = beat.kind == "select" and event.kind in ("sent", "received")
    return beat.parked and (selected or event.kind in ("drained", "timed-out"))


def _gather(failure: Failure) -> list[_Beat]:
    beats: list[_Beat] = []
    latest: dict[int, _Beat] = {}  # by goroutine
    contended = _contended(failure.events)
    for event, following in zip_longest(failure.events, failure.events[1:]):
        beat = latest.get(event.goroutine)
        if event.kind == "main-returned":
            ending = (
                "(main returns)" if text.function_of(failure, 1) == "main" else "(the test ends)"
            )
            if failure.kind in ("goroutine", "timer"):
                beats.append(_Beat(1, None, ending, event.kind, event.time, weight=_ESSENTIAL))
        elif event.kind in _OUTCOMES:
            if beat and _resumes(beat, event):
                beat = _Beat(beat.goroutine, beat.place, beat.source, beat.kind, event.time)
                beats.append(beat)
            if beat:
                _add_outcome(beat, event)
        elif _is_told(event, contended):
            beat = _begin(event)
            beats.append(beat)
        if not beat:
            continue
        latest[event.goroutine] = beat
        switches = following and following.goroutine != event.goroutine
        if switches and event.goroutine and event.kind not in ("park", "end"):
            _interrupt(beat)
    return [b for b in beats if b.source and (b.kind != "mock" or b.notes or b.woken)]


def _interrupt(beat: _Beat) -> None:
    if not beat.parked and _INTERRUPTED not in beat.notes:
        own = beat.place and beat.place.own
        beat.note(_INTERRUPTED, _ESSENTIAL if own else _TELLING)


def _section(failure: Failure, lock: _Beat, unlock: _Beat) -> str | None:
    """The source between a lock and its unlock, if the two can be told as one beat."""
    if not (lock.kind in ("lock", "rlock") and unlock.kind == "unlock" and not lock.notes):
        return None
    start, end = lock.place, unlock.place
    same = lock.goroutine == unlock.goroutine and lock.object is unlock.object
    if not (same and start and end and start.function == end.function):
        return None
    if not 0 <= end.line - start.line <= _LONGEST_SECTION:
        return None
    inside = failure.sources[start.file][start.line : end.line - 1]
    work = [line for line in map(text.statement, inside) if line and "defer" not in line]
    # The journal does not say which branches were taken, so only straight code is quoted.
    if not work or any(_BRANCH.search(line) for line in work):
        return f"{lock.source} ... {unlock.source if 'unlock' in unlock.source else ''}".rstrip()
    return " ".join(work)


def _absorbs(beat: _Beat, last: _Beat) -> bool:
    """Takes in the beat before it, if that is an earlier turn of the same line."""
    same = (last.goroutine, last.place, last.time) == (beat.goroutine, beat.place, beat.time)
    locks_another = beat.kind in ("lock", "rlock") and last.object is not beat.object
    if not same or locks_another or last.weight >= _TELLING:
        return False
    if {last.kind, beat.kind} <= _ACCESSES and last.notes and beat.notes:
        gap = ["..."] if len(last.notes) > 1 else []
        beat.notes = [last.notes[0], *gap, *beat.notes]
    elif last.notes == beat.notes[: len(last.notes)]:
        beat.times += last.times if last.kind == beat.kind else 0
    else:
        return False
    beat.started = last.started + beat.started
    beat.woken = last.woken + beat.woken
    return True


def _fold(failure: Failure, beats: list[_Beat], sections: bool) -> list[_Beat]:
    folded: list[_Beat] = []
    for beat in beats:
        if sections and folded and (inside := _section(failure, folded[-1], beat)) is not None:
            lock = folded.pop()
            beat.last_line = beat.place.line if beat.place else 0
            beat.place, beat.source, beat.kind = lock.place, inside, "section"
            beat.notes.insert(0, "under the lock")
        if folded and _absorbs(beat, folded[-1]):
            folded.pop()
        folded.append(beat)
    return folded


def _mark_ending(failure: Failure, beats: list[_Beat]) -> None:
    if failure.kind in ("deadlock", "goroutine"):
        for stuck in failure.goroutines[:LINES]:
            last = next((b for b in reversed(beats) if b.goroutine == stuck.number), None)
            if last and "blocks" in last.notes:
                last.notes[last.notes.index("blocks")] = "blocks for ever"
                last.weight = _TELLING if last.weight > _ROUTINE else _NORMAL
        for hold in failure.holds:
            takes = (
                b for b in reversed(beats) if (b.goroutine, b.object) == (hold.goroutine, hold.lock)
            )
            if taken := next((b for b in takes if b.place == blame(hold.stack)), None):
                taken.weight = max(taken.weight, _TELLING)
                if all(g.number != hold.goroutine for g in failure.goroutines):
                    taken.note("and ends without unlocking", _ESSENTIAL)
    for beat in beats:  # the test's own bookkeeping gives way to the learner's lines
        if beat.weight == _NORMAL and not (beat.place and beat.place.own):
            beat.weight = _ROUTINE
    place = failure.place
    if place and failure.kind not in ("data-race", "close-race", "free-race"):
        last = beats[-1] if beats else None
        if not last or (last.goroutine, last.place) != (failure.goroutine, place):
            beats.append(_Beat(failure.goroutine, place, text.code(place), "failure", failure.time))
        beats[-1].note("FAILS here", _ESSENTIAL)


def _shorten(failure: Failure, beats: list[_Beat], most: int) -> list[_Beat]:
    """Keeps the weightiest. Those of bystanders, who ran straight through and ended, go first.
    Among equals, it keeps the learner's own lines, then the later ones."""
    involved = {g.number for g in failure.goroutines}
    involved |= {beat.goroutine for beat in beats if beat.weight >= _TELLING}
    if len({beat.goroutine for beat in beats} - involved) <= _FEW:
        involved = {beat.goroutine for beat in beats}
    if failure.kind == "deadlock":
        beats = [beat for beat in beats if beat.goroutine in involved]

    def rank(index: int) -> tuple[bool, int, bool, int]:
        beat = beats[index]
        return beat.goroutine in involved, beat.weight, bool(beat.place and beat.place.own), index

    return [beats[index] for index in sorted(sorted(range(len(beats)), key=rank)[-most:])]


def _listed(numbers: list[int]) -> str:
    names = [f"g{number}" for number in dict.fromkeys(numbers)]
    return ", ".join(names if len(names) <= 3 else [names[0], "...", names[-1]])


def _notes(beat: _Beat, earlier_time: int) -> str:
    notes = [f"at {text.duration(beat.time)}"] if beat.time != earlier_time else []
    notes += [f"starts {_listed(beat.started)}"] if beat.started else []
    notes += [f"{beat.times} times"] if beat.times > 1 and not beat.started else []
    late = [note for note in beat.notes if note.startswith(("then", "FAILS"))]
    notes += [note for note in beat.notes if note not in late]
    notes += [f"wakes {_listed(beat.woken)}"] if beat.woken else []
    return ", ".join(notes + late)


def _file_name(place: Place) -> str:
    """Short, but a test's file is not to be taken for the learner's of the same name."""
    path = PurePath(place.file)
    return f"tests/{path.name}" if path.parent.name in ("tests", "hidden") else path.name


def _render(failure: Failure, beats: list[_Beat]) -> list[Line]:
    rows = []
    for beat, earlier in zip(beats, [0, *(beat.time for beat in beats)], strict=False):
        function = text.function_of(failure, beat.goroutine).removeprefix("the ")
        who = text.clip(f"g{beat.goroutine} {function}", 18) if beat.goroutine else "timer"
        place = f"{_file_name(beat.place)}:{beat.place.line}" if beat.place else ""
        place += f"-{beat.last_line}" if beat.place and beat.last_line > beat.place.line else ""
        rows.append((who, place, beat.source, _notes(beat, earlier), beat.weight))
    who_width = max(len(row[0]) for row in rows)
    place_width = max(len(row[1]) for row in rows)
    lines = []
    for who, place, source, notes, weight in rows:
        start = f"  {who:<{who_width}}  {place:<{place_width}}  "
        end = f"  <- {notes}" if notes else ""
        shown = text.clip(source, max(32, _WIDTH - len(start) - len(end)))
        lines.append(Line(start + shown + end, "problem" if weight == _ESSENTIAL else "plain"))
    return lines


def tell(failure: Failure, most: int | None = LINES) -> tuple[list[Line], int]:
    """The story, and how many lines were left out to keep it within `most`."""
    beats = _fold(failure, _gather(failure), sections=most is not None)
    if not beats:
        return [], 0
    if failure.kind == "goroutine":  # one that never stops would fill the story by itself
        ended = next((i for i, beat in enumerate(beats) if beat.kind == "main-returned"), 0)
        beats = beats[: ended + LINES] if most else beats
    _mark_ending(failure, beats)
    kept = _shorten(failure, beats, most) if most else beats
    return _render(failure, kept), len(beats) - len(kept)
