"""With no verdict, chanlab never exits with 1 and never shows a traceback."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from kit import REFERENCE, ROOT, make_course, write
from waiting import HUNG

COMMAND = ROOT / ".venv/bin/chanlab"
FAULTY = """\
import sys
from chanlab.__main__ import main
{}
main()
"""
BREAK = (
    "from chanlab.search import step_grader\ndef fail(*_): raise {}\nstep_grader.check_step = fail"
)


@pytest.fixture
def course(tmp_path, harness):
    write(make_course(tmp_path / "course"), {"labs/01-twice/twice.c": REFERENCE})
    return tmp_path / "course"


def run(command, folder):
    environment = os.environ | {"TMPDIR": str(folder.parent)}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)


@pytest.mark.parametrize(
    ("fault", "name"),
    [
        (BREAK.format("ValueError('two\\nlines')"), "ValueError"),
        (BREAK.format("EOFError"), "Abort"),
        (BREAK.format("RecursionError"), "RecursionError"),
        ("sys.modules['click'] = None", "ModuleNotFoundError"),
    ],
)
def test_a_bug_is_one_line_and_status_2(course, fault, name):
    done = run([sys.executable, "-c", FAULTY.format(fault), "check", "--afresh"], course)
    (line,) = done.stderr.decode().strip().splitlines()
    assert (done.returncode, done.stdout) == (2, b"")
    assert name in line
    assert "Traceback" in Path(re.search(r"details are in (.*)", line)[1]).read_text()


def test_make_fails_when_chanlab_does(tmp_path):
    for status, expected in ((1, 0), (2, 2)):
        settings = [f"CHANLAB=sh -c 'exit {status}'", "--old-file=setup"]
        assert run(["make", *settings], ROOT).returncode == expected


@pytest.mark.parametrize(
    "arguments", [["check", "--afresh"], ["grade", "../class", "--lab", "1", "--out", "../out"]]
)
def test_ctrl_c_at_any_moment_is_quiet(course, arguments):
    write(course.parent / "class", {f"s{n}/twice.c": f"{REFERENCE}// {n}\n" for n in range(40)})
    statuses = set()
    for delay in (0.002 * 1.8**power for power in range(11)):
        with subprocess.Popen(
            [COMMAND, *arguments, *["--schedules=100000000"] * (arguments[0] == "check")],
            cwd=course,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            process_group=0,
        ) as process:
            time.sleep(delay)
            os.killpg(process.pid, signal.SIGINT)  # as a terminal does
            assert process.communicate(timeout=HUNG)[1] == b"", delay
        statuses.add(process.returncode)
    assert {130} <= statuses <= {0, 130, -signal.SIGINT}


@pytest.mark.parametrize("name", [b"\xff\xfe", b"a\nb", b"%s {0} $x", "é ".encode(), b"a\\"])
def test_any_file_name_gets_a_verdict(tmp_path, harness, name):
    folder = tmp_path / os.fsdecode(name)
    file = os.fsdecode(name + b".c")
    write(folder, {file: "int main(void) { return 3; }", "bad.c": "int x = ;"})
    for arguments in (["explore", file], ["explore", file, "--json"], ["explore", "bad.c"]):
        done = run([COMMAND, *arguments], folder)
        assert (done.returncode, done.stderr) == (1, b""), arguments
