"""Lines of a report, and how things are named in them."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from chanlab.model.codes import MENTION_WORDS
from chanlab.model.result import Failure, Mention, Object, Place, Stack, blame

Role = Literal["plain", "heading", "problem", "quiet", "advice", "good"]

LEAST_CODE = 32  # columns; a story cuts a line of code no shorter, to make room for a remark

# Control characters, and the marks that reorder text, could redraw the reader's terminal.
_UNSAFE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Line:
    text: str = ""
    role: Role = "plain"
    prose: bool = False  # may be wrapped
    # Of a story's line, whose text is these joined: who and where, the code, and a remark.
    columns: tuple[str, str, str] | None = None

    @property
    def safe(self) -> str:
        return harmless(self.text)


def harmless(text: str) -> str:
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def short_paths(text: str) -> str:
    """Drops the current folder from the paths in a text."""
    here = os.getcwd().rstrip(os.sep) + os.sep
    return text if here == os.sep else text.replace(here, "")


def where(place: Place | None) -> str:
    return f"{short_paths(place.file)}:{place.line}" if place else "?"


def is_test(place: Place) -> bool:
    return PurePath(place.file).parent.name in ("tests", "hidden")


def is_provided(place: Place | None) -> bool:
    """Whether it is in code that comes with the lab, for the learner to call."""
    return bool(place and not place.own and not is_test(place))


def caller(stack: Stack) -> Place | None:
    """The line that tells of a step: the learner's, or else the test's. Code that a lab provides
    shows only if neither has called it."""
    place = blame(stack)
    return place if not place or place.own else next(filter(is_test, stack), place)


def code(place: Place | None, width: int = 72) -> str:
    """The statement on that line, without its comment."""
    return clip(statement(place.text), width) if place else ""


def statement(line: str) -> str:
    return " ".join(re.sub(r'\s//[^"]*$', "", " " + line).split())


def clip(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def duration(nanoseconds: int) -> str:
    for unit, size in (("s", 10**9), ("ms", 10**6), ("us", 10**3)):
        if nanoseconds >= size:
            return f"{nanoseconds / size:.9g}{unit}"
    return f"{nanoseconds}ns"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: list[str], word: str = "and", most: int = 5) -> str:
    """As in "a, b and c". Those beyond `most` are only counted."""
    shown = names if len(names) <= most else [*names[:most], f"{len(names) - most:,} more"]
    return f" {word} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def function_of(failure: Failure, number: int) -> str:
    origin = failure.origins.get(number)
    if not origin:
        return ""
    if is_provided(origin.created_at):  # as an actor is: name it for the code that it is given
        stacks = (event.stack for event in failure.events if event.goroutine == number)
        own = (place.function for stack in stacks for place in reversed(stack) if place.own)
        return next(own, origin.function)
    return "the test" if number == 1 and origin.function != "main" else origin.function


def noun(failure: Failure) -> str:
    return "thread" if failure.has_threads else "goroutine"


def tag(failure: Failure, number: int) -> str:
    """A goroutine's short name, such as g2, or t2 for a thread."""
    return f"{noun(failure)[0]}{number}"


def goroutine(failure: Failure, number: int) -> str:
    function = function_of(failure, number)
    return f"{noun(failure)} {number}" + (f" ({function})" if function else "")


def label(mention: Mention) -> str:
    """As in "it was freed at". Of an access in a race, it is one word."""
    return " ".join(MENTION_WORDS[mention.code]).strip()


def mentioned(failure: Failure, mention: Mention) -> str:
    """The words that lead up to its place, as in "it was freed by goroutine 2 at"."""
    what, preposition = MENTION_WORDS[mention.code]
    by = f" by {noun(failure)} {mention.goroutine}" if mention.goroutine else ""
    return f"{what}{by} {preposition}"


class Names:
    """Names for objects, numbered where two would otherwise have the same."""

    def __init__(self, objects: list[Object], called: Mapping[Object, str] | None = None) -> None:
        """`called` has names for those that have none of their own."""
        self._called = called or {}
        alike: dict[str, list[Object]] = {}
        for one in dict.fromkeys(objects):
            alike.setdefault(self._plain(one), []).append(one)
        self._names = {
            one: name if len(group) == 1 else f"{name} #{index}"
            for name, group in alike.items()
            for index, one in enumerate(group, 1)
        }

    def _plain(self, one: Object) -> str:
        name = one.name or self._called.get(one)
        if one.made_at:
            return f"{one.kind} {name}" if name else f"the {one.kind} made at {where(one.made_at)}"
        return name or "a lock"

    def __getitem__(self, one: Object) -> str:
        return self._names.get(one) or self._plain(one)
