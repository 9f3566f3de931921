"""Asks the compiler, and TFLite Micro itself, which CPU operators have no kernel."""

import re

from ai_edge_litert import schema_py_generated as schema

from ethosu_mlir.verify.tflite.micro_support import find_missing_kernels
from ethosu_mlir.verify.tflite.model import Model
from support.environment import run_tool

BUILTINS = list(filter(str.isupper, vars(schema.BuiltinOperator)))
ALL_ON_CPU = ("--ignore-ops", ",".join(BUILTINS))


def find_missing(g, outputs, folder, *flags):
    """What the compiler lists and what the real interpreter refuses, by operator and types."""
    source = folder / "net.tflite"
    source.write_bytes(g.build(*outputs))
    for output in ("out.c", "out.tflite"):
        run_tool("ethosu-compile", source, *flags, "-o", folder / output)
    pattern = r"/\* TFLite Micro [a-z ]+ for (\S+) .*?\((.* -> .*)\)(?: x(\d+))?"
    listed = re.findall(pattern, (folder / "out.h").read_text())
    refused = find_missing_kernels(Model((folder / "out.tflite").read_bytes()))
    return (
        {(name, types, int(count or 1)) for name, types, count in listed},
        {(kernel.name, kernel.types, kernel.count) for kernel in refused},
    )
