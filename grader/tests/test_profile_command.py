"""`chanlab profile`, on profiles whose every figure is known, on Go's, and on bad input."""

import gzip
import os
import re
import socket
import subprocess
import threading
from html.parser import HTMLParser
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner

from chanlab.cli.commands.profile import profile
from chanlab.profile import read
from chanlab.profile.schema import ProfileMessage
from chanlab.system.errors import ChanlabError

MS = 10**6
# Outermost call first, each as function:line.
SERVER = {
    "main:1 serve:10 parse:20": 500 * MS,
    "main:1 serve:10 parse:21": 100 * MS,
    "main:1 serve:11": 100 * MS,
    "main:2 walk:30 walk:30 walk:31": 300 * MS,
}

GO_PROGRAM = """package main

import ("os"; "runtime"; "runtime/pprof")

var kept [][]byte

func grow() { kept = append(kept, make([]byte, 8<<20)) }

func main() {
	runtime.MemProfileRate = 1
	grow()
	runtime.GC()
	pprof.WriteHeapProfile(os.Stdout)
}
"""


def message_of(stacks, kind=b"cpu", unit=b"nanoseconds"):
    message = ProfileMessage(string_table=[b"", kind, unit, b"s.c"])
    message.sample_type.add(type=1, unit=2)
    for stack, value in stacks.items():
        sample = message.sample.add(value=[value])
        for frame in reversed(stack.split(" ")):
            name, _, line = frame.rpartition(":")
            number = len(message.string_table)
            message.string_table.append(os.fsencode(name))
            message.function.add(id=number, name=number, filename=3)
            message.location.add(id=number).line.add(function_id=number, line=int(line))
            sample.location_id.append(number)
    return message


def packed(message):
    return gzip.compress(message.SerializeToString())


