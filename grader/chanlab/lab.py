"""A lab and its steps, read from lab.toml. docs/writing-labs.md describes the format."""

import re
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from chanlab.errors import ChanlabError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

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
    lab: "Lab"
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
    def title(self) -> str:
        return str(self._manifest["title"])

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        tables = self._manifest["step"]
        return tuple(self._step(number, table) for number, table in enumerate(tables, 1))

    @property
    def provided(self) -> tuple[Path, ...]:
        """Finished code that solutions may use."""
        return tuple(self.folder / name for name in self._manifest.get("provided", []))

    def demo_files(self, solution: Path) -> list[Path]:
        """All that demo.c is built from, with the editable files taken from `solution`."""
        editable = [solution / name for name in self._manifest.get("demo", [])]
        return [self.folder / "demo.c", *self.provided, *editable]

    @cached_property
    def support(self) -> tuple[Path, ...]:
        """C files that every step is linked with: provided code, and test files with no test."""
        helpers = [path for path, names in self._test_files.items() if not names]
        return (*self.provided, *helpers)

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
    def _manifest(self) -> dict[str, Any]:
        table = read_toml(self.folder / "lab.toml")
        version = table.get("format")
        if isinstance(version, int) and version > FORMAT:
            raise self._error(f"format {version} needs a newer chanlab")
        self._check("the file", table, _LAB_KEYS, required={"format", "title", "step"})
        return table

    def _error(self, problem: str) -> ChanlabError:
        return ChanlabError(f"{self.folder / 'lab.toml'}: {problem}")

    def _check(self, where: str, table: Any, known: dict[str, Any], required: set[str]) -> None:
        if not isinstance(table, dict):
            raise self._error(f"{where} must be a table")
        for key in sorted(required - table.keys()):
            raise self._error(f"{where} needs `{key}`")
        for key, value in table.items():
            if key not in known:
                raise self._error(f"{where} has an unknown key `{key}`; known: {', '.join(known)}")
            description, is_valid = known[key]
            if not is_valid(value):
                raise self._error(f"in {where}, `{key}` must be {description}")

    def _step(self, number: int, table: Any) -> Step:
        where = f"step {number}"
        self._check(where, table, _STEP_KEYS, required={"title", "files", "points", "tests"})
        for ban in table.get("forbid", []):
            self._check(f"a ban of {where}", ban, _BAN_KEYS, required=set(_BAN_KEYS))
        tests = self._tests(where, table["tests"], hidden=False)
        if sum(test.weight for test in tests) == 0:
            raise self._error(f"{where} needs a test with a weight above 0")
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
                raise self._error(f"{where} lists `{name}`, but {len(sources)} files define it")
            tests.append(Test(name, weight, hidden, sources[0]))
        return tuple(tests)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ChanlabError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise ChanlabError(f"{path}: {error}") from error


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < float("inf")


def _is_c_file(value: Any) -> bool:
    return isinstance(value, str) and re.fullmatch(r"[\w-]+\.c", value) is not None


def _list_of(check: Any) -> Any:
    return lambda value: isinstance(value, list) and bool(value) and all(map(check, value))


def _table_of(check: Any) -> Any:
    return lambda value: isinstance(value, dict) and all(map(check, value.values()))


_TEXT = ("a string", _is_text)
_TEXTS = ("a list of strings", _list_of(_is_text))
_AMOUNT = ("a number, 0 or more", _is_amount)
_C_FILES = ("a list of names of .c files in the lab's folder", _list_of(_is_c_file))
_TABLES = ("a list of tables", _list_of(lambda value: isinstance(value, dict)))
_WEIGHTS = ("a table of test names and weights", _table_of(_is_amount))

_LAB_KEYS = {
    "format": (str(FORMAT), lambda value: value == FORMAT),
    "title": _TEXT,
    "needs": _TEXTS,
    "provided": _C_FILES,
    "demo": _C_FILES,
    "step": _TABLES,
}
_STEP_KEYS = {
    "title": _TEXT,
    "task": _TEXT,
    "files": _C_FILES,
    "points": _AMOUNT,
    "minutes": _AMOUNT,
    "hints": _TEXTS,
    "verdict_hints": ("a table of verdicts and strings", _table_of(_is_text)),
    "forbid": _TABLES,
    "tests": _WEIGHTS,
    "hidden": _WEIGHTS,
}
_BAN_KEYS = {"calls": _TEXTS, "why": _TEXT}
