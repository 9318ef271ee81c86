"""The manual's C compiles and does what the page says, its links lead somewhere, and its lists are
complete. pages.py describes the comments with which a page steers this.
"""

import re
from dataclasses import replace

import pages
import pytest
from kit import ROOT, chanlab, explore_text, told, write

from chanlab.build import toolchain
from chanlab.course.course import Course
from chanlab.course.validation import read_toml
from chanlab.search import step_grader
from chanlab.search.search import Budget
from chanlab.system import processes
from chanlab.system.kit import INCLUDE

COURSE = Course(ROOT)
DOCS = ROOT / "docs"
SNIPPETS = [snippet for page in pages.MANUAL for snippet in pages.snippets(page)]
# A lesson's fragments call functions that exist only in its story, so only whole files count.
SNIPPETS += [
    snippet
    for page in pages.LESSONS
    for snippet in pages.snippets(page)
    if snippet.code.startswith("#include")
]
PROGRAMS = [snippet for snippet in SNIPPETS if snippet.is_program and not snippet.is_live]
PRELUDE = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <gomock.h>\n"


def each(snippets):
    return pytest.mark.parametrize("snippet", snippets, ids=lambda snippet: snippet.id)


def complaints(snippet, folder):
    """What the compiler has against a snippet, read as a file or else as a function's body."""
    code = f'#line {snippet.line + 1} "{snippet.page}"\n{snippet.code}'
    forms = [code]
    if "#include" not in snippet.code:
        before = f"{PRELUDE}{snippet.given}\n"
        forms = [before + code, f"{before}void fragment(void) {{\n{code}}}\n"]
    options = [*toolchain.flags("LANGUAGE", "WARNINGS", "LAB_WARNINGS"), "-Werror", "-Wno-unused"]
    options += [f"-I{INCLUDE}", f"-iquote{snippet.page.parent}", "-fsyntax-only"]
    said = ""
    for form in forms:
        write(folder, {"snippet.c": form})
        done = processes.run([toolchain.clang(), *options, folder / "snippet.c"])
        if done.returncode == 0:
            return ""
        said += done.stderr
    return said


def run_tests(snippet, folder):
    """Grades a snippet's TESTs as a lab of one step, which has nothing for a learner to write."""
    weights = ", ".join(f"{name} = 1" for name in snippet.tests)
    manifest = 'format = 1\ntitle = "Page"\n[[step]]\ntitle = "Page"\nfiles = ["empty.c"]\n'
    files = {
        "lab.toml": f"{manifest}points = 1\ntests = {{ {weights} }}\n",
        "empty.c": "\n",
        "tests/page.c": f'#include "gomock.h"\n{snippet.given}\n{snippet.code}',
    }
    write(folder / "labs" / "01-page", files)
    (result,) = step_grader.check(Course(folder).steps, None, Budget())
    return result


def assert_verdict(result, verdict):
    assert result.verdict == verdict, result.first_failure and told(result.first_failure)


@each(SNIPPETS)
def test_code_compiles(snippet, tmp_path):
    assert complaints(snippet, tmp_path) == ""


@each(PROGRAMS)
def test_program_does_what_the_page_says(snippet, tmp_path):
    result = explore_text(tmp_path, snippet.code)
    assert result.verdict == snippet.verdict, result.failure and told(result)
    if snippet.prints is not None:
        assert result.output == snippet.prints


@each([snippet for snippet in SNIPPETS if snippet.tests])
def test_test_runs(snippet, tmp_path):
    assert_verdict(run_tests(snippet, tmp_path), snippet.verdict)


@each([s for s in PROGRAMS if s.page.name in ("go-h.md", "ownership.md") and s.verdict == "pass"])
def test_model_program_frees_all_that_it_makes(snippet, tmp_path):
    code = snippet.code.replace("int main(void)", 'TEST(frees, "frees all", .must_free = true)')
    assert_verdict(run_tests(replace(snippet, code=code, given=""), tmp_path), "pass")


