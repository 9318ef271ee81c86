"""What the picture says, and where `replay --html` will write it. See also test_picture_page.py."""

import re
import shutil
from dataclasses import replace

import pytest
from kit import HEADERS, REFERENCE, ROOT, chanlab, explore_text, grade, make_course, write
from pictures import FOLDER, drawn, failing, states

from chanlab.authoring import verify
from chanlab.course.course import Course
from chanlab.report import picture
from chanlab.search import step_grader
from chanlab.search.search import Budget

pytestmark = pytest.mark.usefixtures("harness")


def arrows(diagram, kind):
    return [(a["source"], a["target"], a["label"]) for a in diagram["arrows"] if a["kind"] == kind]


def code_at(diagram, position):
    return diagram["rows"][int(position)]["code"]


def words_of(result):
    header = re.search(r"<header>.*</header>", picture.page(result), re.DOTALL)[0]
    return re.sub(r"<[^>]*>", " ", header)


def test_a_race_joins_its_two_accesses():
    diagram = drawn(failing("race"))
    (link,) = (arrow for arrow in diagram["arrows"] if arrow["kind"] == "race")
    ends = {link["source"]: link["start"], link["target"]: link["end"]}
    assert [code_at(diagram, ends[g]) for g in (2, 3)] == ["balance += 10;", "balance -= 5;"]
    assert diagram["failing_row"] == int(link["end"]) == len(diagram["rows"]) - 1
    (held,) = (bar for bar in diagram["bars"] if bar["kind"] == "held")
    assert (held["lane"], held["label"]) == (2, "mu")
    assert held["start"] < ends[2] < held["end"]
    assert "Only one held a lock. The one at race.c:16 did not." in words_of(failing("race"))


def test_a_cycle_of_pthread_locks_is_drawn():
    diagram = drawn(failing("cycle"))
    assert arrows(diagram, "waits") == [
        (2, 3, "t2 waits for bob.mu"),
        (3, 2, "t3 waits for ada.mu"),
    ]
    assert arrows(diagram, "go") == [(1, 2, ""), (1, 3, "")]
    assert {bar["lane"] for bar in diagram["bars"] if bar["kind"] == "stuck"} == {1, 2, 3}
    assert states(diagram, diagram["failing_row"])["ada.mu"]["words"] == "held by t2"
    assert re.search(
        r"waits for +t2 +held by +bob.mu +waits for +t3 +held by +ada.mu",
        words_of(failing("cycle")),
    )


def test_buffered_values_go_from_their_send_to_their_receive():
    diagram = drawn(failing("channels"))
    assert arrows(diagram, "message") == [
        (1, 2, '{id=1, name="wash"}'),
        (1, 2, '{id=2, name="dry"}'),
    ]
    first = next(arrow for arrow in diagram["arrows"] if arrow["kind"] == "message")
    assert code_at(diagram, first["start"]).startswith("chan_send(jobs")
    assert states(diagram, int(first["start"]))["jobs"]["cells"] == [first["label"], None]
    last = states(diagram, diagram["failing_row"])
    assert last["jobs"]["cells"] == ['{id=3, name="fold"}', '{id=4, name="iron"}']
    assert last["results"]["cells"] == ["10"]
    assert last["g2 worker"]["words"] == "waits to send 20 on channel results"
    assert "is full, and no other goroutine ever came to receive" in words_of(failing("channels"))


def test_values_are_written_by_their_types_and_bad_pointers_are_left_alone():
    diagram = drawn(failing("values"))
    cells = {name: s["cells"] for name, s in states(diagram, diagram["failing_row"]).items()}
    assert cells["numbers"] == ["-5000000000", "7"]
    assert cells["reals"] == ["2.5"]
    assert cells["tokens"] == ["\N{BULLET}"]
    fruit = '{colour=GREEN, ripe=true, low=-2, high=9, name="lime", ids={1, 2}, reply=chan}'
    assert cells["fruit"] == [fruit]
    assert re.fullmatch(r"\{words=\{(0, )+0?,?\.\.\.", cells["large"][0])
    assert cells["nodes"] == ["&{key=1, next=pointer}", "NULL"]
    assert cells["texts"] == ['"fine"', "pointer", "pointer", "pointer"]


