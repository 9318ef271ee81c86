"""From a timeline to the diagram: what matters, what is minor, and the source to go with it."""

from chanlab.model.codes import EventKind, Kind
from chanlab.model.result import Failure, Place
from chanlab.report import story, text, waits
from chanlab.report.actions import NOTABLE, Action
from chanlab.report.picture.layout import Subject
from chanlab.report.picture.model import CLOCK, Diagram, File, Group, Lane, Row, Thing, Tone
from chanlab.report.picture.timeline import ACROSS, Timeline

_FEW = 7  # lanes, which are all shown
_CHOSEN = 4  # of more than that, unless the failure involves more
_SHORT = 12  # rows, which are all shown
_AROUND = 4  # lines of source on each side
_LONGEST_LINE = 300
_BOOKKEEPING = (
    EventKind.RETAIN,
    EventKind.RELEASE,
    EventKind.NOW,
    EventKind.MOCK,
)  # kinds of action
_OF_OWNERSHIP = (Kind.MEMORY, Kind.MISUSE, Kind.USE_AFTER_FREE, Kind.FREE_RACE)


def _is_own(action: Action) -> bool:
    return bool(action.place and action.place.own)


def _involved(timeline: Timeline) -> list[int]:
    """The goroutines that the failure names, and then those most likely to have had a part."""
    failure, layout = timeline.failure, timeline.layout
    named = [failure.goroutine, *(mention.goroutine for mention in failure.mentions)]
    if failure.kind in waits.STUCK:
        named += waits.cycle(failure)
        for group in waits.groups(failure)[: waits.SHOWN]:
            named += [group[0].number, *waits.blockers(failure, group[0])[:1]]
    else:
        named += [layout.actions[row].goroutine for row in timeline.failing]
    chosen = dict.fromkeys(number for number in named if number)
    partners = [a.source for a in layout.arrows if a.target in chosen]
    own = [action for action in layout.actions if _is_own(action)]
    telling = [action.goroutine for action in own if action.weight >= NOTABLE]
    suspects = [*(action.goroutine for action in own), *partners, *telling, 1]
    while suspects and len(chosen) < _CHOSEN:
        chosen[suspects.pop()] = None
    return list(chosen)


def _lanes(timeline: Timeline) -> list[Lane]:
    failure, layout = timeline.failure, timeline.layout
    numbers = {bar.lane for bar in layout.bars} | {arrow.source for arrow in layout.arrows}
    numbers |= {action.goroutine for action in layout.actions if action.kind not in ACROSS}
    shown = numbers if len(numbers) <= _FEW else {CLOCK, *_involved(timeline)}
    own = {action.goroutine for action in layout.actions if _is_own(action)} - {CLOCK}
    return [
        Lane(
            number,
            "timers" if number == CLOCK else text.tag(failure, number),
            text.function_of(failure, number),
            number in own,
            number not in shown,
        )
        for number in sorted(numbers)
    ]


def _minor_rows(timeline: Timeline, lanes: list[Lane]) -> set[int]:
    """Those of minor lanes, and bookkeeping."""
    layout = timeline.layout
    shown = {lane.number for lane in lanes if not lane.minor}
    needed = {row for row in timeline.failing if layout.actions[row].goroutine in shown}
    for arrow in layout.arrows:
        if {arrow.source, arrow.target} <= shown:
            needed |= {int(at) for at in (arrow.start, arrow.end) if at % 1}

    def is_minor(action: Action) -> bool:
        if action.kind in ACROSS or action.kind == EventKind.END:
            return action.kind == EventKind.END and action.goroutine not in shown
        if action.goroutine not in shown or action.started:
            return True
        if len(layout.actions) <= _SHORT or action.parked or action.weight >= NOTABLE:
            return False
        if not _is_own(action):
            return action.kind not in (
                EventKind.CLOSE,
                EventKind.SEND,
                EventKind.RECV,
                EventKind.SELECT,
            )
        return action.kind in _BOOKKEEPING and timeline.failure.kind not in _OF_OWNERSHIP

    return {
        row for row, action in enumerate(layout.actions) if row not in needed and is_minor(action)
    }


