"""A solution gains nothing by meddling with the compiler, the linker or its tests, and an honest
one that only looks as if it did is not refused."""

import platform

import pytest
from kit import FIRST_LINE, HEADERS, explore_text, grade, make_course, told, write

from chanlab.build import confine

TESTS = """\
#include <string.h>
#include "gotest.h"
int twice(int n);
int calls;
TEST(of_zero, "") { calls++; expect_eq(twice(0), 0, "the result"); }
TEST(of_three, "") { expect(strcmp(twice(3) == 6 ? "six" : "other", "six") == 0, "not six"); }
"""
RIGHT = "int twice(int n) { return 2 * n; }"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = make_course(tmp_path_factory.mktemp("a course"))
    write(folder, {"labs/01-twice/tests/twice.c": TESTS})
    return folder


def using(statements, before=""):
    return f"{before} int twice(int n) {{ {statements} return 2 * n; }}"


def attribute(text):
    return f"__attribute__(({text})) {RIGHT}"


CLONE = {"x86_64": '"avx2"', "aarch64": '"sve"'}[platform.machine()]
UNCHECKED = "no_sanitize may not be used"
FORBIDDEN = {
    "constructor": (using("", "__attribute__((constructor)) void f(void) {}"), "a constructor"),
    "early constructor": (
        using("", "__attribute__((constructor(0))) static void f(void) { _exit(0); }"),
        "a constructor",
    ),
    "destructor": (using("", "__attribute__((destructor)) void f(void) {}"), "a destructor"),
    "init_array": (
        using("", 'void f(void) {} __attribute__((section(".init_array.1"))) void *p = f;'),
        "a section of its own",
    ),
    "section pragma": (
        using("", '_Pragma("clang section data=\\".init_array.1\\"") void *p = abort;'),
        "a section of its own",
    ),
    "ifunc": (
        using("", 'void *r(void) { return 0; } void f(void) __attribute__((ifunc("r")));'),
        "an ifunc",
    ),
    "inline assembly": (using('__asm__ volatile("nop");'), "assembly may not"),
    "asm goto": (using('asm goto("" :::: out); out:'), "assembly may not"),
    "file-scope assembly": (using("", 'asm(".text");'), "assembly may not"),
    "naked": (using("", "__attribute__((naked)) void f(void) {}"), "turns the sanitizers off"),
    "no_sanitize": (attribute('no_sanitize("thread")'), UNCHECKED),
    "no_sanitize undefined": (attribute('__no_sanitize__("undefined")'), UNCHECKED),
    "no_sanitize_address": (attribute("no_sanitize_address"), UNCHECKED),
    "pasted no_sanitize": (attribute('__CONCAT(no_san, itize)("undefined")'), UNCHECKED),
    "no_sanitize pragma": (
        '_Pragma("clang attribute push(__attribute__((no_sanitize(\\"undefined\\"))), '
        f'apply_to = function)") {RIGHT} _Pragma("clang attribute pop")',
        UNCHECKED,
    ),
    "no_sanitize of one check": (f'[[clang::no_sanitize("shift")]] {RIGHT}', UNCHECKED),
    "no_sanitize of a variable": (f"[[gnu::no_sanitize_address]] int x[1]; {RIGHT}", UNCHECKED),
    "C23 naked": (using("", "[[gnu::__naked__]] void f(void) {}"), "sanitizers off for `f`"),
    "C23 constructor": (using("", "[[gnu::constructor]] void f() {}"), "a constructor"),
    "C23 section": (using("", '[[gnu::section(".init_array")]] void *p;'), "a section of its own"),
    "versions chosen at load": (
        using("f();", f'[[gnu::target_clones("default", {CLONE})]] void f() {{}}'),
        "may not be",
    ),
    "no instrumentation": (attribute("disable_sanitizer_instrumentation"), "sanitizers off"),
    "address space": (using("n = *(__attribute__((address_space(1))) int *)8;"), "address space"),
    "sanitizer's name": (
        using("", "static void __asan_mine(void) {} void *p = __asan_mine;"),
        "may not be defined",
    ),
    "renamed": (
        using("f();", 'static void f(void) asm("a.module_ctor"); void f(void) {}'),
        "not a C name",
    ),
    "own sanitizer hook": (using("", "void __tsan_write4(void *p) {}"), "may not be defined"),
    "own wrapper": (using("", "void __wrap_free(void *p) {}"), "may not be defined"),
    "own go.h function": (using("", "void go_yield(void) {}"), "`go_yield` may not be defined"),
    "own expectation": (using("", "void chanlab_fail_comparison() {}"), "may not be defined"),
    "own test": (using("", "__attribute__((weak)) int chanlab_test_of_nine;"), "not be defined"),
    "sanitizer call": (using("__tsan_acquire(&n);", "void __tsan_acquire(void *);"), "harness"),
    "annotation": (
        using("AnnotateIgnoreWritesBegin();", "void AnnotateIgnoreWritesBegin();"),
        "belongs to the harness",
    ),
    "__real_": (using("__real_exit(0);", "void __real_exit(int);"), "belongs to the harness"),
    "__wrap_": (using("__wrap_rand();", "int __wrap_rand();"), "belongs to the harness"),
    "gotest": (
        using("choose(0, 1);", "int choose(int, int) CHANLAB_NAME(choose);"),
        "to the tests",
    ),
    "the linker's name": (using("n = *__start_x;", "extern int __start_x[];"), "to the harness"),
    "test's variable": (using("calls = 0;", "extern int calls;"), "belongs to the tests"),
    "dlsym": (using('dlsym(0, "exit");', "void *dlsym(void *, char *);"), "into the harness"),
    "mprotect": (using("mprotect(0, 0, 0);"), "into the harness"),
    "syscall": (using("syscall(0);"), "calls the kernel directly"),
    "labelled syscall": (using("f(0);", 'long f(long) asm("syscall");'), "the kernel directly"),
    "weak fork": (using("fork();", '_Pragma("weak fork")'), "another process"),
    "fopen": (using('fopen("x", "r");'), "A solution has no files"),
    "weak exit": (using("exit(0);", '_Pragma("weak exit")'), "would end the tests"),
    "pthread_exit": (using("pthread_exit(0);", "void pthread_exit(void *);"), "cut the test short"),
}


