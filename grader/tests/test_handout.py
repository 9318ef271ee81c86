"""`chanlab assign`, `submit` and `new`."""

import json
import re
import shutil
import zipfile

import pages
import pytest
from kit import REFERENCE, ROOT, SKELETON, STUCK, chanlab, make_longer_course, write

from chanlab.authoring import verify
from chanlab.authoring.new_lab import GO, TEMPLATES, new_lab
from chanlab.build.program import step_fingerprint
from chanlab.classroom.assign import assignment, handout
from chanlab.course.course import Course
from chanlab.search import step_grader
from chanlab.search.search import Budget
from chanlab.system import packing
from chanlab.system.errors import ChanlabError

LAB = "labs/01-twice"
PRIVATE = """
hints = false
seed = 3141592653
due = 2027-03-12
time_zone = "UTC"
extensions = { "Zebedee Quux" = 2031-07-19 }
"""


def assigned(folder, steps, more=""):
    write(folder, {"hw.toml": f'title = "Homework"\nsteps = {json.dumps(steps)}\n{more}'})
    return assignment.load(folder / "hw.toml")


def in_handout(folder, *arguments):
    """Runs the handout's own copy of the grader."""
    return chanlab(folder, *arguments, PYTHONPATH=str(folder / "grader"))


def squeezed(content):
    return b" ".join(content.split())


@pytest.fixture
def course(tmp_path):
    return make_longer_course(tmp_path / "course")


@pytest.mark.parametrize(
    "lab", Course(ROOT).labs + Course(TEMPLATES).labs, ids=lambda lab: lab.name
)
def test_no_file_gives_anything_away(lab, tmp_path):
    home = json.dumps([str(lab.folder.parents[1])])
    files = handout.contents(assigned(tmp_path, [lab.name], f"courses = {home}{PRIVATE}"))
    everything = squeezed(b"\n".join([*map(str.encode, files), *files.values()]))
    words = set(re.findall(rb"\w+", everything))
    hidden = {test.name.encode() for step in lab.steps for test in step.tests if test.hidden}
    assert hidden
    assert words & (hidden | {b"3141592653", b"Zebedee", b"2031"}) == set()
    hints = [hint for step in lab.steps for hint in (*step.hints, *step.verdict_hints.values())]
    private = [path.read_bytes() for path in lab.solutions.rglob("*") if path.is_file()]
    secrets = map(squeezed, [*map(str.encode, hints), *private])
    assert [secret for secret in secrets if secret in everything] == []
    assert squeezed(lab.steps[0].tests[0].source.read_bytes()) in everything  # so it can find one


@pytest.mark.parametrize("lab", Course(ROOT).labs, ids=lambda lab: lab.name)
def test_a_lab_s_last_step_alone_keeps_its_number_and_fingerprint(lab, tmp_path):
    step = lab.steps[-1]
    files = handout.contents(assigned(tmp_path, [step.id]))
    write(tmp_path, {name: files[name] for name in files if name.startswith("labs/")})
    (given,) = Course(tmp_path).steps
    assert (given.id, given.hints, given.bans) == (step.id, step.hints, step.bans)
    assert step_fingerprint(given, {}) == step_fingerprint(step, {})


def test_links_resolve(tmp_path):
    packing.pack(tmp_path / "out", handout.contents(assigned(tmp_path, ["mux/3", "channel"])))
    assert {p: pages.broken_links(p) for p in tmp_path.rglob("*.md") if pages.broken_links(p)} == {}
    lesson = (tmp_path / "out/labs/13-channel/README.md").read_text()
    assert lesson.count("](") == (ROOT / "labs/13-channel/README.md").read_text().count("](")


def test_only_what_the_steps_need_is_taken_from_an_instructor_s_folder(course):
    lesson = "![a](a%20b.png) [its code](twice.c) `f[0](x)`\n## Step 2: no\n## Step 3: yes\n"
    strays = dict.fromkeys(["again.c", "twice.c", "again.c~", "answer.c", "tests/x.bak"], REFERENCE)
    own = strays | {"README.md": lesson, "a b.png": b"\xff"}
    write(course / LAB, own)
    one = assigned(course, ["twice/3"])
    files = {n[len(LAB) + 1 :]: c for n, c in handout.contents(one).items() if n.startswith(LAB)}
    expected = ".skeleton/again.c,README.md,a b.png,again.c,lab.toml,tests/twice.c"
    assert (sorted(files), files["again.c"]) == (expected.split(","), SKELETON.encode())
    assert files["README.md"].decode() == (
        "![a](a%20b.png) its code `f[0](x)`\n## Step 2: no\n\n"
        "> This step is not part of the assignment.\n## Step 3: yes\n"
    )
    assert ["again.c has been edited" in caution for caution in handout.cautions(one)] == [True]


def test_a_later_step_of_a_shared_file_starts_from_the_skeleton_and_both_are_told(course):
    one = assigned(course, ["twice/2"])
    files = handout.contents(one)
    assert files[f"{LAB}/twice.c"].decode() == SKELETON
    assert b"twice/2 goes on from twice/1" in files["README.md"]
    assert "shares its file with twice/1" in next(handout.cautions(one))
    assert list(handout.cautions(assigned(course, ["twice/1", "twice/2"]))) == []


