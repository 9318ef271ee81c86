"""The tables that the harness and the grader share, and the advice that goes by them."""

import re

import pytest
from kit import HEADERS, MANIFEST, ROOT, chanlab, make_course, write

from chanlab.model import codes
from chanlab.model.codes import Kind
from chanlab.report import advice

TABLE = (ROOT / "harness/core/failures.def").read_text()
ROWS = dict(re.findall(r"^FAILURE\((\w+),(.*?)\)\n(?! )", TABLE, re.M | re.S))
HINT = "Look at the loop."


def text_of(pattern):
    return "\n".join(path.read_text() for path in ROOT.glob(pattern))


def test_python_names_only_members_that_the_tables_have():
    used = re.findall(
        r"\b(Code|Kind|EventKind|State|ObjectKind|MentionCode)\.([A-Z][A-Z_]+)\b",
        text_of("grader/chanlab/**/*.py"),
    )
    assert len(used) > 100
    assert [(t, name) for t, name in used if name not in getattr(codes, t).__members__] == []


def test_both_languages_see_the_same_rows():
    assert list(ROWS) == list(codes.Code)
    assert len(ROWS) == TABLE.count("\nFAILURE(")


def test_the_harness_reports_every_code():
    used = set(re.findall(r"\b(?:failure|FAILURE)_(\w+)", text_of("harness/**/*.[ch]")))
    assert ROWS.keys() - used == set()


@pytest.mark.parametrize("code", ROWS)
def test_a_message_names_only_its_own_arguments(code):
    types = {name: kind for kind, name in re.findall(r"\((Number|Flag|Text), (\w+)", ROWS[code])}
    types |= {"threads": "Flag", "goroutine": "Text"}
    for name, choice in re.findall(r"\{([a-z_]+)(:[^|}]*\|[^|}]*)?\}", ROWS[code]):
        assert (types[name] == "Flag") == bool(choice)


@pytest.mark.parametrize(
    "kind", sorted({*Kind, "unset"} - {Kind.TIMER, Kind.CLOSE_RACE, Kind.WAITGROUP_RACE})
)
def test_threads_get_no_advice_on_go_h(kind):
    assert not re.search("goroutine|go_copy|channel|WaitGroup", advice.choose(f"threads:{kind}"))


@pytest.mark.parametrize(
    ("statements", "gets_hint"),
    [("int sum[1]; return sum[0] + 2 * n;", False), ("return 1;", True)],
)
def test_every_front_end_gives_the_same_advice(tmp_path, statements, gets_hint):
    course = make_course(tmp_path / "course")
    solution = f"{HEADERS}int twice(int n) {{ {statements} }}\n"
    manifest = f'{MANIFEST}[step.verdict_hints]\nwrong = "{HINT}"\n'
    write(course, {"labs/01-twice/twice.c": solution, "labs/01-twice/lab.toml": manifest})
    write(tmp_path, {"class/ann/twice.c": solution})
    chanlab(course, "grade", tmp_path / "class", "--lab", "twice", "--out", tmp_path / "out")
    said = [chanlab(course, "check").stdout, chanlab(course, "hint").stdout]
    said += [path.read_text() for path in (tmp_path / "out/results").glob("*.json")]
    assert len(said) == 3
    for text in said:
        assert (HINT in text, "never given a value" in text) == (gets_hint, not gets_hint)
