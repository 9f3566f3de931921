"""What Arm's core driver reads from a payload, and asks of the firmware."""

import struct
from dataclasses import dataclass

from ethosu_mlir.errors import ExecutionError
from ethosu_mlir.simulator import Program

# The record of the compiler and the system, which only our own files have.
ORIGIN = "ethosu.origin"
# That of a Cortex-M55 or M85.
CACHE_LINE = 32
# What i.MX 93 and Arm's evaluation kit register with the driver of an Ethos-U65 or U85.
USUAL_FAST_MEMORY = 393_216

_HEADER_WORDS = 16
_COP1_CONFIG = 2
_COP2_CONFIG = 10
_COP2_ADDRESSING = 12
_COP2_FAST_BYTES = 13
_SEPARATE_REGIONS = 2
# By the product field of a config word: the Ethos-U65 and U85.
_WITH_FAST_MEMORY = (1, 2)


@dataclass(frozen=True)
class Header:
    """The start of a payload. The simulator checks that the payload is sound."""

    is_cop2: bool
    # Whether the NPU is one whose firmware usually registers fast memory with the driver.
    expects_fast_memory: bool
    has_separate_io: bool = False
    # The fast memory without which the driver refuses a COP2 payload.
    fast_bytes: int = 0

    @classmethod
    def read(cls, payload: bytes) -> "Header":
        words = struct.unpack_from(f"<{_HEADER_WORDS}I", payload.ljust(4 * _HEADER_WORDS, b"\0"))
        if not payload.startswith(b"COP2"):
            product = words[_COP1_CONFIG] >> 28
            return cls(is_cop2=False, expects_fast_memory=product in _WITH_FAST_MEMORY)
        return cls(
            is_cop2=True,
            expects_fast_memory=words[_COP2_CONFIG] >> 28 in _WITH_FAST_MEMORY,
            has_separate_io=words[_COP2_ADDRESSING] == _SEPARATE_REGIONS,
            fast_bytes=words[_COP2_FAST_BYTES],
        )

    def needs(self, fast_bytes: int) -> list[str]:
        """What the firmware must do, if the file has a fast region of this size."""
        needs = []
        if self.is_cop2:
            needs.append("have Arm's core driver 2.0 or later: older ones refuse COP2")
        if size := max(fast_bytes, self.fast_bytes):
            needs.append(f"give the driver at least {size} bytes of fast memory")
        return needs


def check_proof(program: Program, is_ours: bool) -> list[str]:
    """Warnings, since another compiler may know more of the NPU than we do."""
    finding = program.find_unproven()
    if finding and is_ours:
        raise ExecutionError(finding)
    return [f"it does what we have no proof of: {finding}"] if finding else []
