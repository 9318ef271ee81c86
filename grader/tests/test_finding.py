"""Which files are taken from a submission, and which archives are refused."""

import gzip
import os
import stat
import struct
import subprocess
import sys
import tarfile
import zipfile

import pytest
from classes import tarred, zipped
from hypothesis import given, settings
from hypothesis import strategies as st
from kit import MANIFEST, REFERENCE, SKELETON, make_course, write

from chanlab.classroom.assign import assignment
from chanlab.classroom.intake import archives, submission
from chanlab.classroom.intake.submission import Found
from chanlab.course.course import Course

FILE = ("01-twice", "twice.c")


@pytest.fixture(scope="module")
def homework(tmp_path_factory):
    return assignment.of_targets(Course(make_course(tmp_path_factory.mktemp("c"))), ["twice"])


@pytest.fixture
def find(homework, tmp_path):
    def find(files, homework=homework):
        write(tmp_path / "ada", files)
        return submission.find(tmp_path / "ada", homework)

    return find


@pytest.mark.parametrize(
    "files",
    [
        {"deep/er/TWICE.C": "mine"},
        {"twice-1.c": "mine"},
        {"twice (2).c": "mine"},
        {"twice.c.txt": "mine"},
        {"twice.c": "mine", "copy/twice-1.c": "mine"},
        {"twice.c": SKELETON.replace("\n", "\r\n"), "twice-1.c": "mine"},
        {"a.zip": zipped({"twice.c": "mine", "__MACOSX/twice.c": "x", "._twice.c": "x"})},
        {"a.zip": zipped({"hw\\src\\twice.c": "mine"})},
        {"a.ZIP": zipped({"b.tar.xz": tarred({"./c.zip": zipped({"twice.c": "mine"})}, "xz")})},
        {"a.tar-1.gz": tarred({"twice.c": "mine"})},
        {"a.tar.gz": tarred({"twice.c": "mine"}, "")},
        {"solutions/twice.c": "mine"},
    ],
)
def test_the_file_is_found(find, files):
    assert find(files) == Found({FILE: b"mine"})


def test_a_whole_course_leaves_nothing_to_choose_and_its_other_files_are_named(find):
    found = find(
        {
            "labs/01-twice/twice.c": "mine",
            "labs/01-twice/.skeleton/twice.c": "x",
            "labs/01-twice/tests/twice.c": "a test",
            "labs/02-other/twice.c": "another lab",
            "solutions/01-twice/twice.c": "the reference",
            "harness/core/twice.c": "the harness",
        }
    )
    others = "labs/01-twice/tests/twice.c, labs/02-other/twice.c and solutions/01-twice/twice.c"
    assert found == Found({FILE: b"mine"}, notes=(f"Not used: {others}.",))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Twice_FINAL.c", "x"),
        ("hw1.c", REFERENCE),
        ("solution.cpp", REFERENCE),
        ("twice.c.bak", REFERENCE),
        ("answer.txt", REFERENCE.encode("utf-16")),
        ("twice", REFERENCE),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_file_that_could_be_the_work_is_left_to_a_person(find, name, text):
    note = f"Not used, but could be meant as twice.c: {name}."
    alone = find({name: text})
    assert (alone.status, alone.undecided, note in alone.notes) == ("ambiguous", {FILE}, True)
    beside_the_skeleton = find({"twice.c": SKELETON})
    assert (beside_the_skeleton.contested, beside_the_skeleton.notes) == ({FILE}, (note,))


def test_two_candidates_are_reported_and_neither_is_taken(find):
    found = find({"twice.c": "old", "new/Twice-1.c": "new"})
    assert (found.status, found.files, found.undecided) == ("ambiguous", {}, {FILE})
    assert found.notes == ("twice.c could be new/Twice-1.c or twice.c, which differ.",)


def test_a_name_that_two_labs_share_needs_its_folder(find, tmp_path):
    course = make_course(tmp_path / "course")
    tests = (course / "labs/01-twice/tests/twice.c").read_text()
    write(course, {"labs/02-more/lab.toml": MANIFEST, "labs/02-more/tests/twice.c": tests})
    both = assignment.of_targets(Course(course), ["twice", "more"])
    assert find({"twice.c": "?"}, both).status == "ambiguous"
    found = find({"01-twice/twice.c": "one", "more/twice.c": "two"}, both)
    assert found.files == {FILE: b"one", ("02-more", "twice.c"): b"two"}


def test_other_files_make_an_empty_submission_but_a_closed_archive_does_not(find):
    found = find({"essay.pdf": "", "thrice.c": ""})
    assert (found.status, found.undecided) == ("empty", set())
    assert "It holds essay.pdf and thrice.c." in found.notes
    found = find({"work.rar": ""})
    assert (found.status, found.undecided) == ("unreadable", {FILE})


