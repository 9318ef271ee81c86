"""`chanlab watch` in a real terminal of 80 by 24, and in a pipe."""

import os
import shlex
import signal
import subprocess
import sys

import pytest
from kit import REFERENCE, SKELETON, STUCK, make_longer_course, write
from waiting import eventually

from chanlab.model.result import Failure, Origin, Place
from chanlab.report import story
from chanlab.report.actions import Action
from chanlab.report.terminal import rows
from chanlab.report.text import Line

FILE = "labs/01-twice/twice.c"
WATCH = [sys.executable, "-m", "chanlab", "watch"]
ENDLESS = REFERENCE.replace("int n;", "int n;\n    for (;;) go_yield();")


class Terminal:
    def __init__(self, folder, **settings):
        self.course = make_longer_course(folder / "my course")
        self.scratch = folder / "scratch"
        self.scratch.mkdir()
        self._tmux = ["tmux", "-u", "-f", "/dev/null", "-S", folder / "s"]
        settings |= {"TMPDIR": self.scratch, "LANG": "C.UTF-8"}
        watch = shlex.join(["env", *(f"{k}={v}" for k, v in settings.items()), *WATCH])
        command = f"{watch}; echo ended with $?; exec cat"
        self.tmux("new-session", "-d", "-x80", "-y24", "-c", self.course, "sh", "-c", command)

    def tmux(self, *arguments):
        return subprocess.check_output([*self._tmux, *arguments], encoding="utf-8")

    def processes(self, name=""):
        """The ids of all that run in this terminal, or of those with that name."""
        session = self.tmux("display", "-p", "#{pane_pid}").strip()
        command = ["pgrep", "--session", session, "--runstates", "R,S,D,T", name]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.split()

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def shows(self, *texts, after=()):
        for key in after:
            self.tmux("send-keys", key)

        def look():
            flat = " ".join(self.screen().split())
            return all(text in flat for text in texts) and "checking..." not in flat

        eventually(look, self.screen)

    def save(self, source):
        """As vim and JetBrains' editors do."""
        write(self.course, {f"{FILE}~": source})
        (self.course / f"{FILE}~").rename(self.course / FILE)


@pytest.fixture
def terminal(tmp_path_factory, request, harness):
    folder = tmp_path_factory.mktemp("t")  # a socket's path must be short
    write(folder, {"browser": f'#!/bin/sh\necho "$1" >{folder}/opened\n'})
    (folder / "browser").chmod(0o755)
    opened = Terminal(folder, BROWSER=folder / "browser", **getattr(request, "param", {}))
    try:
        opened.shows("01-twice/1: Double it", "TODO: double n", "0 of 3 steps", "q quit")
        yield opened
    finally:
        opened.tmux("kill-server")


def test_from_the_skeleton_to_the_next_step(terminal):
    write(terminal.course, {FILE: STUCK})
    terminal.shows("deadlock 01-twice/1", "all goroutines are asleep", "more lines")
    terminal.shows("Who sends?", "Hint 1 of 3", "Esc: the verdict", after="h")
    terminal.shows("all goroutines are asleep", after=["Escape"])
    terminal.shows("--gdb", after=["r", *["Space"] * 9])
    terminal.save(REFERENCE)
    terminal.shows("pass 01-twice/1 8/8", "Press n", "1 of 3 steps")
    terminal.shows("same as the reference", after="s")
    terminal.shows("01-twice/3: ", "Do it all again.", "2 of 3 steps", after="n")
    write(terminal.course, {"labs/01-twice/again.c": REFERENCE})
    terminal.shows("Every step is solved.", "3 of 3 steps")
    terminal.shows("ended with 0", after="q")


def test_going_on_finds_an_earlier_step_that_was_broken(terminal):
    terminal.save(REFERENCE.replace("n + n", "n < 0 ? 0 : 2 * n"))
    terminal.shows("pass 01-twice/1")
    terminal.shows("wrong 01-twice/2", after="n")
    terminal.save(REFERENCE.replace("n + n", "-2"))
    terminal.shows("pass 01-twice/2")
    terminal.shows("wrong 01-twice/1", "1 of 3 steps", after="n")
    terminal.shows("> twice/1 broken", "twice/2 solved", after="l")


def test_the_list_and_a_save_elsewhere_both_change_the_step(terminal):
    terminal.shows("> twice/3", after=["l", "Down", "Down", "Down"])
    terminal.shows("01-twice/3: ", "TODO", after=["Enter"])
    terminal.save(STUCK)
    terminal.shows("deadlock 01-twice/1")


def test_reset_asks_and_keeps_a_backup(terminal):
    terminal.save(STUCK)
    terminal.shows("deadlock 01-twice/1")
    terminal.shows("also holds your work on twice/2", after="x")
    terminal.shows("all goroutines are asleep", after="n")
    terminal.shows("twice.1.c", after="xy")
    assert (terminal.course / FILE).read_text() == SKELETON
    assert (terminal.course / ".chanlab/backups/01-twice/twice.1.c").read_text() == STUCK


