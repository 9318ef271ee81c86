"""Where jobs run: in a process for each core, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection

from chanlab.build import confine, toolchain
from chanlab.build.toolchain import Identity
from chanlab.classroom.grading import jobs, outcome
from chanlab.classroom.grading.jobs import Job
from chanlab.system import exits, processes
from chanlab.system.errors import ChanlabError

_busy = threading.Lock()


@dataclass(frozen=True)
class Workers:
    submit: Callable[[Job], Future[bytes]]
    count: Callable[[], int]  # of jobs that can run at once


def _check_identity(wanted: Identity) -> None:
    if wanted != toolchain.identity():
        raise ChanlabError(
            f"It has {toolchain.identity()}, but needs {wanted}. Install the same everywhere."
        )


def _obstacle(identity: Identity) -> str | None:
    """Why this worker of a cluster must not grade, if it must not."""
    try:
        _check_identity(identity)
        confine.require()
    except ChanlabError as error:
        return str(error)
    return None


def work(job: Job, identity: Identity | None = None) -> bytes:
    """A cluster's worker may join at any time, so each job names the kit that it needs."""
    if identity:
        _check_identity(identity)
    return outcome.dumps(jobs.run(job))


def _work_alone(job: Job) -> bytes:
    with _busy:
        return work(job)


def _start_worker(parent: Connection) -> None:
    """Makes this process one core's worker, which ends when the grader does, even by SIGKILL."""

    def end() -> None:
        processes.stop_all()
        with _busy:  # so that the job's scratch folder is gone
            os._exit(1)

    def watch() -> None:
        with suppress(EOFError):
            parent.recv()
        end()

    os.setpgid(0, 0)  # or Ctrl-C would reach a test, and look like its crash
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # which drops one that came during start-up
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=end).start())
    processes.one_at_a_time()
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def local(count: int) -> Iterator[Workers]:
    """Processes and not threads, since putting failures into words takes Python's time too."""
    confine.require()
    list(processes.each(toolchain.runner, toolchain.CHECKED_BUILDS))
    context = multiprocessing.get_context("spawn")
    theirs, ours = context.Pipe(duplex=False)
    with ProcessPoolExecutor(count, context, _start_worker, (theirs,)) as pool:

        def submit(job: Job) -> Future[bytes]:
            with exits.signals_deferred():  # this may start a worker
                return pool.submit(_work_alone, job)

        try:
            yield Workers(submit, lambda: count)
        except BaseException:
            ours.close()
            raise


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    """Dask gives a dead worker's jobs to the others."""
    try:
        import distributed
    except ImportError as error:
        raise ChanlabError(
            "--cluster needs Dask. Run: pipx inject --include-apps chanlab 'dask[distributed]'\n"
            "Or, in a checkout of chanlab: .venv/bin/pip install -e '.[cluster]'"
        ) from error
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise ChanlabError(
            f"No Dask scheduler answers at {address}: {error}\n"
            "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from error
    with client:
        identity = toolchain.identity()
        for worker, said in sorted(client.run(_obstacle, identity, on_error="return").items()):
            if said:
                cure = "" if isinstance(said, str) else ". Is chanlab installed there?"
                raise ChanlabError(f"The worker at {worker} cannot grade. {said}{cure}")
        executor = client.get_executor(pure=False)

        def count() -> int:
            with suppress(OSError, RuntimeError):  # then the jobs fail, and say why
                return int(sum(client.nthreads().values())) if client.status == "running" else 0
            return 0

        yield Workers(lambda job: executor.submit(work, job, identity), count)
