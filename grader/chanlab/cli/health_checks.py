"""Trying each thing that chanlab needs of this machine."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from chanlab.build import confine, toolchain, toolchain_checksums
from chanlab.build.compiler import Rejected
from chanlab.build.toolchain import Sanitizer
from chanlab.report.text import count
from chanlab.search import explore, runner, token_origins
from chanlab.search.search import Budget
from chanlab.system import cache, resources
from chanlab.system.errors import ChanlabError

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
    toolchain.clang()  # This installs the toolchain if need be.
    toolchain_checksums.check()
    version = toolchain.tool_output([toolchain.clang(), "-dumpversion"]).strip()
    for name in ("make", "ld", "nm"):
        toolchain.tool(name)
    headers = ["-include", "stdio.h", "-include", "elfutils/libdwfl.h"]
    toolchain.tool_output([toolchain.clang(), *headers, "-fsyntax-only", "-xc", "/dev/null"])
    return f"clang {version}, at {toolchain.clang()}"


def _cache() -> str:
    try:
        removed = [*cache.remove_damaged(), *token_origins.remove_damaged()]
        with tempfile.TemporaryFile(dir=cache.folder("runners"), buffering=0) as file:
            file.write(b"x")
    except OSError as error:
        raise cache.unwritable(error) from error
    if not removed:
        return str(cache.root())
    kinds = ", ".join(sorted({path.relative_to(cache.root()).parts[0] for path in removed}))
    return (
        f"{cache.root()} was damaged, and is mended. {count(len(removed), 'item')} in {kinds} "
        "had to be removed, and will be made again"
    )


def _limits() -> str:
    resources.check_limits()
    low = resources.shortages(cache.root())
    return " ".join(["if a build fails, look at these first.", *low]) if low else "none is low"


def _catches(sanitizer: Sanitizer, mistake: str, verdict: str, what: str) -> str:
    with resources.scratch_folder() as scratch:
        file = scratch / "sample.c"
        file.write_text(_SAMPLE % mistake)
        recipe = explore.Recipe([str(file)], str(scratch), [], [], [])
        with explore.main_subject(recipe) as subject:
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
    except Rejected as rejected:
        problem = toolchain.broken(f"A right program does not build: {rejected.failure.message}")
        return Finding(subject, False, str(problem))


def examine() -> Iterator[Finding]:
    of_cache = _tried("cache", _cache)  # This is first, or the others would mend it in silence.
    basics = [_tried("compiler", _compiler), of_cache, _tried("limits", _limits)]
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
