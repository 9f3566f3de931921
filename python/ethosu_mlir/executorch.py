"""Makes ExecuTorch's Arm back end compile with ethosu-compile in place of Vela."""

import importlib
from collections.abc import Sequence
from types import SimpleNamespace

from ethosu_mlir.errors import InputError
from ethosu_mlir.native import run_tool


def install() -> None:
    """From now on, this process compiles every Ethos-U delegate with ethosu-compile.

    Vela need not be installed. Flags go in `EthosUCompileSpec(extra_flags=...)`, as before.
    """
    try:
        backend = importlib.import_module("executorch.backends.arm.arm_vela")
    except ImportError as error:
        raise InputError(f"cannot import ExecuTorch's Arm back end: {error}") from None
    # Setting names that it no longer reads would leave Vela at work, unnoticed.
    if not hasattr(backend, "has_vela"):
        raise InputError("this version of ExecuTorch calls its compiler in an unknown way")
    vars(backend).update(vela=SimpleNamespace(main=_main), has_vela=True)


def _main(arguments: Sequence[str]) -> int:
    """Raises on failure, because ExecuTorch ignores the status."""
    print(run_tool("ethosu-compile", *arguments).decode(errors="replace"), end="")
    return 0
