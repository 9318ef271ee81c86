"""Output that the lessons, the docs and the README show must be what chanlab really prints.

A comment on the line above a fenced block says which command gives it, and on what code:

    <!-- output: chanlab check races/1 | on: skeleton -->

The code is `skeleton`, `reference`, `mistake NN-lab/N-name` or `alternative NN-lab/N-name`.
Commands may be joined by `;`. The block is then the output of the last, and the word TOKEN stands
for the replay token that the one before it printed. A line of `...` stands for lines left out.
Tokens and counts of schedules need not match.

    CHANLAB_REWRITE=1 .venv/bin/pytest grader/tests/test_lessons.py

rewrites the blocks that differ. Each excerpt then runs between the real lines that are most like
its first and its last, so those two are all that a new one needs. Read the diff afterwards.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

import pytest

from chanlab.authoring import verify
from chanlab.course.course import Course
from chanlab.course.lab import SKELETONS
from chanlab.system.kit import KIT

GAP = "..."
_ALIKE = 0.5  # below this ratio, two lines are not the same line reworded
_MARKER = re.compile(r"^<!--\s*output\b", re.MULTILINE)
_BLOCK = re.compile(
    r"^<!-- output: (?P<commands>.+) \| on: (?P<code>.+) -->\n+```\w*\n(?P<text>(?:.*\n)*?)```$",
    re.MULTILINE,
)
_TOKEN = re.compile(r"(?<=chanlab replay )\S+")
_SEARCHED = re.compile(
    r"all [\d,]+ schedules pass|its only schedule passes|no failure in [\d,]+ schedules?"
    r"|(?<=found in schedule )[\d,]+"
)

PAGES = [KIT / "README.md", *sorted(KIT.glob("docs/**/*.md")), *sorted(KIT.glob("labs/*/*.md"))]


def _steady(line: str) -> str:
    """The line without what depends on how the search is tuned."""
    return _SEARCHED.sub("N", _TOKEN.sub("TOKEN", line)).rstrip()


def matches(shown: list[str], real: list[str]) -> bool:
    pattern = "".join(
        r"(?:.*\n)*?" if line == GAP else re.escape(f"{_steady(line)}\n") for line in shown
    )
    says_something = any(line.strip() not in ("", GAP) for line in shown)
    return says_something and bool(re.fullmatch(pattern, "".join(f"{_steady(r)}\n" for r in real)))


def _most_like(line: str, real: list[str], start: int, near: int) -> int:
    ratios = {
        index: SequenceMatcher(None, _steady(line), _steady(real[index])).ratio()
        for index in range(start, len(real))
    }
    best = max(ratios, key=lambda index: (ratios[index], -abs(index - near)), default=None)
    if best is None or ratios[best] < _ALIKE:
        raise LookupError(f"No line of the output is like {line!r}: edit the block yourself.")
    return best


def rewritten(shown: list[str], real: list[str]) -> list[str]:
    """The same excerpts, taken from the real output."""
    excerpts: list[list[str]] = [[]]
    for line in shown:
        if line == GAP:
            excerpts.append([])
        else:
            excerpts[-1].append(line)
    if len(excerpts) == 1:
        return real
    lines: list[str] = []
    end = 0
    for index, excerpt in enumerate(excerpts):
        if index > 0:
            lines.append(GAP)
        if excerpt:
            start = _most_like(excerpt[0], real, end, near=end) if index > 0 else 0
            end = len(real)
            if index < len(excerpts) - 1:
                end = _most_like(excerpt[-1], real, start, near=start + len(excerpt) - 1) + 1
            lines += real[start:end]
    return lines


@dataclass(frozen=True)
class Scratch:
    """A copy of the course, so that a learner's own solutions are neither used nor touched."""

    root: Path

    def lay_out(self, code: str) -> None:
        course = Course(self.root)
        for lab in course.labs:
            source = lab.solutions if code == "reference" else lab.folder / SKELETONS
            for file in source.glob("*.c"):
                shutil.copyfile(file, lab.folder / file.name)
        if code in ("skeleton", "reference"):
            return
        found = re.fullmatch(r"(mistake|alternative) ([\w-]+)/((\d+)-[\w-]+)", code)
        assert found, f"`on: {code}` is not skeleton, reference, mistake or alternative LAB/N-NAME"
        kind, lab_name, name, number = found.groups()
        (step,) = course.select([f"{lab_name}/{number}"])
        if kind == "mistake":
            mistakes = {one.patch.stem: one for one in verify.read_mistakes(step.lab)}
            files = verify.patched(step, mistakes[name])
        else:
            files = verify.reference(step, name)
        for file_name, content in files.items():
            (step.lab.folder / file_name).write_bytes(content)

    def run(self, commands: str) -> list[str]:
        output = ""
        for command in commands.split(";"):
            program, *arguments = shlex.split(command)
            assert program == "chanlab", f"only chanlab's output can be shown, not {program}'s"
            if "TOKEN" in arguments:
                token = _TOKEN.search(output)
                assert token, f"the command before `{command}` printed no token:\n{output}"
                arguments[arguments.index("TOKEN")] = token[0]
            output = subprocess.run(
                [sys.executable, "-m", "chanlab", *arguments],
                cwd=self.root,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=600,
            ).stdout
        return output.splitlines()


