"""Follows the lesson of 15-diagnose on its skeletons: the evidence must point where it says.

A block that follows `<!-- evidence: SCENARIO -->` in the lesson must be part of the real evidence,
but for the figures that were measured. Each test asks until there is enough evidence, so that the
speed of the machine plays no part.
"""

import itertools
import re
import signal
import subprocess
from collections import Counter
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

import kit
import pytest
from waiting import HUNG, eventually

from chanlab.build import live
from chanlab.course.course import Course
from chanlab.course.lab import SKELETONS

LAB = Course(kit.ROOT).select(["diagnose"])[0].lab
MEASURED = re.compile(r"0x[\da-f]+|(?<![:\d])\d[\d.]*(?:%|[mu]?s|[kM]?B)?")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    built = tmp_path_factory.mktemp("diagnose") / "wiki"
    files = LAB.demo_files(LAB.folder / SKELETONS)
    assert not live.build(files, built, [f"-iquote{LAB.folder}"])
    return built


@contextmanager
def running(program, scenario):
    """The server, and the address of its profiles."""
    with subprocess.Popen(
        [program, scenario, ":0"],
        cwd=kit.ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            yield server, re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.kill()


def page(url):
    with build_opener(ProxyHandler({})).open(url, timeout=HUNG) as response:
        return response.read().decode()


def profile(*arguments):
    done = kit.chanlab(kit.ROOT, "profile", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def ask_until(ask, enough):
    return eventually(ask, enough=enough, pause=0.1)


def shares(table, column):
    """Each function's flat% or cum%."""
    rows = re.findall(r"(?P<flat>[\d.]+)% +\S+ +(?P<cum>[\d.]+)% +(\w+)", table)
    return Counter({row[2]: float(row[("flat", "cum").index(column)]) for row in rows})


def assert_shown_in_lesson(scenario, evidence):
    def steady(text):
        if scenario in ("cpu", "heap"):  # a function's heaviest line is measured too
            text = re.sub(r"\.c:\d+", ".c", text)
        text = MEASURED.sub("N", text.replace(f"{SKELETONS}/", ""))
        return " ".join(text.split())

    lesson = (LAB.folder / "README.md").read_text()
    block = re.search(rf"<!-- evidence: {scenario} -->\n```text\n(.*?)```", lesson, re.DOTALL)[1]
    for excerpt in re.split(r"(?m)^\.\.\.\n", block):
        assert steady(excerpt) in steady(evidence)


def at_the_lock(dump):
    """How many goroutines have each stack that waits for the RWMutex."""
    stacks = Counter()
    for entry in dump.split("\n\n"):
        if "[sync.RWMutex." in entry:
            more = sum(map(int, re.findall(r"^and (\d+) more", entry, re.MULTILINE)))
            stacks[tuple(re.findall(r"^(\w+)\(", entry, re.MULTILINE))] += 1 + more
    return stacks


def test_the_dump_has_a_crowd_an_editor_and_one_odd_reader(program):
    with running(program, "hang") as (server, url):
        # A queue at the lock may be a moment's. With store_has in it, it is the hang.
        ask_until(
            lambda: page(f"{url}goroutine?debug=2"),
            lambda dump: at_the_lock(dump).total() == 6 and "store_has" in dump,
        )
        server.send_signal(signal.SIGQUIT)
        dump = server.communicate(timeout=HUNG)[1]
    assert at_the_lock(dump) == {
        ("store_view", "reader"): 4,
        ("store_save", "editor"): 1,
        ("store_has", "count_dead_links", "lay_out", "store_view", "reader"): 1,
    }
    assert_shown_in_lesson("hang", dump)


def waiting_in(text):
    counts = Counter()
    for count, function in re.findall(r"^(\d+) @.*\n#\t\S+\t(\w+)", text, re.MULTILINE):
        counts[function] += int(count)
    return counts


def test_handlers_and_sessions_pile_up_and_writers_do_not(program):
    def settled(sessions):
        """Some have leaked, and no passing client is being served."""

        def enough(text):
            counts = waiting_in(text)
            regulars = {counts[name] for name in ("conn_read", "keep_alive", "write_replies")}
            leaked = counts["serve"]
            return regulars == {100} and leaked >= sessions and counts["handle"] == 2 * leaked

        return ask_until(lambda: page(f"{url}goroutine?debug=1"), enough)

    with running(program, "leak") as (_, url):
        first = settled(1)
        second = settled(waiting_in(first)["serve"] + 2)
    growth = waiting_in(second) - waiting_in(first)
    assert [name for name, _ in growth.most_common(2)] == ["handle", "serve"]
    assert_shown_in_lesson("leak", first)


def test_flat_time_is_in_count_word_and_cum_leads_to_weight_of(program):
    seconds = (str(2**n) for n in itertools.count())
    with running(program, "cpu") as (_, url):
        table = ask_until(
            lambda: profile(f"{url}profile", "--seconds", next(seconds)),
            lambda table: re.match(r"CPU time: ([3-9]\d\dms|[\d.]+s) ", table),
        )
    flat, cum = shares(table, "flat"), shares(table, "cum")
    assert flat.most_common(1)[0][0] == "count_word"
    assert cum["weight_of"] > 50 > flat["weight_of"] + cum["matches"]
    assert_shown_in_lesson("cpu", table)


def test_members_allocate_most_but_guests_and_the_robot_stay_in_use(program, monkeypatch):
    monkeypatch.setenv("GODEBUG", "memprofilerate=1")  # every block, so that nothing is chance
    with running(program, "heap") as (server, url):
        edits = 0
        while edits < 150:
            edits += int(re.search(r"(\d+) edits", server.stdout.readline())[1])
        in_use = shares(profile(f"{url}heap", "--cum"), "cum")
        allocated = shares(profile(f"{url}heap", "--type", "alloc_space"), "cum")
        growth = ask_until(
            lambda: profile(f"{url}heap", "--seconds", "1", "--cum"),
            lambda table: "guest_edits" in table and " and down " not in table,
        )
    assert in_use["guest_edits"] > in_use["robot_edits"] > in_use["member_edits"]
    assert allocated["member_edits"] > allocated["guest_edits"] + allocated["robot_edits"]
    assert_shown_in_lesson("heap", growth)


def test_the_memory_that_the_demo_prints_grows_with_the_edits_that_are_kept(program):
    with running(program, "heap") as (server, _):
        lines = (re.search(r"(\d+) edits a second, (\d+) KB", line) for line in server.stdout)
        before, edits = int(next(lines)[2]), 0
        while edits < 80:
            line = next(lines)
            edits += int(line[1])
    kept = edits * 3 / 20  # of twenty, two are by guests and one by the robot
    assert kept / 2 < (int(line[2]) - before) / 64 < kept * 2


def test_an_unknown_scenario_gets_the_usage(program):
    done = subprocess.run([program, "slow"], capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "hang|leak|cpu|heap" in done.stderr


def test_a_port_in_use_gets_advice(program):
    with running(program, "hang") as (_, url):
        taken = re.search(r":\d+", url)[0]
        done = subprocess.run(
            [program, "hang", taken], capture_output=True, text=True, timeout=HUNG, check=False
        )
    assert done.returncode == 1
    assert "Is another run still going?" in done.stderr