def _tone(action: Action) -> Tone:
    if action.weight >= NOTABLE and (
        _is_own(action) or action.kind in (EventKind.CHOOSE, EventKind.MAIN_RETURNED)
    ):
        return "telling"
    return "plain" if _is_own(action) else "routine"


def _files(failure: Failure, places: list[Place]) -> dict[str, File]:
    files: dict[str, File] = {}
    for place in dict.fromkeys(places):
        file = files.setdefault(place.file, File(story.file_name(place), place.own, {}))
        lines = failure.sources.get(place.file, ())
        for number in range(
            max(place.line - _AROUND, 1), min(place.line + _AROUND, len(lines)) + 1
        ):
            file.lines[number] = text.harmless(text.clip(lines[number - 1], _LONGEST_LINE))
    return files


def _things(timeline: Timeline, lanes: list[Lane], minor_rows: set[int]) -> dict[Subject, Thing]:
    layout = timeline.layout
    lane_group: Group = "Threads" if timeline.failure.has_threads else "Goroutines"
    things: dict[Subject, Thing] = {
        lane.number: Thing(lane_group, f"{lane.name} {lane.function}", None, lane.minor)
        for lane in lanes
    }
    rows = [
        row
        for row, action in enumerate(layout.actions)
        if _is_own(action) or row in timeline.failing
    ]
    used = {one for row in rows if row not in minor_rows for one in layout.changes.get(row, ())}
    used |= {hold.lock for hold in timeline.failure.holds}
    for subject in (one for changes in layout.changes.values() for one in changes):
        if isinstance(subject, int) or subject in things:
            continue
        group: Group = "Channels" if subject.made_at else "Locks and counters"
        things[subject] = Thing(
            "Variables" if subject in timeline.variables else group,
            layout.names[subject].removeprefix("channel "),
            timeline.locks.colours.get(subject),
            subject not in used,
        )
    return things


def _left_out(failure: Failure, lanes: list[Lane], minor_rows: set[int]) -> str:
    counts = {
        f"other {text.noun(failure)}": sum(lane.minor for lane in lanes),
        "lesser step": len(minor_rows),
    }
    return " and ".join(text.count(number, noun) for noun, number in counts.items() if number)


def diagram_of(timeline: Timeline) -> Diagram:
    failure, layout = timeline.failure, timeline.layout
    lanes = _lanes(timeline)
    minor_rows = _minor_rows(timeline, lanes)
    things = _things(timeline, lanes, minor_rows)
    thing_index = {subject: index for index, subject in enumerate(things)}
    files = _files(failure, [action.place for action in layout.actions if action.place])
    failing = set(timeline.failing)

    def row(index: int, action: Action) -> Row:
        who = text.goroutine(failure, action.goroutine) if action.goroutine else "a timer"
        return Row(
            lane=None if action.kind in ACROSS else action.goroutine,
            who="" if action.kind in ACROSS else who,
            time=text.duration(action.time) if action.time else "0s",
            file=list(files).index(action.place.file) if action.place else None,
            line=action.place.line if action.place else 0,
            code=text.clip(action.source, _LONGEST_LINE),
            note=story.notes_of(failure, action, action.time),
            own=_is_own(action),
            tone="failure" if index in failing else _tone(action),
            minor=index in minor_rows,
            changes={thing_index[s]: state for s, state in layout.changes.get(index, {}).items()},
        )

    return Diagram(
        lanes=lanes,
        rows=[row(index, action) for index, action in enumerate(layout.actions)],
        bars=layout.bars,
        arrows=layout.arrows,
        things=list(things.values()),
        files=list(files.values()),
        failing_row=max(failing, default=0),
        left_out=_left_out(failure, lanes, minor_rows),
    )
