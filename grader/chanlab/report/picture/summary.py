"""The top of the page: what went wrong, in words, with the lines that it happened on."""

import math
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

from chanlab.report import failure as report
from chanlab.report import race, story, text, waits
from chanlab.report.advice import ADVICE
from chanlab.report.picture.timeline import ACROSS, Timeline
from chanlab.result import Failure, Place, TestResult, blame

_LONGEST_RING = 6  # goroutines; the words tell of a longer one


@dataclass(frozen=True)
class _Card:
    words: str
    place: Place | None
    reasons: tuple[str, ...] = ()
    failing: bool = True


def _add(parent: Element, tag: str, kind: str = "", words: str = "", **more: object) -> Element:
    """All text enters the summary here, and the serialiser escapes it."""
    attributes = {name.replace("_", "-"): str(value) for name, value in more.items()}
    element = SubElement(parent, tag, attributes | ({"class": kind} if kind else {}))
    element.text = "\n".join(map(text.harmless, words.split("\n")))
    return element


def _cards(timeline: Timeline) -> list[_Card]:
    failure = timeline.failure
    if failure.diagnostics:
        return [_Card(d.message, d.place, (d.advice,)) for d in failure.diagnostics[: waits.SHOWN]]
    if failure.kind in race.RACES:
        current, previous = failure.mentions[:2]
        return [
            _Card(race.access_words(failure, access, access is current), blame(access.stack))
            for access in (previous, current)
        ]
    cards = []
    if failure.kind in waits.STUCK:
        for group in waits.groups(failure)[: waits.SHOWN]:
            words = waits.group_words(failure, group, timeline.sheet.names)
            reasons = tuple(waits.why_stuck(failure, group[0]))
            cards.append(_Card(words, blame(group[0].stack), reasons))
    if failure.place:
        cards.append(_Card(f"in {text.goroutine(failure, failure.goroutine)}", failure.place))
    for mention in failure.mentions:
        by = f" (by goroutine {mention.goroutine})" if mention.goroutine else ""
        if place := blame(mention.stack):
            cards.append(_Card(mention.label + by, place, failing=not failure.place))
    if not any(card.place and card.place.own for card in cards):
        cards += _last_own_line(timeline)
    return sorted(cards, key=lambda card: not (card.place and card.place.own))


def _last_own_line(timeline: Timeline) -> list[_Card]:
    for beat in reversed(timeline.sheet.beats):
        if beat.place and beat.place.own and beat.goroutine and beat.kind not in ACROSS:
            words = f"your last step, in {text.goroutine(timeline.failure, beat.goroutine)}"
            return [_Card(words, beat.place, (story.notes_of(beat, beat.time),), failing=False)]
    return []


def _draw_ring(parent: Element, timeline: Timeline, ring: list[int]) -> None:
    """Goroutines and the locks that they want, in turn round an ellipse."""
    waiters = {g.number: g for g in timeline.failure.goroutines}
    names = []
    for number in ring:
        names += [f"g{number}", text.clip(timeline.sheet.names[waiters[number].waits_for[0]], 18)]
    across, down = 125, 22 + 9 * len(names)
    width, height = 2 * across + 130, 2 * down + 30
    box = f"{-width / 2} {-height / 2} {width} {height}"
    svg = _add(parent, "svg", "ring", viewBox=box, width=width, role="img", aria_label="The cycle")

    def at(turn: float, scale: float = 1) -> tuple[float, float]:
        angle = math.pi + 2 * math.pi * turn / len(names)
        return round(scale * across * math.cos(angle), 1), round(scale * down * math.sin(angle), 1)

    _add(svg, "ellipse", rx=across, ry=down)
    for index, name in enumerate(names):
        is_lock = index % 2 == 1
        (x, y), ahead = at(index + 0.5), at(index + 0.51)
        _add(svg, "path", d=f"M{x},{y}L{ahead[0]},{ahead[1]}", marker_end="url(#failure)")
        holds = any(
            h.goroutine == ring[(index + 1) // 2 % len(ring)] for h in timeline.failure.holds
        )
        verb = ("held by" if holds else "promised to") if is_lock else "waits for"
        _add(svg, "text", "verb", verb, x=at(index + 0.5, 0.62)[0], y=at(index + 0.5, 0.55)[1])
        x, y = at(index)
        half = 10 + 3.7 * len(name)
        shape = {"x": x - half, "y": y - 12, "width": 2 * half, "height": 24}
        _add(svg, "rect", "lock" if is_lock else "", "", rx=3 if is_lock else 12, **shape)
        _add(svg, "text", words=name, x=x, y=y)


def _remarks(result: TestResult, failure: Failure) -> list[str]:
    remarks = [f"The test was {failure.doing}."] if failure.doing else []
    if failure.kind in race.RACES:
        remarks += [race.whose(failure, origin) for origin in failure.mentions[2:]]
        remarks.append(race.likely_cause(failure))
    if failure.kind in waits.STUCK and len(ring := waits.cycle(failure)) > 1:
        remarks.append(waits.cycle_words(ring))
    remarks += [line.text for line in report.latecomers(result, failure)]
    if failure.events_lost:
        remarks.append("The schedule is long, so only its end is drawn.")
    elif failure.goroutines and not failure.events:
        remarks.append("The schedule is too long to record, so only its last moment is drawn.")
    return remarks


def render(result: TestResult, timeline: Timeline, hint: str) -> str:
    failure = timeline.failure
    header = Element("header")
    about = _add(header, "p", "about")
    _add(about, "strong", "verdict", result.verdict)
    _add(about, "span", words=f"{result.name}: {result.about}" if result.about else result.name)
    first, _, rest = text.short_paths(report.headline(failure)).partition("\n")
    _add(header, "h1", words=first)
    if rest:
        _add(header, "pre", words=rest)

    evidence = _add(header, "div", "evidence")
    cards = _add(evidence, "div", "cards")
    for card in _cards(timeline):
        box = _add(cards, "div", "card failing" if card.failing else "card")
        _add(box, "p", words=card.words[:1].upper() + card.words[1:])
        if card.place:
            line = _add(box, "p", "line")
            _add(line, "code", words=text.code(card.place, 120))
            _add(line, "span", "quiet", f"{story.file_name(card.place)}:{card.place.line}")
        for reason in filter(None, card.reasons):
            _add(box, "p", "quiet", reason)
    if failure.kind in waits.STUCK and 0 < len(ring := waits.cycle(failure)) <= _LONGEST_RING:
        _draw_ring(evidence, timeline, ring)

    if remarks := " ".join(filter(None, _remarks(result, failure))):
        _add(header, "p", "remarks", remarks)
    if advice := hint or ADVICE.get(failure.kind):
        _add(header, "p", "advice", advice)
    return tostring(header, encoding="unicode", method="html")
