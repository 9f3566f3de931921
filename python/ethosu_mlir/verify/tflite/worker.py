"""Talks to the child process that holds the interpreters."""

import atexit
import enum
import functools
import itertools
import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ethosu_mlir.errors import ExecutionError, InputError
from ethosu_mlir.verify.network import Array


class Backend(enum.Enum):
    MICRO = "TFLite Micro"
    LITERT_REFERENCE = "LiteRT's reference kernels"
    LITERT_BUILTIN = "LiteRT's builtin kernels"


class Status(enum.Enum):
    DONE = enum.auto()
    REFUSED = enum.auto()
    ABORTED = enum.auto()


@dataclass(frozen=True, eq=False)
class Job:
    """A model for one interpreter, which stays loaded for as long as this object lives."""

    backend: Backend
    model: bytes
    outputs: int
    tensor_bytes: int
    clear_outputs: bool
    key: int = field(default_factory=itertools.count().__next__)


class Worker:
    def __init__(self) -> None:
        self._connection, theirs = multiprocessing.Pipe()
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        # It finds the modules that we do, and not those of the current folder.
        program = (
            f"import sys; sys.path[:] = {list(map(str, sys.path))!r}; import runpy; "
            f"runpy.run_module('{__package__}.interpreters', run_name='__main__')"
        )
        self._process = subprocess.Popen(
            [sys.executable, "-c", program],
            stdin=theirs.fileno(),
            stdout=self._log,
            stderr=self._log,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        theirs.close()
        atexit.register(self._close)
        self._lock = threading.Lock()
        self._loaded: set[int] = set()
        self._finished: list[int] = []

    def run(self, job: Job, inputs: Sequence[Array]) -> list[Array]:
        """Raises `ExecutionError` if the interpreter refuses or aborts."""
        with self._lock:
            finished = [self._finished.pop() for _ in range(len(self._finished))]
            self._loaded.difference_update(finished)
            fresh = job.key not in self._loaded
            self._log.seek(0)
            self._log.truncate()
            try:
                self._connection.send((finished, job.key, job if fresh else None, inputs))
                status, result = self._connection.recv()
            except (EOFError, OSError):
                raise InputError(f"cannot run the interpreters: {self._printed()[-1]}") from None
            except BaseException:
                # After an interrupt, the next job would be given the answer to this one.
                self._connection.close()
                get_worker.cache_clear()
                raise
            if fresh:
                self._loaded.add(job.key)
                weakref.finalize(job, self._finished.append, job.key)
            if status is Status.DONE:
                return [np.asarray(array) for array in result]
            if status is Status.ABORTED:
                self._loaded.clear()
            self._loaded.discard(job.key)
            # Micro prints its reason, and LiteRT raises it.
            printed = self._printed()[0] if job.backend is Backend.MICRO else ""
            raise ExecutionError(" ".join((printed or result).split()))

    def _printed(self) -> list[str]:
        self._log.seek(0)
        return self._log.read().decode(errors="replace").splitlines() or [""]

    def _close(self) -> None:
        self._connection.close()
        self._process.wait()
        self._log.close()


@functools.cache
def get_worker(group: str) -> Worker:
    """The process for a group of jobs. An abort makes the whole group load again."""
    return Worker()


os.register_at_fork(after_in_child=get_worker.cache_clear)
