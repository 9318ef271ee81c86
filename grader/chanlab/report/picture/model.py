"""What the page's scripts are given.

Down the diagram, a position counts rows: row 3 runs from 3.0 to 4.0, and its dot is at 3.5. Across,
a lane is known by its goroutine's number. Whatever is `minor` is left out until the reader asks.
"""

from dataclasses import dataclass
from typing import Literal

CLOCK = 0  # the lane of timers
MIDDLE = 0.5

Tone = Literal["routine", "plain", "telling", "failure"]
Group = Literal["Channels", "Locks and counters", "Variables", "Goroutines", "Threads"]


@dataclass(frozen=True)
class Lane:
    number: int
    name: str
    function: str
    own: bool  # it runs some of the learner's code
    minor: bool


@dataclass(frozen=True)
class Bar:
    kind: Literal["alive", "blocked", "asleep", "stuck", "held"]
    lane: int
    start: float
    end: float
    label: str = ""
    depth: int = 0  # of a held lock, among those that its goroutine holds
    colour: int = 0  # the lock's


@dataclass(frozen=True)
class Arrow:
    kind: Literal["message", "go", "wake", "close", "race", "waits"]
    source: int
    start: float
    target: int
    end: float
    label: str = ""


@dataclass(frozen=True)
class Status:
    """How a goroutine, a channel, a lock or a variable stands, from one row on."""

    words: str
    look: Literal["", "running", "blocked", "stuck", "ended"] = ""
    cells: tuple[str | None, ...] = ()  # a channel's buffer, oldest first; None is a free slot


@dataclass(frozen=True)
class Thing:
    group: Group
    name: str
    colour: int | None
    minor: bool


@dataclass(frozen=True)
class Row:
    lane: int | None  # None for one that crosses all lanes
    who: str
    time: str
    file: int | None  # an index into files
    line: int
    code: str
    note: str
    own: bool
    tone: Tone
    minor: bool
    changes: dict[int, Status]  # by index into things


@dataclass(frozen=True)
class File:
    name: str
    own: bool
    lines: dict[int, str]  # those near a row's


@dataclass(frozen=True)
class Diagram:
    lanes: list[Lane]
    rows: list[Row]
    bars: list[Bar]
    arrows: list[Arrow]
    things: list[Thing]
    files: list[File]
    failing_row: int
    left_out: str  # what is minor, in words
