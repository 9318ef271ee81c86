"""The reduction and weak memory against brute force, in harness/tests/enumeration."""

import json

import pytest
import variants

from chanlab.build import toolchain

PARTS = [f"tests/enumeration/{name}" for name in ("programs", "litmus", "rc11")]
MAIN = ["tests/enumeration/main.c", *(f"{part}.c" for part in PARTS)]


def counts(first_seed: int, programs: int, size: int, *most: int) -> dict[str, int]:
    sources = [*MAIN, *(f"{part}.h" for part in PARTS)]
    runner = variants.runner([f"MAIN={' '.join(MAIN)}"], sources)
    output = toolchain.tool_output([runner, *map(str, (first_seed, programs, size, *most))])
    disagreements, _, last = output.rstrip().rpartition("\n")
    found: dict[str, int] = json.loads(last)
    print(found)
    assert found["faults"] == 0, disagreements
    return found


@pytest.mark.parametrize(("size", "programs"), [(4, 3000), (6, 1500), (8, 500)])
def test_the_reduction_reaches_what_brute_force_does(size: int, programs: int) -> None:
    found = counts(100_000 * size, programs, size, 5000)
    # The comparison means something only if many programs got that far, and could differ.
    assert found["against_fine"] > programs // 3
    assert found["varied"] > programs // 3
    assert found["reduced"] < found["brute"] // 4


def test_no_sampler_reaches_more_in_larger_programs() -> None:
    assert counts(0, 400, 14, 2000)["programs"] > 200


@pytest.mark.parametrize(("size", "programs"), [(4, 2000), (6, 1000), (8, 50)])
def test_weak_memory_reaches_what_the_axioms_allow(size: int, programs: int) -> None:
    found = counts(100_000 * size, programs, size)
    assert found["programs"] > 0.9 * programs
    assert found["weak"] > programs // 25
    assert found["short_of_all"] <= programs // 25