def zipped_link():
    link = zipfile.ZipInfo("twice.c")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({link: "../bob/twice.c"})


def with_field(archive, offset, form, value):
    """Changes a field of a zip's first entry, in its directory."""
    changed = bytearray(archive)
    struct.pack_into(form, changed, archive.index(b"PK\1\2") + offset, value)
    return bytes(changed)


SMALL = 1 << 20
BIG = bytes(SMALL + 1)
PART = {"data": bytes(SMALL // 3)}
GOOD = zipped({"twice.c": "mine" * 100})
REFUSED = {
    "zip-up": (zipped({"twice.c": "", "../up": ""}), "../up points outside"),
    "zip-windows-up": (zipped({"a\\..\\..\\twice.c": ""}), "points outside"),
    "zip-absolute": (zipped({"/twice.c": ""}), "points outside"),
    "tar-up": (tarred({"../twice.c": ""}), "points outside"),
    "nested-up": (zipped({"a.tgz": tarred({"../twice.c": ""})}), "a.tgz/../twice.c points outside"),
    "zip-link": (zipped_link(), "twice.c is a link"),
    "tar-link": (tarred({"twice.c": ""}, type=tarfile.SYMTYPE, linkname="x"), "is a link"),
    "tar-hard-link": (tarred({"twice.c": ""}, type=tarfile.LNKTYPE, linkname="x"), "is a link"),
    "tar-pipe": (tarred({"twice.c": ""}, type=tarfile.FIFOTYPE), "not an ordinary file"),
    "zip-huge": (zipped({"twice.c": "", "data": BIG}), "larger than 1 MB"),
    "tar-huge": (tarred({"twice.c": "", "data": BIG}, "bz2"), "larger than 1 MB"),
    "stream-huge": (gzip.compress(BIG), "larger than 1 MB"),
    "huge-together": (zipped({f"{n}.zip": zipped(PART) for n in range(4)}), "larger than 1 MB"),
    "file-huge": (zipped({"twice.c": bytes(300_000)}), "twice.c is larger than 256 KB"),
    "size-lies": (with_field(GOOD, 24, "<I", 4), "damaged"),
    "many": (zipped({str(n): "" for n in range(101)}), "more than 100 files"),
    "deep": (zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": GOOD})})}), "within 3 others"),
    "password": (with_field(GOOD, 8, "<H", 1), "needs a password"),
    "bzip2": (zipped({"twice.c": ""}, zipfile.ZIP_BZIP2), "unusual way"),
    "cut-short": (GOOD[:40], "damaged"),
    "no-bytes": (b"", "damaged"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_archive_is_refused(find, case, monkeypatch, tmp_path):
    monkeypatch.setattr(archives, "LARGEST", SMALL)
    monkeypatch.setattr(archives, "MOST_ENTRIES", 100)
    content, reason = REFUSED[case]
    found = find({"a.zip": content})
    assert (found.status, found.files, found.undecided) == ("unreadable", {}, {FILE})
    assert reason in found.notes[0]
    assert [path.name for path in tmp_path.rglob("*")] == ["ada", "a.zip"]


@pytest.mark.parametrize("make", [lambda p: p.symlink_to("../bob/twice.c"), os.mkfifo])
def test_a_link_or_a_pipe_in_a_folder_is_not_opened(find, make, tmp_path):
    write(tmp_path, {"bob/twice.c": "his", "ada/notes": ""})
    make(tmp_path / "ada/twice.c")
    found = find({})
    assert (found.status, found.files) == ("unreadable", {})


@pytest.mark.parametrize(("compression", "module"), [("bz2", "bz2"), ("xz", "lzma")])
def test_a_python_without_a_compressor_says_so(find, compression, module, monkeypatch):
    archive = tarred({"twice.c": "mine"}, compression)
    monkeypatch.setitem(sys.modules, module, None)
    found = find({f"a.tar.{compression}": archive})
    assert (found.status, found.undecided) == ("unreadable", {FILE})
    assert f"needs the `{module}` module" in found.notes[0]


def test_grade_starts_on_a_python_without_compressors():
    code = "import sys; sys.modules.update(_bz2=None, _lzma=None)\n"
    code += "import chanlab.cli.commands.grade"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.sampled_from([GOOD, tarred({"twice.c": "mine" * 100})]), st.data())
def test_a_damaged_archive_never_raises(homework, tmp_path_factory, archive, data):
    damaged = bytearray(archive)
    damaged[data.draw(st.integers(0, len(archive) - 1))] = data.draw(st.integers(0, 255))
    path = tmp_path_factory.getbasetemp() / "damaged.zip"
    path.write_bytes(damaged)
    found = submission.find(path, homework)
    assert found.files == {FILE: b"mine" * 100} or found.notes
