"""Schedules a second on the simulator, beside Go's testing/synctest and the shuttle crate.

Each figure is runs per second of CPU time for a whole process, start-up included, and is the best
of three rounds in which the contenders take turns. Go gets the better of one and two processors.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measuring import Usage, measure

from chanlab.build.program import Program, build_files
from chanlab.build.toolchain import Sanitizer
from chanlab.search import runner
from chanlab.system import cache

HERE = Path(__file__).resolve().parent
WORKLOADS = ("workers", "server", "pipeline")
ROUNDS = 3
SECONDS = 1.0  # each measurement, roughly


def ours(program: Program, sanitizer: Sanitizer, name: str, runs: int) -> Usage:
    usage = measure(runner.command(program, sanitizer, [f"--schedules={runs}"], [name]))
    result = json.loads(usage.output.splitlines()[-1])
    if result["verdict"] != "pass" or result["schedules"] != runs:
        sys.exit(f"{name} did not run {runs} passing schedules: {result}")
    return usage


def steps_of(usage: Usage) -> int:
    return int(json.loads(usage.output.splitlines()[-1])["steps"])


def synctest(binary: Path, processors: int, name: str, runs: int) -> Usage:
    command: list[str | Path] = [binary, f"-test.run=^Test_{name}$"]
    return measure(command, RUNS=str(runs), GOMAXPROCS=str(processors), GORACE="atexit_sleep_ms=0")


def shuttle(binary: Path, name: str, runs: int) -> Usage:
    return measure([binary, name, str(runs)])


def calibrate(run: Callable[[int], Usage]) -> int:
    runs = 8
    while (seconds := run(runs).cpu) < SECONDS / 5:
        runs *= 4
    return max(runs, int(runs * SECONDS / seconds))


def rates(contenders: dict[str, Callable[[int], Usage]]) -> dict[str, float]:
    runs = {name: calibrate(run) for name, run in contenders.items()}
    best = dict.fromkeys(contenders, 0.0)
    for _ in range(ROUNDS):
        for name, run in contenders.items():
            best[name] = max(best[name], runs[name] / run(runs[name]).cpu)
    return best


def build_peers() -> tuple[Path, Path, Path]:
    out = cache.folder("bench")
    for flags, name in ((["-race"], "go-race"), ([], "go-plain")):
        subprocess.run(["go", "test", "-c", *flags, "-o", out / name], cwd=HERE / "go", check=True)
    cargo = ["cargo", "build", "--quiet", "--release", f"--target-dir={out}"]
    subprocess.run(cargo, cwd=HERE / "shuttle", check=True)
    return out / "go-race", out / "go-plain", out / "release" / "workloads"


def compare_with_peers(program: Program) -> None:
    go_race, go_plain, crate = build_peers()
    print("| workload | steps | TSan | synctest -race | ratio | plain | synctest | ratio ", end="")
    print("| shuttle | ratio |\n|---|---|---|---|---|---|---|---|---|---|")
    for name in WORKLOADS:
        rate = rates(
            {
                "tsan": partial(ours, program, "tsan", name),
                "none": partial(ours, program, "none", name),
                "shuttle": partial(shuttle, crate, name),
                **{f"race{p}": partial(synctest, go_race, p, name) for p in (1, 2)},
                **{f"go{p}": partial(synctest, go_plain, p, name) for p in (1, 2)},
            }
        )
        race, go = max(rate["race1"], rate["race2"]), max(rate["go1"], rate["go2"])
        print(
            f"| {name} | {steps_of(ours(program, 'none', name, 80)) // 80:,} "
            f"| {rate['tsan']:,.0f} | {race:,.0f} | {rate['tsan'] / race:.1f}x "
            f"| {rate['none']:,.0f} | {go:,.0f} | {rate['none'] / go:.1f}x "
            f"| {rate['shuttle']:,.0f} | {rate['none'] / rate['shuttle']:.1f}x |",
            flush=True,
        )


def show_scaling(program: Program) -> None:
    print("\n| goroutines | ns a step, TSan | ns a step, plain |\n|---|---|---|")
    for count in (10, 100, 1000):
        costs = []
        for sanitizer in program.libraries:
            run = partial(ours, program, sanitizer, f"goroutines_{count}")
            usage = run(calibrate(run))
            costs.append(f"{usage.cpu / steps_of(usage) * 1e9:.0f}")
        print(f"| {count:,} | {' | '.join(costs)} |", flush=True)
    print("\n| schedules of `workers` | peak MB, TSan | peak MB, plain |\n|---|---|---|")
    for runs in (10_000, 100_000, 1_000_000):
        sizes = (ours(program, one, "workers", runs).megabytes for one in program.libraries)
        print(f"| {runs:,} | {' | '.join(f'{size:.0f}' for size in sizes)} |", flush=True)


def main() -> None:
    files = [HERE / "workloads.c"]
    with build_files(files, sanitizers=("tsan", "none"), needs_main=False) as program:
        compare_with_peers(program)
        show_scaling(program)


if __name__ == "__main__":
    main()
