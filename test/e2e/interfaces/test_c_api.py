"""EthosU-c/Compiler.h. test/package builds a C program on it."""

import ctypes
import json
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_char_p, c_size_t, c_void_p

import pytest

from support.environment import BUILD, CONFIGS, ROOT
from support.harness import compile_model
from support.tflite import graphs


@pytest.fixture(scope="module")
def compile_in_c():
    library = ctypes.CDLL(str(BUILD / "lib/libEthosUCompilerC.so"))
    library.ethosuCompile.restype = library.ethosuCompilationGetBytes.restype = c_void_p
    texts = library.ethosuCompilationGetHeader, library.ethosuCompilationGetJson
    for function in texts:
        function.restype = c_char_p

    def call(model, *flags):
        array = (c_char_p * len(flags))(*map(str.encode, flags))
        handle = c_void_p(
            library.ethosuCompile(model, c_size_t(len(model)), array, c_size_t(len(flags)))
        )
        assert handle
        size = c_size_t()
        address = library.ethosuCompilationGetBytes(handle, ctypes.byref(size))
        results = ctypes.string_at(address, size.value), *(get(handle) for get in texts)
        library.ethosuCompilationDestroy(handle)
        return results

    return call


def test_threads_get_the_bytes_of_the_tool(compile_in_c):
    model = graphs.branch()
    with ThreadPoolExecutor(len(CONFIGS)) as pool:
        results = pool.map(lambda npu: compile_in_c(model, "--accelerator-config", npu), CONFIGS)
    assert [data for data, _, _ in results] == [compile_model(model, npu) for npu in CONFIGS]


def test_header_and_json(compile_in_c):
    model = (ROOT / "examples/small_graph.mlir").read_bytes()
    source, header, report = compile_in_c(model, "--output-format=c", "-o", "wake.c")
    assert b'#include "wake.h"' in source
    assert b"wake_" in header
    assert {op["runs_on"] for op in json.loads(report)["operators"]} == {"NPU"}


def test_null_is_an_error():
    library = ctypes.CDLL(str(BUILD / "lib/libEthosUCompilerC.so"))
    library.ethosuGetLastError.restype = c_char_p
    library.ethosuModelCreate.restype = c_void_p
    data = compile_model(graphs.branch())
    size, one, nulls = c_size_t(len(data)), c_size_t(1), (c_void_p * 8)()
    model = c_void_p(library.ethosuModelCreate(data, size))
    for name, arguments, culprit in (
        ("Compile", (None, size, None, c_size_t(0)), "model"),
        ("Compile", (data, size, None, one), "flags"),
        ("Compile", (data, size, nulls, one), "flags[0]"),
        ("ModelCreate", (None, size), "file"),
        ("ModelRun", (None, nulls, nulls), "model"),
        ("ModelRun", (model, nulls, nulls), "inputs[0]"),
        ("ProgramCreate", (None, size), "payload"),
        ("ProgramRun", (None, None, one), "program"),
    ):
        status = getattr(library, f"ethosu{name}")(*arguments)
        assert bool(status) == name.endswith("Run")
        assert library.ethosuGetLastError().decode() == f"{culprit} is NULL"
    library.ethosuModelDestroy(model)
