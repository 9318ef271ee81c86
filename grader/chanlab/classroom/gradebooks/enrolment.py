"""The class, from its submissions and its lists. All is checked here, before anything is graded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.assign.lateness import LatePolicy, Penalty
from chanlab.classroom.gradebooks import canvas, deadlines, moodle, moodle_zone, slip_days
from chanlab.classroom.gradebooks.slip_days import Ledger
from chanlab.classroom.intake import groups, hand_marks, roster, students, submission
from chanlab.classroom.intake.hand_marks import Decision
from chanlab.classroom.intake.students import Student
from chanlab.report.text import listed
from chanlab.system.errors import ChanlabError

type Imports = dict[str, canvas.Gradebook | moodle.Worksheet]


@dataclass(frozen=True)
class Lists:
    roster: Path | None = None
    canvas: Path | None = None
    moodle: Path | None = None
    column: str | None = None  # of Canvas's gradebook
    groups: Path | None = None
    marks: Path | None = None  # which need not exist yet
    date_order: str | None = None
    moodle_zone: tzinfo | None = None

    @property
    def options(self) -> list[str]:
        """Those without which a regrade would lose what the instructor has decided."""
        given = {"--marks": self.marks, "--groups": self.groups}
        return [option for option, path in given.items() if path and path.exists()]


@dataclass(frozen=True)
class Run:
    """Where this run writes, and what was graded there before."""

    out: Path
    former_title: str | None = None
    former_dues: Sequence[datetime] = ()
    slip_record: slip_days.Choice | None = None


@dataclass(frozen=True)
class Class:
    penalties: Mapping[Student, Penalty]  # everybody, in order
    imports: Imports  # by the name of the file to write
    remarks: Sequence[str]
    decisions: Mapping[Student, Sequence[Decision]]
    ledger: Ledger | None
    late: LatePolicy  # with every later deadline that any list gives


def enrol(
    assignment: Assignment,
    everybody: list[Student],
    lists: Lists,
    remarks: list[str],
    run: Run,
) -> Class:
    """Adds to `everybody`, who at first are those who sent something, and to `remarks`."""
    has_marks = lists.marks and lists.marks.exists()
    decisions = hand_marks.read(lists.marks, assignment) if lists.marks and has_marks else []
    claimed = [(one, _take(one, everybody)) for one in decisions if one.submission]
    loose_files = [one for one in everybody if one.loose_file]
    everybody[:] = [one for one in everybody if not one.loose_file]
    imports, of_groups = _join_lists(assignment, everybody, lists, remarks)
    for decision, taken in claimed:
        _give(decision, taken, everybody)
    remarks += students.adopt(everybody, loose_files)
    groups.form(everybody, of_groups)
    _suspect_groups(everybody, lists)
    remarks += students.settle(everybody)
    remarks += [remark for one in imports.values() for remark in one.remarks]

    expects_times = any(one.stamps for one in everybody)
    zones = [lists.moodle_zone] if lists.moodle_zone else []
    if assignment.due and not zones:
        zones = moodle_zone.candidates(everybody, assignment.due, run.former_dues, lists.date_order)
    theirs = hand_marks.by_student(decisions, everybody)
    for student in everybody:
        _decide_on_work(student, theirs, assignment)
    ledger = None
    if assignment.slip_record:
        ledger = Ledger(
            assignment.slip_record, assignment, run.former_title, run.out, run.slip_record
        )
        remarks.append(ledger.remark)
    penalties, said = deadlines.penalties(
        assignment.late, everybody, ledger, lists.date_order, expects_times, zones
    )
    if ledger:
        ledger.check(penalties)
    late = deadlines.with_moodle_dates(assignment.late, everybody, lists.date_order, zones)
    return Class(penalties, imports, [*remarks, *said], theirs, ledger, late)


def _join_lists(
    assignment: Assignment, everybody: list[Student], lists: Lists, remarks: list[str]
) -> tuple[Imports, list[Student]]:
    """Returns the platforms' gradebooks, and the submissions that have a group's name."""
    imports: Imports = {}
    members = roster.read_groups(lists.groups) if lists.groups else []
    sheet = moodle.read(lists.moodle, assignment, everybody) if lists.moodle else None
    names = [row.group for row in (*members, *(sheet.listings if sheet else ()))]
    of_groups = groups.take_submissions(everybody, names)
    if lists.canvas:
        is_set_there = any("canvas" in one.ids for one in everybody)
        book = canvas.read(lists.canvas, assignment, lists.column, is_set_there)
        imports["canvas.csv"] = book
        for one in [one for one in everybody if one.ids.get("canvas") == book.test_student]:
            everybody.remove(one)
            remarks.append("The submission of Canvas's Test Student is left out.")
        remarks += students.join(everybody, book.listings, "canvas", "the gradebook")
    elif any(one.ids.get("canvas", "").isdigit() for one in everybody):
        imports["canvas.csv"] = canvas.Gradebook(
            lists.column or assignment.title, assignment.max_score
        )
    if any(one.ids.get("canvas", "").startswith("anon_") for one in everybody):
        remarks.append("Canvas cannot import scores for anonymous submissions.")
    if sheet:
        imports["moodle.csv"] = sheet
        sheet.check_names(everybody)
        remarks += students.join(everybody, sheet.listings, "moodle", "the worksheet")
    elif any("moodle" in one.ids for one in everybody):
        remarks.append("For a file to upload to Moodle, give its grading worksheet with --moodle.")
    if lists.roster:  # after the worksheet, so that its times win
        rows = roster.read(lists.roster, wants_times=assignment.due is not None)
        remarks += students.join(everybody, rows, "", "the roster")
    if lists.canvas or lists.moodle or lists.roster:
        students.refuse_unmatched(everybody, members)
    students.join(everybody, members, "", "the groups")
    return imports, of_groups


def _take(decision: Decision, everybody: list[Student]) -> Student:
    """Removes the submission that the instructor says is somebody's."""
    loose = {one.loose_file or one.label: one for one in everybody if not one.ids}
    name = decision.submission.strip("/")
    taken = loose.get(name) or loose.get(name.partition(".")[0]) or loose.get(Path(name).stem)
    if not taken:
        raise ChanlabError(
            f"{decision.where}: no submission is called `{name}`, or it is given twice. Write the "
            "name of a folder or file at the top of the download."
        )
    everybody.remove(taken)
    return taken


