"""Each course platform's folder layout, under a temporary root, with a bundle's own scripts in it.

The one thing spared is the network: the kit is given this Python, and the cache of these tests.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import zipfile
from dataclasses import dataclass

from kit import chanlab, write

from chanlab.system import cache, packing

ON_TIME = "2027-03-05T14:00:59.365935-08:00"
USUAL_DUE = "2027-03-05T14:00:00.000000-08:00"


@dataclass
class Seen:
    """What a platform makes of a run."""

    score: float | None  # out of the assignment's points; None if it records none
    text: str  # all that the student can read
    raw: dict | None = None


def run(command, cwd, **environment):
    env = os.environ | {name: str(value) for name, value in environment.items()}
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, check=False)


def succeeds(done):
    assert done.returncode == 0, done.stdout + done.stderr


def strings(value):
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return "\n".join(map(strings, inner))
    return str(value)


class StandIn:
    name = ""

    def __init__(self, root, assignment, *options):
        self.root, self.bundle = root, root / "bundle"
        arguments = ["export", self.name, "--assignment", assignment, "--out", self.bundle]
        done = chanlab(assignment.parent, *arguments, *options)
        succeeds(done)
        self.directions = done.stdout
        self.set_up()

    def lend_python(self, kit):
        self.kit = kit
        python = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n'.encode()
        packing.write_new(kit / ".venv", {"bin/python": python, "installed": b""})
        (kit / "cache").symlink_to(cache.folder(""))

    def build_image(self):
        dockerfile = (self.bundle / "image/Dockerfile").read_text()
        assert "COPY kit /opt/chanlab\nRUN bash /opt/chanlab/install.sh" in dockerfile
        self.lend_python(shutil.copytree(self.bundle / "image/kit", self.root / "opt/chanlab"))
        succeeds(run(["bash", self.kit / "install.sh"], self.root))

    def emptied(self, name):
        shutil.rmtree(self.root / name, ignore_errors=True)
        (self.root / name).mkdir()
        return self.root / name

    def files(self):
        """All of the bundle's, those in its archives included."""
        found = {}
        for path in (path for path in self.bundle.rglob("*") if path.is_file()):
            if path.suffix == ".zip":
                with zipfile.ZipFile(path) as archive:
                    found |= {name: archive.read(name) for name in archive.namelist()}
            elif path.suffix == ".tar":
                with tarfile.open(path) as archive:
                    found |= {one.name: archive.extractfile(one).read() for one in archive}
            else:
                found[path.relative_to(self.bundle).as_posix()] = path.read_bytes()
        return found


class Gradescope(StandIn):
    name = "gradescope"

    def set_up(self):
        source = self.root / "source"
        with zipfile.ZipFile(self.bundle / "autograder.zip") as archive:
            archive.extractall(source)
            mode = archive.getinfo("run_autograder").external_attr >> 16
        shutil.copy(source / "run_autograder", self.root)
        (self.root / "run_autograder").chmod(mode)
        self.lend_python(source / "kit")
        succeeds(run(["bash", source / "setup.sh"], "/", AUTOGRADER_ROOT=self.root))

    def submit(self, files, when=ON_TIME, users=(), **environment):
        write(self.emptied("submission"), files)
        results = self.emptied("results") / "results.json"
        metadata = {"created_at": when, "assignment": {"due_date": USUAL_DUE}, "users": users}
        write(self.root, {"submission_metadata.json": json.dumps(metadata)})
        run(["./run_autograder"], self.root, AUTOGRADER_ROOT=self.root, **environment)
        if not results.exists():
            return Seen(None, "The autograder failed to execute correctly.")
        raw = json.loads(results.read_bytes())
        assert {one["output_format"] for one in (raw, *raw["tests"])} == {"text"}
        assert {one["name_format"] for one in raw["tests"]} == {"text"}
        return Seen(raw["score"], self.before_the_deadline(raw), raw)

    @staticmethod
    def before_the_deadline(raw):
        """What a student sees. The total is hidden while any test is."""
        tests = [test for test in raw["tests"] if test["visibility"] == "visible"]
        return strings([raw["output"], tests, raw["score"] if tests == raw["tests"] else ""])


