"""Finds the compiled parts: the wheel's own, or those of the build that the environment names."""

import importlib.metadata
import os
import subprocess
import sys
from pathlib import Path

from ethosu_mlir.errors import InputError

_OVERRIDE = "ETHOSU_SIMULATOR_LIBRARY"


def library_path() -> Path:
    name = "libEthosUSimulatorC.so"
    bundled = Path(__file__).with_name(name)
    # A bare name leaves the search to the loader.
    return Path(os.environ.get(_OVERRIDE) or (bundled if bundled.exists() else name))


def installed_file(distribution: str, name: str) -> Path | None:
    """A package's file of that name. Of two, the larger: the other only launches it."""
    try:
        files = importlib.metadata.files(distribution) or []
    except importlib.metadata.PackageNotFoundError:
        return None
    paths = (Path(file.locate()) for file in files if file.name == name)
    return max(filter(Path.exists, paths), key=os.path.getsize, default=None)


def tool_path(name: str) -> Path:
    """A tool such as ethosu-opt. The PATH is the last resort: a venv need not be active."""
    if library := os.environ.get(_OVERRIDE):
        return Path(library).absolute().parent.parent / "bin" / name
    return installed_file("ethosu-mlir", name) or Path(name)


def run_tool(name: str, *arguments: str | os.PathLike[str], stdin: bytes = b"") -> bytes:
    """Returns a tool's output and passes on its warnings, or raises its error."""
    command = [tool_path(name), *arguments]
    try:
        result = subprocess.run(command, input=stdin, capture_output=True, check=False)
    except OSError as error:
        raise InputError(f"cannot run {command[0]}: {error.strerror}") from None
    if result.returncode < 0:
        raise InputError(f"{name} was stopped by signal {-result.returncode}")
    lines = result.stderr.decode(errors="replace").splitlines()
    if result.returncode:
        line = next((line for line in lines if "error: " in line), "".join(lines[:1]))
        raise InputError(line.removeprefix(f"{name}: ").removeprefix("error: "))
    for line in lines:
        if line.startswith(f"{name}: "):
            print(line, file=sys.stderr)
    return result.stdout
