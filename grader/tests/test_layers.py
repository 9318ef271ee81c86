"""The harness's folders depend on each other one way."""

import re
from graphlib import TopologicalSorter

import pytest
from kit import ROOT

HARNESS = ROOT / "harness"
SOURCES = {
    name: path.read_text()
    for path in HARNESS.rglob("*.[chS]")
    if not (name := path.relative_to(HARNESS).as_posix()).startswith(("tests/", "build/"))
}
# A folder may include headers from those that it stands on, and from all that they stand on.
STANDS_ON = {
    "include": [],
    "arch": [],
    "confine": [],
    "sanitizer": ["arch"],
    "debug": ["arch"],
    "core": ["include", "sanitizer"],
    "sim": ["core", "debug"],
    "sim/search": ["sim"],
    "posix": ["sim"],
    "testing": ["sim"],
    "runner": ["sim/search", "posix", "confine"],
    "live": ["core", "debug"],
    "profile": ["live"],
}
PLATFORM_TEST = re.compile(
    r"^\s*#\s*(?:el)?if.*(?:CHANLAB_[AT]SAN|__SANITIZE_|__has_feature|__x86_64__|__aarch64__)",
    re.MULTILINE,
)


def layer_of(name):
    return max((folder for folder in STANDS_ON if name.startswith(f"{folder}/")), key=len)


def within_reach(layer):
    return {layer}.union(*map(within_reach, STANDS_ON[layer]))


def includes_out_of_reach(name, text):
    included = re.findall(r'^\s*#\s*include [<"](.+)[>"]', text, re.MULTILINE)
    here = name.rpartition("/")[0]
    found = {
        path.relative_to(HARNESS).as_posix()
        for header in included
        for folder in ("", "include", here)
        if (path := (HARNESS / folder / header).resolve()).is_file()
    }
    return sorted(one for one in found if layer_of(one) not in within_reach(layer_of(name)))


def test_the_table_has_every_folder_and_no_cycle():
    assert set(TopologicalSorter(STANDS_ON).static_order()) == set(map(layer_of, SOURCES))


def test_includes_lead_only_downwards():
    found = {name: includes_out_of_reach(name, text) for name, text in SOURCES.items()}
    assert {name: wrong for name, wrong in found.items() if wrong} == {}


@pytest.mark.parametrize(
    ("name", "header", "wrong"),
    [
        ("core/chan.c", '"sim/sim.h"', "sim/sim.h"),
        ("core/chan.c", "<live/live.h>", "live/live.h"),
        ("core/chan.c", '"../live/port.h"', "live/port.h"),
        ("sim/run.c", '"search/search.h"', "sim/search/search.h"),
        ("profile/heap.c", '"sim/heap.h"', "sim/heap.h"),
    ],
)
def test_an_include_that_leads_elsewhere_is_noticed(name, header, wrong):
    assert includes_out_of_reach(name, f"#include {header}\n") == [wrong]


def test_only_arch_and_sanitizer_ask_what_they_are_built_for():
    asking = {layer_of(name) for name, text in SOURCES.items() if PLATFORM_TEST.search(text)}
    assert asking == {"arch", "sanitizer"}
