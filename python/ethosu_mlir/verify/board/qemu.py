"""A QEMU process, controlled through its stub for GDB's remote protocol."""

import contextlib
import ctypes
import resource
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
import time
from typing import IO

from ethosu_mlir.errors import ExecutionError, InputError

_PROGRAM = "qemu-system-arm"
# The stub takes packets of 4,096 characters, and a byte is two of them.
_BYTES_PER_PACKET = 2000
# r0 to r12, the stack pointer, the link register and the program counter.
_REGISTERS = struct.Struct("<16I")
# For a request that runs none of the guest's code.
_REPLY_SECONDS = 120

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl


def _confine() -> None:
    """Runs in the child. QEMU must not outlive us if we are killed, nor dump core if it aborts."""
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def find_qemu() -> str:
    path = shutil.which(_PROGRAM)
    if not path:
        raise InputError(f"this needs QEMU: install the Debian package {_PROGRAM}")
    return path


class Qemu:
    """An MPS3 board with a Cortex-M55, stopped at reset. `close` ends the process."""

    def __init__(self, elf: bytes, cpu_id: int | None = None) -> None:
        identity = ("-global", f"cortex-m55-arm-cpu.midr={cpu_id:#x}") if cpu_id else ()
        with contextlib.ExitStack() as stack:
            # The files have no names, so that nothing is left behind, however we end.
            self._uart, self._errors, self._dump = (
                stack.enter_context(tempfile.TemporaryFile(buffering=0)) for _ in range(3)
            )
            image = stack.enter_context(tempfile.TemporaryFile())
            image.write(elf)
            image.flush()
            self._socket, theirs = socket.socketpair()
            stack.enter_context(self._socket)
            with theirs:
                process = subprocess.Popen(
                    [
                        *(find_qemu(), "-machine", "mps3-an547", *identity, "-S"),
                        *("-kernel", f"/proc/self/fd/{image.fileno()}"),
                        *("-nodefaults", "-display", "none", "-serial", "stdio"),
                        *("-chardev", f"socket,id=stub,fd={theirs.fileno()}"),
                        *("-gdb", "chardev:stub"),
                    ],
                    stdin=subprocess.DEVNULL,
                    stdout=self._uart,
                    stderr=self._errors,
                    pass_fds=(theirs.fileno(), self._dump.fileno(), image.fileno()),
                    preexec_fn=_confine,
                )
            stack.callback(process.wait)
            stack.callback(process.kill)
            self._resources = stack.pop_all()
        self._received = b""

    def close(self) -> None:
        self._resources.close()

    def take_log(self) -> str:
        """What the firmware has printed since the last call."""
        log = _read_all(self._uart).decode(errors="replace")
        self._uart.seek(0)
        self._uart.truncate()
        return log

    def read(self, address: int, size: int) -> bytes:
        if size <= _BYTES_PER_PACKET:
            return bytes.fromhex(self._access(f"m{address:x},{size:x}", address)) if size else b""
        # QEMU's monitor saves a large block to a file far sooner than the stub spells it out.
        command = f'memsave {address:#x} {size} "/proc/self/fd/{self._dump.fileno()}"'
        reply = self._request(f"qRcmd,{command.encode().hex()}")
        while reply != "OK":
            reply = self._receive(time.monotonic() + _REPLY_SECONDS)
        data = _read_all(self._dump)
        if len(data) != size:
            raise ExecutionError(f"the board has no memory at {address + len(data):#x}")
        return data

    def write(self, address: int, data: bytes) -> None:
        for start in range(0, len(data), _BYTES_PER_PACKET):
            part, at = data[start : start + _BYTES_PER_PACKET], address + start
            self._access(f"M{at:x},{len(part):x}:{part.hex()}", at)

    def read_registers(self) -> list[int]:
        return list(_REGISTERS.unpack_from(bytes.fromhex(self._request("g"))))

    def write_registers(self, values: list[int]) -> None:
        self._request(f"G{_REGISTERS.pack(*values).hex()}")

    def add_breakpoint(self, address: int) -> None:
        self._request(f"Z0,{address:x},2")

    def remove_breakpoint(self, address: int) -> None:
        self._request(f"z0,{address:x},2")

    def step(self) -> None:
        """Runs one instruction, even if it has a breakpoint."""
        self._request("s")

    def resume(self, deadline: float) -> None:
        """Runs to the next breakpoint, or raises `TimeoutError` at a `time.monotonic` deadline."""
        self._send("c")
        self._receive(deadline)

    def _access(self, request: str, address: int) -> str:
        reply = self._request(request)
        if reply.startswith("E"):
            raise ExecutionError(f"the board has no memory at {address:#x}")
        return reply

    def _request(self, request: str) -> str:
        self._send(request)
        try:
            return self._receive(time.monotonic() + _REPLY_SECONDS)
        except TimeoutError:
            raise ExecutionError("QEMU stopped answering") from None

    def _send(self, request: str) -> None:
        """Acknowledges the last reply, and sends a packet with its checksum."""
        body = request.encode()
        try:
            self._socket.sendall(b"+$%s#%02x" % (body, sum(body) % 256))
        except ConnectionError:
            raise self._ended() from None

    def _receive(self, deadline: float) -> str:
        # A packet ends with '#' and two digits.
        while not 0 <= (end := self._received.find(b"#")) <= len(self._received) - 3:
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            self._socket.settimeout(left)
            try:
                more = self._socket.recv(65536)
            except ConnectionError:
                more = b""
            if not more:
                raise self._ended()
            self._received += more
        packet, self._received = self._received[:end], self._received[end + 3 :]
        return packet.partition(b"$")[2].decode()

    def _ended(self) -> ExecutionError:
        lines = _read_all(self._errors).decode(errors="replace").splitlines()
        reason = next((line for line in lines if line and "warning" not in line), "it was killed")
        return ExecutionError(f"QEMU ended: {reason}")


def _read_all(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read()