def test_a_leak_shows_the_timer_the_clock_and_who_left():
    diagram = drawn(failing("leak"))
    assert arrows(diagram, "message") == [(0, 1, "1s")]
    clocks = [row for row in diagram["rows"][:-1] if row["lane"] is None]
    assert [row["time"] for row in clocks] == ["1s", "3s"]
    (sleep,) = (bar for bar in diagram["bars"] if bar["kind"] == "asleep")
    assert diagram["rows"][int(sleep["end"])] == clocks[1]
    assert "goroutine 1 (main), which last used it at leak.c:14, has ended" in words_of(
        failing("leak")
    )


def test_a_lost_update_shows_the_variable():
    diagram = drawn(failing("lost_update", no_race=True))
    notes = [row["note"].split(",")[0] for row in diagram["rows"] if row["code"] == "count++;"]
    assert notes == ["reads count = 0"] * 2 + ["writes count = 1"] * 2
    assert states(diagram, diagram["failing_row"])["count"]["words"] == "1"


def test_each_way_to_wake_a_goroutine_has_its_arrow(tmp_path):
    source = """
        static WaitGroup wg;
        static void echo(void *arg) {
            chan(int) *both = arg;
            for (int n; chan_recv(both[0], &n);)
                chan_send(both[1], n + 1);
            time_sleep(1);
            wg_done(&wg);
        }
        int main(void) {
            chan(int) both[] = {chan_make(int, 0), chan_make(int, 0)};
            wg_add(&wg, 1);
            go(echo, both);
            time_sleep(1);
            chan_send(both[0], 1);
            time_sleep(1);
            chan_recv(both[1], NULL);
            time_sleep(1);
            chan_close(both[0]);
            wg_wait(&wg);
            chan_close(both[0]);
        }
    """
    diagram = drawn(explore_text(tmp_path, HEADERS + source))
    assert arrows(diagram, "message") == [(1, 2, "1"), (2, 1, "2")]
    assert arrows(diagram, "close") == [(1, 2, "closed")]
    assert arrows(diagram, "wake") == [(2, 1, "")]
    marked = [row["note"] for row in diagram["rows"] if row["tone"] == "failure"]
    assert marked == ["it was first closed at this step, wakes g2", "FAILS here"]
    assert {"both[0]", "both[1]"} <= states(diagram, diagram["failing_row"]).keys()


def test_a_journal_with_no_beginning_still_pairs_every_value():
    result = failing("crowd", "ROUNDS=20")
    assert result.failure.events_lost
    diagram = drawn(result)
    messages = arrows(diagram, "message")
    assert len(messages) > 400
    assert all(label == str(sender - 1) for sender, _, label in messages)  # each sends its id
    assert len(diagram["lanes"]) == 51
    shown = {lane["number"] for lane in diagram["lanes"] if not lane["minor"]}
    assert {50, 51} <= shown and len(shown) <= 4


def test_a_very_long_schedule_has_values_to_its_end(tmp_path):
    source = """
        int main(void) {
            chan(int) c = chan_make(int, 1);
            for (int i = 1; i <= 20000; i++) {
                chan_send(c, i);
                chan_recv(c, NULL);
            }
            return 1;
        }
    """
    diagram = drawn(explore_text(tmp_path, HEADERS + source, schedules=1))
    values = [label for _, _, label in arrows(diagram, "message")]
    assert values[-1000:] == [str(value) for value in range(19001, 20001)]


def test_of_many_that_are_stuck_alike_a_few_are_shown(tmp_path):
    source = """
        static void forgotten(void *arg) { chan_recv((chan(int))arg, NULL); }
        int main(void) {
            chan(int) c = chan_make(int, 0);
            for (int i = 0; i < 50; i++)
                go(forgotten, c);
        }
    """
    diagram = drawn(explore_text(tmp_path, HEADERS + source))
    lanes = {lane["number"] for lane in diagram["lanes"] if not lane["minor"]}
    assert len(lanes) == 4
    assert {row["lane"] for row in diagram["rows"] if not row["minor"]} == {*lanes, None}
    assert sum(bar["kind"] == "stuck" for bar in diagram["bars"]) == 50