@pytest.fixture(scope="module")
def scratch(tmp_path_factory: pytest.TempPathFactory) -> Scratch:
    root = tmp_path_factory.mktemp("course")
    for folder in ("labs", "solutions", "docs", "examples"):
        if (KIT / folder).is_dir():
            shutil.copytree(KIT / folder, root / folder)
    return Scratch(root)


def _blocks(page: Path) -> list[re.Match[str]]:
    return list(_BLOCK.finditer(page.read_text(encoding="utf-8")))


@pytest.mark.parametrize(
    ("page", "index"),
    [
        pytest.param(page, index, id=f"{page.relative_to(KIT)}-{index + 1}")
        for page in PAGES
        for index in range(len(_blocks(page)))
    ],
)
def test_shown_output_is_real(page: Path, index: int, scratch: Scratch) -> None:
    block = _blocks(page)[index]
    scratch.lay_out(block["code"])
    shown, real = block["text"].splitlines(), scratch.run(block["commands"])
    if os.environ.get("CHANLAB_REWRITE") and not matches(shown, real):
        shown = rewritten(shown, real)
        before, after = block.string[: block.start("text")], block.string[block.end("text") :]
        page.write_text(before + "".join(f"{line}\n" for line in shown) + after, encoding="utf-8")
    if not matches(shown, real):
        advice = "CHANLAB_REWRITE=1 brings the block up to date."
        report = [f"{page} shows:", *shown, "", f"`{block['commands']}` prints:", *real, "", advice]
        pytest.fail("\n".join(report), pytrace=False)


def test_every_marker_is_understood() -> None:
    markers = {page: len(_MARKER.findall(page.read_text(encoding="utf-8"))) for page in PAGES}
    assert any(markers.values())
    assert [page for page, count in markers.items() if count != len(_blocks(page))] == []


REAL = [
    "race: found in schedule 1,204",
    "",
    "Read of total by goroutine 2:",
    "  add()",
    "Previous write by goroutine 3:",
    "See it again: chanlab replay races/1:one:abc",
]


@pytest.mark.parametrize(
    ("shown", "right"),
    [
        (REAL, True),
        ([GAP, *REAL[2:4], GAP], True),
        (["race: found in schedule 7", GAP, "See it again: chanlab replay races/1:one:xyz"], True),
        (["leak: found in schedule 1,204", GAP], False),
        ([GAP, "Read of total by goroutine 3:", GAP], False),
        ([GAP, REAL[2], REAL[4], GAP], False),
        ([GAP, REAL[4], GAP, REAL[2], GAP], False),
        ([GAP, "Read of total", GAP], False),
        (REAL[1:], False),
        (REAL[:-1], False),
        ([GAP], False),
    ],
)
def test_only_gaps_tokens_and_counts_may_differ(shown: list[str], right: bool) -> None:
    assert matches(shown, REAL) == right


def test_a_rewrite_keeps_the_excerpts() -> None:
    stale = [GAP, "Read of `total` in goroutine 4:", "Earlier write by goroutine 3:", GAP]
    assert rewritten(stale, REAL) == [GAP, *REAL[2:5], GAP]
    assert rewritten(["race: in schedule 9", GAP, "See it: chanlab replay x"], REAL) == [
        REAL[0],
        GAP,
        REAL[-1],
    ]
    assert rewritten([], REAL) == REAL


def test_a_rewrite_does_not_guess() -> None:
    with pytest.raises(LookupError, match="edit the block yourself"):
        rewritten([GAP, "fatal error: all goroutines are asleep - deadlock!", GAP], REAL)
