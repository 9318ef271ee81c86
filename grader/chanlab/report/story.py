"""The failing schedule as a story, in the program's own source lines.

If it is too long, the actions that matter least are left out.
"""

from collections import Counter
from pathlib import PurePath

from chanlab.model.codes import EventKind, Kind
from chanlab.model.result import Failure, Place
from chanlab.report import race, text, waits
from chanlab.report.actions import (
    ESSENTIAL,
    NORMAL,
    NOTABLE,
    ROUTINE,
    Action,
    Derived,
    Remark,
    actions_of,
)
from chanlab.report.text import Line

LINES = 12
_WIDTH = 100
_LAST_REMARKS = (Remark.INTERRUPTED, Remark.ENDS, Remark.FAILS)
_FEW = 3  # goroutines; so few are all part of the story


def mark_ending(failure: Failure, actions: list[Action], most_stuck: int | None = LINES) -> None:
    """Adds what only the end shows. The failing line gets an action, if it has none."""
    if failure.kind in waits.STUCK:
        latest = {action.goroutine: action for action in actions}
        for stuck in failure.goroutines[:most_stuck]:
            last = latest.get(stuck.number)
            if last and Remark.BLOCKS in last.notes:
                last.notes[last.notes.index(Remark.BLOCKS)] = Remark.BLOCKS_FOR_EVER
                last.weight = NOTABLE if last.weight > ROUTINE else NORMAL
        for hold in failure.holds:
            takes = (
                b
                for b in reversed(actions)
                if (b.goroutine, b.object) == (hold.goroutine, hold.lock)
            )
            if taken := next((b for b in takes if b.place == text.caller(hold.stack)), None):
                taken.weight = max(taken.weight, NOTABLE)
                if all(g.number != hold.goroutine for g in failure.goroutines):
                    taken.note("and ends without unlocking", ESSENTIAL)
    for action in actions:  # the test's own bookkeeping gives way to the learner's lines
        if action.weight == NORMAL and not (action.place and action.place.own):
            action.weight = ROUTINE
    place = text.caller(failure.stack)
    if place and failure.kind not in race.RACES:
        last = actions[-1] if actions else None
        if not last or (last.goroutine, last.place) != (failure.goroutine, place):
            actions.append(
                Action(failure.goroutine, place, text.code(place), Derived.FAILURE, failure.time)
            )
        actions[-1].note(Remark.FAILS, ESSENTIAL)


def _repeats(actions: list[Action]) -> set[int]:
    """The indexes of actions that only say what several later ones say too."""
    later: Counter[object] = Counter()
    found = set()
    for index, action in reversed(list(enumerate(actions))):
        says = (action.place, *action.notes)
        if later[says] >= _FEW and action.weight < ESSENTIAL:
            found.add(index)
        later[says] += 1
    return found


def _shorten(failure: Failure, actions: list[Action], most: int) -> list[Action]:
    """Keeps the weightiest. Those of bystanders, who ran straight through and ended, go first.
    So do repeats. Among equals, it keeps the learner's own lines, then those that do more than
    lock or unlock, then the later ones."""
    involved = {g.number for g in failure.goroutines}
    involved |= {action.goroutine for action in actions if action.weight >= NOTABLE}
    if len({action.goroutine for action in actions} - involved) <= _FEW:
        involved = {action.goroutine for action in actions}
    if failure.kind == Kind.DEADLOCK:
        actions = [action for action in actions if action.goroutine in involved]

    repeats = set() if failure.kind in waits.STUCK else _repeats(actions)

    def rank(index: int) -> tuple[int, ...]:
        action = actions[index]
        own = bool(action.place and action.place.own)
        matters = action.goroutine in involved and index not in repeats
        return matters, action.weight, own, not action.is_plain_locking, index

    return [actions[index] for index in sorted(sorted(range(len(actions)), key=rank)[-most:])]


def _listed(failure: Failure, numbers: list[int]) -> str:
    names = [text.tag(failure, number) for number in dict.fromkeys(numbers)]
    return ", ".join(names if len(names) <= 3 else [names[0], "...", names[-1]])


def notes_of(failure: Failure, action: Action, earlier_time: int) -> str:
    notes = [f"at {text.duration(action.time)}"] if action.time != earlier_time else []
    notes += [f"starts {_listed(failure, action.started)}"] if action.started else []
    notes += [f"{action.times} times"] if action.times > 1 and not action.started else []
    late = [note for note in action.notes if note in _LAST_REMARKS]
    notes += [note for note in action.notes if note not in late]
    notes += [f"wakes {_listed(failure, action.woken)}"] if action.woken else []
    return ", ".join(notes + late)


def file_name(place: Place) -> str:
    """Short, but a test's file is not to be taken for the learner's of the same name."""
    path = PurePath(place.file)
    return f"{path.parent.name}/{path.name}" if text.is_test(place) else path.name


def render(failure: Failure, actions: list[Action]) -> list[Line]:
    rows = []
    for action, earlier in zip(actions, [0, *(action.time for action in actions)], strict=False):
        function = text.function_of(failure, action.goroutine).removeprefix("the ")
        who = (
            text.clip(f"{text.tag(failure, action.goroutine)} {function}", 18)
            if action.goroutine
            else "timer"
        )
        place = f"{file_name(action.place)}:{action.place.line}" if action.place else ""
        place += (
            f"-{action.last_line}" if action.place and action.last_line > action.place.line else ""
        )
        rows.append((who, place, action.source, notes_of(failure, action, earlier), action.weight))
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
    actions = actions_of(failure, brief=most is not None)
    if not actions:
        return [], 0
    if failure.kind == Kind.GOROUTINE:  # one that never stops would fill the story by itself
        ended = next(
            (i for i, action in enumerate(actions) if action.kind == EventKind.MAIN_RETURNED), 0
        )
        actions = actions[: ended + LINES] if most else actions
    mark_ending(failure, actions)
    kept = _shorten(failure, actions, most) if most else actions
    return render(failure, kept), len(actions) - len(kept)
