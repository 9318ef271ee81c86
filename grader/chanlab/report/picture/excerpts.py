"""The few lines of source that a failure comes down to, the learner's first."""

from dataclasses import dataclass

from chanlab.model.result import Event, Failure, Goroutine, Place, blame
from chanlab.report import race, story, text, waits
from chanlab.report.actions import ESSENTIAL, NORMAL
from chanlab.report.picture.timeline import ACROSS, Timeline

_MOST = 3
_SIDES = {"chan send": "receive", "chan receive": "send"}  # what each state waits for


@dataclass(frozen=True)
class Card:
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
    if channel.kind == "timer":
        return []

    def is_other_side(event: Event) -> bool:
        done = "received" if verb == "receive" else "sent"
        selects = event.detail == "select" and channel in event.awaited
        return event.goroutine != waiter.number and (
            selects or (event.kind == done and event.object is channel)
        )

    lack = "its buffer is full, and " if verb == "receive" and channel.capacity else ""
    lack = lack if verb == "receive" else "it is not closed, and "
    last = next(filter(is_other_side, reversed(failure.events)), None)
    if not last:
        return [] if failure.events_lost else [f"{lack}no other goroutine ever came to {verb}"]
    alive = any(g.number == last.goroutine for g in failure.goroutines)
    who = f"{text.goroutine(failure, last.goroutine)}, which last used it"
    fate = "is now waiting too" if alive else "has ended"
    return [f"{lack}{who} at {text.where(blame(last.stack))}, {fate}"]


def _own_steps(timeline: Timeline) -> list[Card]:
    """When only the test's lines fail: where the learner's code was interrupted, or last was."""
    own = [
        beat
        for beat in timeline.sheet.beats
        if beat.place and beat.place.own and beat.goroutine and beat.kind not in ACROSS
    ]
    interrupted = [beat for beat in own if beat.weight == ESSENTIAL][-2:]
    last = [beat for beat in own if beat.weight >= NORMAL and beat.notes][-1:]
    cards = []
    for beat in interrupted or last:
        when = f", at {text.duration(beat.time)}" if beat.time else ""
        words = f"your code, in {text.goroutine(timeline.failure, beat.goroutine)}{when}"
        notes = story.notes_of(beat, beat.time)
        cards.append(Card(words, beat.place, beat.goroutine, (notes,), failing=False))
    return cards


def row_of(timeline: Timeline, card: Card) -> int | None:
    """The step that a card is about, if it is in the diagram."""
    beats = timeline.sheet.beats
    rows = [
        row
        for row, beat in enumerate(beats)
        if beat.goroutine and beat.place == card.place and card.goroutine in (0, beat.goroutine)
    ]
    if not card.goroutine:  # a mention, which is of a step before the failing one
        rows = [row for row in rows if row != len(beats) - 1]
    marked = [row for row in rows if beats[row].weight == ESSENTIAL]
    return (marked or rows)[-1] if rows else None


def cards_of(timeline: Timeline) -> list[Card]:
    failure = timeline.failure
    if failure.diagnostics:
        return [
            Card(one.message, one.place, 0, (one.advice,)) for one in failure.diagnostics[:_MOST]
        ]
    if failure.kind in race.RACES:
        current, previous = failure.mentions[:2]
        return [
            Card(race.access_words(failure, one, one is current), blame(one.stack), one.goroutine)
            for one in (previous, current)
        ]
    cards = []
    for group in _shown_groups(failure) if failure.kind in waits.STUCK else []:
        words = waits.group_words(failure, group, timeline.sheet.names)
        reasons = (*waits.why_stuck(failure, group[0]), *_other_side(failure, group[0]))
        cards.append(Card(words, blame(group[0].stack), group[0].number, reasons))
    if failure.place and (failure.place.own or failure.kind != "expectation"):
        words = f"in {text.goroutine(failure, failure.goroutine)}"
        cards.append(Card(words, failure.place, failure.goroutine))
    for mention in failure.mentions:
        if place := blame(mention.stack):
            words = text.mentioned(mention)
            cards.append(Card(words, place, mention.goroutine, failing=not failure.place))
    if not failure.mentions and not any(card.place and card.place.own for card in cards):
        cards += _own_steps(timeline)
    return sorted(cards, key=lambda card: not (card.place and card.place.own))
