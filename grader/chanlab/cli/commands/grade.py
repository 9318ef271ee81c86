"""chanlab grade"""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import mean
from zoneinfo import ZoneInfo

import click

from chanlab.classroom.assign import assignment as assignments
from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.grade_class import (
    ALWAYS_WRITTEN,
    CHANGES,
    GRADES,
    PAGE,
    SIMILAR,
    Graded,
    grade_class,
)
from chanlab.classroom.gradebooks import enrolment, record, slip_days
from chanlab.classroom.grading import outputs, workers
from chanlab.classroom.grading.dispatch import Dispatcher
from chanlab.classroom.grading.marks import number
from chanlab.classroom.intake import downloads, hand_marks, times
from chanlab.classroom.similarity.index import Index
from chanlab.cli.commands import options
from chanlab.report.terminal import show
from chanlab.report.text import Line, count, listed
from chanlab.system import files, processes
from chanlab.system.errors import ChanlabError

_LISTED = 10


def _summary(assignment: Assignment, graded: Graded, dispatcher: Dispatcher) -> Iterator[Line]:
    statuses = Counter(grade.status for grade in graded.grades)
    tally = ", ".join(f"{many} {status}" for status, many in statuses.most_common())
    yield Line(f"{assignment.title}: {count(len(graded.grades), 'student')} ({tally}).", "heading")
    if scores := [grade.score for grade in graded.grades if grade.score is not None]:
        yield Line(f"The mean score is {number(mean(scores))}/{number(assignment.max_score)}.")
    ran, reused = len(dispatcher.ran), len(dispatcher.reused)
    yield Line(f"Ran {count(ran, 'step')}, and reused {count(reused, 'stored result')}.", "quiet")
    if older := dispatcher.reused_from_another_kit:
        said = f"Another compiler or chanlab made {older} of those. --afresh runs them again."
        yield Line(said, "advice", prose=True)
    if not ran and not reused:
        yield Line("No submission holds a step's files. Is this the right lab?", "problem")
    if graded.groups:
        groups = count(len(graded.groups), "group")
        yield Line(f"{groups} of similar files: see {PAGE} or {SIMILAR}.", "advice")
    yield from (Line(remark, "advice", prose=True) for remark in graded.remarks)
    if graded.changes:
        yield Line(f"This run changed {count(len(graded.changes), 'score')}:", "heading")
    for change in graded.changes[:_LISTED]:
        yield Line(f"{change.student}: {change}", prose=True)
    if graded.changes[_LISTED:]:
        yield Line(f"...and {len(graded.changes) - _LISTED} more: see {CHANGES}.")
    unscored = [one for one in graded.grades if one.needs_a_person and one.status != "unmarked"]
    for grade in unscored[:_LISTED]:
        yield Line(f"No score for {grade.student.label}. {grade.note}", "problem", prose=True)
    if unscored[_LISTED:]:
        yield Line(f"...and {len(unscored) - _LISTED} more: see {GRADES}.", "problem")
    if unmarked := [one.student.label for one in graded.grades if one.status == "unmarked"]:
        said = f"No score for {listed(unmarked)} until the rubric is filled in the file of --marks."
        yield Line(said, "problem", prose=True)
    if provisional := statuses["provisional"]:
        yield Line(
            f"Not final: {count(provisional, 'score')} that lateness could change, since no list "
            "says when the work was submitted. Give the times, or put `on time` in `submitted` for "
            "`everyone` in the file of --marks.",
            "problem",
            prose=True,
        )
    if statuses["error"]:
        yield Line("Grade again to retry only what the grader failed on.", "advice")


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError) as error:
        raise ValueError(f"`{name}` is not a time zone such as America/Los_Angeles.") from error


