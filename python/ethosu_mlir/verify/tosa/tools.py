"""Runs the programs that give the expected results for TOSA."""

import importlib.metadata
import re
import subprocess
from pathlib import Path

from ethosu_mlir.errors import InputError

_CAUSE = re.compile(
    r"(?:error|^ERROR|what\(\)): +(.*)|(?:fails|ERROR|WARNING) AT .*\n(.+)", re.MULTILINE
)


def bundled(name: str) -> Path:
    """A file among the programs of tosa-tools."""
    try:
        package = importlib.metadata.distribution("tosa-tools")
    except importlib.metadata.PackageNotFoundError:
        raise InputError("a TOSA model needs the Python package tosa-tools") from None
    return Path(str(package.locate_file(f"tosa_tools/bin/{name}")))


def find_cause(output: bytes) -> str:
    """The line that says why a program failed."""
    text = output.decode(errors="replace")
    match = _CAUSE.search(text)
    return match[match.lastindex or 0] if match else text.strip().partition("\n")[0] or "it crashed"


def convert(data: bytes, program: str | Path, *flags: str) -> bytes:
    """Pipes a model through a program."""
    try:
        result = subprocess.run([program, *flags], input=data, capture_output=True, check=False)
    except OSError as error:
        raise InputError(f"cannot run {program}: {error.strerror}") from None
    if result.returncode:
        raise InputError(f"{Path(program).name} refuses it: {find_cause(result.stderr)}")
    return result.stdout
