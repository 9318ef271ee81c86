"""When students may see what the hidden tests found. See docs/instructors/hidden-tests.md."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, get_args

from chanlab.classroom.assign.lateness import LatePolicy, stated

Rule = Literal["after_due", "always", "never"]
RULES: tuple[Rule, ...] = get_args(Rule)


@dataclass(frozen=True)
class Visibility:
    show: Rule | datetime = "after_due"
    explain: bool = True  # whether a failure's report is shown too, or only its verdict

    def moment(self, late: LatePolicy) -> datetime | None:
        """The last minute in which they are hidden, if a date decides that."""
        if isinstance(self.show, datetime):
            return self.show
        if self.show != "after_due" or late.due is None:
            return None
        days = (late.max_days or 0) + (late.max_slip_days or late.slip_days or 0)
        last = max([late.due, *late.extensions.values()])
        return last + timedelta(days=days, minutes=late.grace_minutes)

    def is_shown(self, late: LatePolicy, now: datetime) -> bool:
        moment = self.moment(late)
        return now >= moment + timedelta(minutes=1) if moment else self.show == "always"

    def notice(self, late: LatePolicy) -> str:
        """For a student who cannot see them."""
        moment = self.moment(late)
        until = f" until after {stated(moment)}" if moment else ""
        return f"Your mark also depends on hidden tests, whose results are not shown{until}."
