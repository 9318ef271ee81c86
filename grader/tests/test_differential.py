"""Every outcome that real threads show is also found by the search.

Which outcomes a native run shows is chance. So the search must find all that a program lists, and
real threads must stay within that list, and neither test depends on the luck of a run.
"""

import re
import subprocess
from dataclasses import replace

import pytest
import stated

from chanlab.build import toolchain
from chanlab.model.codes import Code
from chanlab.search import explore, search

pytestmark = pytest.mark.usefixtures("harness")

SOURCE = stated.TESTS / "differential" / "programs.c"
ALLOWED = {
    name: set(outcomes.split())
    for name, outcomes in re.findall(r'^PROGRAM\((\w+), \d, "(.*)"\)', SOURCE.read_text(), re.M)
}
ROUNDS = 60
SEED = 1


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    program = tmp_path_factory.mktemp("differential") / "programs"
    flags = [*toolchain.flags("LANGUAGE"), "-O2", "-DNATIVE", "-pthread"]
    toolchain.tool_output([toolchain.clang(), *flags, SOURCE, "-o", program])
    return program


@pytest.fixture(scope="module")
def is_found():
    with explore.main_subject(explore.Recipe([str(SOURCE)], str(SOURCE.parent), [], [], [])) as one:

        def look_for(name, outcome):
            subject = replace(one, options=(*one.options, "--quick"), argv=("p", name, outcome))
            result = search.search(subject, ["main"], search.Budget())[0]
            assert not result.failure or result.failure.code is Code.MAIN_RETURNS_STATUS
            return result.verdict == "wrong"

        yield look_for


@pytest.mark.parametrize("name", ALLOWED)
def test_the_search_finds_what_real_threads_show(name, native, is_found):
    command = [native, name, str(ROUNDS), str(SEED)]
    seen = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert len(seen) == ROUNDS
    assert set(seen) <= ALLOWED[name]
    assert {outcome for outcome in ALLOWED[name] if is_found(name, outcome)} == ALLOWED[name]


@pytest.mark.parametrize(
    ("name", "outcome"), [("try_lock", "00"), ("store_buffering_in_order", "00")]
)
def test_an_impossible_outcome_is_not_found(name, outcome, is_found):
    assert outcome not in ALLOWED[name]
    assert not is_found(name, outcome)