def shown(*arguments):
    result = CliRunner().invoke(profile, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout.splitlines()


def shown_for(message, *options):
    Path("p.prof").write_bytes(packed(message))
    return shown("p.prof", *options)


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.boxes = [], []
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag == "button":
            style, title = (dict(attributes)[name] for name in ("style", "title"))
            self.boxes.append((title, *map(float, re.findall(r":([\d.]+)", style)[:3])))


def test_table():
    assert shown_for(message_of(SERVER))[:6] == [
        "CPU time: 1s",
        " flat  flat%    cum    cum%  function  file:line",
        "600ms  60.0%  600ms   60.0%  parse     s.c:20",
        "300ms  30.0%  300ms   30.0%  walk      s.c:31",
        "100ms  10.0%  700ms   70.0%  serve     s.c:11",
        "    0   0.0%     1s  100.0%  main      s.c:1",
    ]


def test_cum_lines_and_top():
    rows = shown_for(message_of(SERVER), "--cum", "--top=2")[2:5]
    assert [row.split()[4:] for row in rows[:2]] == [["main", "s.c:1"], ["serve", "s.c:10"]]
    assert rows[2] == "and 2 more rows: see --top"
    rows = shown_for(message_of(SERVER), "--lines")[2:4]
    assert [row.split()[::5] for row in rows] == [["500ms", "s.c:20"], ["300ms", "s.c:31"]]


def test_changes_can_be_falls():
    lines = shown_for(message_of({"a:1": 1024, "b:2": -3072}, b"inuse_space", b"bytes"))
    assert lines[0] == "Memory in use: up 1kB and down 3kB"
    assert lines[2].split() == ["-3kB", "-75.0%", "-3kB", "-75.0%", "b", "s.c:2"]


def test_no_samples():
    assert "no samples" in shown_for(message_of({}), "--html=f.html")[1]
    assert Page("f.html").boxes == []
    assert "memprofilerate=1" in shown_for(message_of({}, b"inuse_space", b"bytes"))[2]


def test_a_cured_leak_is_no_change():
    message = message_of({}, b"goroutine", b"count")
    message.duration_nanos = 3 * 10**9
    assert shown_for(message)[1] == "No change was seen."


def test_flame_graph():
    shown_for(message_of(SERVER), "--html=f.html")
    assert Page("f.html").boxes == [
        ("all  1s (100.0%)", 0, 1, 0),
        ("main  1s (100.0%)  s.c:1", 0, 1, 1),
        ("serve  700ms (70.0%)  s.c:10", 0, 0.7, 2),
        ("walk  300ms (30.0%)  s.c:30", 0.7, 0.3, 2),
        ("parse  600ms (60.0%)  s.c:20", 0, 0.6, 3),
        ("walk  300ms (30.0%)  s.c:30", 0.7, 0.3, 3),
        ("walk  300ms (30.0%)  s.c:31", 0.7, 0.3, 4),
    ]
    assert not re.search(r"src=|href=|url\(|https?:", Path("f.html").read_text())


def test_names_stay_text():
    name = '"><b>$rows</b>\x1b[2J\n\udcff'
    lines = shown_for(message_of({f"{name}:1": 1}, kind=b"</title><i>\x07"), "--html=f.html")
    harmless = '"><b>$rows</b>\\x1b[2J\\n\ufffd'
    assert lines[0] == "</title><i>\\x07: 1ns"
    assert harmless in lines[2]
    shown_for(message_of({"plain:1": 1}), "--html=plain.html")
    assert Page("f.html").tags == Page("plain.html").tags
    assert Page("f.html").boxes[1][0].startswith(harmless)


def test_page_replaces_only_a_flame_graph():
    for _ in range(2):
        shown_for(message_of(SERVER), "--html=f.html")
    with pytest.raises(ChanlabError, match="is not a flame graph, so it was not overwritten"):
        shown("p.prof", "--html=p.prof")
    with pytest.raises(ChanlabError, match="There is no folder absent"):
        shown("p.prof", "--html=absent/f.html")
    assert shown("p.prof")[0] == "CPU time: 1s"


def test_a_profile_of_gos():
    Path("main.go").write_text(GO_PROGRAM)
    with open("go.prof", "wb") as file:
        subprocess.run(["go", "run", "main.go"], stdout=file, check=True, timeout=300)
    first = shown("go.prof")[2].split()
    assert (first[0], *first[4:]) == ("8MB", "main.grow", "main.go:7")
    assert shown("go.prof", "--type=alloc_objects")[0].startswith("Blocks allocated")


def dangling():
    message = message_of(SERVER)
    del message.location[0]
    return packed(message)


@pytest.mark.parametrize(
    ("content", "options", "complaint"),
    [
        (b"", [], "is empty"),
        (b"goroutine profile: total 1\n", [], "is not a pprof profile"),
        (gzip.compress(b"int main(void) {}"), [], "is not a pprof profile"),
        (gzip.compress(b""), [], "is not a pprof profile"),
        (dangling(), [], "or is damaged"),
        (packed(message_of(SERVER))[:-20], [], "is cut short"),
        (gzip.compress(bytes(2 << 20)), [], "too large: the limit is 1 MB"),
        (packed(message_of(SERVER)), ["--type=heap"], "has no heap. --type can be: cpu"),
        (packed(message_of(SERVER)), ["--seconds=1"], "not for a file"),
    ],
    ids=range(9),
)
def test_bad_file(content, options, complaint, monkeypatch):
    monkeypatch.setattr(read, "LARGEST", 1 << 20)
    Path("p.prof").write_bytes(content)
    with pytest.raises(ChanlabError, match=complaint):
        shown("p.prof", *options)


@pytest.fixture
def server():
    """Its address, and the paths that it has been asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            if self.path == "/silent":
                return
            self.send_response(500 if self.path == "/angry" else 200)
            self.end_headers()
            bodies = {"/angry": b"no\x1b[2J\n", "/page": b"<html>"}
            self.wfile.write(bodies.get(self.path) or packed(message_of(SERVER)))

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        yield f"127.0.0.1:{http.server_port}", asked
        http.shutdown()


def test_addresses(server, monkeypatch):
    address, asked = server
    monkeypatch.setenv("http_proxy", f"http://{address}")  # a proxy would be asked for a whole URL
    monkeypatch.delenv("no_proxy", raising=False)
    shown(f"http://{address}/debug/pprof/heap?debug=1&gc=1")
    shown(f"{address}/debug/pprof/profile?seconds=9", "--seconds=2")
    assert asked == ["/debug/pprof/heap?gc=1", "/debug/pprof/profile?seconds=2"]


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("absent.prof", "There is no file absent.prof"),
        (".", "There is no file"),
        ("ftp://{}/x", "not an http"),
        ("{}", "Say which profile"),
        ("{}/debug/pprof/", "/debug/pprof/goroutine\n"),
        ("{}/angry", r"answered 500: no\\x1b\[2J$"),
        ("{}/page", "is not a pprof profile"),
        ("{}/silent", "No profile came from"),
        ("http://127.0.0.1:port/x", "No profile came from"),
        ("http://[/x", "No profile came from"),
    ],
)
def test_bad_source(server, source, complaint):
    with pytest.raises(ChanlabError, match=complaint):
        shown(source.format(server[0]))


def test_nobody_listens():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(ChanlabError, match=r"Connection refused\.\nIs the program running"):
            shown(f":{reserved.getsockname()[1]}/debug/pprof/heap")