class PrairieLearn(StandIn):
    name = "prairielearn"
    # The schema refuses any other, but for `enabled`, which it deprecates.
    OPTIONS = frozenset(
        "comment image entrypoint serverFilesCourse timeout enableNetworking environment".split()
    )

    def set_up(self):
        self.build_image()

    def submit(self, files, **environment):
        grade = self.emptied("grade")
        shutil.copytree(self.bundle / "question/tests", grade / "tests")
        write(grade / "student", {"submission.zip": zipped(files)})
        info = json.loads((self.bundle / "question/info.json").read_text())
        assert set(info["externalGradingOptions"]) <= self.OPTIONS
        words = info["externalGradingOptions"]["entrypoint"].split()
        done = run([f"{self.root}{w}" if w[0] == "/" else w for w in words], "/", **environment)
        if done.returncode != 0 or not (grade / "results/results.json").exists():
            return Seen(None, "Grading failed!")
        content = (grade / "results/results.json").read_bytes()
        assert len(content) < 1_000_000
        raw = json.loads(content)
        points = sum(test["max_points"] for test in raw["tests"])
        return Seen(round(raw["score"] * points, 2) if raw["gradable"] else None, strings(raw), raw)


class Autolab(StandIn):
    name = "autolab"

    def set_up(self):
        """Tango lists images without their accounts and tags, and wants an exact match."""
        (built,) = re.findall(r"docker build -t (\S+)", self.directions)
        ((image, timeout),) = re.findall(r"image (\S+), and a timeout of (\d+)", self.directions)
        assert image == built.rpartition("/")[2].partition(":")[0], "Image not found"
        assert len(image) <= 64 and 10 <= int(timeout) <= 900
        self.build_image()

    def submit(self, files, **environment):
        job = self.emptied("job")
        shutil.copy(self.bundle / "autograde-Makefile", job / "Makefile")
        shutil.copy(self.bundle / "autograde.tar", job)
        write(job, {"submission.zip": zipped(files)})
        settings = {"KIT": self.kit, "MAKEFLAGS": "", "MAKELEVEL": ""} | environment
        output = run(["sh", "-c", "make 2>&1"], job, **settings).stdout
        raw = json.loads(output.rstrip().split("\n")[-1])
        assert raw["scores"], "Autolab would give zeros"
        scores = raw["scores"].values()
        return Seen(None if None in scores else sum(scores), output, raw)


class Classroom50(StandIn):
    name = "classroom50"

    def set_up(self):
        self.lend_python(shutil.copytree(self.bundle, self.root / "runtime") / "kit")

    def submit(self, files, **environment):
        checkout = self.emptied("checkout")
        write(checkout, files)
        identity = {"CLASSROOM": "systems", "ASSIGNMENT": "hw", "SUBMISSION_TAG": "submit/1"}
        identity |= {name: f"{name} text" for name in ("COMMIT_URL", "RELEASE_URL", "REVIEW_URL")}
        script = self.root / "runtime/autograder.py"
        done = run([sys.executable, script], checkout, **identity, **environment)
        self.log = done.stdout + done.stderr
        if done.returncode != 0:
            return Seen(None, self.log)
        raw = json.loads((checkout / "result.json").read_bytes())
        assert {type(one[k]) for one in (raw, *raw["tests"]) for k in ("score", "max-score")} == {
            int
        }
        assert raw["score"] == sum(test["score"] for test in raw["tests"])
        return Seen(raw["score"], self.log + (checkout / "release-body.md").read_text(), raw)


def zipped(files):
    return packing.zipped({name: text.encode() for name, text in files.items()})


ALL = (Gradescope, PrairieLearn, Autolab, Classroom50)
