"""Waiting for another process, however loaded the machine is."""

import time

HUNG = 120  # seconds; far beyond any run, so that it only ends a hang


def eventually(look, describe=lambda: "", enough=bool, pause=0.02):
    """Looks until what it sees is `enough`, and returns that."""
    deadline = time.monotonic() + HUNG
    while not enough(seen := look()):
        assert time.monotonic() < deadline, f"it never got beyond:\n{seen}\n{describe()}"
        time.sleep(pause)
    return seen
