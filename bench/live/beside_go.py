"""The live scheduler beside Go's, on the same programs. Arguments pick workloads by name.

Each figure is wall-clock nanoseconds for one operation: the median of five runs of about a quarter
of a second, in which the two take turns. It means something only on a quiet machine.
"""

import os
import statistics
import subprocess
import sys
from pathlib import Path

from chanlab.build import live
from chanlab.system import cache
from chanlab.system.kit import KIT

HERE = Path(__file__).resolve().parent
ROUNDS = 5
RUN_NANOSECONDS = 250e6
WORKLOADS = {
    "ping_pong": "a round trip over two unbuffered channels",
    "buffered": "a value from one producer to one consumer, through 128 slots",
    "many_to_many": "the same with 8 producers and 8 consumers",
    "select": "a select over 4 unbuffered channels, each with its sender",
    "spawn_join": "a goroutine started and waited for, 64 at a time",
    "mutex": "a lock, increment and unlock, by 8 goroutines",
    "timers": "a timer made, reset, stopped and freed, by 8 goroutines",
    "pubsub": "an event to 4 subscribers, each behind a queueing helper",
    "scheduler": "a task, in jobs of 64 on 8 servers",
    "mux": "a call with a timeout, by 16 callers over a channel",
    "echo": "a 64-byte round trip over loopback TCP, by 16 clients",
    "compute": "a step of arithmetic, by 64 goroutines",
}
COSTS = (
    ("blocked", 1_000_000, "bytes for each of a million blocked goroutines"),
    ("idle", 3, "percent of a core for an idle server"),
    ("spinning", 200, "ms at most that a spinning goroutine delayed another, on one P"),
    ("reading", 200, "ms at most that a blocking read delayed another, on one P"),
)
REFERENCES = {
    "09-pubsub": ("containers.c", "loop.c", "queue.c"),
    "10-scheduler": ("schedule.c",),
    "12-mux": ("table.c", "mux.c"),
}


def build() -> tuple[Path, Path]:
    out = cache.folder("bench-live")
    files = sorted(HERE.glob("*.c"))
    for lab, names in REFERENCES.items():
        solved = KIT / "solutions" / lab
        files += [(solved if (solved / n).exists() else KIT / "labs" / lab) / n for n in names]
    headers = [f"-iquote{KIT / 'labs' / lab}" for lab in REFERENCES]
    live.build(files, out / "chanlab", [*headers, "-rdynamic"])
    subprocess.run(["go", "build", "-o", out / "go"], cwd=HERE / "go", check=True)
    return out / "chanlab", out / "go"


def first_figure(program: Path, name: str, count: int, procs: int) -> float:
    environment = os.environ | {"GOMAXPROCS": str(procs)}
    return float(subprocess.check_output([program, name, str(count)], env=environment).split()[0])


def count_for(program: Path, name: str, procs: int) -> int:
    count = 1024
    while (taken := first_figure(program, name, count, procs)) < RUN_NANOSECONDS / 10:
        count *= 4
    return 64 * max(1, int(count * RUN_NANOSECONDS / taken / 64))


def compare(programs: tuple[Path, Path], name: str, procs: int) -> list[float]:
    counts = {program: count_for(program, name, procs) for program in programs}
    rounds = [
        [first_figure(program, name, count, procs) / count for program, count in counts.items()]
        for _ in range(ROUNDS)
    ]
    return [statistics.median(figures) for figures in zip(*rounds, strict=True)]


def main(wanted: list[str]) -> None:
    if unknown := set(wanted) - {*WORKLOADS, *(name for name, _, _ in COSTS)}:
        sys.exit(f"No workload is called {', '.join(sorted(unknown))}.")
    programs = build()
    print(f"Live scheduler, ns an operation. Load average at the start: {os.getloadavg()[0]:.1f}\n")
    print("| workload | 1 P | Go | ratio | 2 Ps | Go | ratio | one operation |")
    print("|---|--:|--:|--:|--:|--:|--:|---|")
    notes = []
    for name, operation in WORKLOADS.items():
        if wanted and name not in wanted:
            continue
        pairs = [compare(programs, name, procs) for procs in (1, 2)]
        cells = (f"{ours:,.1f} | {go:,.1f} | {go / ours:.1f}x" for ours, go in pairs)
        print(f"| {name} | {' | '.join(cells)} | {operation} |", flush=True)
        if name == "compute":
            notes.append(f"- {pairs[0][0] / pairs[1][0]:.2f} times as much arithmetic on two Ps")
    print("", *notes, sep="\n")
    for name, count, what in COSTS:
        if not wanted or name in wanted:
            figure = first_figure(programs[0], name, count, 1 if "one P" in what else 2)
            print(f"- {figure:,.4g} {what}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
