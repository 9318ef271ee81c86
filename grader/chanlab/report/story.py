"""The failing schedule as a story, in the program's own source lines.

If it is too long, the beats that matter least are left out.
"""

from collections import Counter
from pathlib import PurePath

from chanlab.model.result import Failure, Place
from chanlab.report import race, text, waits
from chanlab.report.actions import ESSENTIAL, NORMAL, ROUTINE, TELLING, Beat, beats_of
from chanlab.report.text import Line

LINES = 12
_WIDTH = 100
_FEW = 3  # goroutines; so few are all part of the story


def mark_ending(failure: Failure, beats: list[Beat], most_stuck: int | None = LINES) -> None:
    """Adds what only the end shows. The failing line gets a beat, if it has none."""
    if failure.kind in waits.STUCK:
        latest = {beat.goroutine: beat for beat in beats}
        for stuck in failure.goroutines[:most_stuck]:
            last = latest.get(stuck.number)
            if last and "blocks" in last.notes:
                last.notes[last.notes.index("blocks")] = "blocks for ever"
                last.weight = TELLING if last.weight > ROUTINE else NORMAL
        for hold in failure.holds:
            takes = (
                b for b in reversed(beats) if (b.goroutine, b.object) == (hold.goroutine, hold.lock)
            )
            if taken := next((b for b in takes if b.place == text.caller(hold.stack)), None):
                taken.weight = max(taken.weight, TELLING)
                if all(g.number != hold.goroutine for g in failure.goroutines):
                    taken.note("and ends without unlocking", ESSENTIAL)
    for beat in beats:  # the test's own bookkeeping gives way to the learner's lines
        if beat.weight == NORMAL and not (beat.place and beat.place.own):
            beat.weight = ROUTINE
    place = text.caller(failure.stack)
    if place and failure.kind not in race.RACES:
        last = beats[-1] if beats else None
        if not last or (last.goroutine, last.place) != (failure.goroutine, place):
            beats.append(Beat(failure.goroutine, place, text.code(place), "failure", failure.time))
        beats[-1].note("FAILS here", ESSENTIAL)


def _echoes(beats: list[Beat]) -> set[int]:
    """The indexes of beats that only say what several later ones say too."""
    later: Counter[object] = Counter()
    found = set()
    for index, beat in reversed(list(enumerate(beats))):
        says = (beat.place, *beat.notes)
        if later[says] >= _FEW and beat.weight < ESSENTIAL:
            found.add(index)
        later[says] += 1
    return found


def _shorten(failure: Failure, beats: list[Beat], most: int) -> list[Beat]:
    """Keeps the weightiest. Those of bystanders, who ran straight through and ended, go first.
    So do echoes. Among equals, it keeps the learner's own lines, then those that do more than
    lock or unlock, then the later ones."""
    involved = {g.number for g in failure.goroutines}
    involved |= {beat.goroutine for beat in beats if beat.weight >= TELLING}
    if len({beat.goroutine for beat in beats} - involved) <= _FEW:
        involved = {beat.goroutine for beat in beats}
    if failure.kind == "deadlock":
        beats = [beat for beat in beats if beat.goroutine in involved]

    echoes = set() if failure.kind in waits.STUCK else _echoes(beats)

    def rank(index: int) -> tuple[int, ...]:
        beat = beats[index]
        own = bool(beat.place and beat.place.own)
        matters = beat.goroutine in involved and index not in echoes
        return matters, beat.weight, own, not beat.is_plain_locking, index

    return [beats[index] for index in sorted(sorted(range(len(beats)), key=rank)[-most:])]


def _listed(numbers: list[int]) -> str:
    names = [f"g{number}" for number in dict.fromkeys(numbers)]
    return ", ".join(names if len(names) <= 3 else [names[0], "...", names[-1]])


def notes_of(beat: Beat, earlier_time: int) -> str:
    notes = [f"at {text.duration(beat.time)}"] if beat.time != earlier_time else []
    notes += [f"starts {_listed(beat.started)}"] if beat.started else []
    notes += [f"{beat.times} times"] if beat.times > 1 and not beat.started else []
    late = [note for note in beat.notes if note.startswith(("then", "FAILS"))]
    notes += [note for note in beat.notes if note not in late]
    notes += [f"wakes {_listed(beat.woken)}"] if beat.woken else []
    return ", ".join(notes + late)


def file_name(place: Place) -> str:
    """Short, but a test's file is not to be taken for the learner's of the same name."""
    path = PurePath(place.file)
    return f"{path.parent.name}/{path.name}" if text.is_test(place) else path.name


def render(failure: Failure, beats: list[Beat]) -> list[Line]:
    rows = []
    for beat, earlier in zip(beats, [0, *(beat.time for beat in beats)], strict=False):
        function = text.function_of(failure, beat.goroutine).removeprefix("the ")
        who = text.clip(f"g{beat.goroutine} {function}", 18) if beat.goroutine else "timer"
        place = f"{file_name(beat.place)}:{beat.place.line}" if beat.place else ""
        place += f"-{beat.last_line}" if beat.place and beat.last_line > beat.place.line else ""
        rows.append((who, place, beat.source, notes_of(beat, earlier), beat.weight))
    who_width = max(len(row[0]) for row in rows)
    place_width = max(len(row[1]) for row in rows)
    lines = []
    for who, place, source, notes, weight in rows:
        start = f"  {who:<{who_width}}  {place:<{place_width}}  "
        end = f"  <- {notes}" if notes else ""
        shown = text.clip(source, max(text.LEAST_CODE, _WIDTH - len(start) - len(end)))
        role: text.Role = "problem" if weight == ESSENTIAL else "plain"
        lines.append(Line(start + shown + end, role, columns=(start, source, end)))
    return lines


def tell(failure: Failure, most: int | None = LINES) -> tuple[list[Line], int]:
    """The story, and how many lines were left out to keep it within `most`."""
    beats = beats_of(failure, brief=most is not None)
    if not beats:
        return [], 0
    if failure.kind == "goroutine":  # one that never stops would fill the story by itself
        ended = next((i for i, beat in enumerate(beats) if beat.kind == "main-returned"), 0)
        beats = beats[: ended + LINES] if most else beats
    mark_ending(failure, beats)
    kept = _shorten(failure, beats, most) if most else beats
    return render(failure, kept), len(beats) - len(kept)
