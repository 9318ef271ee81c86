"""Loaded into gdb by `chanlab replay --gdb`: runs to the failure, and adds goroutine commands."""

import os
from pathlib import Path

import gdb

# Where a parked goroutine's frame is in its saved context; see arch/context.h.
FRAME_SLOT, FRAME_REGISTER = (20, "$x29") if os.uname().machine == "aarch64" else (6, "$rbp")
REGISTERS = ("$pc", "$sp", FRAME_REGISTER)


def select_program_frame() -> None:
    """Goes up from the harness to the innermost frame of the program itself."""
    program = gdb.parse_and_eval("program_image.path").string()
    frame = gdb.newest_frame()
    while frame and gdb.solib_name(frame.pc()) != program:
        frame = frame.older()
    if frame:
        frame.select()
        gdb.execute("frame")


class Goroutines(gdb.Command):  # type: ignore[misc]
    """List every goroutine with its state and stack."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        gdb.write(Path(os.environ["CHANLAB_DUMP"]).read_text(encoding="utf-8"))


class Goroutine(gdb.Command):  # type: ignore[misc]
    """goroutine N: switch to that goroutine's stack, for `bt`, `up` and `info locals`."""

    at_failure: tuple[int, ...] = ()

    def invoke(self, argument: str, from_tty: bool) -> None:
        slots = gdb.parse_and_eval("'goroutines.c'::slots")
        living = (slots[i] for i in range(int(gdb.parse_and_eval("'goroutines.c'::used"))))
        wanted = [g for g in living if g["alive"] and str(g["number"]) == argument.strip()]
        if not wanted:
            raise gdb.GdbError("No such goroutine. `goroutines` lists them.")
        if not wanted[0]["started"]:
            raise gdb.GdbError("That goroutine has not started, so it has no stack yet.")
        gdb.newest_frame().select()
        self.at_failure = self.at_failure or tuple(int(gdb.parse_and_eval(r)) for r in REGISTERS)
        values = self.at_failure
        if wanted[0].address != gdb.parse_and_eval("sim.current"):
            saved = wanted[0]["context"].cast(gdb.lookup_type("long").pointer()) + FRAME_SLOT
            values = (int(saved[1]), int(saved + 2), int(saved[0]))
        for register, value in zip(REGISTERS, values, strict=True):
            gdb.execute(f"set var {register} = {value}")
        select_program_frame()


Goroutines("goroutines", gdb.COMMAND_STACK)
Goroutine("goroutine", gdb.COMMAND_STACK)
for command in (
    "set pagination off",
    "set confirm off",
    "set print thread-events off",
    "handle SIGSEGV SIGBUS SIGFPE SIGILL SIGABRT nostop noprint pass",
    "break chanlab_failed\ncommands\nsilent\nend",
    "run",
):
    gdb.execute(command, to_string=True)
gdb.write("Stopped at the failure. `goroutines` lists them; `goroutine N` goes to one.\n")
select_program_frame()
