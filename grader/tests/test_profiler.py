"""gopprof.h: real programs' profiles, as `chanlab profile` and `go tool pprof` read them."""

import ctypes
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache
from http.client import HTTPConnection
from pathlib import Path

import pytest
import stated
from kit import explore_text
from waiting import HUNG, eventually

from chanlab.build import live, toolchain
from chanlab.profile import top
from chanlab.profile.fetch import fetch
from chanlab.profile.read import read
from chanlab.search import runner
from chanlab.system.errors import ChanlabError
from chanlab.system.kit import INCLUDE

PLANTED = stated.TESTS / "profile" / "planted.c"
CASES = stated.TESTS / "profile" / "cases.c"
CULPRITS = {"profile": ("hot_spot", "HOT"), "goroutine": ("leak", "LEAK"), "heap": ("grow", "GROW")}
EVERY_BLOCK = {"GODEBUG": "memprofilerate=1"}
both_builds = pytest.mark.parametrize("race", [False, True], ids=["plain", "race"])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    runner.fix_addresses()

    @cache
    def build(file: Path, race: bool = False) -> Path:
        program = tmp_path_factory.mktemp("profiled") / file.stem
        assert not live.build([file], program, ["-rdynamic"], race)
        return program

    return build


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=HUNG, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serving(*command, **options):
    """Gives the port that the program prints."""
    with running(*command, stderr=subprocess.PIPE, **options) as process:
        yield int(process.stdout.readline())
        process.kill()
        assert process.stderr.read() == ""  # so no race was reported


def get(port, path, method="GET"):
    connection = HTTPConnection("127.0.0.1", port, timeout=HUNG)
    try:
        connection.request(method, path)
        response = connection.getresponse()
        return response.status, response.read().decode(errors="replace")
    finally:
        connection.close()


def load(source, kind=None, seconds=None):
    return read(fetch(str(source), seconds), str(source), kind)


def flat(profile):
    return {row.frame.function: row.flat for row in top.rows(profile) if row.flat}


def culprit(kind):
    """Its function and its place."""
    function, mark = CULPRITS[kind]
    lines = PLANTED.read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))
    return function, f"{PLANTED.name}:{number}"


@pytest.fixture(scope="module", params=[False, True], ids=["plain", "race"])
def planted(request, built, tmp_path_factory):
    """The folder of its files, and its port."""
    folder = tmp_path_factory.mktemp("planted")
    with serving(built(PLANTED, request.param), cwd=folder) as port:
        yield folder, port


def source_of(planted, kind, where):
    folder, port = planted
    query = "?seconds=1" if kind == "profile" else ""
    url = f"http://127.0.0.1:{port}/debug/pprof/{kind}{query}"
    return url if where == "url" else str(folder / f"{kind}.prof")


@pytest.fixture
def go_pprof(tmp_path):
    """The tool itself, and not `go`, so that killing it leaves no child."""
    tool = output_of("go", "tool", "-n", "pprof").strip()
    return ["env", f"PPROF_TMPDIR={tmp_path}", tool]


def first_row(show, heading):
    """On a busy machine the program may get too few samples in a second, so it is asked again."""

    def attempt():
        text = show()
        sampled = re.search(r"(?:CPU time:|Total samples =) (?:0|(\d+)ms)", text)
        return text if not sampled or int(sampled[1] or 0) >= 100 else None

    return eventually(attempt).partition(heading)[2].splitlines()[1].split()


@pytest.mark.parametrize("where", ["file", "url"])
@pytest.mark.parametrize("kind", CULPRITS)
class TestTheCulpritIsFirst:
    def test_in_chanlab_profile(self, planted, kind, where):
        command = [sys.executable, "-m", "chanlab", "profile", source_of(planted, kind, where)]
        row = first_row(lambda: output_of(*command), "file:line")
        assert (row[4], Path(row[5]).name) == culprit(kind)

    def test_in_go_tool_pprof(self, planted, kind, where, go_pprof):
        command = [*go_pprof, "-top", "-lines", source_of(planted, kind, where)]
        row = first_row(lambda: output_of(*command), "cum%")
        assert (row[5], Path(row[6]).name) == culprit(kind)


@pytest.mark.parametrize(
    ("kind", "where"), [*((kind, "file") for kind in CULPRITS), ("heap", "url")]
)
def test_go_tool_pprof_serves_its_pages(planted, kind, where, go_pprof):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def page():
        assert tool.poll() is None
        try:
            return get(port, "/ui/top")
        except ConnectionError:
            return None

    source = source_of(planted, kind, where)
    with running(*go_pprof, f"-http=127.0.0.1:{port}", "-no_browser", source) as tool:
        status, text = eventually(page)
    assert (status, re.findall(r'"Name":"(\w+)"', text)[0]) == (200, CULPRITS[kind][0])