def test_a_lock_taken_before_the_journal_begins_is_held_from_the_top(tmp_path):
    source = """
        static Mutex early, always;
        int main(void) {
            mutex_lock(&always);
            mutex_lock(&early);
            for (int i = 0; i < 2500; i++)
                time_sleep(1);
            mutex_unlock(&early);
            return 1;
        }
    """
    diagram = drawn(explore_text(tmp_path, HEADERS + source, schedules=1))
    held = {bar["label"]: bar for bar in diagram["bars"] if bar["kind"] == "held"}
    assert held["early"]["start"] == held["always"]["start"] == 0
    assert code_at(diagram, held["early"]["end"]) == "mutex_unlock(&early);"
    assert held["always"]["end"] > held["early"]["end"]


@pytest.mark.parametrize(
    ("verdict", "body"),
    [
        ("crash", "return *(volatile int *)0;"),
        ("memory", "int *p = malloc(4); free(p); return *p;"),
        ("livelock", "for (;;) time_sleep(1);"),
        ("limit", 'for (;;) printf("%9999d", 1);'),
        ("leak", "ticker_new(SECOND);"),
    ],
)
def test_the_other_verdicts_open_on_their_line(tmp_path, verdict, body):
    source = HEADERS + f"int main(void) {{\n{body}\n}}\n"
    result = explore_text(tmp_path, source, schedules=1, steps=20_000)
    assert result.verdict == verdict
    diagram = drawn(result)
    row = diagram["rows"][diagram["failing_row"]]
    assert row["tone"] == "failure"
    assert diagram["files"][row["file"]]["lines"][str(row["line"])] == body


def test_a_program_that_never_ran_has_words_and_no_diagram(tmp_path):
    result = explore_text(tmp_path, "int main(void) { return missing; }\n")
    assert drawn(result)["rows"] == []
    assert "`missing` is not declared" in words_of(result)


def test_writing_values_does_not_hide_the_race():
    """TSan is at the limit of what it remembers here, so any extra work would make it forget."""
    (step,) = Course(ROOT).select(["mux/2"])
    mistakes = {one.patch.stem: one for one in verify.read_mistakes(step.lab)}
    solution = verify.patched(step, mistakes["2-sends-callers-memory"])
    (graded,) = step_grader.grade(step, step.lab.folder, [Budget(0, 200)], solution, ["times_out"])
    assert len(arrows(drawn(graded.tests[0]), "race")) == 1


def test_a_hidden_tests_source_stays_out(tmp_path):
    secret = """\
        #include "gotest.h"
        int twice(int n); // the secret above
        TEST(of_nine, "a large number") {
            chan(int) c = chan_make(int, 1); /* a secret */
            chan_send(c, 0); /* a secret */
            expect_eq(twice(9), 18 /* the secret answer */, "the result");
        }
    """
    write(make_course(tmp_path), {"solutions/01-twice/hidden/twice.c": secret})
    result = grade(tmp_path, REFERENCE.replace("n + n", "n == 9 ? 0 : n + n")).first_failure
    assert result.hidden
    assert "secret" in picture.page(replace(result, hidden=False))
    page = picture.page(result)
    assert "secret" not in page and "expect_eq" not in page
    assert "chan_send(c, n == 9 ? 0 : n + n);" in page
    assert arrows(drawn(result), "message") == [(1, 2, "9"), (2, 1, "0")]


def test_replay_writes_a_page_and_over_nothing_but_its_own(tmp_path):
    shutil.copy(FOLDER / "race.c", tmp_path)
    token = chanlab(tmp_path, "explore", "race.c").stdout.split()[-1]
    pages = []
    for _ in range(2):
        done = chanlab(tmp_path, "replay", token, "--html", "bug.html")
        assert done.returncode == 1
        assert (tmp_path / "bug.html").as_uri() in done.stdout
        pages.append((tmp_path / "bug.html").read_text())
    assert pages[0] == pages[1] and "balance -= 5;" in pages[0]

    write(tmp_path, {"mine.html": "<!doctype html>my own", "folder.html/file": ""})
    (tmp_path / "link.html").symlink_to("race.c")
    before = {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}
    for name in ("race.c", "new.c", "mine.html", "link.html", "folder.html", "absent/bug.html"):
        done = chanlab(tmp_path, "replay", token, "--html", name)
        assert (done.returncode, name in done.stderr) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == before
