"""What one step's tests made of one solution, in words, as it is stored and sent.

It holds no points, and no path of the machine that made it. Users keep these files: a field that
is added needs a default, and any other change needs a new FORMAT and a way to read the old one.
"""

import json
from dataclasses import asdict, dataclass, fields

from chanlab.model.result import VERDICTS, Verdict
from chanlab.system.errors import ChanlabError

FORMAT = 1


@dataclass(frozen=True)
class TestOutcome:
    __test__ = False  # for pytest

    name: str
    verdict: Verdict
    about: str = ""
    hidden: bool = False
    schedules: int = 0
    kind: str = ""  # this and the rest are for a failure
    topic: str = ""  # of the advice; see report/advice.py
    message: str = ""
    replay: str = ""  # a hidden test's is for the instructor, and is in no report
    report: str = ""
    picture: str = ""  # a page of HTML

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"


@dataclass(frozen=True)
class Outcome:
    step: str
    grader: str  # the identity of the kit that made it: see toolchain.Identity
    tests: tuple[TestOutcome, ...]


def dumps(outcome: Outcome) -> bytes:
    return json.dumps({"format": FORMAT, **asdict(outcome)}, indent=1).encode() + b"\n"


def loads(content: bytes) -> Outcome | None:
    """None if it is damaged."""
    known = {field.name for field in fields(TestOutcome)}
    try:
        data = json.loads(content)
        if data["format"] > FORMAT:
            raise ChanlabError(
                f"The stored results are in format {data['format']}, which needs a newer chanlab."
            )
        tests = [TestOutcome(**{k: test[k] for k in known & set(test)}) for test in data["tests"]]
        outcome = Outcome(data["step"], data["grader"], tuple(tests))
    except ValueError, LookupError, TypeError:
        return None
    return outcome if all(test.verdict in VERDICTS for test in tests) else None
