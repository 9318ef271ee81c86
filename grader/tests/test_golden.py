"""The wording of reports. Each program in golden/ must be told exactly as the text beside it."""

import re
from pathlib import Path

import pytest
from kit import explore_text, told

from chanlab.report import picture

PROGRAMS = sorted((Path(__file__).parent / "golden").glob("*.c"))
GO_TERMS = r"(?i)goroutine|go_copy|channel|waitgroup|sync\.|\bg\d+\b"


def report(program, folder):
    """Without the folder, and without the token, which changes with the search."""
    text = told(explore_text(folder, program.read_text())).replace(f"{folder}/", "")
    return re.sub(r"replay \S+", "replay TOKEN", text) + "\n"


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_report(program, tmp_path):
    assert report(program, tmp_path) == program.with_suffix(".txt").read_text()


@pytest.mark.parametrize("program", [p for p in PROGRAMS if "go.h" not in p.read_text()], ids=str)
def test_a_pthreads_program_never_hears_of_go(program):
    assert re.findall(GO_TERMS, program.with_suffix(".txt").read_text()) == []


def test_nor_does_its_picture(tmp_path):
    source = (PROGRAMS[0].parent / "threads-deadlock.c").read_text()
    page = picture.page(explore_text(tmp_path, source))
    shown = re.sub(r"(?s)<(style|script)>.*?</\1>", "", page)
    assert "t2 back" in shown
    assert re.findall(GO_TERMS, shown) == []


def test_nor_do_its_compile_errors(tmp_path):
    report = told(explore_text(tmp_path, "int main(void) { sleep(1); }"))
    assert "#include <unistd.h>" in report
    assert re.findall(GO_TERMS, report) == []
