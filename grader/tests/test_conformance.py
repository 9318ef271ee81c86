"""go.h, its happens-before edges, gotest.h and gomock.h, on the simulator."""

import pytest
import stated
from stated import Stated

pytestmark = pytest.mark.usefixtures("harness")


@pytest.mark.parametrize("test", stated.under("core/**/*.c"), ids=str)
def test_go_h(test: Stated) -> None:
    result = stated.results(test.file)[test.name]
    test.check(result.verdict, stated.report_of(result))


@pytest.mark.parametrize("test", stated.under("races/channels.c", "races/sync.c"), ids=str)
def test_happens_before(test: Stated) -> None:
    result = stated.results(test.file, schedules=200)[test.name]
    test.check(result.verdict, stated.report_of(result))


@pytest.mark.parametrize("test", stated.under("races/channels.c"), ids=str)
def test_happens_before_through_select(test: Stated) -> None:
    result = stated.results(test.file, ("-DTHROUGH_SELECT",), schedules=200)[test.name]
    test.check(result.verdict, stated.report_of(result))


@pytest.mark.parametrize("test", stated.under("races/scale.c"), ids=str)
def test_races_at_scale(test: Stated) -> None:
    result = stated.results(test.file, schedules=50_000)[test.name]
    test.check(result.verdict, stated.report_of(result))
    if test.name == "no_false_report":
        assert result.schedules == 50_000
    if test.name == "a_race_after_thousands_of_schedules":
        assert result.schedules > 40_000


@pytest.mark.parametrize("test", stated.under("testing/*.c"), ids=str)
def test_gotest_h_and_gomock_h(test: Stated) -> None:
    result = stated.results(test.file, explained=True)[test.name]
    test.check(result.verdict, stated.report_of(result))
