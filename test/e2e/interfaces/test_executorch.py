"""The hook makes ExecuTorch's max_scratch_size the limit. test_examples.py has the real one."""

import sys
from types import ModuleType

import numpy as np
import pytest

import ethosu_mlir.executorch
from ethosu_mlir import InputError
from support.tflite.builder import Graph

U55 = ["--accelerator-config=ethos-u55-128", "--memory-mode=Shared_Sram"]
U65 = ["--accelerator-config=ethos-u65-256", "--memory-mode=Dedicated_Sram_384KB"]
# As in ExecuTorch, the compiler is not told of the size.
BACKEND = """
has_vela = False

def vela_compile(arguments, max_scratch_size=None):
    def run():
        vela.main(arguments)
    run()
"""


@pytest.fixture
def compile_delegate(monkeypatch, tmp_path):
    """Returns the sizes of the scratch and of the cache."""
    module = ModuleType("executorch.backends.arm.arm_vela")
    exec(BACKEND, vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    # ExecuTorch's other modules import the function before the hook is installed.
    vela_compile = module.vela_compile
    ethosu_mlir.executorch.install()
    g = Graph()
    wide = g.conv2d(g.input([1, 32, 32, 4]), 64, kernel=3)
    (tmp_path / "out.tflite").write_bytes(g.build(g.conv2d(wide, 4, kernel=3)))

    def compile_delegate(flags, **options):
        where = [f"--output-dir={tmp_path}", str(tmp_path / "out.tflite")]
        vela_compile([*flags, "--output-format=raw", *where], **options)
        with np.load(tmp_path / "out_vela.npz") as archive:
            return int(archive["scratch_shape"][0]), int(archive["scratch_fast_shape"][0])

    return compile_delegate


def test_size_is_the_limit(compile_delegate):
    limit = compile_delegate(U55)[0] - 1
    assert compile_delegate(U55, max_scratch_size=limit)[0] <= limit
    with pytest.raises(InputError, match="100"):
        compile_delegate(U55, max_scratch_size=100)


def test_lower_limit_of_the_flags_stays(compile_delegate):
    limit = compile_delegate(U55)[0] - 1
    flags = [*U55, "--arena-cache-size", str(limit)]
    assert compile_delegate(flags, max_scratch_size=2**20)[0] <= limit


def test_higher_limit_of_the_flags_gives_way(compile_delegate):
    limit = compile_delegate(U55)[0] - 1
    assert compile_delegate([*U55, "--arena-cache-size=2M"], max_scratch_size=limit)[0] <= limit


def test_cache_of_a_dedicated_mode_is_left_alone(compile_delegate):
    assert compile_delegate(U65, max_scratch_size=10_000) == compile_delegate(U65)
