"""From the journal's events to rows, with the failure marked.

A row is a beat of the story, but none is folded or left out, and the end of a wait has its own.
"""

from itertools import zip_longest

from chanlab.model.result import Event, Failure, Object, blame
from chanlab.report import actions, race, story, text, waits
from chanlab.report.actions import ESSENTIAL, Beat
from chanlab.report.picture.channels import Channels
from chanlab.report.picture.layout import Sheet
from chanlab.report.picture.lifetimes import Lives
from chanlab.report.picture.locks import Locks
from chanlab.report.picture.model import CLOCK, MIDDLE, Arrow, State
from chanlab.report.picture.names import names_in

ACROSS = ("clock", "verdict")  # kinds of beat that belong to no lane
SHORT_CYCLE = 3  # goroutines; a longer one leaves no room for words on its arrows
_LOCKING = ("locked", "rlocked", "unlocked")
_VALUES = ("read", "write", "load", "store")


class Timeline:
    def __init__(self, failure: Failure) -> None:
        self.failure = failure
        self.sheet = Sheet(names_in(failure))
        self.locks = Locks(self.sheet, failure)
        self.variables: set[Object] = set()
        self.failing: list[int] = []  # rows; the page opens on the last
        self._lives = Lives(self.sheet, failure)
        self._channels = Channels(self.sheet)
        self._contended = actions.contended_in(failure.events)
        self._latest: dict[int, Beat] = {}  # by goroutine
        self._time = failure.events[0].time if failure.events_lost else 0

        for event, following in zip_longest(failure.events, failure.events[1:]):
            self._move_clock(event.time)
            if beat := self._beat_for(event):
                self._follow(event, beat)
            switches = following and following.goroutine != event.goroutine
            if switches and event.goroutine and event.kind not in ("park", "end"):
                actions.interrupt(self._latest.get(event.goroutine) or actions.begin(event))
        if failure.events or failure.goroutines:
            self._finish()

    def _add(self, beat: Beat) -> Beat:
        if not beat.place and not beat.source:  # only the harness's frames are left
            beat.source = "(returns)"
        self.sheet.beats.append(beat)
        self._latest[beat.goroutine] = beat
        self._lives.run(beat.goroutine)
        return beat

    def _move_clock(self, time: int) -> None:
        if time != self._time:
            words = f"the clock moves on by {text.duration(time - self._time)}"
            self.sheet.beats.append(Beat(CLOCK, None, words, "clock", time))
            self._lives.clock_moved(time)
            self._time = time

    def _beat_for(self, event: Event) -> Beat | None:
        """The row that tells of an event, which is then the latest row."""
        last = self._latest.get(event.goroutine)
        goes_on = last if last and last is self.sheet.beats[-1] and not last.parked else None
        if event.kind == "main-returned":
            return self._add(actions.ending(self.failure, event))
        if event.kind == "end":
            return goes_on or self._add(Beat(event.goroutine, None, "(ends)", "end", event.time))
        if event.kind in actions.OUTCOMES:
            if goes_on:
                return goes_on
            resumed = actions.begin(event)
            resumed.kind = last.kind if last else event.kind
            return self._add(resumed)
        if not actions.is_told(event, self._contended):
            return None
        beat = actions.begin(event)
        if event.racing and goes_on and goes_on.place == beat.place:
            goes_on.note(beat.notes[0], ESSENTIAL)
            return goes_on
        return self._add(beat)

    def _follow(self, event: Event, beat: Beat) -> None:
        sheet, subject = self.sheet, event.object
        on_channel = bool(subject and subject.made_at)
        if subject and on_channel:
            self._channels.follow(event, subject, beat)
        if not (on_channel and event.kind in ("wake", "sent", "received")):
            actions.add_outcome(beat, event)
        if event.racing:
            self.failing.append(sheet.row)
        elif event.kind == "go":
            self._lives.start(event.other)
            sheet.arrows.append(Arrow("go", event.goroutine, sheet.dot, event.other, sheet.bottom))
        elif event.kind == "park":
            self._lives.park(event)
            for channel in (one for one in event.awaited if one.made_at):
                self._channels.follow(event, channel, beat)
        elif event.kind == "wake":
            self._wake(event, beat, on_channel)
        elif event.kind == "end":
            self._lives.end(event.goroutine)
            beat.notes += ["then ends"] if beat.place else []
        elif subject and event.kind in _LOCKING:
            self.locks.follow(event, subject, beat)
        elif subject and event.kind == "count" and beat.kind in ("add", "done"):
            beat.note(f"the counter is {event.value}")
            sheet.set(subject, State(f"the counter is {event.value}"))
        elif subject and subject.name and event.kind in _VALUES and beat.notes:
            self.variables.add(subject)
            sheet.set(subject, State(str(event.value)))

    def _wake(self, event: Event, beat: Beat, on_channel: bool) -> None:
        sheet = self.sheet
        self._lives.wake(event.other, sheet.bottom)
        if not on_channel:
            sheet.arrows.append(Arrow("wake", beat.goroutine, sheet.dot, event.other, sheet.bottom))

    def _finish(self) -> None:
        failure, sheet = self.failure, self.sheet
        if failure.events:
            self._move_clock(failure.time)
        rows = len(sheet.beats)
        story.mark_ending(failure, sheet.beats, most_stuck=None)
        if failure.kind in race.RACES:
            self._mark_race()
        elif failure.place:
            if len(sheet.beats) > rows:
                self._lives.run(failure.goroutine)
            self._mark_mentions()
            self.failing.append(sheet.row)
        else:
            self._mark_overall()
        end = sheet.top if sheet.beats[-1].kind == "verdict" else sheet.bottom
        self._lives.finish(end)
        self.locks.finish(end)

    def _mark_mentions(self) -> None:
        """Earlier steps that the failure names, such as the close before a send."""
        earlier = list(enumerate(self.sheet.beats[:-1]))
        for mention in self.failure.mentions:
            place = blame(mention.stack)
            rows = [
                row for row, beat in earlier if beat.goroutine and place and beat.place == place
            ]
            for row in rows[-1:]:
                self.sheet.beats[row].note(f"{mention.label} this step", ESSENTIAL)
                self.failing.append(row)

    def _mark_race(self) -> None:
        failure, sheet = self.failure, self.sheet
        current = failure.mentions[0]
        if not any(sheet.beats[row].goroutine == current.goroutine for row in self.failing):
            place = blame(current.stack)
            self._add(Beat(current.goroutine, place, text.code(place), "failure", failure.time))
            sheet.beats[-1].note(f"RACE: {current.label}", ESSENTIAL)
            self.failing.append(sheet.row)
        if len(self.failing) == 2:
            first, second = ((sheet.beats[row].goroutine, row + MIDDLE) for row in self.failing)
            sheet.arrows.append(Arrow("race", *first, *second, "nothing orders these two"))

    def _mark_overall(self) -> None:
        """No one line fails: goroutines are stuck, or something is left over."""
        failure, sheet = self.failure, self.sheet
        stacks = [mention.stack for mention in failure.mentions]
        stacks += [group[0].stack for group in waits.groups(failure)]
        if failure.kind in waits.STUCK:
            self.failing += [i for i, b in enumerate(sheet.beats) if "blocks for ever" in b.notes]
        place = next(filter(None, map(blame, stacks)), None)
        words = failure.message.split("\n")[0]
        sheet.beats.append(Beat(CLOCK, place, words, "verdict", failure.time))
        self._lives.run(CLOCK)
        self.failing.append(sheet.row)
        ring = waits.cycle(failure) if failure.kind in waits.STUCK else []
        waiters = {g.number: g for g in failure.goroutines}
        for number, holder in zip(ring, [*ring[1:], *ring[:1]], strict=True):
            label = f"g{number} waits for {sheet.names[waiters[number].waits_for[0]]}"
            label = label if len(ring) <= SHORT_CYCLE else ""
            sheet.arrows.append(Arrow("waits", number, sheet.bottom, holder, sheet.bottom, label))
