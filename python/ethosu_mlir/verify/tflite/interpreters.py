"""The real interpreters, as a program that `worker` starts. They abort on what they dislike."""

import os
import resource
import select
import signal
import sys
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import Any

from ai_edge_litert import interpreter as litert
from tflite_micro.python.tflite_micro import runtime as micro

from ethosu_mlir.verify.network import Array
from ethosu_mlir.verify.tflite.worker import Backend, Job, Status

Runner = Callable[[Sequence[Array]], list[Array]]


def _load_micro(job: Job) -> Runner:
    # Pages that no kernel touches cost nothing, so there is room for any scratch buffer.
    arena_size = 16 * job.tensor_bytes + 2**20
    interpreter = micro.Interpreter.from_bytes(job.model, arena_size=arena_size)

    def run(inputs: Sequence[Array]) -> list[Array]:
        for index, array in enumerate(inputs):
            interpreter.set_input(array, index)
        if status := interpreter.invoke():
            raise RuntimeError(f"the kernel stopped the inference with status {status}")
        return [interpreter.get_output(index) for index in range(job.outputs)]

    return run


def _load_litert(job: Job, resolver: Any) -> Runner:
    interpreter = litert.Interpreter(
        model_content=job.model, experimental_op_resolver_type=resolver, num_threads=1
    )
    interpreter.allocate_tensors()
    sources = [details["index"] for details in interpreter.get_input_details()]
    results = [details["index"] for details in interpreter.get_output_details()]

    def run(inputs: Sequence[Array]) -> list[Array]:
        for index, array in zip(sources, inputs, strict=True):
            interpreter.set_tensor(index, array)
        if job.clear_outputs:
            for index in results:
                interpreter.tensor(index)().fill(0)
        interpreter.invoke()
        return [interpreter.get_tensor(index) for index in results]

    return run


def _load(job: Job) -> Runner:
    match job.backend:
        case Backend.MICRO:
            return _load_micro(job)
        case Backend.LITERT_REFERENCE:
            return _load_litert(job, litert.OpResolverType.BUILTIN_REF)
        case Backend.LITERT_BUILTIN:
            return _load_litert(job, litert.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)


def _serve(connection: Connection) -> None:
    runners: dict[int, Runner] = {}
    while True:
        finished, key, job, inputs = connection.recv()
        for each in finished:
            runners.pop(each, None)
        try:
            if key not in runners:
                runners[key] = _load(job)
            reply: tuple[Status, object] = Status.DONE, runners[key](inputs)
        except Exception as error:  # The wrappers raise many kinds.
            reply = Status.REFUSED, str(error)
        connection.send(reply)


def _is_abandoned(connection: Connection, lifeline: int) -> bool:
    """Waits until the client closes `connection`, or the server's end closes `lifeline`."""
    watcher = select.poll()
    for descriptor in (connection.fileno(), lifeline):
        watcher.register(descriptor, select.POLLHUP)
    return connection.fileno() in dict(watcher.poll())


def main() -> None:
    """Serves from a fork, so that an abort costs another fork and not all the imports."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Ctrl-C reaches the client too, which then hangs up.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    connection = Connection(sys.stdin.fileno())
    while True:
        lifeline, servers_end = os.pipe()
        if not (server := os.fork()):
            _serve(connection)
            return
        os.close(servers_end)
        # A server that is busy with a long job would not notice that its client has gone.
        if abandoned := _is_abandoned(connection, lifeline):
            os.kill(server, signal.SIGKILL)
        os.close(lifeline)
        _, status = os.waitpid(server, 0)
        if abandoned or not os.WIFSIGNALED(status):
            return
        connection.send((Status.ABORTED, f"crashed with signal {os.WTERMSIG(status)}"))


if __name__ == "__main__":
    main()
