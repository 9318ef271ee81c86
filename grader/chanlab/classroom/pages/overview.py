"""The instructor's pages: the class's, and one for each pair of similar files."""

from collections.abc import Iterator, Sequence
from statistics import mean, median

from chanlab.classroom.assign.assignment import Assignment
from chanlab.classroom.gradebooks.gradebook import Grade
from chanlab.classroom.pages import listing
from chanlab.classroom.pages.causes import Causes
from chanlab.classroom.pages.rendering import render
from chanlab.classroom.similarity import alignment
from chanlab.classroom.similarity.index import Group


def distribution(scores: Sequence[float], most: float) -> list[tuple[str, int]]:
    """By tenths of the maximum. Full marks, and any beyond them, have a bar of their own."""
    tenths = [min(10, int(round(10 * score / (most or 1), 9))) for score in scores]
    labels = [*(f"{10 * at}\N{EN DASH}{10 * at + 9}" for at in range(10)), "100"]
    return [(label, tenths.count(at)) for at, label in enumerate(labels)]


def for_class(
    assignment: Assignment,
    grades: Sequence[Grade],
    causes: Causes,
    groups: Sequence[Group],
    remarks: Sequence[str],
) -> bytes:
    scores = [grade.score for grade in grades if grade.score is not None]
    by_step = {
        step: [score for grade in grades if (score := grade.steps[at]) is not None]
        for at, step in enumerate(assignment.steps)
    }
    return render(
        "class.html",
        assignment=assignment,
        grades=grades,
        scores=scores,
        mean=mean(scores or [0]),
        median=median(scores or [0]),
        bars=distribution(scores, assignment.max_score),
        steps=[
            (step, mean(column), column.count(step.points), len(column))
            for step, column in by_step.items()
            if column
        ],
        causes=causes.ranked(),
        groups=groups,
        remarks=remarks,
    )


def comparisons(groups: Sequence[Group]) -> Iterator[tuple[str, bytes]]:
    """A page for each match, by its path."""
    for group in groups:
        for match in group.matches:
            sides = [(one, listing.highlighted(one.content)) for one in (match.work, group.work)]
            rows = alignment.rows(match.work.content, group.work.content)
            page = render("comparison.html", group=group, match=match, sides=sides, rows=rows)
            yield group.page(match), page
