"""The few lines of source that a failure comes down to, the learner's first."""

from dataclasses import dataclass

from chanlab.model.codes import EventKind, Kind, ObjectKind, State
from chanlab.model.result import Event, Failure, Goroutine, Place, blame
from chanlab.report import race, story, text, waits
from chanlab.report.actions import ESSENTIAL, NORMAL
from chanlab.report.picture.timeline import ACROSS, Timeline

_MOST = 3
_SIDES = {State.SEND: "receive", State.RECV: "send"}  # what each state waits for


@dataclass(frozen=True)
class Excerpt:
    words: str
    place: Place | None
    goroutine: int = 0  # if it is known
    reasons: tuple[str, ...] = ()
    failing: bool = True


def _shown_groups(failure: Failure) -> list[list[Goroutine]]:
    """If there is a cycle, whoever else waits is only its victim."""
    ring = waits.cycle(failure)
    groups = [group for group in waits.groups(failure) if not ring or group[0].number in ring]
    return groups[: 2 if len(ring) > _MOST else _MOST]


def unshown(failure: Failure) -> int:
    """How many stuck goroutines no card tells of."""
    return len(failure.goroutines) - sum(map(len, _shown_groups(failure)))


def _other_side(failure: Failure, waiter: Goroutine) -> list[str]:
    """What became of the goroutine that last stood at the other end of its channel."""
    if waiter.state not in _SIDES or not waiter.waits_for or not failure.events:
        return []
    channel, verb = waiter.waits_for[0], _SIDES[waiter.state]
    is_sending = waiter.state is State.SEND
    if channel.kind == ObjectKind.TIMER:
        return []

    def is_other_side(event: Event) -> bool:
        done = EventKind.RECEIVED if is_sending else EventKind.SENT
        selects = event.reason == State.SELECT and channel in event.awaited
        return event.goroutine != waiter.number and (
            selects or (event.kind == done and event.object is channel)
        )

    lack = "its buffer is full, and " if is_sending and channel.capacity else ""
    lack = lack if is_sending else "it is not closed, and "
    last = next(filter(is_other_side, reversed(failure.events)), None)
    if not last:
        return [] if failure.events_lost else [f"{lack}no other goroutine ever came to {verb}"]
    alive = any(g.number == last.goroutine for g in failure.goroutines)
    who = f"{text.goroutine(failure, last.goroutine)}, which last used it"
    fate = "is now waiting too" if alive else "has ended"
    return [f"{lack}{who} at {text.where(blame(last.stack))}, {fate}"]


def _own_steps(timeline: Timeline) -> list[Excerpt]:
    """When only the test's lines fail: where the learner's code was interrupted, or last was."""
    own = [
        action
        for action in timeline.layout.actions
        if action.place and action.place.own and action.goroutine and action.kind not in ACROSS
    ]
    interrupted = [action for action in own if action.weight == ESSENTIAL][-2:]
    last = [action for action in own if action.weight >= NORMAL and action.notes][-1:]
    excerpts = []
    for action in interrupted or last:
        when = f", at {text.duration(action.time)}" if action.time else ""
        words = f"your code, in {text.goroutine(timeline.failure, action.goroutine)}{when}"
        notes = story.notes_of(timeline.failure, action, action.time)
        excerpts.append(Excerpt(words, action.place, action.goroutine, (notes,), failing=False))
    return excerpts


def row_of(timeline: Timeline, excerpt: Excerpt) -> int | None:
    """The step that a card is about, if it is in the diagram."""
    actions = timeline.layout.actions
    rows = [
        row
        for row, action in enumerate(actions)
        if action.goroutine
        and action.place == excerpt.place
        and excerpt.goroutine in (0, action.goroutine)
    ]
    if not excerpt.goroutine:  # a mention, which is of a step before the failing one
        rows = [row for row in rows if row != len(actions) - 1]
    marked = [row for row in rows if actions[row].weight == ESSENTIAL]
    return (marked or rows)[-1] if rows else None


def excerpts_of(timeline: Timeline) -> list[Excerpt]:
    failure = timeline.failure
    if failure.diagnostics:
        return [
            Excerpt(one.message, one.place, 0, (one.advice,)) for one in failure.diagnostics[:_MOST]
        ]
    if failure.kind in race.RACES:
        current, previous = failure.mentions[:2]
        return [
            Excerpt(
                race.access_words(failure, one, one is current), blame(one.stack), one.goroutine
            )
            for one in (previous, current)
        ]
    excerpts = []
    for group in _shown_groups(failure) if failure.kind in waits.STUCK else []:
        words = waits.group_words(failure, group, timeline.layout.names)
        reasons = (*waits.why_stuck(failure, group[0]), *_other_side(failure, group[0]))
        excerpts.append(Excerpt(words, blame(group[0].stack), group[0].number, reasons))
    if failure.place and (failure.place.own or failure.kind != Kind.EXPECTATION):
        words = f"in {text.goroutine(failure, failure.goroutine)}"
        excerpts.append(Excerpt(words, failure.place, failure.goroutine))
    for mention in failure.mentions:
        if place := blame(mention.stack):
            words = text.mentioned(failure, mention)
            excerpts.append(Excerpt(words, place, mention.goroutine, failing=not failure.place))
    if not failure.mentions and not any(
        excerpt.place and excerpt.place.own for excerpt in excerpts
    ):
        excerpts += _own_steps(timeline)
    return sorted(excerpts, key=lambda excerpt: not (excerpt.place and excerpt.place.own))