def test_stacks_hold_the_programs_frames_and_no_others(planted):
    folder, _ = planted
    assert stacks_in(folder / "goroutine.prof") == {("leak",), ("idle",), ("main",)}
    allocating = stacks_in(folder / "heap.prof", "alloc_space")
    assert allocating >= {("grow", "main"), ("churn", "main")}
    assert ("hot_spot", "handle_request", "main") in stacks_in(folder / "profile.prof")


def test_text_forms(planted):
    _, port = planted
    _, grouped = get(port, "/debug/pprof/goroutine?debug=1")
    place = rf"#\t0x\w+\tleak\t\S*{culprit('goroutine')[1]}\n"
    assert re.match(rf"goroutine profile: total 44\n40 @ 0x\w+\n{place}\n3 @", grouped)
    _, dump = get(port, "/debug/pprof/goroutine?debug=2")
    assert re.search(r"\[chan receive\]:\nleak\(...\)\n.*\ncreated by main in goroutine 1", dump)
    for path, first in (("heap", "grow"), ("allocs", "churn")):
        _, text = get(port, f"/debug/pprof/{path}?debug=1")
        assert text.startswith("heap profile: ")
        assert re.findall(r"#\t0x\w+\t(\w+)", text)[0] == first


def test_index_and_bad_requests(planted):
    _, port = planted
    links = re.findall(r"href='(.*?)'", get(port, "/debug/pprof/")[1])
    assert len(links) == 5
    assert {get(port, link.replace("=5", "=1"))[0] for link in links} == {200}
    for query in ("seconds=0", "seconds=-1", "seconds=1x", "seconds=", "seconds=3601", "debug=3"):
        status, text = get(port, f"/debug/pprof/profile?{query}")
        assert (status, text.split()[0]) == (400, query.partition("=")[0])
    assert get(port, "/debug/pprof/heap", "POST")[0] == 405
    with pytest.raises(ChanlabError, match=r"answered 404: Unknown profile.*heap and allocs\.$"):
        load(f":{port}/debug/pprof/cpu")


def test_it_listens_on_loopback_only(planted):
    _, port = planted
    listeners = re.findall(rf"(\w+):{port:04X} 0+:0000 0A", Path("/proc/net/tcp").read_text())
    assert listeners == ["0100007F"]


def test_one_cpu_profile_at_a_time_and_a_client_may_leave(built):
    def status():
        return get(port, "/debug/pprof/profile?seconds=1")[0]

    def refused_beside_a_long_one():
        with socket.create_connection(("127.0.0.1", port)) as other:
            other.sendall(b"GET /debug/pprof/profile?seconds=3600 HTTP/1.0\r\n\r\n")
            time.sleep(0.1)
            return status() == 500

    with serving(built(CASES), "all_blocked") as port:
        eventually(refused_beside_a_long_one)
        eventually(lambda: status() == 200)


@pytest.mark.parametrize(("case", "count"), [("all_blocked", 1), ("all_spinning", 4)])
def test_it_answers_whatever_the_goroutines_do(built, case, count):
    with serving(built(CASES), case, env=os.environ | {"GOMAXPROCS": "1"}) as port:
        eventually(lambda: load(f":{port}/debug/pprof/goroutine").total == count)
        assert f"{case}(...)" in get(port, "/debug/pprof/goroutine?debug=2")[1]


def test_seconds_give_the_heaps_change(built):
    with serving(built(CASES), "growing", env=os.environ | EVERY_BLOCK) as port:
        url = f":{port}/debug/pprof/heap"
        assert "by_calloc" in flat(load(url))
        eventually(lambda: set(flat(load(url, seconds=1))) == {"by_strdup"})


@pytest.fixture
def run_case(built, tmp_path):
    def run(name, race=False, **environment):
        return output_of(built(CASES, race), name, cwd=tmp_path, env=os.environ | environment)

    return run


@both_builds
def test_every_allocator_is_counted(run_case, tmp_path, race):
    run_case("each_allocator", race, **EVERY_BLOCK)
    kinds = ("inuse_objects", "alloc_objects", "inuse_space", "alloc_space")
    columns = [flat(load(tmp_path / "out.prof", kind)) for kind in kinds]
    found = {name: [column.get(name, 0) for column in columns] for name in columns[1]}
    channel = found["by_channel_kept"][2]
    expected = {
        "by_malloc": [9, 10, 900, 1000],
        "by_calloc": [1, 1, 77, 77],
        "by_realloc": [1, 3, 6000, 11010],
        "by_strdup": [1, 1, 5, 5],
        "by_alignment": [2, 2, 138, 138],
        "by_channel_released": [0, 50, 0, 50 * channel],
        "by_channel_kept": [1, 1, channel, channel],
    }
    if race:  # the detector does not tell of these
        del expected["by_alignment"]
        found.pop("by_alignment", None)
    assert found == expected


