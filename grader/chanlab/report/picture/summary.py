"""The top of the page: what went wrong, in words, with the lines that it happened on."""

import math
from xml.etree.ElementTree import Element, SubElement

from chanlab.model.result import Failure, TestResult
from chanlab.report import advice, race, story, text, waits
from chanlab.report import failure as report
from chanlab.report.picture.excerpts import excerpts_of, row_of, unshown
from chanlab.report.picture.timeline import SHORT_CYCLE, Timeline

_LONGEST_RING = 6  # goroutines; the words tell of a longer one


def _add(parent: Element, tag: str, kind: str = "", words: str = "", **more: object) -> Element:
    attributes = {name.replace("_", "-"): str(value) for name, value in more.items()}
    element = SubElement(parent, tag, attributes | ({"class": kind} if kind else {}))
    element.text = words
    return element


def _draw_ring(parent: Element, timeline: Timeline, ring: list[int]) -> None:
    """Goroutines and the locks that they want, in turn round an ellipse."""
    waiters = {g.number: g for g in timeline.failure.goroutines}
    across, down = 75 + 25 * len(ring), min(24 + 16 * len(ring), 76)
    width, height = 2 * across + 130, 2 * down + 30
    box = f"{-width / 2} {-height / 2} {width} {height}"
    words = waits.cycle_words(timeline.failure, ring)
    svg = _add(parent, "svg", "ring", viewBox=box, width=width, role="img", aria_label=words)

    def at(turn: float, scale: float = 1) -> tuple[float, float]:
        angle = math.pi + 2 * math.pi * turn / len(ring)
        return round(scale * across * math.cos(angle), 1), round(scale * down * math.sin(angle), 1)

    def node(turn: float, name: str, kind: str, verb: str) -> None:
        """And the arrow that leaves it."""
        (x, y), (ahead_x, ahead_y) = at(turn + 0.25), at(turn + 0.27)
        _add(svg, "path", d=f"M{x},{y}L{ahead_x},{ahead_y}", marker_end="url(#failure)")
        if len(ring) <= SHORT_CYCLE:
            x, y = at(turn + 0.25, 0.6)
            _add(svg, "text", "verb", verb, x=x, y=y)
        (x, y), half = at(turn), 8 + 3.7 * len(name)
        corner = 3 if kind == "lock" else 11
        _add(svg, "rect", kind, x=x - half, y=y - 11, width=2 * half, height=22, rx=corner)
        _add(svg, "text", words=name, x=x, y=y)

    _add(svg, "ellipse", rx=across, ry=down)
    if len(ring) > SHORT_CYCLE:
        _add(svg, "text", "verb", "each waits for a lock that the next holds")
    for turn, number in enumerate(ring):
        lock, following = waiters[number].waits_for[0], ring[(turn + 1) % len(ring)]
        held = any((h.lock, h.goroutine) == (lock, following) for h in timeline.failure.holds)
        name = text.clip(timeline.layout.names[lock], 18)
        node(turn, text.tag(timeline.failure, number), "", "waits for")
        node(turn + 0.5, name, "lock", "held by" if held else "promised to")


def _remarks(result: TestResult, failure: Failure) -> list[str]:
    remarks = [f"The test was {failure.doing}."] if failure.doing else []
    if failure.kind in race.RACES:
        remarks += [race.whose(failure, origin) for origin in failure.mentions[2:]]
        remarks.append(race.likely_cause(failure))
    if failure.kind in waits.STUCK and len(ring := waits.cycle(failure)) > 1:
        remarks.append(waits.cycle_words(failure, ring))
    if failure.kind in waits.STUCK and (more := unshown(failure)):
        others = text.count(more, f"more {text.noun(failure)}")
        remarks.append(f"The diagram shows {others} left waiting.")
    remarks += [line.text for line in report.not_yet_started(result, failure)]
    if failure.events_lost:
        remarks.append("The schedule is long, so only its end is drawn.")
    elif failure.goroutines and not failure.origins:
        remarks.append("This schedule was not recorded, so only its last moment is drawn.")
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
    told = _add(evidence, "div", "told")
    cards = _add(told, "div", "cards")
    for card in excerpts_of(timeline):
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
        _add(told, "p", "remarks", remarks)
    if said := advice.choose(advice.topic(failure), hint):
        _add(told, "p", "advice", said)
    return top
