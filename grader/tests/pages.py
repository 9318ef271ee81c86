"""Reading the manual's Markdown: its C code, its links, its headings and its table of labs.

These comments, which a reader does not see, say how code is to be checked:

    <!-- given: int v; -->   declares the names used by the fragments below, until the next such
    <!-- verdict: race -->   the program in the next block is wrong on purpose, in this way
    <!-- live -->            the program in the next block cannot be simulated, only compiled
    <!-- prints -->          the next block is the output of the program before it
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from chanlab.course.course import Course
from chanlab.system.kit import KIT

MANUAL = [KIT / "README.md", *sorted(KIT.glob("docs/**/*.md"))]
LESSONS = sorted(KIT.glob("labs/*/*.md"))
LAB_MAP = KIT / "docs/learners/labs.md"
LAB_TABLE = re.compile(r"^\| lab \|.*?^In all: .*?\n", re.MULTILINE | re.DOTALL)

_FENCE = re.compile(r"^ *```(?P<language>\w*)\n(?P<code>.*?)^ *```$", re.MULTILINE | re.DOTALL)
_TABLE = re.compile(r"(?:^\|.*\n)+", re.MULTILINE)
_SPAN = re.compile(r"`([^`]+)`")
_GIVEN = re.compile(r"<!-- given: (.*?) -->", re.DOTALL)
_VERDICT = re.compile(r"<!-- verdict: ([\w-]+) -->\s*\Z")
_PRINTS = re.compile(r"\s*<!-- prints -->\s*```\w*\n(.*?)```", re.DOTALL)
_LINK = re.compile(r"\]\(<?([^)\s>]+)|^\[[^\]]+\]: *(\S+)|\b(?:href|src)=\"([^\"]+)", re.MULTILINE)


@dataclass(frozen=True)
class Snippet:
    page: Path
    line: int
    code: str
    given: str = ""
    verdict: str = "pass"
    prints: str | None = None
    is_live: bool = False

    @property
    def id(self) -> str:
        return f"{self.page.parent.name}/{self.page.name}:{self.line}"

    @property
    def tests(self) -> list[str]:
        return re.findall(r"^TEST\((\w+)", self.code, re.MULTILINE)

    @property
    def is_program(self) -> bool:
        return bool(re.search(r"^int main\(", self.code, re.MULTILINE))


def _snippet(page: Path, before: str, code: str, after: str = "") -> Snippet:
    verdict, prints = _VERDICT.search(before), _PRINTS.match(after)
    return Snippet(
        page,
        before.count("\n") + 1,
        code,
        given=["", *_GIVEN.findall(before)][-1],
        verdict=verdict[1] if verdict else "pass",
        prints=prints[1] if prints else None,
        is_live=before.rstrip().endswith("<!-- live -->"),
    )


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]]


def snippets(page: Path) -> Iterator[Snippet]:
    """Each block of C, and each table's column headed `C` as one fragment."""
    text = page.read_text(encoding="utf-8")
    for block in _FENCE.finditer(text):
        if block["language"].lower() == "c":
            yield _snippet(page, text[: block.start()], block["code"], text[block.end() :])
    for table in _TABLE.finditer(text):
        head, *rows = map(_cells, table[0].splitlines())
        if "C" in head:
            spans = [span for row in rows for span in _SPAN.findall(row[head.index("C")])]
            code = "".join(f"{{ {span}; }}\n" for span in spans)
            yield _snippet(page, text[: table.start()], code)


def _anchors(page: Path) -> set[str]:
    """As GitHub makes them from the headings."""
    prose = _FENCE.sub("", page.read_text(encoding="utf-8"))
    found: set[str] = set()
    for heading in re.findall(r"^#+ +(.*)", prose, re.MULTILINE):
        plain = re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")
        names = (f"{plain}-{repeat}" if repeat else plain for repeat in range(len(found) + 1))
        found.add(next(name for name in names if name not in found))
    return found


def broken_links(page: Path) -> list[str]:
    prose = _SPAN.sub("", _FENCE.sub("", page.read_text(encoding="utf-8")))
    broken = []
    for link in ("".join(forms) for forms in _LINK.findall(prose)):
        if re.match(r"[a-z]+:", link):
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (
            anchor and target.suffix == ".md" and anchor not in _anchors(target)
        ):
            broken.append(link)
    return broken


def lab_table(course: Course) -> str:
    """What LAB_MAP must show."""
    rows = ["| lab | steps | minutes | do first |", "|---|---|---|---|"]
    for lab in course.labs:
        needs = lab.manifest.get("needs", [])
        steps = "<br>".join(f"{step.number}. {step.title}" for step in lab.steps)
        rows.append(
            f"| [{lab.name}](../../labs/{lab.name}/README.md)<br>{lab.title} | {steps} "
            f"| {sum(step.minutes for step in lab.steps)} | {', '.join(needs) or 'nothing'} |"
        )
    hours = round(sum(step.minutes for step in course.steps) / 60)
    total = f"In all: {len(course.labs)} labs, {len(course.steps)} steps, about {hours} hours."
    return "\n".join([*rows, "", total, ""])
