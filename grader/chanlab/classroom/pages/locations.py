"""The lines of a student's own files that a failure's report names.

They are read from the report's text, which is all that a stored result has.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from chanlab.classroom.intake.submission import Found
from chanlab.classroom.pages import listing
from chanlab.course.lab import Step


@dataclass(frozen=True)
class Location:
    lab: str
    file: str
    line: int

    @property
    def anchor(self) -> str:
        return f"{self.lab}/{self.file}:{self.line}"

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def pieces(report: str, step: Step, found: Found) -> Iterator[tuple[str, Location | None]]:
    """All of the report, with each mention of a line that the page lists as a piece of its own."""
    lab, names = step.lab.name, "|".join(map(re.escape, step.files))
    mention = rf"(?<![\w/.-])(?:labs/{re.escape(lab)}/)?({names}):([0-9]{{1,6}})\b"
    sizes = {name: len(found.files.get((lab, name), b"").splitlines()) for name in step.files}
    end = 0
    for one in re.finditer(mention, report):
        if 1 <= int(one[2]) <= min(sizes[one[1]], listing.MOST_LINES):
            yield report[end : one.start()], None
            yield one[0], Location(lab, one[1], int(one[2]))
            end = one.end()
    yield report[end:], None


def of_failure(report: str, step: Step, found: Found) -> list[Location]:
    """Where it went wrong: the lines that are named before the story of the schedule. If only the
    test's are, as for a wrong result, it is the student's last line in the story."""

    def named(text: str) -> list[Location]:
        return [place for _, place in pieces(text, step, found) if place]

    account, _, story = report.partition("\nHow it happened")
    account = re.sub(r"\w+ \d+ created at:\n.*\n.*", "", account)
    return list(dict.fromkeys(named(account))) or named(story.partition("\n\n")[0])[-1:]
