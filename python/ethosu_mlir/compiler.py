"""Compiles models. `ethosu-compile` does the work, so every flag of it is an option here."""

import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ethosu_mlir.errors import InputError
from ethosu_mlir.files import Source
from ethosu_mlir.native import run_tool

Value = str | int | os.PathLike[str]
Option = Value | Sequence[Value] | None


class Compilation(bytes):
    """The bytes of the file to deploy, and what the compiler said of it."""

    # What ethosu-compile prints.
    summary: str
    # What its --json writes.
    report: Mapping[str, Any]
    # With output_format="c", the text of MODEL.h. The bytes are then the source.
    header: str | None

    def __repr__(self) -> str:
        return f"<Compilation of {len(self)} bytes>"

    __str__ = __repr__


def compile(model: Source, *flags: str, **options: Option) -> Compilation:
    """Compiles a TFLite or TOSA model, given as a path or as bytes, or raises `InputError`.

    `flags` go to ethosu-compile as they are. Each of `options` is a flag with `_` for `-`: True
    is a switch, False and None leave it out, a tuple is joined by commas, and a list repeats it.
    """
    with tempfile.TemporaryDirectory() as name:
        source = Path(name, "model") if isinstance(model, bytes) else Path(model).absolute()
        if isinstance(model, bytes):
            source.write_bytes(model)
        # C sources take their identifiers from this stem.
        output, header, report = (Path(name, source.stem + end) for end in (".out", ".h", ".json"))
        arguments = [f"{source}", "-o", f"{output}", f"--json={report}", *flags, *_spell(options)]
        try:
            summary = run_tool("ethosu-compile", *arguments)
        except InputError as error:
            raise InputError(str(error).replace(f"{name}{os.sep}", "")) from None
        if not (output.exists() and report.exists()):
            raise InputError("compile returns its results, and takes no -o, --json or --help")
        compilation = Compilation(output.read_bytes())
        compilation.summary = summary.decode(errors="replace")
        compilation.header = header.read_text() if header.exists() else None
        compilation.report = json.loads(report.read_bytes())
    return compilation


def _spell(options: Mapping[str, Option]) -> Iterator[str]:
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list) else [given]:
            if value is True:
                yield flag
            elif isinstance(value, tuple):
                yield f"{flag}={','.join(map(str, value))}"
            elif value is not False and value is not None:
                yield f"{flag}={value}"