@pytest.mark.parametrize(
    "page", pages.MANUAL + pages.LESSONS, ids=lambda page: str(page.relative_to(ROOT))
)
def test_links_resolve(page):
    assert pages.broken_links(page) == []


def test_reference_names_all_of_go_h():
    header = re.sub(r"//.*", "", (INCLUDE / "go.h").read_text())
    declared = r"#define (\w+)|(\w+)\([^()]*\) CHANLAB_NAME|^(?:typedef struct \w+|\}) (\w+);"
    names = {"".join(forms) for forms in re.findall(declared, header, re.MULTILINE)}
    assert {"go_copy", "wg_wait", "Token", "Once", "HOUR"} <= names
    code = " ".join(re.findall(r"`([^`\n]+)`", (DOCS / "learners/go-h.md").read_text()))
    assert names - set(re.findall(r"\w+", code)) == set()


@pytest.mark.parametrize("name", ["check", "explore", "replay", "run", "profile", "verify"])
def test_synopsis_has_every_option(name):
    (synopsis,) = re.findall(
        rf"^`chanlab {name} .*?`", (DOCS / "reference/commands.md").read_text(), re.M
    )
    offered = re.findall(r"^  (--?[\w-]+)", chanlab(ROOT, name, "--help").stdout, re.M)
    assert set(re.findall(r"\[(--?\w[\w-]*)", synopsis)) == set(offered) - {"-h"}


def test_each_rule_of_thumb_links_to_a_step_that_exists():
    rows = re.findall(
        r"^\| \*\*.*", (DOCS / "learners/rules-of-thumb.md").read_text(), re.MULTILINE
    )
    assert rows
    for row in rows:
        links = re.findall(r"\[([\w-]+/\d+)\]\(\.\./\.\./labs/([\w-]+)/", row)
        assert links, row
        for target, folder in links:
            (step,) = COURSE.select([target])
            assert step.lab.name == folder


def test_map_agrees_with_the_manifests():
    shown = pages.LAB_TABLE.search(pages.LAB_MAP.read_text())[0]
    right = pages.lab_table(COURSE)
    assert shown == right, f"`make docs` puts this in {pages.LAB_MAP}:\n{right}"


def test_labs_need_only_earlier_labs():
    earlier = set()
    for lab in COURSE.labs:
        assert set(read_toml(lab.folder / "lab.toml").get("needs", [])) <= earlier, lab.name
        earlier.add(lab.name)


# The checks above are worth something only if they can fail.


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```c\nchan_send(c, 1);\n```\n", "undeclared identifier 'c'"),
        ("<!-- given: chan(int) c; long v; -->\n```c\nchan_recv(c, &v);\n```\n", "element type"),
        ("| Go | C |\n|---|---|\n| `mu.Lock()` | `mutex_grab(nullptr);` |\n", "mutex_grab"),
        ('```c\n#include "go.h"\nint main(void) { puts(""); }\n```\n', "puts"),
    ],
)
def test_bad_code_is_noticed(text, complaint, tmp_path):
    write(tmp_path, {"page.md": text})
    (snippet,) = pages.snippets(tmp_path / "page.md")
    assert complaint in complaints(snippet, tmp_path)


def test_failing_test_is_noticed(tmp_path):
    write(tmp_path, {"page.md": '```c\nTEST(sum, "adds") { expect_eq(1 + 1, 3, "it"); }\n```\n'})
    (snippet,) = pages.snippets(tmp_path / "page.md")
    assert run_tests(snippet, tmp_path).verdict == "wrong"


def test_broken_links_are_noticed(tmp_path):
    good = "[a](b.md) [`b`](b.md#step-1-goh) [c](b.md#step-1-goh-1) [d](#top) `x[0](y)`"
    bad = '[e](gone.md) [f](b.md#gone) <img src="gone.png">\n\n[g]: gone/\n'
    write(tmp_path, {"a.md": f"# Top\n{good} {bad}", "b.md": "## Step 1: `go.h`\n" * 2})
    assert pages.broken_links(tmp_path / "a.md") == ["gone.md", "b.md#gone", "gone.png", "gone/"]
