"""The top of the page: what went wrong, in words, with the lines that it happened on."""

import math
from xml.etree.ElementTree import Element, SubElement

from chanlab.report import failure as report
from chanlab.report import race, story, text, waits
from chanlab.report.advice import ADVICE
from chanlab.report.picture.cards import cards_of, row_of, unshown
from chanlab.report.picture.timeline import Timeline
from chanlab.result import Failure, TestResult

_LONGEST_RING = 6  # goroutines; the words tell of a longer one


def _add(parent: Element, tag: str, kind: str = "", words: str = "", **more: object) -> Element:
    attributes = {name.replace("_", "-"): str(value) for name, value in more.items()}
    element = SubElement(parent, tag, attributes | ({"class": kind} if kind else {}))
    element.text = words
    return element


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
    if failure.kind in waits.STUCK and (more := unshown(failure)):
        remarks.append(f"The diagram shows {text.count(more, 'more goroutine')} left waiting.")
    remarks += [line.text for line in report.latecomers(result, failure)]
    if failure.events_lost:
        remarks.append("The schedule is long, so only its end is drawn.")
    elif failure.goroutines and not failure.events:
        remarks.append("The schedule is too long to record, so only its last moment is drawn.")
    return remarks


def header(result: TestResult, timeline: Timeline, hint: str) -> Element:
    failure = timeline.failure
    top = Element("header")
    about = _add(top, "p", "about")
    _add(about, "strong", "verdict", result.verdict)
    _add(about, "span", words=f"{result.name}: {result.about}" if result.about else result.name)
    first, _, rest = text.short_paths(report.headline(failure)).partition("\n")
    _add(top, "h1", words=first)
    if rest:
        _add(top, "pre", words=rest)

    evidence = _add(top, "div", "evidence")
    cards = _add(evidence, "div", "cards")
    for card in cards_of(timeline):
        box = _add(cards, "div", "card failing" if card.failing else "card")
        _add(box, "p", words=card.words[:1].upper() + card.words[1:])
        if card.place:
            line = _add(box, "p", "line")
            _add(line, "code", words=text.code(card.place, 120))
            where = f"{story.file_name(card.place)}:{card.place.line}"
            if (row := row_of(timeline, card)) is None:
                _add(line, "span", "quiet", where)
            else:
                _add(line, "button", words=where, value=row, title="Go to this step")
        for reason in filter(None, card.reasons):
            _add(box, "p", "quiet", reason)
    if failure.kind in waits.STUCK and 0 < len(ring := waits.cycle(failure)) <= _LONGEST_RING:
        _draw_ring(evidence, timeline, ring)

    if remarks := " ".join(filter(None, _remarks(result, failure))):
        _add(top, "p", "remarks", remarks)
    if advice := hint or ADVICE.get(failure.kind):
        _add(top, "p", "advice", advice)
    return top
