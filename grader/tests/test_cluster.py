"""`grade --cluster`, with a real scheduler and two workers on loopback."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import distributed
import psutil
import pytest
from classes import contents, grade, rows, start_grading, write_class
from kit import make_course, write
from test_confinement import refusing
from waiting import eventually

from chanlab.build import confine, toolchain
from chanlab.classroom.grading import workers
from chanlab.system import cache
from chanlab.system.errors import ChanlabError

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        note = folder / "scheduler.json"
        self.scheduler = self._start(
            "scheduler", "scheduler", "--port=0", f"--scheduler-file={note}"
        )
        eventually(lambda: note.exists() and note.read_text().endswith("}"))
        self.address = json.loads(note.read_text())["address"]

    def _start(self, name, *arguments, before=None, **environment):
        """Each has folders of its own. Its cache begins with a built harness, to save the time."""
        home = self.folder / name
        (home / "cache").mkdir(parents=True)
        for kind in ("runners", "confine"):
            (home / "cache" / kind).symlink_to(cache.folder(kind))
        settings = {"CHANLAB_CACHE": str(home / "cache"), "TMPDIR": str(home), **environment}
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        with (home / "log").open("w") as log:
            process = subprocess.Popen(
                command, cwd=home, env=os.environ | settings, stderr=log, preexec_fn=before
            )
        self.processes.append(process)
        return process

    def add_workers(self, *names, **environment):
        options = ("--nthreads=1", "--no-nanny")
        started = [self._start(n, "worker", self.address, *options, **environment) for n in names]
        for name in names:
            eventually(
                lambda name=name: "Registered to" in (self.folder / name / "log").read_text()
            )
        return started


@pytest.fixture
def cluster(tmp_path, harness):
    assert confine.problem() is None
    made = Cluster(tmp_path)
    yield made
    for process in made.processes:
        process.kill()
        process.wait()


def test_a_worker_is_killed_and_the_bytes_are_the_same(cluster, tmp_path):
    course = make_course(tmp_path / "course")
    test = "labs/01-twice/tests/twice.c"
    shared = {test: '#include "../../../common/x.h"\n' + (course / test).read_text()}
    write(course, shared | {"common/x.h": ""})
    write_class(course / "class", 10)
    doomed, _ = cluster.add_workers("doomed", "survivor")
    sockets = [one for p in cluster.processes for one in psutil.Process(p.pid).net_connections()]
    assert {one.laddr.ip for one in sockets} == {"127.0.0.1"}
    assert grade(course, out="here").returncode == 0

    process = start_grading(course, "--cluster", cluster.address)
    eventually(lambda: any(tmp_path.glob("doomed/cache/courses/*.lock")))  # it is in its first job
    doomed.kill()
    shutil.rmtree(course / "labs")  # so the other has only what the jobs carry
    shutil.rmtree(course / "solutions")
    shutil.rmtree(course / "common")
    said, errors = process.communicate()
    assert (process.returncode, errors) == (0, ""), said
    assert contents(course / "out") == contents(course / "here")

    make_course(course)
    cluster.add_workers("unfit", CHANLAB_CLANG="no-such-clang")
    done = grade(course, "--cluster", cluster.address, out="refused")
    assert (done.returncode, (course / "refused").exists()) == (2, False)
    assert "cannot grade. The compiler `no-such-clang` is not installed" in done.stderr


def test_a_worker_that_cannot_confine_runs_nothing_whenever_it_joins(cluster, tmp_path):
    course = make_course(tmp_path / "course")
    write_class(course / "class", 1)
    process = start_grading(course, "--cluster", cluster.address)
    assert "no workers yet" in process.stderr.readline()
    cluster.add_workers("open", before=refusing("prctl"))
    process.communicate()
    (row,) = rows(course / "out").values()
    assert (process.returncode, row["score"]) == (2, "")
    assert "cannot be confined, so none is run" in row["note"]
    assert not (tmp_path / "open/cache/courses").exists()

    done = grade(course, "--cluster", cluster.address, out="refused")
    assert (done.returncode, (course / "refused").exists()) == (2, False)
    assert "cannot grade. Students' code cannot be confined" in done.stderr


def test_a_lost_scheduler_gives_no_zeros(cluster, tmp_path, monkeypatch):
    course = make_course(tmp_path / "course")
    write_class(course / "class", 3)
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "2s")
    process = start_grading(course, "--cluster", cluster.address)
    assert "no workers yet" in process.stderr.readline()
    with distributed.Client(cluster.address, set_as_default=False) as client:
        eventually(
            lambda: client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
        )
    cluster.scheduler.terminate()
    process.communicate()
    assert process.returncode == 2
    assert [(r["score"], r["status"]) for r in rows(course / "out").values()] == [("", "error")] * 3


def test_a_worker_with_another_kit_refuses_the_job():
    with pytest.raises(ChanlabError, match="Install the same everywhere"):
        workers.work(None, replace(toolchain.identity(), grader="another"))
