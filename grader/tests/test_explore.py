"""`explore` and `replay`, through the command line."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys

import psutil
import pytest
from kit import ROOT, chanlab, explore_text, make_course, write
from test_reports import LOST_UPDATE, TWO_LOCKS
from waiting import HUNG, eventually

from chanlab.build.toolchain import RUNNER_NAME
from chanlab.search.explore import STRATEGIES

BLOCKED_THREAD = """\
    #include <pthread.h>
    #include <semaphore.h>
    static sem_t never;
    static void *stay(void *arg) { sem_wait(&never); return NULL; }
    int main(void) {
        pthread_t t;
        sem_init(&never, 0, 0);
        pthread_create(&t, NULL, stay, NULL);
        END
    }
"""
BLOCKED_GOROUTINE = """\
    #include <stdlib.h>
    #include "go.h"
    static void stay(chan(int) *c) { chan_recv(*c, NULL); }
    int main(void) { chan(int) c = chan_make(int, 0); go(stay, &c); END }
"""


@pytest.mark.parametrize(
    ("source", "end", "verdict"),
    [
        (BLOCKED_THREAD, "return 0;", "pass"),
        (BLOCKED_THREAD, "return 3;", "wrong"),
        (BLOCKED_THREAD, "pthread_exit(NULL);", "deadlock"),
        (BLOCKED_GOROUTINE, "return 0;", "leak"),
        (BLOCKED_GOROUTINE, "chan_close(c);", "pass"),
        (BLOCKED_GOROUTINE, "exit(0);", "pass"),
        (BLOCKED_GOROUTINE, "exit(1);", "wrong"),
    ],
)
def test_how_a_program_ends(tmp_path, source, end, verdict):
    assert explore_text(tmp_path, source.replace("END", end)).verdict == verdict


def test_memory_that_is_freed_can_be_used_again(tmp_path):
    source = """\
        #include <stdlib.h>
        int main(void) { for (int i = 0; i < 6000; i++) free(malloc(100000)); }
    """
    assert explore_text(tmp_path, source, schedules=1).passed


def test_includes_definitions_arguments_and_input(tmp_path):
    main = """#include <stdio.h>
        #include "a.h"
        int main(int argc, char **argv) {
            int n = 0;
            scanf("%d", &n);
            printf("%d %d %s %s %d", add(BASE), n, argv[1], argv[2], argc);
        }"""
    files = {"m.c": main, "a.c": "int add(int n) { return n + 1; }", "my inc/a.h": "int add(int);"}
    write(tmp_path, files | {"input": "5\n"})
    options = ["-I", "my inc", "-DBASE=41", "-pthread", "--stdin", "input"]
    done = chanlab(tmp_path, "explore", "m.c", "a.c", *options, "--", "--json", "a b")
    assert done.returncode == 0
    assert "42 5 --json a b 3" in done.stdout


def explored(folder, *arguments):
    done = chanlab(folder, "explore", *arguments, "--json")
    assert done.returncode == 1, done.stderr
    return json.loads(done.stdout)


def test_a_token_repeats_the_failure_from_any_folder(tmp_path):
    write(tmp_path, {"lost.c": LOST_UPDATE, "elsewhere/x": ""})
    found = explored(tmp_path, "lost.c")
    done = chanlab(tmp_path / "elsewhere", "replay", found["replay"], "--json")
    again = json.loads(done.stdout)
    assert done.returncode == 1
    assert (again["schedules"], again["story"]) == (1, found["story"])


def test_a_long_schedule_still_has_a_short_token(tmp_path):
    source = """#include <assert.h>
        #include "gotest.h"
        int main(void) {
            int sum = 0;
            for (int i = 0; i < 60; i++) sum += choose(0, 1);
            assert(sum < 45);
        }"""
    write(tmp_path, {"p.c": source})
    found = explored(tmp_path, "p.c", "--seed", "3")
    assert len(found["replay"]) < 40
    assert json.loads(chanlab(tmp_path, "replay", found["replay"], "--json").stdout) == found


def test_a_token_from_other_code_says_so(tmp_path):
    write(tmp_path, {"p.c": '#include "h.h"\nint main(void) { return N; }', "h.h": "#define N 71"})
    token = explored(tmp_path, "p.c")["replay"]
    write(tmp_path, {"h.h": "#define N 72"})
    done = chanlab(tmp_path, "replay", token)
    assert done.returncode == 2
    assert "from other code" in done.stderr


def test_a_labs_token_finds_the_solution_that_was_checked(tmp_path):
    course = make_course(tmp_path)
    write(course, {"hers/01-twice/twice.c": "int twice(int n) { return n + 1234; }"})
    step = json.loads(chanlab(course, "check", "1", "--from", "hers", "--json").stdout)["steps"][0]
    token = step["tests"][0]["replay"]
    assert "actual: 1234" in chanlab(course, "replay", token).stdout
    write(course, {"hers/01-twice/twice.c": "int twice(int n) { return 2 * n; }"})
    assert "from other code" in chanlab(course, "replay", token).stderr


def test_gdb_stops_at_the_failure_and_lists_goroutines(tmp_path):
    write(tmp_path, {"p.c": TWO_LOCKS})
    token = explored(tmp_path, "p.c")["replay"]
    script = "goroutines\ngoroutine 2\nprint from - accounts\ngoroutine 1\nprint from - accounts\n"
    session = chanlab(tmp_path, "replay", token, "--gdb", stdin=script).stdout.split("Stopped")[1]
    assert "thread 2 [mutex lock]:" in session
    assert "$1 = 1" in session
    assert "$2 = 0" in session


def runners_in(folder):
    return [
        process
        for process in psutil.process_iter(["name", "cwd"])
        if process.info == {"name": RUNNER_NAME, "cwd": str(folder)}
    ]


@pytest.fixture
def spinning(tmp_path):
    source = """#include <stdio.h>
        #include "go.h"
        static void stay(void *arg) { chan_recv((chan(int))arg, NULL); }
        int main(void) {
            go(stay, chan_make(int, 0));
            time_sleep(1);
            fclose(fopen("started", "w"));
            for (unsigned long i = 0;; i++) {}
        }"""
    write(tmp_path, {"p.c": source})
    command = [sys.executable, "-m", "chanlab", "explore", "p.c", "--steps", "4000000000"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            eventually((tmp_path / "started").exists)
            assert runners_in(tmp_path)
            yield process
        finally:
            process.kill()
    eventually(lambda: not runners_in(tmp_path))


def test_ctrl_backslash_dumps_the_goroutines(spinning):
    spinning.send_signal(signal.SIGQUIT)
    said = spinning.communicate(timeout=HUNG)[1]
    assert spinning.returncode == 2
    assert "SIGQUIT: quit" in said
    assert "goroutine 1 [running]:\nmain(...)\n\tp.c:" in said
    assert "goroutine 2 [chan receive]:\nstay(...)\n\tp.c:3" in said


def test_ctrl_backslash_during_a_build_does_not_blame_the_toolchain(tmp_path):
    write(tmp_path, {"p.c": '#include "never.h"\n'})
    os.mkfifo(tmp_path / "never.h")
    command = [sys.executable, "-m", "chanlab", "run", "p.c"]
    with subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        with (tmp_path / "never.h").open("w"):  # returns once the compiler is reading it
            os.killpg(process.pid, signal.SIGQUIT)
        said = process.communicate(timeout=HUNG)[1]
    assert process.returncode == 2
    assert said.endswith("The program was still being built, so there is no dump.\n")


def test_an_unknown_strategy_is_a_usage_error(tmp_path):
    write(tmp_path, {"p.c": "int main(void) {}"})
    done = chanlab(tmp_path, "explore", "p.c", "--strategy", "luck")
    assert done.returncode == 2
    assert "'luck' is not one of 'walk', 'pct', 'pos', 'sites'" in done.stderr
    for name in STRATEGIES:
        assert chanlab(tmp_path, "explore", "p.c", "--strategy", name).returncode == 0


def test_ctrl_c_leaves_nothing_running(spinning):
    spinning.send_signal(signal.SIGINT)
    assert "Traceback" not in spinning.communicate(timeout=HUNG)[1]
    assert spinning.returncode == 130


def test_the_last_watchdog_ends_a_library_call_that_never_returns(tmp_path):
    source = '#include <stdio.h>\nint main(void) {\n fscanf(fopen("/dev/zero", "r"), "%*[^x]"); }'
    result = explore_text(tmp_path, source, steps=1000)
    assert (result.verdict, result.failure.kind) == ("livelock", "stuck")
    assert result.failure.place.line == 3


def test_a_program_has_its_files_to_itself(tmp_path):
    source = """\
        #include <assert.h>
        #include <fcntl.h>
        #include <unistd.h>
        #include "gotest.h"
        int main(void) {
            choose(0, 100000);
            assert(open("mine", O_CREAT | O_EXCL, 0600) >= 0);
            unlink("mine");
        }
    """
    assert explore_text(tmp_path, source, schedules=5000).passed


def test_a_shipped_labs_token_replays_in_a_course_of_other_labs(tmp_path):
    work = make_course(tmp_path) / "work"
    shutil.copytree(ROOT / "labs/02-races/.skeleton", work / "02-races")
    checked = chanlab(ROOT, "check", "races/3", "--from", str(work))
    (token,) = re.findall(r"chanlab replay (\S+)$", checked.stdout, re.MULTILINE)[:1]
    replayed = chanlab(tmp_path, "replay", token, "--from", "work")
    assert replayed.stdout.startswith("wrong"), replayed.stderr
