"""Compiles networks for Arm's Ethos-U NPUs, runs them on a simulator, and verifies them."""

from typing import TYPE_CHECKING

from ethosu_mlir.compiler import Compilation, compile
from ethosu_mlir.errors import ExecutionError, FirmwareLimitError, InputError
from ethosu_mlir.runner import Model, run
from ethosu_mlir.verify import Report

# At run time `verify` is the subpackage, and calling it calls this function.
if TYPE_CHECKING:
    from ethosu_mlir.verify import verify

__all__ = [
    "Compilation",
    "ExecutionError",
    "FirmwareLimitError",
    "InputError",
    "Model",
    "Report",
    "compile",
    "run",
    "verify",
]