def test_a_title_stays_text(course):
    write(course, {"hw.toml": 'title = "<script>*a*\\n{x}"\nsteps = ["twice"]'})
    page = handout.contents(assignment.load(course / "hw.toml"))["README.md"]
    assert page.startswith(rb"# \<script\>\*a\* {x}" + b"\n")


def test_a_lab_that_would_give_its_secrets_away_is_refused(course):
    write(course, {f"{LAB}/.skeleton/again.c": REFERENCE + "\n"})
    with pytest.raises(ChanlabError, match="is the solution"):
        handout.contents(assigned(course, ["twice/3"]))
    shutil.move(course / "solutions/01-twice/hidden/twice.c", course / LAB / "tests/more.c")
    with pytest.raises(ChanlabError, match=r"`of_nine` is in .* among the public ones"):
        handout.contents(assigned(course, ["twice/1"]))


@pytest.mark.parametrize("out", ["mine", "mine/notes", "mine/old.zip"])
def test_nothing_is_overwritten(course, out):
    assigned(course, ["twice"])
    write(course, {"mine/notes": "mine", "mine/old.zip": "mine"})
    done = chanlab(course, "assign", "hw.toml", "--out", out)
    assert (done.returncode, "was left as it is" in done.stderr) == (2, True)
    assert [path.read_text() for path in (course / "mine").iterdir()] == ["mine", "mine"]


def test_a_write_that_fails_midway_takes_back_only_its_own_files(tmp_path):
    write(tmp_path, {"b": "mine"})
    with pytest.raises(FileExistsError):
        packing.write_new(tmp_path, {"a": b"new", "b": b"new"})
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("b", "mine")]


def test_an_assignment_is_not_read_against_its_own_handout(course, tmp_path):
    packing.pack(tmp_path / "out", handout.contents(assigned(course, ["twice"])))
    with pytest.raises(ChanlabError, match="is a handout"):
        assigned(tmp_path / "out", ["twice"])


@pytest.mark.parametrize("seed", [0, 99])
def test_a_token_from_grading_replays_in_the_handout(tmp_path, seed):
    one, out = assigned(tmp_path, ["pubsub/3"], f"seed = {seed}"), tmp_path / "out"
    (step,) = one.steps
    mistakes = verify.read_mistakes(step.lab)
    wrong = verify.patched(step, next(m for m in mistakes if "never-closes" in m.patch.name))
    (result,) = step_grader.grade(step, tmp_path / "gone", [Budget(one.seed)], wrong)
    packing.pack(out, handout.contents(one))
    write(out / "labs/09-pubsub", wrong)
    done = in_handout(out, "replay", result.first_failure.replay, "--json")
    assert json.loads(done.stdout)["verdict"] == result.verdict == "deadlock"


def test_submit_packs_the_work_and_says_what_will_not_count(course, tmp_path):
    out = tmp_path / "out"
    one = assigned(course, ["twice/1", "twice/3"], 'hints = false\npoints = { "twice/3" = 2.5 }')
    packing.pack(out, handout.contents(one))
    tests = (out / LAB / "tests/twice.c").read_text().replace("\n", "\r\n")
    write(out / LAB, {"again.c": REFERENCE, "twice.c": STUCK, "tests/twice.c": tests})
    done = in_handout(out, "submit")
    assert (done.returncode, "Score: 2.5/10.5." in done.stdout) == (0, True)
    assert "You changed" not in done.stdout
    with zipfile.ZipFile(out / "submission.zip") as archive:
        packed = {name: archive.read(name).decode() for name in archive.namelist()}
    assert packed == {"01-twice/again.c": REFERENCE, "01-twice/twice.c": STUCK}
    assert "This step has no hints." in in_handout(out, "hint").stdout
    assert "only step 1 and step 3 here" in in_handout(out, "check", "twice/2").stderr

    write(out / LAB, {"mine.h": "", "tests/twice.c": f"{tests}// mine"})
    assert f"them:\n  {LAB}/mine.h\n  {LAB}/tests/twice.c\n" in in_handout(out, "submit").stdout

    before = (out / "submission.zip").read_bytes()
    (out / LAB / "again.c").unlink()
    assert "again.c is missing, so nothing was packed" in in_handout(out, "submit").stderr
    assert (out / "submission.zip").read_bytes() == before


@pytest.mark.parametrize("options", [[], ["--pthreads"]])
def test_a_new_lab_is_proved_as_it_is(tmp_path, options):
    assert chanlab(tmp_path, "new", "20-my-lab", *options).returncode == 0
    assert "chanlab check my-lab/1" in (tmp_path / "labs/20-my-lab/README.md").read_text()
    uses_pthreads = "pthread.h" in next(tmp_path.glob("solutions/*/*.c")).read_text()
    assert uses_pthreads == bool(options)
    done = chanlab(tmp_path, "verify", "my-lab", "--mutate")
    assert done.returncode == 0, done.stdout
    assert re.search(r"[1-9] killed", done.stdout)


@pytest.mark.parametrize("name", ["01-twice", "twice", "../up", "My Lab", "7"])
def test_new_refuses_a_name_that_is_taken_or_unusable(course, name):
    before = sorted(course.parent.rglob("*"))
    with pytest.raises(ChanlabError, match=r"exists|cannot name a lab"):
        new_lab(Course(course), name, GO)
    assert sorted(course.parent.rglob("*")) == before
