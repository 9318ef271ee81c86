"""The search on the bug corpus: one seed, and a short search of each twin. `make corpus` is the
long form."""

import pytest
from bugs import HALVES, Bug, load

from chanlab.search.search import Budget, search

TWIN_SCHEDULES = 300

every_bug = pytest.mark.parametrize(
    "bug", [pytest.param(bug, id=f"{half}/{bug.name}") for half in HALVES for bug in load(half)]
)


@every_bug
def test_the_default_search_gives_a_bug_its_verdict(bug: Bug) -> None:
    with bug.built() as subject:
        (result,) = search(subject, ["main"], Budget(quick=True))
    assert result.verdict == bug.verdict


@every_bug
def test_a_fixed_twin_passes(bug: Bug) -> None:
    with bug.built(fixed=True) as subject:
        (result,) = search(subject, ["main"], Budget(schedules=TWIN_SCHEDULES, quick=True))
    assert result.failure is None
    assert result.exhausted or result.schedules == TWIN_SCHEDULES


@pytest.mark.parametrize("half", HALVES)
def test_most_of_each_half_can_run_on_real_threads(half: str) -> None:
    bugs = load(half)
    assert len(bugs) >= 22
    assert 2 * sum(not bug.uses_go for bug in bugs) >= len(bugs)
