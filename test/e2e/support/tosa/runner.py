"""A second oracle: upstream's lowering of TOSA to loops, under mlir-runner.

The reference model stops wherever the specification leaves a result open. This computes on.
"""

import re
from pathlib import Path
from shutil import which

import numpy as np

from ethosu_mlir.verify.tosa.tools import convert
from support.tosa.builder import Tensor

_PIPELINE = """builtin.module(tosa-to-mlprogram,
  func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith{include-apply-rescale},tosa-to-tensor),
  one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-loops,
  expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts)"""


def _call(number, inputs, results):
    """Lines that run `@main` on `inputs`, and print its results as int32."""
    arguments = [
        Tensor(f"%a{number}_{i}", x.shape, f"i{8 * x.itemsize}") for i, x in enumerate(inputs)
    ]
    for x, array in zip(arguments, inputs, strict=True):
        yield f'{x.name} = arith.constant dense<"0x{array.tobytes().hex()}"> : {x.type}'
    names, types = (", ".join(getattr(x, key) for x in arguments) for key in ("name", "type"))
    yield f"%r{number}:{len(results)} = call @main({names}) : ({types}) -> ({', '.join(results)})"
    for i, type in enumerate(results):
        name, wide = f"{number}_{i}", re.sub(r"i\d+>", "i32>", type)
        yield f"%w{name} = tosa.cast %r{number}#{i} : ({type}) -> {wide}"
        yield f"%u{name} = tensor.cast %w{name} : {wide} to tensor<*xi32>"
        yield f"call @printMemrefI32(%u{name}) : (tensor<*xi32>) -> ()"


def run_in_turn(graph, inferences):
    """The flat outputs of `@main` for each list of signed inputs. Its variables last."""
    module = convert(graph, "mlir-opt-22", "--reconcile-unrealized-casts").decode()
    results = re.findall(r"tensor<\w+>", re.search(r"@main\(.*?\) -> (.*)", module)[1])
    lines = [line for number, x in enumerate(inferences) for line in _call(number, x, results)]
    driver = "func.func private @printMemrefI32(tensor<*xi32>)\n"
    driver += "\n".join(["func.func @drive() {", *lines, "return\n}\n"])
    module = module.replace("func.func @main", driver + "func.func @main", 1)
    lowered = convert(
        module.encode(), "mlir-opt-22", "--pass-pipeline=" + "".join(_PIPELINE.split())
    )
    folder = Path(which("mlir-runner-22")).resolve().parents[1] / "lib"
    libraries = f"{folder}/libmlir_runner_utils.so,{folder}/libmlir_c_runner_utils.so"
    flags = "-e", "drive", "--entry-point-result=void", f"--shared-libs={libraries}"
    printed = convert(lowered, "mlir-runner-22", *flags).decode()
    arrays = [
        np.int32(re.findall(r"-?\d+", text.partition("data =")[2]))
        for text in printed.split("Unranked Memref")[1:]
    ]
    return [arrays[at : at + len(results)] for at in range(0, len(arrays), len(results))]
