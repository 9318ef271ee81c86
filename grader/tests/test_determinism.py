"""The verdict, and all the JSON, depend on the code and the seed alone."""

import json
import os
import subprocess
import sys

from kit import ROOT, chanlab, write

from chanlab.authoring import verify
from chanlab.course.course import Course


def test_the_same_json_under_load_and_on_one_processor(tmp_path):
    (lab,) = (lab for lab in Course(ROOT).labs if lab.name == "09-pubsub")
    wanted = ("1-subscribe-without-lock", "2-frees-under-the-loop", "3-never-closes")
    for mistake in verify.read_mistakes(lab):
        if mistake.patch.stem in wanted:
            write(tmp_path / lab.name, verify.patched(lab.steps[mistake.step - 1], mistake))
    arguments = ["check", "9/1", "9/2", "9/3", "--from", str(tmp_path), "--json", "--afresh"]

    quiet = chanlab(ROOT, *arguments).stdout
    assert [step["verdict"] for step in json.loads(quiet)["steps"]] == [
        "race",
        "memory",
        "deadlock",
    ]

    one = str(min(os.sched_getaffinity(0)))
    with subprocess.Popen(["taskset", "-c", one, sys.executable, "-c", "while True: pass"]) as load:
        try:
            command = ["taskset", "-c", one, sys.executable, "-m", "chanlab", *arguments]
            environment = os.environ | {"TSAN_OPTIONS": "report_bugs=0"}
            busy = subprocess.run(
                command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False
            )
        finally:
            load.kill()
    assert busy.stdout == quiet
