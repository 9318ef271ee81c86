"""Submissions for the small course of kit.py, and ways to grade them."""

import csv
import io
import subprocess
import sys
import tarfile
import zipfile

from kit import REFERENCE, STUCK, chanlab, write

WRONG = REFERENCE.replace("n + n", "n + 3")  # passes of_three only
SHY = REFERENCE.replace("n + n", "n == 9 ? 0 : n + n")  # fails only the hidden test
SPINNING = REFERENCE.replace("    chan_recv(c, &n);\n    return", "    for (;;) {}\n    return")
BROKEN = "int twice(int n) { return n + n }\n"
KINDS = (REFERENCE, WRONG, STUCK, SHY, BROKEN)


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files, compression="gz", **attributes):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(as_bytes(content))
            for key, value in attributes.items():
                setattr(info, key, value)
            archive.addfile(info, io.BytesIO(as_bytes(content)))
    return packed.getvalue()


def write_class(folder, size):
    """Each file is different, so each is a job."""
    files = {f"s{n:02}/twice.c": f"{KINDS[n % len(KINDS)]}// {n}\n" for n in range(size)}
    write(folder, files)


def grade(course, *options, out="out", **environment):
    what = () if "--assignment" in options else ("--lab", "twice")
    return chanlab(course, "grade", "class", *what, "--out", out, *options, **environment)


def start_grading(course, *options, out="out"):
    command = [sys.executable, "-m", "chanlab", "grade", "class", "--lab", "twice", "--out", out]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*command, *options], cwd=course, text=True, **pipes)


def table(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def rows(out):
    header, *lines = table((out / "grades.csv").read_bytes())
    return {line[0]: dict(zip(header, line, strict=True)) for line in lines}


def scores(out):
    return {student: row["score"] for student, row in rows(out).items()}


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
