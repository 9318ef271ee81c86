"""Finding and building the program that a token came from."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from chanlab.build.program import Rejected, read_solution, step_fingerprint
from chanlab.course.course import Course, select
from chanlab.search import step_grader, token_origins
from chanlab.search.explore import Recipe, main_subject
from chanlab.search.search import Subject
from chanlab.search.tokens import Token
from chanlab.system.errors import ChanlabError
from chanlab.system.kit import KIT

# A program to build, and a second fingerprint by which a token may know it.
type _Candidate = tuple[AbstractContextManager[Subject], str]


def _step_candidates(token: Token, source: Path | None) -> Iterator[_Candidate]:
    here = Course.around_or_shipped(Path.cwd())
    step = select([*here.labs, *Course(KIT).labs], [token.target])[0]  # as an assignment finds it
    if token.test not in (test.name for test in step.tests):
        raise ChanlabError(f"{step.id} has no test `{token.test}` here. It may be a hidden one.")
    folders = [step_grader.solution_folder(step, source)]
    if not source:
        folders += [
            Path(o["folder"]) for o in token_origins.recall(token.fingerprint) if "folder" in o
        ]
    for folder in folders:
        with suppress(Rejected):
            solution = read_solution(step, folder)
            # The tokens of chanlab 0.1 do not cover the further files that a lab includes.
            yield step_grader.step_subject(step, folder, solution), step_fingerprint(step, solution)


def _main_candidates(token: Token) -> Iterator[_Candidate]:
    recipes = [Recipe(**o) for o in token_origins.recall(token.fingerprint) if "files" in o]
    if not recipes:
        raise ChanlabError(
            "This token is from a program that was not explored on this machine.\n"
            "Run the same `chanlab explore` here: the same code gives the same token."
        )
    return ((main_subject(r), "") for r in recipes if all(Path(f).is_file() for f in r.files))


@contextmanager
def token_subject(token: Token, source: Path | None) -> Iterator[Subject]:
    candidates = _step_candidates(token, source) if token.target else _main_candidates(token)
    for candidate, other in candidates:
        with ExitStack() as stack:
            try:
                subject = stack.enter_context(candidate)
            except Rejected:
                continue
            if any(f.startswith(token.fingerprint) for f in (subject.program.fingerprint, other)):
                yield subject
                return
    again = f"check {token.target}" if token.target else "explore"
    raise ChanlabError(
        "This token is from other code: the source has changed since that schedule was found.\n"
        f"Run `chanlab {again}` again for a token that fits the code as it is now."
    )
