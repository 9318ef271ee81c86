"""Made-up downloads and lists, and the ways that spreadsheets save them."""

import csv
import io

import pytest
from classes import table, zipped
from kit import make_course, write

from chanlab.classroom.assign import assignment
from chanlab.classroom.gradebooks import enrolment
from chanlab.classroom.gradebooks.gradebook import Grade
from chanlab.classroom.gradebooks.uploads import Uploads
from chanlab.classroom.intake import downloads
from chanlab.classroom.intake.submission import among

HOMEWORK = """\
title = "Homework 1"
steps = ["twice"]
due = 2027-03-05
time_zone = "Europe/Berlin"
[late]
percent_per_day = 10
"""
CANVAS_FILES = {
    "lovelaceada_101_9001_twice-1.c": "ada",
    "王小明_LATE_102_9002_work.zip": zipped({"twice.c": "wang"}),
    "leesam_103_9003_twice.c": "sam",
    "leesam_103_9004_notes_1_2_.txt": "",
    "leesam_104_text.html": "",
}
GRADEBOOK = [
    "Student|ID|SIS User ID|SIS Login ID|Section|Quiz (7)|Homework 1 (55)|Current Score",
    "||||||Manual Posting|",
    "    Points Possible|||||5.00|20.00|(read only)",
    "Lovelace, Ada|101|A1|ada|S1|4.00||80.00",
    "王小明|102|A2|wang|S1|||",
    "Lee, Sam|103|A3|sam1|S1||EX|",
    "Lee, Sam|104|A4|sam2|S1|||",
    "=1+1|105|A5|gone|S2||3.00|",
]
MOODLE_FILES = {
    "Ada Lovelace_11_assignsubmission_file/src/twice.c": "ada",
    "Ada Lovelace_11_assignsubmission_onlinetext/onlinetext.html": "",
    "王小明_12_assignsubmission_file_twice.c": "wang",
}
WORKSHEET = [
    "Identifier|Full name|Email address|Status|Grade|Maximum Grade|Grade can be changed"
    "|Last modified (submission)|Last modified (grade)|Feedback comments",
    "Participant 11|Ada Lovelace|ada@example.edu|Submitted||100.00|Yes"
    "|Friday, 5 March 2027, 11:59 PM|-|",
    "Participant 12|王小明|wang@example.edu|Submitted||100.00|Yes"
    "|Sunday, 7 March 2027, 12:01 AM|-|Well done",
    "Participant 13|Gone Away|gone@example.edu|No submission||100.00|Yes|-|-|",
]
ROSTER = [
    "Name|Email|Submitted",
    "Lovelace, Ada|ada@example.edu|2027-03-05T23:30:00Z",
    "王小明|w@example.edu|5 March 2027 20:00",
    "Gone Away|gone@example.edu|",
]


def saved(lines, delimiter=",", before="", after="", end="\n", comma=False, encoding="utf-8"):
    text = io.StringIO()
    cells = [line.replace(".00", ",00" if comma else ".00").split("|") for line in lines]
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows(cells)
    return (before + text.getvalue() + after).encode(encoding)


WAYS = {
    "plain": {},
    "windows": {"encoding": "utf-8-sig", "end": "\r\n"},
    "european": {"delimiter": ";", "comma": True},
    "tabs": {"delimiter": "\t"},
    "unicode-text": {"delimiter": "\t", "encoding": "utf-16", "end": "\r\n"},
    "titled": {"before": "CS 101, spring,,\n,,\n", "after": "\n,,\n"},
    "separator-line": {"before": "sep=;\n", "delimiter": ";"},
}
each_way = pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)


def enroller(tmp_path):
    """A function that reads a download with those lists."""

    def enrol(files, homework=HOMEWORK, column=None, zone=None, **lists):
        download = files if isinstance(files, bytes) else zipped(files)
        write(make_course(tmp_path), {"hw.toml": homework, "class.zip": download, **lists})
        enrol.homework = assignment.load(tmp_path / "hw.toml")
        paths = enrolment.Lists(
            column=column, moodle_zone=zone, **{name: tmp_path / name for name in lists}
        )
        with downloads.opened(tmp_path / "class.zip", enrol.homework) as (students, remarks):
            everybody = enrolment.enrol(
                enrol.homework, students, paths, remarks, enrolment.Run(tmp_path)
            )
            found = {
                one.label: among(one.entries(), enrol.homework, one.choices) for one in students
            }
        enrol.files = {label: b"".join(one.files.values()) for label, one in found.items()}
        return everybody

    return enrol


def days_late(everybody):
    """None for those whose lateness a person must settle."""
    return {s.label: None if one.doubt else one.days for s, one in everybody.penalties.items()}


def doubts(everybody):
    return " ".join(penalty.doubt for penalty in everybody.penalties.values())


def filled(everybody, homework, uploads=None, earned=6):
    """As if all who sent something had earned that much of 8."""
    grades = [
        Grade(one, "graded", score, (), penalty, "", "a<b")
        for one, penalty in everybody.penalties.items()
        for score in [penalty.applied_to(earned) if one.sent and not penalty.doubt else None]
    ]
    (platform,) = everybody.imports.values()
    return table(platform.filled(homework, grades, uploads or Uploads()).content)


def timed(*times):
    return saved(["login|submitted", *(f"s{at}|{time}" for at, time in enumerate(times))])
