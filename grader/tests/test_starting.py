"""A sanitizer that dislikes the layout of addresses is started again."""

import subprocess

import pytest
from kit import explore_text

from chanlab.build import toolchain
from chanlab.system import processes
from chanlab.system.errors import ChanlabError

PROGRAM = "int main(void) { return 0; }\n"
REFUSALS = [
    (66, "FATAL: ThreadSanitizer: unexpected memory mapping 0x5d2a1c000000-0x5d2a1c025000\n"),
    (-11, ""),
]


def refuse_starts(monkeypatch, times, status, said):
    real, left = processes.run, iter(range(times))

    def run(command, *rest, **settings):
        if str(command[0]).endswith(toolchain.RUNNER_NAME) and next(left, None) is not None:
            return subprocess.CompletedProcess(command, status, "", said)
        return real(command, *rest, **settings)

    monkeypatch.setattr(processes, "run", run)


@pytest.mark.parametrize(("status", "said"), REFUSALS)
def test_bad_luck_changes_no_verdict(monkeypatch, tmp_path, status, said):
    refuse_starts(monkeypatch, 100, status, said)
    assert explore_text(tmp_path, PROGRAM).verdict == "pass"


@pytest.mark.parametrize(("status", "said"), REFUSALS)
def test_one_that_never_starts_is_an_error_with_the_cure(monkeypatch, tmp_path, status, said):
    refuse_starts(monkeypatch, 10**6, status, said)
    with pytest.raises(ChanlabError, match="mmap_rnd_bits=28"):
        explore_text(tmp_path, PROGRAM)
