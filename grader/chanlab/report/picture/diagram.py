"""From a timeline to the diagram: what matters, what is minor, and the source to go with it."""

from chanlab.model.result import Failure, Place
from chanlab.report import story, text, waits
from chanlab.report.actions import TELLING, Beat
from chanlab.report.picture.layout import Subject
from chanlab.report.picture.model import CLOCK, Diagram, File, Group, Lane, Row, Thing, Tone
from chanlab.report.picture.timeline import ACROSS, Timeline

_FEW = 7  # lanes, which are all shown
_CHOSEN = 4  # of more than that, unless the failure involves more
_SHORT = 12  # rows, which are all shown
_AROUND = 4  # lines of source on each side
_LONGEST_LINE = 300
_BOOKKEEPING = ("retain", "release", "now", "mock")  # kinds of beat
_OF_OWNERSHIP = ("memory", "misuse", "use-after-free", "free-race")  # kinds of failure


def _is_own(beat: Beat) -> bool:
    return bool(beat.place and beat.place.own)


def _involved(timeline: Timeline) -> list[int]:
    """The goroutines that the failure names, and then those most likely to have had a part."""
    failure, sheet = timeline.failure, timeline.sheet
    named = [failure.goroutine, *(mention.goroutine for mention in failure.mentions)]
    if failure.kind in waits.STUCK:
        named += waits.cycle(failure)
        for group in waits.groups(failure)[: waits.SHOWN]:
            named += [group[0].number, *waits.blockers(failure, group[0])[:1]]
    else:
        named += [sheet.beats[row].goroutine for row in timeline.failing]
    chosen = dict.fromkeys(number for number in named if number)
    partners = [a.source for a in sheet.arrows if a.target in chosen]
    own = [beat for beat in sheet.beats if _is_own(beat)]
    telling = [beat.goroutine for beat in own if beat.weight >= TELLING]
    suspects = [*(beat.goroutine for beat in own), *partners, *telling, 1]
    while suspects and len(chosen) < _CHOSEN:
        chosen[suspects.pop()] = None
    return list(chosen)


def _lanes(timeline: Timeline) -> list[Lane]:
    failure, sheet = timeline.failure, timeline.sheet
    numbers = {bar.lane for bar in sheet.bars} | {arrow.source for arrow in sheet.arrows}
    numbers |= {beat.goroutine for beat in sheet.beats if beat.kind not in ACROSS}
    shown = numbers if len(numbers) <= _FEW else {CLOCK, *_involved(timeline)}
    own = {beat.goroutine for beat in sheet.beats if _is_own(beat)} - {CLOCK}
    return [
        Lane(
            number,
            "timers" if number == CLOCK else f"g{number}",
            text.function_of(failure, number),
            number in own,
            number not in shown,
        )
        for number in sorted(numbers)
    ]


def _minor_rows(timeline: Timeline, lanes: list[Lane]) -> set[int]:
    """Those of minor lanes, and bookkeeping."""
    sheet = timeline.sheet
    shown = {lane.number for lane in lanes if not lane.minor}
    needed = {row for row in timeline.failing if sheet.beats[row].goroutine in shown}
    for arrow in sheet.arrows:
        if {arrow.source, arrow.target} <= shown:
            needed |= {int(at) for at in (arrow.start, arrow.end) if at % 1}

    def is_minor(beat: Beat) -> bool:
        if beat.kind in ACROSS or beat.kind == "end":
            return beat.kind == "end" and beat.goroutine not in shown
        if beat.goroutine not in shown or beat.started:
            return True
        if len(sheet.beats) <= _SHORT or beat.parked or beat.weight >= TELLING:
            return False
        if not _is_own(beat):
            return beat.kind not in ("close", "send", "receive", "select")
        return beat.kind in _BOOKKEEPING and timeline.failure.kind not in _OF_OWNERSHIP

    return {row for row, beat in enumerate(sheet.beats) if row not in needed and is_minor(beat)}


def _tone(beat: Beat) -> Tone:
    if beat.weight >= TELLING and (_is_own(beat) or beat.kind in ("choose", "main-returned")):
        return "telling"
    return "plain" if _is_own(beat) else "routine"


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
    sheet = timeline.sheet
    things: dict[Subject, Thing] = {
        lane.number: Thing("Goroutines", f"{lane.name} {lane.function}", None, lane.minor)
        for lane in lanes
    }
    rows = [row for row, beat in enumerate(sheet.beats) if _is_own(beat) or row in timeline.failing]
    used = {one for row in rows if row not in minor_rows for one in sheet.changes.get(row, ())}
    used |= {hold.lock for hold in timeline.failure.holds}
    for subject in (one for changes in sheet.changes.values() for one in changes):
        if isinstance(subject, int) or subject in things:
            continue
        group: Group = "Channels" if subject.made_at else "Locks and counters"
        things[subject] = Thing(
            "Variables" if subject in timeline.variables else group,
            sheet.names[subject].removeprefix("channel "),
            timeline.locks.colours.get(subject),
            subject not in used,
        )
    return things


def _left_out(lanes: list[Lane], minor_rows: set[int]) -> str:
    counts = {"other goroutine": sum(lane.minor for lane in lanes), "lesser step": len(minor_rows)}
    return " and ".join(text.count(number, noun) for noun, number in counts.items() if number)


def diagram_of(timeline: Timeline) -> Diagram:
    failure, sheet = timeline.failure, timeline.sheet
    lanes = _lanes(timeline)
    minor_rows = _minor_rows(timeline, lanes)
    things = _things(timeline, lanes, minor_rows)
    thing_index = {subject: index for index, subject in enumerate(things)}
    files = _files(failure, [beat.place for beat in sheet.beats if beat.place])
    failing = set(timeline.failing)

    def row(index: int, beat: Beat) -> Row:
        who = text.goroutine(failure, beat.goroutine) if beat.goroutine else "a timer"
        return Row(
            lane=None if beat.kind in ACROSS else beat.goroutine,
            who="" if beat.kind in ACROSS else who,
            time=text.duration(beat.time) if beat.time else "0s",
            file=list(files).index(beat.place.file) if beat.place else None,
            line=beat.place.line if beat.place else 0,
            code=text.clip(beat.source, _LONGEST_LINE),
            note=story.notes_of(beat, beat.time),
            own=_is_own(beat),
            tone="failure" if index in failing else _tone(beat),
            minor=index in minor_rows,
            changes={thing_index[s]: state for s, state in sheet.changes.get(index, {}).items()},
        )

    return Diagram(
        lanes=lanes,
        rows=[row(index, beat) for index, beat in enumerate(sheet.beats)],
        bars=sheet.bars,
        arrows=sheet.arrows,
        things=list(things.values()),
        files=list(files.values()),
        failing_row=max(failing, default=0),
        left_out=_left_out(lanes, minor_rows),
    )
