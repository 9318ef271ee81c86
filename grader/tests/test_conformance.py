"""go.h, its happens-before edges, gotest.h and gomock.h, on the simulator."""

import pytest
import stated
from stated import Stated


@pytest.mark.parametrize("test", stated.under("core/**/*.c"), ids=str)
def test_go_h(test: Stated) -> None:
    result = stated.results(test.file)[test.name]
    test.check(result.verdict, stated.report_of(result))
