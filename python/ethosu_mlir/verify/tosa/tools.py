"""Runs the programs that give the expected results for TOSA."""

import functools
import re
import subprocess
from pathlib import Path

from ethosu_mlir.errors import InputError
from ethosu_mlir.native import installed_file

_CAUSE = re.compile(
    r"(?:error|^ERROR|what\(\)): +(.*)|(?:fails|ERROR|WARNING) AT .*\n(.+)", re.MULTILINE
)


@functools.cache
def bundled(name: str) -> Path:
    """A file among the programs of tosa-tools."""
    path = installed_file("tosa-tools", name)
    if not path:
        raise InputError(f"this needs {name} from tosa-tools: install 'ethosu-mlir[tosa]'")
    return path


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
