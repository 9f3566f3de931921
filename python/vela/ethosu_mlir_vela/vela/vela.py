"""The entry point that build scripts call."""

import subprocess
import sys
from collections.abc import Sequence

from ethosu_mlir.native import tool_path


def main(args: Sequence[str] | None = None) -> int:
    """Returns the compiler's exit status."""
    return subprocess.call([tool_path("ethosu-compile"), *(sys.argv[1:] if args is None else args)])
