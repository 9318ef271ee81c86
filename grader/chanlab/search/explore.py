"""Searching any program that has a main."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from chanlab.build import toolchain
from chanlab.build.program import Rejected, build_files
from chanlab.model import dialects
from chanlab.model.result import TestResult
from chanlab.search import token_origins, tokens
from chanlab.search.search import Budget, Subject, search
from chanlab.system import cache
from chanlab.system.errors import ChanlabError

SCHEDULES = 20_000
STRATEGIES = ("walk", "pct", "pos", "sites")
STEPS = 20_000_000  # in one schedule
STALL = 100_000_000  # ns
_WORK = 5_000_000
_BLOCKS_A_STEP = 50
_HEAP_MB = 256
_STEPS_A_CPU_SECOND = 1_000_000  # far slower than any machine


@dataclass(frozen=True)
class Recipe:
    """All that it takes to build and start the program again. Paths are absolute."""

    files: list[str]
    cwd: str
    include_folders: list[str]
    definitions: list[str]
    arguments: list[str]
    stdin: str | None = None
    no_race: bool = False
    steps: int = STEPS
    strategy: str | None = None
    std: str = dialects.DEFAULT
    stall: int = STALL
    first_come: bool = False


def _check_exists(file: str) -> None:
    if not os.path.isfile(file):
        raise ChanlabError(f"There is no file {file}.")


def check_c_files(files: list[str]) -> None:
    for file in files:
        _check_exists(file)
        if not file.endswith(".c"):
            raise ChanlabError(
                f"{file} is not a .c file. The program's own arguments go after `--`."
            )


@contextmanager
def main_subject(recipe: Recipe) -> Iterator[Subject]:
    check_c_files(recipe.files)
    if recipe.stdin:
        _check_exists(recipe.stdin)
    flags = [f"-std={recipe.std}", *(f"-I{folder}" for folder in recipe.include_folders)]
    flags += [f"-D{definition}" for definition in recipe.definitions]
    flags += toolchain.flags("SYSTEM_HEADERS")
    options = [
        "--main",
        f"--steps={recipe.steps}",
        f"--blocks={recipe.steps * _BLOCKS_A_STEP}",
        f"--cpu={max(5, recipe.steps // _STEPS_A_CPU_SECOND)}",
        f"--heap={_HEAP_MB}",
        f"--stall={recipe.stall}",
        *["--first-come"] * recipe.first_come,
    ]
    if recipe.no_race:
        flags += toolchain.flags("EVERY_ACCESS")
        options.append("--no-race")
    if recipe.stdin:
        options.append(f"--input={recipe.stdin}")
    if recipe.strategy:
        options.append(f"--strategy={recipe.strategy}")

    with build_files([Path(file) for file in recipe.files], flags) as program:
        settings: tuple[object, ...]
        settings = (recipe.definitions, recipe.arguments, recipe.no_race, recipe.steps)
        if (recipe.stall, recipe.first_come) != (STALL, False):  # tokens of format 1 have neither
            settings += (recipe.stall, recipe.first_come)
        typed = Path(recipe.stdin).read_bytes() if recipe.stdin else b""
        whole = cache.digest([program.fingerprint, repr(settings), recipe.strategy or "", typed])
        yield Subject(
            replace(program, fingerprint=whole),
            target="",
            schedules=SCHEDULES,
            work=_WORK,
            options=tuple(options),
            argv=(Path(recipe.files[0]).stem, *recipe.arguments),
            cwd=Path(recipe.cwd),
        )


def explore(recipe: Recipe, budget: Budget) -> TestResult:
    try:
        with main_subject(recipe) as subject:
            result = search(subject, [tokens.MAIN], budget)[0]
            if result.replay:
                token_origins.remember(subject.program.fingerprint, asdict(recipe))
            return result
    except Rejected as rejected:
        return TestResult(tokens.MAIN, rejected.verdict, failure=rejected.failure)
