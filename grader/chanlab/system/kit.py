"""The kit: the files that ship with chanlab, in a checkout or inside an installed package."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
IS_CHECKOUT = not (PACKAGE / "kit").is_dir()  # which a wheel has, for the harness and the labs
KIT = PACKAGE.parents[1] if IS_CHECKOUT else PACKAGE / "kit"
HARNESS = KIT / "harness"
INCLUDE = HARNESS / "include"


def _contents(top: Path, left_out: Collection[str], suffixes: str) -> Iterator[str | bytes]:
    """The name and content of each source file. Editors' and Python's own files do not count."""
    for folder, below, names in os.walk(top):
        below[:] = sorted(name for name in below if folder != str(top) or name not in left_out)
        for name in sorted(names):
            if name.endswith(tuple(suffixes.split())) and not name.startswith("."):
                yield os.path.join(folder, name).removeprefix(str(top))
                yield Path(folder, name).read_bytes()


def harness_source() -> Iterator[str | bytes]:
    """All that the runner and confinement are built from. The live scheduler grades nothing."""
    left_out = ("tests", "build", "live", "profile")
    return _contents(HARNESS, left_out, ".c .h .S .def .inc .ld .mk Makefile")


def grader_source() -> Iterator[str | bytes]:
    """The Python package, with the templates of its pages."""
    return _contents(PACKAGE, ["kit"], ".py .html .css .js .toml .json")