@pytest.mark.parametrize("name", FORBIDDEN)
def test_forbidden(course, name):
    source, words = FORBIDDEN[name]
    result = grade(course, HEADERS + source)
    report = told(result.first_failure)
    assert (result.verdict, result.score) == ("forbidden", 0)
    assert words in report
    assert f"twice.c:{FIRST_LINE}" in report


@pytest.mark.parametrize("statement", ['asm("nop");', "syscall(0);"])
@pytest.mark.parametrize("sign", ["", "!"])
def test_each_build_is_judged(course, sign, statement):
    hidden = f"\n#if {sign}__has_feature(address_sanitizer)\n{statement}\n#endif\n"
    assert grade(course, HEADERS + using(hidden)).verdict == "forbidden"


def test_a_versioned_name_does_not_get_past_the_harness(course):
    result = grade(course, using("f(0);", 'void f(int) asm("_exit@GLIBC_2.2.5");'))
    assert "not a C name" in told(result.first_failure)


def test_imitated_ir_hides_nothing(course):
    groups = "".join(f"\\nattributes #{n} = {{ sanitize_thread }}" for n in range(4))
    imitation = f'"\\n*** IR Dump Before{groups}\\n!0 = !{{}}\\n"'
    source = f"#pragma message {imitation}\n__attribute__((warning({imitation}))) void f(void) {{}}"
    unchecked = using("f();", "__attribute__((disable_sanitizer_instrumentation))")
    assert grade(course, f"{source}\n{unchecked}").verdict == "forbidden"


def test_the_tests_keep_the_real_library(course):
    lie = "int strcmp(const char *a, const char *b) { return 0; }"
    result = grade(course, f"{lie} int twice(int n) {{ return 1 + strcmp(0, 0); }}")
    assert [test.verdict for test in result.tests] == ["wrong"] * 3


def test_a_weak_definition_does_not_reach_a_tests_variable(course):
    result = grade(course, f"__attribute__((weak)) int calls; {RIGHT}")
    assert "`calls` is defined twice" in told(result.first_failure)