def test_the_picture_is_opened(terminal):
    terminal.shows("none to show", after="p")
    terminal.save(STUCK)
    terminal.shows("deadlock 01-twice/1")
    terminal.shows("picture.html", after="p")
    opened, page = terminal.course.parent / "opened", terminal.course / ".chanlab/picture.html"
    assert eventually(lambda: opened.exists() and opened.read_text()) == page.as_uri() + "\n"
    assert "chan_recv(c, " in page.read_text()


def begin_an_endless_check(terminal):
    """It is stopped, so it can end only by being dropped."""
    terminal.save(ENDLESS)
    runner = eventually(lambda: terminal.processes("chanlab-runner"), terminal.screen)[0]
    os.killpg(os.getpgid(int(runner)), signal.SIGSTOP)


def test_a_newer_save_drops_the_check_that_is_running(terminal):
    begin_an_endless_check(terminal)
    terminal.save(REFERENCE)
    terminal.shows("pass 01-twice/1")
    eventually(lambda: not terminal.processes("chanlab-runner"))


def test_ctrl_c_leaves_nothing_behind(terminal):
    begin_an_endless_check(terminal)
    terminal.shows("ended with 0", after=["C-c"])
    eventually(lambda: terminal.processes() == terminal.processes("cat"))
    assert list(terminal.scratch.iterdir()) == []


def test_a_damaged_lab_is_reported_and_watching_goes_on(terminal):
    test = terminal.course / "labs/01-twice/tests/twice.c"
    good = test.read_text()
    test.write_text(good + "oops")
    terminal.save(STUCK)
    terminal.shows("part of the lab")
    test.write_text(good)
    terminal.save(REFERENCE)
    terminal.shows("pass 01-twice/1")


@pytest.mark.parametrize(
    ("terminal", "red"),
    [({"NO_COLOR": ""}, True), ({"NO_COLOR": "1"}, False)],
    indirect=["terminal"],
)
def test_colour_can_be_switched_off(terminal, red):
    terminal.save(STUCK)
    terminal.shows("deadlock 01-twice/1")
    assert ("\x1b[31m" in terminal.tmux("capture-pane", "-p", "-e")) == red


def test_escapes_that_a_solution_prints_stay_text(terminal):
    terminal.save('#include <stdio.h>\nint twice(int n) { puts("\\033[2Jhello"); return 1; }\n')
    terminal.shows("wrong 01-twice/1", "\\x1b[2Jhello")


def story_line(code, *notes):
    place = Place("a.c", 1, 1, "f", code, own=True)
    failure = Failure("expectation", "", origins={1: Origin("test_it", 0, None)})
    return story.render(failure, [Action(1, place, code, "send", 0, notes=list(notes))])[0]


def test_a_story_cuts_its_code_to_fit_the_screen():
    code = "switch (chan_select(on_recv_ok(quotes, &v, &ok), on_recv(t->c, NULL))) {"
    assert rows(story_line(code), 60) == [f"  g1 test  a.c:1  {code[:39]}..."]
    assert rows(story_line(code, "blocks"), 80) == [f"  g1 test  a.c:1  {code[:48]}...  <- blocks"]
    assert rows(story_line(code, "sends on quotes", "then is interrupted"), 80) == [
        f"  g1 test  a.c:1  {code[:59]}...",
        "        <- sends on quotes, then is interrupted",
    ]
    assert all(len(row) <= 20 for row in rows(story_line(code, "blocks"), 20))
    assert "\x1b" not in "".join(rows(story_line(f"\x1b[2J{code}", "blocks"), 80))


def test_a_command_to_copy_stays_on_one_row():
    command = "chanlab replay races/3:one_at_a_time:af4r2i2waaaaacd5"
    assert rows(Line(f"See it again, or draw it with --html FILE: {command}"), 80)[1:] == [command]


def test_long_lines_break_between_words():
    told = story_line("return count;", "then is interrupted")
    assert rows(told, 40) == ["  g1 test  a.c:1  return count;", "        <- then is interrupted"]
    assert rows(Line("replay races/3:two:aeuxmg7"), 30) == ["replay races/3:two:aeuxmg7"]
    assert rows(Line("see it: replay races/3:two:aeuxmg7"), 30)[1].strip() == "races/3:two:aeuxmg7"


def test_in_a_pipe_each_verdict_is_printed(tmp_path, harness):
    course = make_longer_course(tmp_path)
    with subprocess.Popen(WATCH, cwd=course, stdout=subprocess.PIPE, text=True) as watch:
        try:
            assert watch.stdout.readline().split()[:2] == ["wrong", "01-twice/1"]
            write(course, {FILE: REFERENCE})
            assert any(line.startswith("pass  ") for line in watch.stdout)
        finally:
            watch.send_signal(signal.SIGINT)
    assert watch.returncode == 130
