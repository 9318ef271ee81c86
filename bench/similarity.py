"""The error rates of the search for copies, and its cost. See docs/instructors/similarity.md.

Misses are counted on mechanical disguises of each solution. False flags are counted on every two
solutions of one file, which are taken to be independent, and against the lab's own solutions.
"""

import argparse
import resource
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from random import Random

import disguises

from chanlab.classroom.assign import assignment as assignments
from chanlab.classroom.intake.submission import Found, skeleton
from chanlab.classroom.similarity import fingerprints, index
from chanlab.course.course import Course
from chanlab.course.lab import Lab
from chanlab.system.kit import KIT

type Solutions = dict[tuple[Lab, str], list[bytes]]


def _solutions(folder: Path, labs: list[Lab]) -> Solutions:
    found: Solutions = defaultdict(list)
    for lab in labs:
        for path in sorted(folder.glob(f"*/{lab.name}/*.c")):
            found[lab, path.name].append(path.read_bytes())
    return found


def _prints(lab: Lab, name: str, source: bytes) -> frozenset[int]:
    return fingerprints.of(source) - fingerprints.of(skeleton(lab, name))


def _compared(one: frozenset[int], other: frozenset[int]) -> tuple[bool, float]:
    """Whether they are flagged, and their likeness."""
    likeness = index.likeness(one, other, len(other)) if one and other else 0
    return index.is_flagged(likeness, min(len(one), len(other))), likeness


def error_rates(solutions: Solutions) -> Iterator[str]:
    missed: Counter[str] = Counter()
    pairs: list[tuple[bool, float]] = []
    nearest: list[tuple[bool, float]] = []
    sizes: list[int] = []
    for (lab, name), sources in solutions.items():
        prints = [_prints(lab, name, source) for source in sources]
        pairs += [_compared(*pair) for pair in combinations(prints, 2)]
        known = [_prints(lab, name, source) for _, source in index.published(lab, name)]
        nearest += [max(_compared(other, one) for other in known) for one in prints]
        sizes += map(len, prints)
        for source, original in zip(sources, prints, strict=True):
            for level in disguises.LEVELS if len(original) >= min(index.THRESHOLDS) else ():
                copy = _prints(lab, name, disguises.disguised(source.decode(), level).encode())
                missed[level] += not _compared(original, copy)[0]
    long = sum(size >= min(index.THRESHOLDS) for size in sizes)
    yield f"{len(sizes)} files, of which {len(sizes) - long} are too short to find in disguise"
    yield from (f"missed, {level}: {many} of {long}" for level, many in missed.items())
    for what, found in {"pairs": pairs, "files, against the references": nearest}.items():
        flagged = sum(is_flagged for is_flagged, _ in found)
        closest = ", ".join(f"{likeness:.0%}" for _, likeness in sorted(found, reverse=True)[:12])
        yield f"falsely flagged: {flagged} of {len(found)} {what}; the closest are {closest}"


def cost(course: Course, students: int) -> str:
    """Each student has a reference with a random third of its simple statements changed. Then
    one in thirty is copied in disguise, to see whether the index still finds the original."""
    assignment, random = assignments.of_targets(course, ["mux"]), Random(0)
    (lab,) = assignment.labs
    found, began = index.Index(assignment), time.process_time()

    def varied(line: bytes) -> bytes:
        is_changed = line.startswith(b"    ") and line.endswith(b");") and random.random() < 1 / 3
        return b"    call%d(m);" % random.randrange(2000) if is_changed else line

    lines = {n: (lab.solutions / n).read_bytes().splitlines() for n in assignment.files(lab)}
    copied = {}
    for number in range(students):
        files = {(lab.name, n): b"\n".join(map(varied, text)) for n, text in lines.items()}
        found.add(str(number), Found(files))
        if number % 30 == 29:
            copied[str(number)] = files[lab.name, "mux.c"].decode()
    seconds = time.process_time() - began
    for who, source in copied.items():
        copy = disguises.disguised(source, "and padded").encode()
        found.add(f"copy of {who}", Found({(lab.name, "mux.c"): copy}))
    traced = sum(m.work.who == f"copy of {g.work.who}" for g in found.groups() for m in g.matches)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    usage = f"{seconds:.1f} s of CPU, {megabytes} MB"
    return f"{students} students: {usage}, {traced} of {len(copied)} copies traced"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solutions", type=Path, help="a folder of WRITER/LAB/FILE")
    parser.add_argument("--students", type=int, nargs="*", default=[300, 3000])
    arguments, course = parser.parse_args(), Course(KIT)
    if arguments.solutions:
        print(*error_rates(_solutions(arguments.solutions, list(course.labs))), sep="\n")
    for students in arguments.students:
        print(cost(course, students))


if __name__ == "__main__":
    main()
