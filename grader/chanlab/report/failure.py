"""One failure, explained: what happened, where, how it came about, and what to do next."""

from chanlab.model.codes import EventKind, Kind, MentionCode, State
from chanlab.model.result import Diagnostic, Failure, Place, TestResult, blame
from chanlab.report import advice, livelock, race, story, text, waits
from chanlab.report.text import Line

_DIAGNOSTICS = 3
_DUMPED = 4  # stacks
_OUTPUT_LINES = 10
_DUMPING = ("livelock", "panic", "crash", "deadlock")
_REFUSED_CALLS = (Kind.PANIC, Kind.FATAL, Kind.MISUSE)
_GO_PREFIXES: dict[str, str] = {
    Kind.PANIC: "panic: ",
    Kind.FATAL: "fatal error: ",
    Kind.DEADLOCK: "fatal error: ",
}


def diagnostics(found: tuple[Diagnostic, ...]) -> list[Line]:
    lines = []
    for one in found[:_DIAGNOSTICS]:
        at = f"{text.where(one.place)}:{one.place.column}: " if one.place else ""
        role: text.Role = "problem" if one.severity == "error" else "advice"
        lines.append(Line(f"{at}{one.severity}: {text.short_paths(one.message)}", role, prose=True))
        if one.place and one.place.text.strip():
            lines.append(Line(f"    {text.clip(one.place.text.strip(), 96)}"))
        if one.advice:
            lines.append(Line(f"  {one.advice}", "advice", prose=True))
    if len(found) > _DIAGNOSTICS:
        lines.append(Line(f"...and {len(found) - _DIAGNOSTICS} more.", "quiet"))
    return lines


def _place(place: Place, is_call: bool) -> Line:
    """The only calls that a closing brace makes are those that were deferred."""
    code = text.code(place)
    deferred = "  <- a deferred call, as the block ends" if is_call and code == "}" else ""
    return Line(f"      {text.where(place)}: {code}{deferred}", "quiet")


def headline(failure: Failure) -> str:
    prefix = "" if failure.has_threads else _GO_PREFIXES.get(failure.kind, "")
    return prefix + failure.message


def _what_and_where(failure: Failure) -> list[Line]:
    if failure.kind == Kind.TODO:
        at = f"{text.where(failure.place)}: " if failure.place else ""
        return [Line(f"{at}TODO: {failure.message}", "advice", prose=True)]
    first, *rest = headline(failure).split("\n")
    lines = [Line(first, "problem", prose=True), *map(Line, rest)]
    if failure.kind in race.RACES:
        return [*lines, Line(), *race.describe(failure)]
    if failure.kind in waits.STUCK:
        lines += waits.describe(failure)
    if failure.stack and failure.kind != Kind.EXPECTATION:
        lines.append(Line(f"  in {text.goroutine(failure, failure.goroutine)}, at"))
    places = dict.fromkeys([*failure.stack[:1], failure.place])
    lines += [_place(p, failure.kind in _REFUSED_CALLS) for p in places if p]
    lines += waits.left_waiting(failure)
    for mention in failure.mentions:
        if place := blame(mention.stack):
            is_call = mention.code in (MentionCode.RELEASED, MentionCode.FREED)
            lines += [Line(f"  {text.mentioned(failure, mention)}"), _place(place, is_call)]
    return lines


def _story(result: TestResult, failure: Failure, whole: bool) -> list[Line]:
    if not whole and result.verdict != "limit" and livelock.is_looping(failure):
        return livelock.describe(failure)
    chose = any(event.kind == EventKind.SEVERAL_READY for event in failure.events)
    if len({event.goroutine for event in failure.events}) < 2 and not chose and not whole:
        return not_yet_started(result, failure)  # with one goroutine, the place says the rest
    lines, left_out = story.tell(failure, None if whole else story.LINES)
    if not lines or result.verdict == "limit":
        return []
    note = f" ({text.count(left_out, 'lesser line')} left out)" if left_out else ""
    if failure.events_lost:
        note = " (its end only)"
    return [
        Line(),
        Line(f"How it happened{note}:", "heading"),
        *lines,
        *not_yet_started(result, failure),
    ]


def not_yet_started(result: TestResult, failure: Failure) -> list[Line]:
    """A goroutine that has done nothing has no line in the story, but may be its cause."""
    late = [g.number for g in failure.goroutines if g.state == State.RUNNABLE and not g.stack]
    seen = {event.goroutine for event in failure.events}
    late = [number for number in late if number not in seen]
    if not late or result.verdict not in ("wrong", "panic", "crash") or failure.events_lost:
        return []
    more = f" and {len(late) - 1} more" if len(late) > 1 else ""
    return [Line(f"By then {text.goroutine(failure, late[0])}{more} had not yet begun to run.")]


def _dump(result: TestResult, failure: Failure, whole: bool) -> list[Line]:
    needed = result.verdict in _DUMPING or failure.kind in (
        Kind.GOROUTINE,
        Kind.GOROUTINES,
        Kind.STACK_OVERFLOW,
    )
    if result.verdict == "deadlock" and len(failure.goroutines) == 1:
        needed = False  # the lines above have said all that there is of it
    stacks = text.short_paths(failure.dump).strip().split("\n\n")
    if not failure.dump or not (needed or whole):
        return []
    # As in Go, a panic shows the goroutine that panicked.
    most = 1 if result.verdict in ("panic", "crash", "memory") else _DUMPED
    shown = stacks if whole else stacks[:most]
    lines = [Line(), Line(f"{text.noun(failure).capitalize()} dump:", "heading")]
    lines += [Line(line, "quiet") for line in "\n\n".join(shown).split("\n")]
    if len(shown) < len(stacks):
        lines.append(Line(f"...and {text.count(len(stacks) - len(shown), 'more stack')}.", "quiet"))
    return lines


def output(result: TestResult, heading: str, whole: bool = False) -> list[Line]:
    printed = text.short_paths(result.output).replace("\r\n", "\n").removesuffix("\n").split("\n")
    if not result.output:
        return []
    is_dump = any(line.startswith("goroutine ") and line.endswith("]:") for line in printed)
    shown = printed if whole else printed[-_OUTPUT_LINES * (6 if is_dump else 1) :]
    if len(shown) < len(printed) or result.output_size > len(result.output.encode()):
        heading += f" (the last {text.count(len(shown), 'line')})"
    lines = [Line(f"  {line if whole else text.clip(line, 200)}") for line in shown]
    return [Line(), Line(f"{heading}:", "heading"), *lines]


def explain(result: TestResult, hint: str = "", whole: bool = False) -> list[Line]:
    """`hint` is the lab's advice for this verdict. With `whole`, nothing is left out."""
    failure = result.failure
    if failure is None:
        return []
    if failure.diagnostics:
        return diagnostics(failure.diagnostics)
    lines = _what_and_where(failure)
    if failure.kind == Kind.TODO:
        return lines
    if failure.doing:
        lines.append(Line(f"The test was {failure.doing}.", prose=True))
    lines += _story(result, failure, whole)
    lines += output(result, "Printed in this schedule", whole)
    lines += _dump(result, failure, whole)
    if result.warnings:
        lines += [Line(), *diagnostics(result.warnings)]
    lines.append(Line())
    if said := advice.choose(advice.topic(failure), hint):
        lines.append(Line(said, "advice", prose=True))
    if result.replay and not whole:
        again = f"See it again, or draw it with --html FILE: chanlab replay {result.replay}"
        lines.append(Line(again, "quiet"))
    return lines
