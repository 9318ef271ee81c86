"""Output that the lessons, the docs and the README show, and what chanlab really prints.

A comment on the line above a fenced block says which command gives it, and on what code:

    <!-- output: chanlab check races/1 | on: skeleton -->

The code is `skeleton`, `reference`, `mistake NN-lab/N-name` or `alternative NN-lab/N-name`.
Commands may be joined by `;`. The block is then the output of the last, and the word TOKEN stands
for the replay token that the one before it printed. A line of `...` stands for lines left out.
Tokens and counts of schedules need not match.
"""

import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pages import LESSONS, MANUAL

from chanlab.authoring import verify
from chanlab.build.references import reference
from chanlab.course.course import Course
from chanlab.course.lab import SKELETONS
from chanlab.system.kit import KIT

GAP = "..."
MARKER = re.compile(r"^<!--\s*output\b", re.MULTILINE)
_BLOCK = re.compile(
    r"^<!-- output: (?P<commands>.+) \| on: (?P<code>.+) -->\n+```\w*\n(?P<text>(?:.*\n)*?)```$",
    re.MULTILINE,
)
_TOKEN = re.compile(r"(?<=chanlab replay )\S+")
_SEARCHED = re.compile(
    r"all [\d,]+ schedules pass|its only schedule passes|no failure in [\d,]+ schedules?"
    r"|(?<=found in schedule )[\d,]+"
)

PAGES = MANUAL + LESSONS


def blocks(page: Path) -> list[re.Match[str]]:
    return list(_BLOCK.finditer(page.read_text(encoding="utf-8")))


def steady(line: str) -> str:
    """The line without what depends on how the search is tuned."""
    return _SEARCHED.sub("N", _TOKEN.sub("TOKEN", line)).rstrip()


def matches(shown: list[str], real: list[str]) -> bool:
    pattern = "".join(
        r"(?:.*\n)*?" if line == GAP else re.escape(f"{steady(line)}\n") for line in shown
    )
    says_something = any(line.strip() not in ("", GAP) for line in shown)
    return says_something and bool(re.fullmatch(pattern, "".join(f"{steady(r)}\n" for r in real)))


@dataclass(frozen=True)
class Scratch:
    """A copy of the course, so that a learner's own solutions are neither used nor touched."""

    root: Path

    @classmethod
    def copied_to(cls, root: Path) -> Self:
        for folder in ("labs", "solutions", "docs", "examples"):
            if (KIT / folder).is_dir():
                shutil.copytree(KIT / folder, root / folder)
        return cls(root)

    def real_output(self, block: re.Match[str]) -> list[str]:
        self.lay_out(block["code"])
        return self.run(block["commands"])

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
            files = reference(step, name)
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
