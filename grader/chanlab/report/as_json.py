"""The JSON of `check` and `explore`. It has no timings, so the same code gives the same bytes."""

from collections.abc import Sequence
from typing import Any

from chanlab.model.result import StepResult, TestResult
from chanlab.report import failure, story, text


def _number(value: float) -> float:
    return int(value) if value == int(value) else round(value, 2)


def test_object(result: TestResult) -> dict[str, Any]:
    data: dict[str, Any] = {
        "name": result.name,
        "verdict": result.verdict,
        "schedules": result.schedules,
        "exhausted": result.exhausted,
        "conclusive": result.is_conclusive,
        "replay": result.replay,
        "about": result.about,
        "weight": _number(result.weight),
        "hidden": result.hidden,
    }
    if found := result.failure:
        place = found.diagnostics[0].place if found.diagnostics else found.place
        data |= {
            "kind": found.kind,
            "message": text.short_paths(found.message),
            "location": text.where(place) if place else None,
            "story": [line.safe.strip() for line in story.tell(found)[0]],
            "report": "\n".join(line.safe for line in failure.explain(result)),
            "output": text.short_paths(result.output),
        }
    return data


def check_object(steps: Sequence[StepResult]) -> dict[str, Any]:
    return {
        "score": _number(sum(step.score for step in steps)),
        "max_score": _number(sum(step.max_score for step in steps)),
        "steps": [
            {
                "id": step.id,
                "title": step.title,
                "verdict": step.verdict,
                "score": _number(step.score),
                "max_score": _number(step.max_score),
                "tests": [test_object(test) for test in step.tests],
            }
            for step in steps
        ],
    }
