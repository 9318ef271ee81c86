"""The diagram while it is being drawn, from the top down."""

from dataclasses import dataclass, field

from chanlab.model.result import Object
from chanlab.report.actions import Action
from chanlab.report.picture.model import MIDDLE, Arrow, Bar, Status
from chanlab.report.text import Names

Subject = int | Object  # a goroutine by its number, or a channel, a lock or a variable


@dataclass
class Layout:
    names: Names
    actions: list[Action] = field(default_factory=list)  # one for each row
    changes: dict[int, dict[Subject, Status]] = field(default_factory=dict)  # by row
    bars: list[Bar] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)

    @property
    def row(self) -> int:
        """The latest row, which the next three are also of."""
        return max(len(self.actions) - 1, 0)

    @property
    def top(self) -> float:
        return self.row

    @property
    def dot(self) -> float:
        return self.row + MIDDLE

    @property
    def bottom(self) -> float:
        return self.row + 1

    def set(self, subject: Subject, state: Status, row: int | None = None) -> None:
        self.changes.setdefault(self.row if row is None else row, {})[subject] = state