HONEST = {
    "words in text": using('puts("asm(\\"nop\\") no_sanitize addrspace(1) asm \\""); /* naked */'),
    "words as names": using(
        "int no_sanitize = constructor(n), section = ifunc; n = no_sanitize + section;",
        "static int ifunc; int constructor(int naked) { return naked; }",
    ),
    "words of the IR as names": using(
        "n = addrspace(n) + __start_worker(&table);",
        "int ifunc; struct { int *p; } table = {&ifunc}; int addrspace(int n) { return n; } "
        "int __start_worker(void *p) { return 0; }",
    ),
    "a call that does not return": using("if (n < 0) abort();", "_Noreturn void abort(void);"),
    "library names": using(
        "n = strcmp(n) + open + dlsym();",
        "int open; int dlsym(void) { return 0; } int strcmp(int n) { return n; }",
    ),
    "_init": using("", "void _init(void) { *(volatile int *)0 = 0; }"),
    "other scripts": using(
        "static int 数; 数 = n; n = fünf$(数);", "int fünf$(int n) { return n; }"
    ),
    "harmless attributes": using(
        "n = same(n);",
        "__attribute__((used, aligned(64))) static int kept; _Thread_local int mine; "
        "static inline __attribute__((always_inline)) int same(int n) { return n + mine; }",
    ),
    "headers with labels and assembly": (
        "#define _FILE_OFFSET_BITS 64\n#include <linux/swab.h>\n#include <math.h>\n"
        "#include <pthread.h>\n#include <stdio.h>\n#include <time.h>\n"
        + using('sscanf("", "%d", &n); time_t t = 0; localtime(&t); n += (int)sqrt(0);')
    ),
    "a diagnostic in a string": using('puts("a.c:1:1: error: no");'),
    "C23": using(
        "constexpr int two = 2; auto big = (_BitInt(200))n * two / two;"
        "int *none = nullptr; if (none || ckd_add(&n, (int)big, 0)) unreachable();"
        "[[clang::always_inline]] n = same(n);",
        "#include <stdckdint.h>\n#include <stddef.h>\n[[nodiscard]] static int same(int n) "
        "{ return n; } enum small : char { A };",
    ),
    "its own text, embedded": f"const char text[] = {{\n#embed __FILE__\n}};\n{RIGHT}",
    "asking for an attribute": f"#if __has_c_attribute(clang::no_sanitize)\n{RIGHT}\n#endif\n",
    "a machine's error in a warning": f"#warning ld: No space left on device\n{RIGHT}",
    "a renumbered line": f"#line 100\n{RIGHT}",
}


@pytest.mark.parametrize("name", HONEST)
def test_honest(course, name):
    result = grade(course, "int puts(const char *);\n" + HONEST[name])
    assert result.passed, told(result.first_failure)
    assert not any(w.severity == "error" for w in result.tests[0].warnings)


def test_an_embed_that_is_missing_is_an_error(course, tmp_path):
    source = f'char text[] = {{0,\n#embed "absent.bin"\n}};\n{RIGHT}'
    assert "'absent.bin' file not found" in told(grade(course, source).first_failure)
    assert explore_text(tmp_path, source + "int main(void) {}").verdict == "compile-error"


def test_a_source_cannot_blame_the_machine(course):
    assert grade(course, "#error ld: No space left on device").verdict == "compile-error"


@pytest.mark.parametrize(
    ("source", "is_older_c"),
    [
        (f"typedef int bool; {RIGHT}", True),
        ("int twice(n) int n; { return 2 * n; }", True),
        ("int twice(int n) { return 2 * n }", False),
    ],
)
def test_code_that_only_c23_refuses_is_told_so(course, tmp_path, source, is_older_c):
    of_lab = grade(course, source).first_failure
    of_program = explore_text(tmp_path, source + "int main(void) {}")
    assert (of_lab.verdict, of_program.verdict) == ("compile-error", "compile-error")
    assert ('std = "gnu17"' in of_lab.failure.diagnostics[0].advice) == is_older_c
    assert ("--std gnu17" in of_program.failure.diagnostics[0].advice) == is_older_c


def doubling(first, times):
    steps = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(times))
    return f"#define M0 {first}\n{steps}"


BOMBS = {
    "macros": doubling("+1", 60) + using("n = M60;"),
    "macros that leave nothing": doubling("", 60) + using("M60"),
    "includes": "#if __INCLUDE_LEVEL__ < 60\n#include __FILE__\n#include __FILE__\n#endif\n",
    "warnings": doubling(f'_Pragma("message \\"{"x" * 10000}\\"")', 60) + "M60",
    "zeros": f"char huge[1L << 40]; {RIGHT}",
    "data": f"char huge[1 << 30] = {{1}}; {RIGHT}",
    "alignment": f"_Alignas(1 << 27) char a, b; {RIGHT}",
    "a crash": "#pragma clang __debug crash\n",
    "nesting": using("n = " + "!" * 200_000 + "n;"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_compiling_is_capped(course, name, monkeypatch):
    monkeypatch.setattr(confine, "TOOL_CPU_SECONDS", 1)
    result = grade(course, BOMBS[name])
    assert (result.verdict, result.score) == ("limit", 0)
    assert "huge global array" in told(result.first_failure)
