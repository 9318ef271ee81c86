"""Starting the harness's runner, and reading what it reports (harness/runner/report.c)."""

import ctypes
import json
import os
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from chanlab.build import confine, toolchain
from chanlab.build.program import Program
from chanlab.build.toolchain import Sanitizer
from chanlab.model.codes import Code, EventKind, MentionCode, ObjectKind, State
from chanlab.model.result import (
    Event,
    Failure,
    Goroutine,
    Hold,
    Mention,
    Object,
    Origin,
    Place,
    Stack,
    TestResult,
)
from chanlab.system import processes, resources
from chanlab.system.errors import ChanlabError, Quit

_ADDR_NO_RANDOMIZE = 0x0040000
_QUERY_PERSONALITY = 0xFFFFFFFF

# Where addresses are randomised widely, a sanitizer starts only if they happen to suit it. The
# odds are about one in ten at worst, and a try takes a few milliseconds.
_STARTS = 300
_BAD_LAYOUT = ("unexpected memory mapping", "incompatible memory layout", "ASLR", "personality")

# A program cannot send these to itself, and no limit of chanlab's does.
_MACHINE_SIGNALS = tuple(map(signal.strsignal, (signal.SIGXFSZ, signal.SIGHUP)))


def fix_addresses() -> bool:
    """Asks for no address randomisation in this thread's children. Containers may refuse."""
    libc = ctypes.CDLL(None)
    return bool(libc.personality(libc.personality(_QUERY_PERSONALITY) | _ADDR_NO_RANDOMIZE) >= 0)


def _cannot_start(sanitizer: Sanitizer, said: str) -> ChanlabError:
    name = {"tsan": "ThreadSanitizer", "asan": "AddressSanitizer"}.get(sanitizer, "The runner")
    detail = "".join(f"  {line}\n" for line in said.strip().splitlines()[:4])
    return ChanlabError(
        f"{name} cannot start on this machine, so nothing was graded.\n{detail}"
        "It reserves terabytes of address space and needs a known layout. Try, in this order:\n"
        "  ulimit -v unlimited                    (lifts a limit on address space)\n"
        "  sudo sysctl vm.mmap_rnd_bits=28        (in Docker, on the host)"
    )


def command(
    program: Program, sanitizer: Sanitizer, options: Sequence[str], names: Sequence[str]
) -> list[str | Path]:
    options = [*(program.confinement or ()), *["--threads"] * program.has_threads, *options]
    return [toolchain.runner(sanitizer).path, *options, program.libraries[sanitizer], *names]


def run(
    program: Program,
    sanitizer: Sanitizer,
    options: Sequence[str],
    names: Sequence[str],
    cwd: Path | None = None,
    descriptors: Sequence[int] = (),
) -> list[TestResult]:
    """`names` are tests, or with the option --main the program's argv."""
    fix_addresses()
    env = None if program.confinement is None else confine.environment()
    for _ in range(_STARTS):
        done = processes.run(command(program, sanitizer, options, names), cwd, env, descriptors)
        started = done.stdout.startswith("ready\n")
        if started or not (done.returncode < 0 or any(s in done.stderr for s in _BAD_LAYOUT)):
            break
    if not started:
        resources.check_tool(toolchain.RUNNER_NAME, done.returncode, done.stderr)
        raise _cannot_start(sanitizer, done.stderr)
    if done.returncode != 0:
        said = "\n".join(done.stderr.strip().splitlines()[-8:])
        problem = f"The harness stopped (status {done.returncode}) with no verdict.\n{said}"
        raise ChanlabError("\n".join([problem.strip(), *resources.shortages()]))
    results = [
        _test(json.loads(line), program, sanitizer) for line in done.stdout.split("\n")[1:-1]
    ]
    stopped_early = "--stop" in options and results and not results[-1].passed
    if len(results) != (1 if "--main" in options else len(names)) and not stopped_early:
        raise resources.fault("The harness's report was cut short.")
    return results


def _real_paths(text: str, program: Program) -> str:
    for copy, real in program.copies.items():
        text = text.replace(copy + os.sep, real + os.sep)
    return text


def _test(data: dict[str, Any], program: Program, sanitizer: Sanitizer) -> TestResult:
    failure = _failure(data["failure"], program) if "failure" in data else None
    if failure and failure.code is Code.QUIT:
        dump = Quit(f"{failure.message}, in {data['name']}\n\n{failure.dump}")
        processes.stop_all(dump)  # the other sanitizer's run may be waiting to start
        raise dump
    if failure and failure.code is Code.KILLED_BY_SIGNAL and failure.message in _MACHINE_SIGNALS:
        raise resources.fault(f"The program was killed: {failure.message}.")
    return TestResult(
        name=data["name"],
        verdict=data["verdict"],
        about=data["about"],
        schedules=data["schedules"],
        exhausted=bool(data["exhausted"]),
        cut_short=bool(data["cut_short"]),
        abandoned=data["abandoned"],
        steps=data["steps"],
        strategy=data["strategy"],
        sanitizer=sanitizer,
        failure=failure,
        output=_real_paths(data["output"], program),
        output_size=data["output_size"],
        warnings=program.warnings,
    )


def _failure(data: dict[str, Any], program: Program) -> Failure:
    places = [
        program.sources.place(
            _real_paths(p["file"], program), p["line"], p["column"], p["function"]
        )
        for p in data["places"]
    ]

    def place(index: int) -> Place | None:
        return places[index] if index >= 0 else None

    def stack(holder: dict[str, Any]) -> Stack:
        return tuple(places[index] for index in holder["stack"] if index >= 0)

    objects = [
        Object(ObjectKind(o["kind"]), o["name"], place(o["made_at"]), o["capacity"])
        for o in data["objects"]
    ]
    code = Code(data["code"])
    return Failure(
        kind=code.kind,
        code=code,
        arguments={one["name"]: one["value"] for one in data["arguments"] if one["name"]},
        has_threads=program.has_threads,
        message=data["message"],
        doing=data["doing"],
        variable=data["variable"],
        goroutine=data["goroutine"],
        stack=stack(data["at"]),
        time=data["time"],
        mentions=tuple(
            Mention(MentionCode(m["code"]), m["goroutine"], stack(m)) for m in data["mentions"]
        ),
        goroutines=tuple(
            Goroutine(
                g["number"], State(g["state"]), stack(g), tuple(objects[i] for i in g["waits_for"])
            )
            for g in data["goroutines"]
        ),
        origins={
            g["number"]: Origin(g["function"], g["parent"], place(g["created_at"]))
            for g in data["origins"]
        },
        holds=tuple(
            Hold(objects[h["object"]], h["goroutine"], bool(h["shared"]), stack(h))
            for h in data["holds"]
        ),
        events=tuple(
            Event(
                kind=EventKind(e["kind"]),
                reason=State(e["reason"]) if e["reason"] else None,
                has_value=bool(e["has_value"]),
                goroutine=e["goroutine"],
                other=e["other"],
                object=objects[e["object"]] if e["object"] >= 0 else None,
                step=e["step"],
                time=e["time"],
                value=e["value"],
                racing=bool(e["racing"]),
                stack=stack(e),
                element=e["element"],
                length=e["length"],
                awaited=tuple(objects[i] for i in e["awaited"]),
            )
            for e in data["events"]
        ),
        events_lost=data["events_lost"],
        dump=_real_paths(data["dump"], program),
        plan=data["plan"],
        sources=program.sources.lines,
    )
