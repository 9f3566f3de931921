"""EthosU-c/Compiler.h. test/package builds a C program on it."""

import ctypes
import json
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_char_p, c_size_t, c_void_p

import pytest

import graphs
from environment import BUILD, CONFIGS, ROOT
from harness import compile_model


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
