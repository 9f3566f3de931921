"""The entry point that build scripts call."""

import importlib.metadata
import subprocess
import sys
from collections.abc import Sequence

from ethosu_mlir.native import tool_path

_AMBIGUOUS = (
    "vela: error: Arm's ethos-u-vela and ethosu-mlir-vela are both installed, so it is unclear "
    "which should compile; run 'pip uninstall ethos-u-vela ethosu-mlir-vela', and install one"
)


def main(args: Sequence[str] | None = None) -> int:
    """Returns the compiler's exit status."""
    if list(importlib.metadata.distributions(name="ethos-u-vela")):
        print(_AMBIGUOUS, file=sys.stderr)
        return 1
    return subprocess.call([tool_path("ethosu-compile"), *(sys.argv[1:] if args is None else args)])
