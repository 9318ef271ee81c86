"""Programs are C23 unless they ask for an older dialect, and go.h works in each."""

import pytest
from kit import MANIFEST, REFERENCE, chanlab, explore_text, grade, make_course, told, write

from chanlab.build import toolchain
from chanlab.model import dialects
from chanlab.system import processes
from chanlab.system.kit import INCLUDE

EVERY_NULL = """\
#include "go.h"
static void plain(void *unused) { (void)unused; }
static void typed(int *unused) { (void)unused; }
static void of_channel(chan(int) unused) { (void)unused; }
static void copied(void **value) { (void)value; }
int main(void) {
    static Once once;
    chan(int) none = NOTHING;
    chan(int *) c = chan_make(int *, 4);
    defer(plain, NOTHING);
    go(typed, NOTHING);
    go(of_channel, NOTHING);
    go_copy(copied, NOTHING);
    once_do(&once, typed, NOTHING);
    chan_send(c, NOTHING);
    chan_recv(c, NOTHING);
    chan_select(on_send(c, NOTHING), on_recv(none, NOTHING));
    chan_select(on_recv_ok(c, NOTHING, NOTHING), on_default);
    chan_retain(NOTHING);
    chan_release(NOTHING);
    return chan_len(NOTHING) + chan_cap(NOTHING) + chan_len(c);
}
"""
OWN_BOOL = "typedef int bool;\n"


@pytest.mark.parametrize("null", ["NULL", "nullptr"])
def test_nullptr_works_wherever_null_does(tmp_path, null):
    result = explore_text(tmp_path, EVERY_NULL.replace("NOTHING", null))
    assert (result.verdict, result.warnings) == ("pass", ()), told(result)
    done = processes.run(["gcc", "-Wall", "-fsyntax-only", f"-I{INCLUDE}", tmp_path / "p.c"])
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("std", dialects.NAMES)
def test_every_dialect_compiles(tmp_path, std):
    """Strict C89 has no // comments, so it is for pthreads programs only."""
    source = "#include <pthread.h>\n" if std == "c89" else EVERY_NULL.replace("NOTHING", "NULL")
    write(tmp_path, {"p.c": source})
    options = [*toolchain.flags("PROGRAM"), f"-std={std}", f"-I{INCLUDE}", "-fsyntax-only"]
    done = processes.run([toolchain.clang(), *options, tmp_path / "p.c"])
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("definition", ["_GNU_SOURCE", "_GNU_SOURCE 1", "_XOPEN_SOURCE 700"])
def test_a_program_may_define_a_feature_macro(tmp_path, definition):
    source = (
        f'#define {definition}\n#include <string.h>\nint main(void) {{ return *strchrnul("", 0); }}'
    )
    result = explore_text(tmp_path, source)
    assert (result.verdict, result.warnings) == ("pass", ())


def test_other_macros_still_draw_a_warning_when_redefined(tmp_path):
    result = explore_text(tmp_path, "#define N 1\n#define N 2\nint main(void) {}")
    assert len(result.warnings) == 1


def test_older_code_is_explored_with_std(tmp_path):
    write(tmp_path, {"p.c": OWN_BOOL + "int main(void) { bool done = 0; return done; }"})
    assert chanlab(tmp_path, "explore", "p.c").returncode == 1
    assert chanlab(tmp_path, "explore", "p.c", "--std", "GNU11").returncode == 0


def test_an_older_lab_is_graded_with_std(tmp_path):
    course, source = make_course(tmp_path), OWN_BOOL + "int twice(int n) { return 2 * n; }"
    assert grade(course, source).verdict == "compile-error"
    write(course, {"labs/01-twice/lab.toml": f'std = "gnu17"\n{MANIFEST}'})
    assert grade(course, source).passed
    assert grade(course, REFERENCE).passed


def test_a_thread_function_of_the_wrong_type_is_only_a_warning(tmp_path):
    source = """\
        #include <pthread.h>
        static void *work() { return NULL; }
        int main(void) { pthread_t t; pthread_create(&t, NULL, work, NULL); pthread_join(t, NULL); }
    """
    result = explore_text(tmp_path, source)
    assert (result.verdict, len(result.warnings)) == ("pass", 1)


def test_a_race_is_found_in_a_long_run(tmp_path):
    source = """\
        #include <pthread.h>
        #include <stdlib.h>
        static struct Node { struct Node *next; } *head;
        static void *push(void *) {
            for (int i = 0; i < 200'000; i++) {
                struct Node *node = malloc(sizeof *node);
                node->next = head;
                head = node;
            }
            return nullptr;
        }
        int main(void) {
            pthread_t threads[4];
            for (int i = 0; i < 4; i++)
                pthread_create(&threads[i], nullptr, push, nullptr);
            for (int i = 0; i < 4; i++)
                pthread_join(threads[i], nullptr);
        }
    """
    assert explore_text(tmp_path, source).verdict == "race"
