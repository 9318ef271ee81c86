"""Finding and building the program that a token came from."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import fields
from pathlib import Path

from chanlab.build.program import Rejected, read_solution, step_fingerprint
from chanlab.course.course import Course, select
from chanlab.model.codes import Code
from chanlab.search import step_grader, token_origins
from chanlab.search.explore import Recipe, main_subject
from chanlab.search.search import Subject, repeat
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
    # Chanlabs of other versions share the cache, and a later one may have more settings.
    known = {field.name for field in fields(Recipe)}
    origins = token_origins.recall(token.fingerprint)
    recipes = [Recipe(**o) for o in origins if "files" in o and o.keys() <= known]
    if not recipes:
        raise ChanlabError(
            "This token is from a program that was not explored on this machine.\n"
            "Run the same `chanlab explore` here: the same code gives the same token."
        )
    return ((main_subject(r), "") for r in recipes if all(Path(f).is_file() for f in r.files))


def _has_fingerprint(subject: Subject, token: Token, other: str) -> bool:
    return any(f.startswith(token.fingerprint) for f in (subject.program.fingerprint, other))


def _still_fails(subject: Subject, token: Token, _: str) -> bool:
    """A fingerprint covers the lab's tests, and the shipped ones have been rewritten since tokens
    of format 1 were made. So such a token also fits code on which its schedule fails."""
    failure = repeat(subject, token).failure if token.format == 1 and token.target else None
    return failure is not None and failure.code is not Code.TODO


@contextmanager
def token_subject(token: Token, source: Path | None) -> Iterator[Subject]:
    for fits in [_has_fingerprint, _still_fails] if token.format == 1 else [_has_fingerprint]:
        candidates = _step_candidates(token, source) if token.target else _main_candidates(token)
        for candidate, other in candidates:
            with ExitStack() as stack:
                try:
                    subject = stack.enter_context(candidate)
                except Rejected:
                    continue
                if fits(subject, token, other):
                    yield subject
                    return
    again = f"check {token.target}" if token.target else "explore"
    raise ChanlabError(
        "This token is from other code: the source has changed since that schedule was found.\n"
        f"Run `chanlab {again}` again for a token that fits the code as it is now."
    )
