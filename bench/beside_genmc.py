"""Times `chanlab explore --prove` on locks.c, beside a `genmc` that is on PATH."""

import json
import shutil
import sys
from pathlib import Path

from measuring import measure

PROGRAM = Path(__file__).with_name("locks.c")
SIZES = [(3, 1), (3, 2), (3, 4), (4, 3)]  # threads, and times that each takes the lock


def main() -> None:
    genmc = shutil.which("genmc")
    explore = [sys.executable, "-m", "chanlab", "explore", "--prove", "--json", str(PROGRAM)]
    measure([*explore, "-DTHREADS=1", "-DTIMES=1"])  # builds the harness, if need be
    print("| threads, times | schedules | chanlab | GenMC | GenMC over chanlab |")
    print("|---|--:|--:|--:|--:|")
    for threads, times in SIZES:
        sizes = [f"-DTHREADS={threads}", f"-DTIMES={times}"]
        ours = measure([*explore, *sizes])
        result = json.loads(ours.output)
        if not result["exhausted"]:
            sys.exit(f"{threads} threads, {times} times: not proved")
        beside = "- | -"
        if genmc:
            theirs = measure([genmc, "-sc", "-disable-sr", "--", *sizes, PROGRAM])
            beside = f"{theirs.wall:.2f} s | {theirs.wall / ours.wall:.1f}x"
        print(f"| {threads}, {times} | {result['schedules']:,} | {ours.wall:.2f} s | {beside} |")
    if not genmc:
        print("\nThere is no `genmc` on PATH, so its columns are empty.")


if __name__ == "__main__":
    main()
