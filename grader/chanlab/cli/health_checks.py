"""Trying each thing that chanlab needs of this machine."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from chanlab.build import confine, toolchain
from chanlab.build.toolchain import Sanitizer
from chanlab.model.errors import ChanlabError
from chanlab.search import explore, runner
from chanlab.search.search import Budget
from chanlab.system import cache

_SAMPLE = """\
#include <stdlib.h>
#include "go.h"
static void bump(int *n) { ++*n; }
int main(void) {
    int *n = calloc(1, sizeof *n);
    go(bump, n);
    %s;
    time_sleep(SECOND);
}
"""


@dataclass(frozen=True)
class Finding:
    subject: str
    is_fine: bool
    words: str  # what was seen, or the problem and its cure


def _compiler() -> str:
    version = toolchain.tool_output([toolchain.clang(), "-dumpversion"]).strip()
    for name in ("make", "ld", "nm"):
        toolchain.tool(name)
    headers = ["-include", "stdio.h", "-include", "elfutils/libdwfl.h"]
    toolchain.tool_output([toolchain.clang(), *headers, "-fsyntax-only", "-xc", "/dev/null"])
    return f"clang {version}, at {toolchain.clang()}"


def _cache() -> str:
    with tempfile.TemporaryFile(dir=cache.folder("runners")):
        return str(cache.folder(""))


def _catches(sanitizer: Sanitizer, mistake: str, verdict: str, what: str) -> str:
    with tempfile.TemporaryDirectory(prefix="chanlab-") as scratch:
        file = Path(scratch, "sample.c")
        file.write_text(_SAMPLE % mistake)
        with explore.main_subject(explore.Recipe([str(file)], scratch, [], [], [])) as subject:
            (result,) = subject.run(sanitizer, subject.options_for(sanitizer, Budget()), [])
    if result.verdict != verdict:
        raise toolchain.broken(f"It gave `{result.verdict}` for {what}.")
    return f"it catches {what}"


def _randomisation() -> str:
    if runner.fix_addresses():
        return "it is switched off for the sanitizers"
    return (
        "this container will not switch it off, so a sanitizer is restarted until its layout "
        "fits. If one fails below, run `sudo sysctl vm.mmap_rnd_bits=28` on the host"
    )


def _confinement() -> str:
    if problem := confine.problem():
        raise ChanlabError(f"{problem}\n`check` works without it, but `grade` refuses to.")
    return confine.describe()


def _tried(subject: str, attempt: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, True, attempt())
    except (ChanlabError, OSError) as error:
        return Finding(subject, False, str(error))


def examine() -> Iterator[Finding]:
    basics = [_tried("compiler", _compiler), _tried("cache", _cache)]
    yield from basics
    yield _tried("address randomisation", _randomisation)
    if not all(finding.is_fine for finding in basics):
        return  # the rest would fail for the same reason
    yield _tried("ThreadSanitizer", lambda: _catches("tsan", "bump(n)", "race", "a race"))
    yield _tried("AddressSanitizer", lambda: _catches("asan", "n[1] = 1", "memory", "an overflow"))
    yield _tried(
        "UBSan", lambda: _catches("asan", "int s = 40; s = 1 << s", "memory", "a bad shift")
    )
    yield _tried("confinement", _confinement)