@click.command()
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@options.assignment
@options.labs
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="For grades, feedback and stored results.",
)
@click.option(
    "--roster", metavar="CSV", type=options.FILE, help="Who is enrolled, and when they sent it."
)
@click.option("--canvas", metavar="CSV", type=options.FILE, help="Canvas's exported gradebook.")
@click.option("--column", metavar="TITLE", help="The Canvas assignment, if its title differs.")
@click.option("--moodle", metavar="CSV", type=options.FILE, help="Moodle's grading worksheet.")
@click.option(
    "--moodle-zone",
    metavar="ZONE",
    type=_zone,
    help="The time zone of the Moodle profile that downloaded the worksheet.",
)
@click.option("--groups", metavar="CSV", type=options.FILE, help="Who is in which group.")
@click.option(
    "--marks",
    metavar="CSV",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Your own marks and decisions. An empty one is made if it does not exist.",
)
@click.option(
    "--date-order",
    type=click.Choice(times.ORDERS, case_sensitive=False),
    help="Of day, month and year in the lists, if they do not show it.",
)
@click.option(
    "--same-assignment",
    is_flag=True,
    help="Replace what --out holds, though the title, the steps or the options differ.",
)
@click.option(
    "--slip-record",
    type=click.Choice(["keep", "replace"]),
    help="Leave the term's slip days alone, as for a trial, or make this run's count.",
)
@click.option(
    "--earlier",
    metavar="PATH",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="An earlier term's submissions or --out, to look for copies. May be repeated.",
)
@click.option(
    "--jobs",
    "at_once",
    metavar="N",
    type=click.IntRange(1, 1024),
    help="Steps to grade at once. One a core by default.",
)
@click.option("--cluster", metavar="ADDRESS", help="Grade on this Dask scheduler's workers.")
@click.option("--afresh", is_flag=True, help="Run the tests even if the result is stored.")
def grade(
    submissions: Path,
    file: Path | None,
    labs: tuple[str, ...],
    out: Path,
    roster: Path | None,
    canvas: Path | None,
    column: str | None,
    moodle: Path | None,
    moodle_zone: ZoneInfo | None,
    groups: Path | None,
    marks: Path | None,
    date_order: str | None,
    same_assignment: bool,
    slip_record: slip_days.Choice | None,
    earlier: tuple[Path, ...],
    at_once: int | None,
    cluster: str | None,
    afresh: bool,
) -> None:
    """Grade a whole class.

    SUBMISSIONS holds a folder or an archive for each student, or is a Canvas or Moodle download.
    Run it again to resume, or to grade what has changed.

    \b
    Examples:
      chanlab grade submissions --lab pubsub --out graded
      chanlab grade submissions.zip --assignment hw4.toml --canvas export.csv \\
          --marks hw4-marks.csv --out graded/hw4
    """
    assignment = assignments.chosen(file, labs, "grade")
    if cluster and at_once:
        raise ChanlabError("--jobs is for this machine. A cluster's workers set their own number.")
    if moodle_zone and not moodle:
        raise ChanlabError("--moodle-zone is for a worksheet. Give that with --moodle.")
    if out.resolve().is_relative_to(submissions.resolve()):
        raise ChanlabError(f"{out} would be taken for a student. Put --out outside {submissions}.")

    lists = enrolment.Lists(roster, canvas, moodle, column, groups, marks, date_order, moodle_zone)

    def recalled(folder: outputs.Outputs) -> record.Record:
        folder.claim(ALWAYS_WRITTEN)
        past = record.load(out)
        if not same_assignment:
            past.check(out, assignment, lists.options)
        return past

    with ExitStack() as stack:
        past = recalled(outputs.Outputs(out))
        run = enrolment.Run(out, past.title, past.former_dues, slip_record)
        students, remarks = stack.enter_context(downloads.opened(submissions, assignment))
        everybody = enrolment.enrol(assignment, students, lists, remarks, run)
        show((Line(remark, "advice", prose=True) for remark in everybody.remarks), err=True)
        index = Index(assignment, earlier)
        team = stack.enter_context(
            workers.cluster(cluster) if cluster else workers.local(at_once or processes.PROCESSORS)
        )
        if not team.count():
            show([Line("The cluster has no workers yet. Waiting for some.", "advice")], err=True)
        folder = stack.enter_context(outputs.opened(out))
        past = recalled(folder)  # again, since another run may have had the folder until now
        folder.claim(everybody.imports)
        if marks and not marks.exists():
            files.write_whole(marks, hand_marks.template(assignment, students))
            show([Line(f"Made {marks}, for your own marks. chanlab will not change it.", "good")])
        past.options = lists.options
        dispatcher = Dispatcher(assignment, folder, team, afresh)
        with click.progressbar(
            length=len(students),
            label="Grading",
            show_pos=True,
            file=sys.stderr,
            hidden=not sys.stderr.isatty(),
        ) as bar:
            graded = grade_class(
                assignment, everybody, dispatcher, index, folder, past, lambda: bar.update(1)
            )

    show(_summary(assignment, graded, dispatcher))
    written = ", ".join([GRADES, *everybody.imports])
    show([Line(f"Wrote {written} and feedback/ in {out}. Open {out / PAGE}.", prose=True)])
    if folder.kept:
        raise folder.refusal(folder.kept)
    if any(one.status == "error" for one in graded.grades):
        sys.exit(2)
    is_idle = not dispatcher.ran and not dispatcher.reused
    is_open = any(one.needs_a_person or one.status == "provisional" for one in graded.grades)
    sys.exit(1 if is_idle or is_open else 0)
