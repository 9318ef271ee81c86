"""The quick form of `make verify`: every shipped lab, under one seed.

It reads the skeletons from .skeleton/, so it also passes where a learner has solved labs.
"""

import pytest
from kit import ROOT

from chanlab.authoring import verify
from chanlab.course.course import Course


@pytest.mark.parametrize("step", Course(ROOT).steps, ids=lambda step: step.id)
def test_step(step):
    (report,) = verify.verify([step], seeds=1, schedules=None)
    assert (report.faults, report.advice) == ((), ())
