"""A data race, in the form that Go's race detector uses."""

from chanlab.model.codes import EventKind, Kind, MentionCode, State
from chanlab.model.result import Event, Failure, Mention, Object, blame
from chanlab.report import text
from chanlab.report.text import Line

RACES = (Kind.DATA_RACE, Kind.CLOSE_RACE, Kind.FREE_RACE, Kind.WAITGROUP_RACE)
_FRAMES = 3


def access_words(failure: Failure, access: Mention, first: bool) -> str:
    verb = text.label(access).capitalize() if first else f"Previous {text.label(access)}"
    of = (
        f" of {failure.variable}"
        if failure.variable and access.code is not MentionCode.FREE
        else ""
    )
    return f"{verb}{of} by {text.goroutine(failure, access.goroutine)}"


def _access(failure: Failure, access: Mention, first: bool) -> list[Line]:
    lines = [Line(f"{access_words(failure, access, first)}:")]
    own = next((depth for depth, place in enumerate(access.stack) if place.own), 0)
    for place in access.stack[: max(_FRAMES, own + 1)]:
        source = (
            f": {text.code(place, 56)}" if place in (access.stack[0], access.stack[own]) else ""
        )
        lines += [
            Line(f"  {place.function}()"),
            Line(f"      {text.where(place)}{source}", "quiet"),
        ]
    return lines


def _held_at(failure: Failure, access: Event) -> set[Object | None]:
    held: set[Object | None] = set()
    for event in failure.events:
        if event is access:
            break
        if event.kind == EventKind.LOCKED and event.goroutine == access.goroutine:
            held.add(event.object)
        elif event.kind == EventKind.UNLOCKED:
            held.discard(event.object)
    return held


def likely_cause(failure: Failure) -> str:
    racing = [event for event in failure.events if event.racing]
    if len(racing) != 2 or failure.events_lost or failure.kind == Kind.WAITGROUP_RACE:
        return ""
    held = [_held_at(failure, access) for access in racing]
    if all(held):
        copied = (
            "a mutex has been copied (by assignment or by value)"
            if failure.has_threads
            else "a Mutex has been copied (by assignment, by value or by go_copy)"
        )
        return (
            f"Each held a lock, but not the same one. If you meant them to be one, {copied}: "
            "share a pointer to it instead."
        )
    if any(held):
        bare = racing[0 if held[1] else 1]
        return f"Only one held a lock. The one at {text.where(blame(bare.stack))} did not."
    sleeps = (
        e for e in failure.events if e.reason == State.SLEEP and e.goroutine == racing[1].goroutine
    )
    if sleep := next((e for e in sleeps if e.stack and e.stack[0].own), None):
        tools = (
            "pthread_join, a semaphore or a condition variable"
            if failure.has_threads
            else "a channel or a WaitGroup"
        )
        return (
            f"The sleep at {text.where(sleep.stack[0])} does not order them: on a busy machine the "
            f"other {text.noun(failure)} may take longer. Wait for it with {tools}."
        )
    return ""


def whose(failure: Failure, origin: Mention) -> str:
    """Where the memory came from."""
    place = blame(origin.stack)
    about = text.where(place) if place else text.goroutine(failure, origin.goroutine)
    return f"{text.label(origin).capitalize()} {about}."


def describe(failure: Failure) -> list[Line]:
    current, previous, *others = failure.mentions
    lines = [Line("WARNING: DATA RACE", "problem")]
    lines += _access(failure, current, first=True) + _access(failure, previous, first=False)
    for number in (current.goroutine, previous.goroutine):
        origin = failure.origins.get(number)
        if origin and (place := origin.created_at):
            lines.append(Line(f"{text.noun(failure).capitalize()} {number} created at:"))
            lines += [Line(f"  {place.function}()"), Line(f"      {text.where(place)}", "quiet")]
    lines += [Line(whose(failure, other)) for other in others]
    if cause := likely_cause(failure):
        lines += [Line(), Line(cause, "advice", prose=True)]
    return lines
