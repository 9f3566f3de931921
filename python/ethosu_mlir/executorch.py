"""Makes ExecuTorch's Arm back end compile with ethosu-compile in place of Vela."""

import importlib
import inspect
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

from ethosu_mlir.errors import InputError
from ethosu_mlir.native import run_tool

_BACKEND = "executorch.backends.arm.arm_vela"


def install() -> None:
    """From now on, this process compiles every Ethos-U delegate with ethosu-compile.

    Vela need not be installed. Flags go in `EthosUCompileSpec(extra_flags=...)`, as before.
    Where the scratch is in SRAM, the spec's `max_scratch_size` is the compiler's limit.
    """
    try:
        backend = importlib.import_module(_BACKEND)
    except ImportError as error:
        raise InputError(f"cannot import ExecuTorch's Arm back end: {error}") from None
    # Setting names that it no longer reads would leave Vela at work, unnoticed.
    if not hasattr(backend, "has_vela"):
        raise InputError("this version of ExecuTorch calls its compiler in an unknown way")
    vars(backend).update(vela=SimpleNamespace(main=_main), has_vela=True)


def _main(arguments: Sequence[str]) -> int:
    """Raises on failure, because ExecuTorch ignores the status."""
    if (limit := _find_max_scratch_size()) is not None:
        arguments = _limit_scratch(arguments, limit)
    print(run_tool("ethosu-compile", *arguments).decode(errors="replace"), end="")
    return 0


def _find_max_scratch_size() -> int | None:
    """ExecuTorch only checks the result against it, so we read it from the function that calls us.

    To wrap that function instead would miss the modules that have already imported it by name.
    """
    for caller in inspect.stack(context=0):
        if caller.frame.f_globals.get("__name__") == _BACKEND:
            limit = caller.frame.f_locals.get("max_scratch_size")
            if limit is not None:
                return int(limit)
    return None


def _limit_scratch(arguments: Sequence[str], limit: int) -> Sequence[str]:
    """Adds the limit, unless the flags have a lower one or it would fall on the wrong memory."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        run_tool("ethosu-compile", *arguments, f"--json={report}")
        memory = json.loads(report.read_bytes())["memory"]
    # In a dedicated mode the limit is on the cache, and ExecuTorch's scratch is in DRAM.
    if memory["fast_bytes"] or memory["sram_bytes"] != memory["arena_bytes"]:
        return arguments
    return [*arguments, f"--arena-cache-size={min(memory['sram_limit_bytes'] or limit, limit)}"]