def test_samples_are_scaled_to_the_truth(run_case, tmp_path):
    run_case("two_sizes", GODEBUG="other=1,memprofilerate=32768")
    # Each bound is over six standard deviations wide. Unscaled, the large blocks are 14% short.
    blocks = flat(load(tmp_path / "out.prof", "alloc_objects"))
    assert blocks["small_blocks"] == pytest.approx(1_000_000, rel=0.11)
    assert blocks["large_blocks"] == pytest.approx(2000, rel=0.06)
    assert not {"small_blocks", "large_blocks"} & set(flat(load(tmp_path / "out.prof")))


def test_cpu_time_is_counted_and_blocking_calls_are_left_alone(run_case, tmp_path):
    used = int(run_case("computing_beside_blocking_calls", GOMAXPROCS="2"))
    profile = load(tmp_path / "out.prof")
    assert used / 2 < flat(profile)["compute"] <= profile.total <= used


@both_builds
@pytest.mark.parametrize("procs", ["1", "4"])
def test_sampling_is_safe_while_goroutines_switch(run_case, tmp_path, procs, race):
    run_case("switching", race, GOMAXPROCS=procs, GODEBUG="memprofilerate=4096")
    named = {row.frame.function for row in top.rows(load(tmp_path / "out.prof"))}
    assert named & {"echo", "caller", "(race detector)"}
    own = {"echo", "caller", "cpu_used", "switching", "main"}
    assert named <= own | {"(runtime)", "(race detector)", "(no source)"}


def stacks_in(path, kind=None):
    return {tuple(frame.function for frame in stack) for stack in load(path, kind).stacks}


def test_samples_and_dumps_need_no_lock_of_the_loaders(run_case, tmp_path):
    with pytest.raises(AssertionError, match="SIGQUIT: quit") as ended:
        run_case("loader_locked", **EVERY_BLOCK)
    assert re.search(r"\]:\s+read_for_ever\(", str(ended.value))
    assert re.search(r"goroutine 1 .*\sloader_locked\(", str(ended.value), re.S)
    assert ("by_strdup", "loader_locked", "main") in stacks_in(tmp_path / "heap.prof")
    sorting = {stack for stack in stacks_in(tmp_path / "out.prof") if "compare" in stack}
    assert sorting == {("compare", "sort", "loader_locked", "main")}


@pytest.mark.skipif(not hasattr(ctypes.CDLL(None), "_dl_find_object"), reason="glibc before 2.35")
def test_time_in_a_library_loaded_later_counts_for_its_caller(run_case, tmp_path):
    source = tmp_path / "later.c"
    source.write_text("void work(void) { for (volatile int i = 0; i < 1000000; i++) {} }")
    flags = ["-O1", "-fomit-frame-pointer", "-shared", "-fPIC"]
    toolchain.tool_output([toolchain.clang(), *flags, source, "-o", tmp_path / "later.so"])
    run_case("in_a_library_loaded_later")
    stacks = stacks_in(tmp_path / "out.prof")
    assert ("in_a_library_loaded_later", "main") in stacks
    assert ("main",) not in stacks


def test_exit_writes_the_profile_and_a_deep_stack_says_that_it_is_cut(run_case, tmp_path):
    run_case("deep_and_never_stopped")
    stacks = load(tmp_path / "out.prof").stacks
    names = [frame.function for frame in max(stacks, key=stacks.get)]
    assert names == ["compute", *["descend"] * 62, "(outer calls)"]


def test_sampling_hides_no_deadlock(run_case):
    with pytest.raises(AssertionError, match="all goroutines are asleep"):
        run_case("deadlock_while_sampling")


@both_builds
def test_calls_that_fail_say_why_and_empty_no_file(run_case, tmp_path, race):
    run_case("refusals", race)
    assert flat(load(tmp_path / "out.prof")) == {"refusals": 1}


def test_a_bad_rate_is_refused(run_case):
    with pytest.raises(AssertionError, match="memprofilerate in GODEBUG must be a number"):
        run_case("refusals", GODEBUG="memprofilerate=lots")


def test_other_programs_get_none_of_it(tmp_path):
    source = tmp_path / "p.c"
    source.write_text("#include <stdlib.h>\nvoid *p;\nint main(void) { p = malloc(1); }\n")
    live.build([source], tmp_path / "p")
    assert " U malloc" in toolchain.tool_output([*toolchain.nm(), tmp_path / "p"])
    assert not re.search("microhttpd|libz", output_of("readelf", "-d", tmp_path / "p"))


def test_the_simulator_refuses_each_call_by_name(tmp_path):
    with pytest.raises(ChanlabError) as refusal:
        explore_text(tmp_path, PLANTED.read_text())
    declared = re.findall(r"CHANLAB_NAME\((\w+)", (INCLUDE / "gopprof.h").read_text())
    refused = re.findall(r"(\w+): profiles work only on the live scheduler", str(refusal.value))
    assert refused == sorted(declared)
