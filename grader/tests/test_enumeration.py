"""The partial-order reduction against brute force; harness/tests/enumeration/main.c says how."""

import json

import pytest
import variants

from chanlab.build import toolchain

MAIN = ["tests/enumeration/main.c", "tests/enumeration/programs.c"]


def counts(first_seed: int, programs: int, size: int, most: int) -> dict[str, int]:
    sources = [*MAIN, "tests/enumeration/programs.h"]
    runner = variants.runner([f"MAIN={' '.join(MAIN)}"], sources)
    output = toolchain.tool_output([runner, *map(str, (first_seed, programs, size, most))])
    disagreements, _, last = output.rstrip().rpartition("\n")
    found: dict[str, int] = json.loads(last)
    print(found)
    assert found["faults"] == 0, disagreements
    return found


@pytest.mark.parametrize(("size", "programs"), [(4, 3000), (6, 1500), (8, 500)])
def test_the_reduction_reaches_what_brute_force_does(size: int, programs: int) -> None:
    found = counts(100_000 * size, programs, size, most=5000)
    # The comparison means something only if many programs got that far, and could differ.
    assert found["against_fine"] > programs // 3
    assert found["varied"] > programs // 3
    assert found["reduced"] < found["brute"] // 4


def test_no_sampler_reaches_more_in_larger_programs() -> None:
    assert counts(0, 400, size=14, most=2000)["programs"] > 200
