"""The short form of `make soak`, and that it can fail."""

import kit
import pytest

from chanlab.authoring import soak
from chanlab.build import live
from chanlab.course.course import Course


@pytest.mark.parametrize("lab", Course(kit.ROOT).labs, ids=lambda lab: lab.name)
def test_the_reference_runs_live(lab):
    assert soak.soak(lab, seconds=0, least_runs=2) == soak.Soaked(runs=2)


def built(folder, body):
    kit.write(folder, {"p.c": f'#include "go.h"\nint main(void) {{ {body} }}\n'})
    live.build([folder / "p.c"], folder / "p")
    return folder / "p"


def test_a_wrong_result_is_reported(tmp_path):
    assert soak.run_once(built(tmp_path, "return 3;"), 2).startswith("exit status 3 with GOMAX")


def test_a_hang_is_reported(tmp_path):
    program = built(tmp_path, "time_sleep(HOUR);")
    assert soak.run_once(program, 1, patience=0.5).startswith("a hang with GOMAXPROCS=1")