def _give(decision: Decision, taken: Student, everybody: Sequence[Student]) -> None:
    found = students.called(decision.who, everybody, decision.where)
    if not found:
        raise ChanlabError(f"{decision.where}: {students.not_found(decision.who, everybody)}")
    owner = found[0]
    owner.sent += [students.under(taken.label, one) if owner.sent else one for one in taken.sent]


def _suspect_groups(everybody: Sequence[Student], lists: Lists) -> None:
    if not lists.groups and (names := groups.unexplained(everybody)):
        for one in everybody:
            if not one.sent:
                one.doubt = (
                    f"Canvas's download has work under {listed(names)}, as it does for a group, "
                    "and this student may be a member. Give the groups with --groups."
                )


def _decide_on_work(
    student: Student, theirs: Mapping[Student, Sequence[Decision]], assignment: Assignment
) -> None:
    """Which files count, and when they came, is the same for all of a group."""
    rows = list(dict.fromkeys(row for one in student.team or [student] for row in theirs[one]))
    student.choices = [choice for row in rows for choice in row.choices]
    if student.choices:  # for the error, if one names no file
        submission.among(student.entries(), assignment, student.choices)
    own = [row.stamp for row in rows if row.stamp and not row.is_for_everyone]
    usual = [row.stamp for row in rows if row.stamp and row.is_for_everyone]
    student.draft = "" if own else student.draft
    student.stamps = own or student.stamps or (usual if student.marked_late is None else [])
