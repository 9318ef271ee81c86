"""`chanlab init`, and the wheel and sdist that carry a course."""

import os
import subprocess
import sys
import zipfile

import pages
import pytest
from kit import REFERENCE, ROOT, SKELETON, chanlab, make_course, write

from chanlab.build import toolchain
from chanlab.learner import scaffold

FILE, TEST = "labs/01-twice/twice.c", "labs/01-twice/tests/twice.c"


@pytest.fixture
def kit(tmp_path, monkeypatch):
    monkeypatch.setattr(scaffold, "KIT", make_course(tmp_path / "kit"))
    return tmp_path / "kit"


def test_a_course_gets_skeletons_even_from_a_solved_checkout(kit, tmp_path):
    write(kit, {FILE: REFERENCE})
    scaffold.write_course(tmp_path / "course")
    assert (tmp_path / "course" / FILE).read_text() == SKELETON


def test_an_upgrade_brings_what_is_new_and_keeps_work(kit, tmp_path):
    course = tmp_path / "course"
    write(kit, {"labs/01-twice/tests/old.c": "old", "docs/a.md": "old", "docs/b.md": "old"})
    scaffold.write_course(course)
    write(course, {FILE: "mine", "docs/a.md": "my notes", "labs/01-twice/notes.txt": "mine"})
    assert scaffold.write_course(course) == scaffold.Changes()

    for gone in ("labs/01-twice/tests/old.c", "docs/a.md"):
        (kit / gone).unlink()
    write(kit, {"labs/01-twice/.skeleton/twice.c": "new", TEST: "new", "labs/02-new/a.h": "new"})
    changes = scaffold.write_course(course)
    assert changes.added == ["labs/02-new/a.h"]
    assert changes.updated == ["labs/01-twice/.skeleton/twice.c", TEST]
    assert changes.removed == ["labs/01-twice/tests/old.c"]
    assert changes.kept == ["docs/a.md", FILE]
    mine = (FILE, "docs/a.md", "labs/01-twice/notes.txt", TEST)
    assert [(course / name).read_text() for name in mine] == ["mine", "my notes", "mine", "new"]


def test_files_and_links_that_were_there_first_are_kept(kit, tmp_path):
    course = tmp_path / "course"
    write(course, {"README.md": "mine"})
    (course / "Makefile").symlink_to(tmp_path / "elsewhere")
    assert scaffold.write_course(course).kept == ["Makefile", "README.md"]
    assert (course / "README.md").read_text() == "mine"
    assert not (tmp_path / "elsewhere").exists()


def test_make_works_in_a_course_when_chanlab_is_not_on_the_path(tmp_path):
    assert "make watch" in chanlab(tmp_path, "init", "a course", PATH="/usr/bin:/bin").stdout
    environment = os.environ | {"PATH": "/usr/bin:/bin"}
    command = ["make", "-C", tmp_path / "a course", "hint"]
    assert "Hint 1 of 3" in subprocess.check_output(command, env=environment, text=True)


def test_the_kit_itself_is_refused():
    done = chanlab(ROOT, "init", "labs")
    assert (done.returncode, "chanlab's own" in done.stderr) == (2, True)


def test_a_wheel_built_from_the_sdist_gives_a_working_course(tmp_path):
    def build(target, source):
        command = [
            sys.executable,
            "-m",
            "hatchling",
            "build",
            "-t",
            target,
            "-d",
            tmp_path / target,
        ]
        subprocess.run(command, cwd=source, check=True, capture_output=True)
        return next((tmp_path / target).iterdir())

    subprocess.run(["tar", "-xf", build("sdist", ROOT), "-C", tmp_path], check=True)
    with zipfile.ZipFile(build("wheel", next(tmp_path.glob("chanlab-*")))) as wheel:
        wheel.extractall(tmp_path / "site")

    def installed(folder, *arguments):
        return chanlab(folder, *arguments, PYTHONPATH=os.fspath(tmp_path / "site"))

    assert "chanlab init DIR" in installed(tmp_path, "check", "1/1").stderr
    assert installed(tmp_path, "init", "my course").returncode == 0
    course = tmp_path / "my course"
    assert "Next: read step 1 of labs/01-goroutines/" in installed(course, "check").stdout
    assert installed(course, "check", "pubsub/3", "--from", "solutions").returncode == 0
    for page in (course / "README.md", *course.glob("labs/*/*.md"), *course.glob("docs/*/*.md")):
        assert pages.broken_links(page) == [], page

    write(tmp_path, {"hw.toml": 'title = "t"\nsteps = ["pubsub/3"]'})
    assert installed(tmp_path, "assign", "hw.toml", "--out", "a.zip").returncode == 0
    assert chanlab(tmp_path, "assign", "hw.toml", "--out", "b/a.zip").returncode == 0
    assert (tmp_path / "a.zip").read_bytes() == (tmp_path / "b/a.zip").read_bytes()
    assert installed(course, "new", "mine").returncode == 0
    assert (course / "labs/mine/.skeleton/survey.c").is_file()

    flags = (course / scaffold.EDITOR_FLAGS).read_text().split()
    skeletons = sorted(course.glob("labs/*/*.c"))
    assert len(skeletons) > 40
    subprocess.run([toolchain.clang(), *flags, "-fsyntax-only", *skeletons], cwd=course, check=True)
