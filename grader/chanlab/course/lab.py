"""A lab and its steps, read from lab.toml. docs/instructors/writing-labs.md has the format."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from chanlab.course import validation
from chanlab.course.validation import AMOUNT, TABLES, TEXT, TEXTS, Table
from chanlab.model import dialects

FORMAT = 1
SKELETONS = ".skeleton"
PLAIN = "plain"  # alternatives/N-plain solves step N and no more, where steps share a file
_TEST_MACRO = re.compile(rb"^\s*TEST\(\s*(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Ban:
    """Functions, as glob patterns, that a step's files may not use."""

    calls: tuple[str, ...]
    why: str


@dataclass(frozen=True)
class Test:
    name: str
    weight: float
    hidden: bool
    source: Path


@dataclass(frozen=True, eq=False)
class Step:
    lab: Lab
    number: int
    title: str
    task: str
    files: tuple[str, ...]
    points: float
    minutes: int
    hints: tuple[str, ...]
    verdict_hints: dict[str, str]
    bans: tuple[Ban, ...]
    tests: tuple[Test, ...]

    @property
    def id(self) -> str:
        return f"{self.lab.name}/{self.number}"

    @property
    def short_id(self) -> str:
        return f"{self.lab.short_name}/{self.number}"


@dataclass(frozen=True, eq=False)
class Lab:
    folder: Path
    solutions: Path  # may not exist

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def short_name(self) -> str:
        return re.sub(r"^\d+-", "", self.name)

    @property
    def manifest_path(self) -> Path:
        return self.folder / "lab.toml"

    @property
    def title(self) -> str:
        return str(self.manifest["title"])

    @property
    def std(self) -> str:
        """The dialect of C that its solutions and tests are compiled in."""
        return str(self.manifest.get("std", dialects.DEFAULT)).lower()

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return tuple(self._step(number, table) for number, table in self._step_tables.items())

    def step_table(self, step: Step) -> Table:
        """The step as lab.toml has it."""
        return self._step_tables[step.number]

    @property
    def provided(self) -> tuple[Path, ...]:
        """Finished code that solutions may use."""
        return tuple(self.folder / name for name in self.manifest.get("provided", []))

    def demo_files(self, solution: Path) -> list[Path]:
        """All that demo.c is built from, with the editable files taken from `solution`."""
        editable = [solution / name for name in self.manifest.get("demo", [])]
        return [self.folder / "demo.c", *self.provided, *editable]

    @cached_property
    def support(self) -> tuple[Path, ...]:
        """C files that every step is linked with: provided code, and test files with no test."""
        helpers = [path for path, names in self._test_files.items() if not names]
        return (*self.provided, *helpers)

    @property
    def unlisted_tests(self) -> dict[str, Path]:
        """Those that a file defines and no step lists, so that they never run."""
        listed = {test.name for step in self.steps for test in step.tests}
        files = self._test_files.items()
        return {name: path for path, names in files for name in names if name not in listed}

    @cached_property
    def headers(self) -> tuple[Path, ...]:
        folders = (self.folder, self.folder / "tests", self.solutions / "hidden")
        return tuple(path for folder in folders for path in sorted(folder.glob("*.h")))

    @cached_property
    def _test_files(self) -> dict[Path, list[str]]:
        folders = (self.folder / "tests", self.solutions / "hidden")
        return {
            path: [name.decode() for name in _TEST_MACRO.findall(path.read_bytes())]
            for folder in folders
            for path in sorted(folder.glob("*.c"))
        }

    @cached_property
    def manifest(self) -> Table:
        table = validation.read_toml(self.manifest_path)
        validation.check_format(self.manifest_path, table, FORMAT)
        validation.check(
            self.manifest_path, "the file", table, _LAB_KEYS, ("format", "title", "step")
        )
        return table

    @cached_property
    def _step_tables(self) -> dict[int, Table]:
        tables: dict[int, Table] = {}
        for table in self.manifest["step"]:
            following = max(tables, default=0) + 1
            keys = _STEP_KEYS | {"number": validation.whole(following, 99)}
            required = ("title", "files", "points", "tests")
            validation.check(self.manifest_path, f"step {following}", table, keys, required)
            tables[table.get("number", following)] = table
        return tables

    def _step(self, number: int, table: Table) -> Step:
        where = f"step {number}"
        for ban in table.get("forbid", []):
            validation.check(self.manifest_path, f"a ban of {where}", ban, _BAN_KEYS, _BAN_KEYS)
        tests = self._tests(where, table["tests"], hidden=False)
        if sum(test.weight for test in tests) == 0:
            raise validation.fault(
                self.manifest_path, f"{where} needs a test with a weight above 0"
            )
        if (self.solutions / "hidden").is_dir():
            tests += self._tests(where, table.get("hidden", {}), hidden=True)
        return Step(
            lab=self,
            number=number,
            title=table["title"],
            task=table.get("task", "").strip(),
            files=tuple(table["files"]),
            points=table["points"],
            minutes=table.get("minutes", 0),
            hints=tuple(hint.strip() for hint in table.get("hints", [])),
            verdict_hints=table.get("verdict_hints", {}),
            bans=tuple(Ban(tuple(ban["calls"]), ban["why"]) for ban in table.get("forbid", [])),
            tests=tests,
        )

    def _tests(self, where: str, weights: dict[str, float], hidden: bool) -> tuple[Test, ...]:
        tests = []
        for name, weight in weights.items():
            sources = [path for path, names in self._test_files.items() if name in names]
            if len(sources) != 1:
                problem = f"{where} lists `{name}`, but {len(sources)} files define it"
                raise validation.fault(self.manifest_path, problem)
            tests.append(Test(name, weight, hidden, sources[0]))
        return tuple(tests)


def _is_c_file(value: Any) -> bool:
    return isinstance(value, str) and re.fullmatch(r"[\w-]+\.c", value) is not None


_C_FILES = ("a list of names of .c files in the lab's folder", validation.list_of(_is_c_file))
_WEIGHTS = ("a table of test names and weights", validation.table_of(validation.is_amount))

_LAB_KEYS = {
    "format": validation.exactly(FORMAT),
    "title": TEXT,
    "std": validation.one_of(dialects.NAMES),
    "needs": TEXTS,
    "provided": _C_FILES,
    "demo": _C_FILES,
    "step": TABLES,
}
_STEP_KEYS = {
    "title": TEXT,
    "task": TEXT,
    "files": _C_FILES,
    "points": AMOUNT,
    "minutes": AMOUNT,
    "hints": TEXTS,
    "verdict_hints": ("a table of verdicts and strings", validation.table_of(validation.is_text)),
    "forbid": TABLES,
    "tests": _WEIGHTS,
    "hidden": _WEIGHTS,
}
_BAN_KEYS = {"calls": TEXTS, "why": TEXT}
