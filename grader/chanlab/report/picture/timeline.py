"""From the journal's events to rows, with the failure marked.

A row is an action of the story, but none is folded or left out, and the end of a wait has its own.
"""

from itertools import zip_longest

from chanlab.model.codes import EventKind
from chanlab.model.result import Event, Failure, Object, blame
from chanlab.report import actions, race, story, text, waits
from chanlab.report.actions import ESSENTIAL, Action, Derived, Remark
from chanlab.report.picture.channels import Channels
from chanlab.report.picture.layout import Layout
from chanlab.report.picture.lifetimes import Lifetimes
from chanlab.report.picture.locks import Locks
from chanlab.report.picture.model import CLOCK, MIDDLE, Arrow, Status
from chanlab.report.picture.names import names_in

ACROSS = (Derived.CLOCK, Derived.VERDICT)  # kinds of action that belong to no lane
SHORT_CYCLE = 3  # goroutines; a longer one leaves no room for words on its arrows
_LOCKING = (EventKind.LOCKED, EventKind.RLOCKED, EventKind.UNLOCKED)
_STOPS = (EventKind.PARK, EventKind.END, EventKind.STALL)
_VALUES = (EventKind.READ, EventKind.WRITE, EventKind.LOAD, EventKind.STORE)


class Timeline:
    def __init__(self, failure: Failure) -> None:
        self.failure = failure
        self.layout = Layout(names_in(failure))
        self.locks = Locks(self.layout, failure)
        self.variables: set[Object] = set()
        self.failing: list[int] = []  # rows; the page opens on the last
        self._lifetimes = Lifetimes(self.layout, failure)
        self._channels = Channels(self.layout)
        self._contended = actions.contended_in(failure.events)
        self._latest: dict[int, Action] = {}  # by goroutine
        self._time = failure.events[0].time if failure.events_lost else 0

        for event, following in zip_longest(failure.events, failure.events[1:]):
            self._move_clock(event.time)
            if action := self._beat_for(event):
                self._follow(event, action)
            switches = following and following.goroutine != event.goroutine
            if switches and event.goroutine and event.kind not in _STOPS:
                actions.interrupt(self._latest.get(event.goroutine) or actions.begin(event))
        if failure.events or failure.goroutines:
            self._finish()

    def _add(self, action: Action) -> Action:
        if not action.place and not action.source:  # only the harness's frames are left
            action.source = "(returns)"
        self.layout.actions.append(action)
        self._latest[action.goroutine] = action
        self._lifetimes.run(action.goroutine)
        return action

    def _move_clock(self, time: int) -> None:
        if time != self._time:
            words = f"the clock moves on by {text.duration(time - self._time)}"
            self.layout.actions.append(Action(CLOCK, None, words, Derived.CLOCK, time))
            self._lifetimes.clock_moved(time)
            self._time = time

    def _beat_for(self, event: Event) -> Action | None:
        """The row that tells of an event, which is then the latest row."""
        last = self._latest.get(event.goroutine)
        goes_on = last if last and last is self.layout.actions[-1] and not last.parked else None
        if event.kind == EventKind.MAIN_RETURNED:
            return self._add(actions.ending(self.failure, event))
        if event.kind == EventKind.END:
            return goes_on or self._add(
                Action(event.goroutine, None, "(ends)", EventKind.END, event.time)
            )
        if event.kind in actions.OUTCOMES:
            if goes_on:
                return goes_on
            resumed = actions.begin(event)
            resumed.kind = last.kind if last else event.kind
            return self._add(resumed)
        if not actions.is_told(event, self._contended):
            return None
        action = actions.begin(event)
        if event.racing and goes_on and goes_on.place == action.place:
            goes_on.note(action.notes[0], ESSENTIAL)
            return goes_on
        return self._add(action)

    def _follow(self, event: Event, action: Action) -> None:
        layout, subject = self.layout, event.object
        on_channel = bool(subject and subject.made_at)
        if subject and on_channel:
            self._channels.follow(event, subject, action)
        if not (on_channel and event.kind in (EventKind.WAKE, EventKind.SENT, EventKind.RECEIVED)):
            actions.add_outcome(action, event)
        if event.racing:
            self.failing.append(layout.row)
        elif event.kind == EventKind.GO:
            self._lifetimes.start(event.other)
            layout.arrows.append(
                Arrow("go", event.goroutine, layout.dot, event.other, layout.bottom)
            )
        elif event.kind == EventKind.PARK:
            self._lifetimes.park(event)
            for channel in (one for one in event.awaited if one.made_at):
                self._channels.follow(event, channel, action)
        elif event.kind == EventKind.WAKE:
            self._wake(event, action, on_channel)
        elif event.kind == EventKind.END:
            self._lifetimes.end(event.goroutine)
            action.notes += [Remark.ENDS] if action.place else []
        elif subject and event.kind in _LOCKING:
            self.locks.follow(event, subject, action)
        elif (
            subject
            and event.kind == EventKind.COUNT
            and action.kind in (EventKind.ADD, EventKind.DONE)
        ):
            action.note(f"the counter is {event.value}")
            layout.set(subject, Status(f"the counter is {event.value}"))
        elif subject and subject.name and event.kind in _VALUES and action.notes:
            self.variables.add(subject)
            layout.set(subject, Status(str(event.value)))

    def _wake(self, event: Event, action: Action, on_channel: bool) -> None:
        layout = self.layout
        self._lifetimes.wake(event.other, layout.bottom)
        if not on_channel:
            layout.arrows.append(
                Arrow("wake", action.goroutine, layout.dot, event.other, layout.bottom)
            )

    def _finish(self) -> None:
        failure, layout = self.failure, self.layout
        if failure.events:
            self._move_clock(failure.time)
        rows = len(layout.actions)
        story.mark_ending(failure, layout.actions, most_stuck=None)
        if failure.kind in race.RACES:
            self._mark_race()
        elif failure.place:
            if len(layout.actions) > rows:
                self._lifetimes.run(failure.goroutine)
            self._mark_mentions()
            self.failing.append(layout.row)
        else:
            self._mark_overall()
        end = layout.top if layout.actions[-1].kind == Derived.VERDICT else layout.bottom
        self._lifetimes.finish(end)
        self.locks.finish(end)

    def _mark_mentions(self) -> None:
        """Earlier steps that the failure names, such as the close before a send."""
        earlier = list(enumerate(self.layout.actions[:-1]))
        for mention in self.failure.mentions:
            place = blame(mention.stack)
            rows = [
                row
                for row, action in earlier
                if action.goroutine and place and action.place == place
            ]
            for row in rows[-1:]:
                self.layout.actions[row].note(f"{text.label(mention)} this step", ESSENTIAL)
                self.failing.append(row)

    def _mark_race(self) -> None:
        failure, layout = self.failure, self.layout
        current = failure.mentions[0]
        if not any(layout.actions[row].goroutine == current.goroutine for row in self.failing):
            place = blame(current.stack)
            self._add(
                Action(current.goroutine, place, text.code(place), Derived.FAILURE, failure.time)
            )
            layout.actions[-1].note(f"RACE: {text.label(current)}", ESSENTIAL)
            self.failing.append(layout.row)
        if len(self.failing) == 2:
            first, second = ((layout.actions[row].goroutine, row + MIDDLE) for row in self.failing)
            layout.arrows.append(Arrow("race", *first, *second, "nothing orders these two"))

    def _mark_overall(self) -> None:
        """No one line fails: goroutines are stuck, or something is left over."""
        failure, layout = self.failure, self.layout
        stacks = [mention.stack for mention in failure.mentions]
        stacks += [group[0].stack for group in waits.groups(failure)]
        if failure.kind in waits.STUCK:
            self.failing += [
                i for i, b in enumerate(layout.actions) if Remark.BLOCKS_FOR_EVER in b.notes
            ]
        place = next(filter(None, map(blame, stacks)), None)
        words = failure.message.split("\n")[0]
        layout.actions.append(Action(CLOCK, place, words, Derived.VERDICT, failure.time))
        self._lifetimes.run(CLOCK)
        self.failing.append(layout.row)
        ring = waits.cycle(failure) if failure.kind in waits.STUCK else []
        waiters = {g.number: g for g in failure.goroutines}
        for number, holder in zip(ring, [*ring[1:], *ring[:1]], strict=True):
            wanted = layout.names[waiters[number].waits_for[0]]
            label = f"{text.tag(failure, number)} waits for {wanted}"
            label = label if len(ring) <= SHORT_CYCLE else ""
            layout.arrows.append(
                Arrow("waits", number, layout.bottom, holder, layout.bottom, label)
            )
