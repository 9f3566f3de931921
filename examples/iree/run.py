"""Runs a module on IREE and a simulated NPU together, and checks it against IREE alone.

pip install ethosu-mlir -r examples/iree/requirements.txt
python examples/iree/run.py examples/iree/mixed.mlir
"""

import argparse
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import iree.compiler
import iree.runtime as rt
import numpy as np
from iree.compiler import ir

from ethosu_mlir.native import run_tool
from ethosu_mlir.simulator import Program, Region

INFERENCES = 20


def read_module(model: Path) -> bytes:
    source = model.read_bytes()
    if source[4:8] == b"TOSA":
        return run_tool("ethosu-translate", "--import-tosa", model)
    return source


def partition(source: bytes, accelerator: str) -> bytes:
    """The host's module, in which each NPU function is external and carries its commands."""
    pipeline = f"--ethosu-pipeline=accelerator-config={accelerator}"
    return run_tool("ethosu-opt", pipeline, "--npu-detach-programs", stdin=source)


def read_bytes(attribute: ir.Attribute) -> np.ndarray:
    return np.array(attribute).astype(np.uint8)


def count_bits(element: ir.Type) -> int:
    """The storage of an integer or a quantised type. IREE gives an i1 a byte, as the NPU does."""
    return max(int(re.findall(r"\d+", str(element))[0]), 8)


@dataclass
class Result:
    offset: int
    shape: list[int]
    element_bits: int


class Driver:
    """Serves the external functions, as a module of IREE's virtual machine.

    On a board, `invoke` would hand the payload and the three regions to Arm's driver.
    """

    def __init__(self, host: ir.Module, device: rt.HalDevice) -> None:
        self.device = device
        self.calls = 0
        attributes = host.operation.attributes
        constants = read_bytes(attributes["npu.constants"])
        self.regions = [
            Region(constants, np.ones(constants.size, np.bool_)),
            Region.allocate(attributes["npu.arena"].value),
            Region.allocate(attributes["npu.fast"].value),
        ]

    def create_module(self, host: ir.Module) -> rt.VmModule:
        interface = rt.PyModuleInterface("ethosu", lambda _: None)
        for function in host.body:
            if "npu.payload" in function.attributes:
                self.export(interface, function.attributes)
        return interface.create()

    def export(self, interface: rt.PyModuleInterface, function: ir.OpAttributeMap) -> None:
        program = Program(read_bytes(function["npu.payload"]).tobytes())
        offsets = list(function["npu.inputs"])
        types = function["function_type"].value.results
        results = [
            Result(offset, tensor.shape, count_bits(tensor.element_type))
            for offset, tensor in zip(function["npu.outputs"], types, strict=True)
        ]
        interface.export(
            function["sym_name"].value.removeprefix("ethosu."),
            # Each tensor crosses as a reference to a buffer view.
            f"0{'r' * len(offsets) or 'v'}_{'r' * len(results) or 'v'}",
            lambda _, *arguments: self.invoke(program, offsets, results, arguments),
        )

    def invoke(
        self,
        program: Program,
        offsets: list[int],
        results: list[Result],
        arguments: tuple[rt.VmRef, ...],
    ) -> rt.VmRef | tuple[rt.VmRef, ...]:
        self.calls += 1
        arena = self.regions[1]
        arena.defined[:] = False
        for offset, argument in zip(offsets, arguments, strict=True):
            array = rt.DeviceArray(self.device, argument.deref(rt.HalBufferView)).to_host()
            place = arena.view(offset, array.nbytes)
            place.data[:] = np.frombuffer(array.tobytes(), np.uint8)
            place.defined[:] = True
        program.run(self.regions)
        references = tuple(self.fetch(arena, result) for result in results)
        return references[0] if len(references) == 1 else references

    def fetch(self, arena: Region, result: Result) -> rt.VmRef:
        array = np.ndarray(result.shape, f"i{result.element_bits // 8}", arena.data, result.offset)
        return self.device.allocator.allocate_buffer_copy(
            rt.MemoryType.DEVICE_LOCAL,
            rt.BufferUsage.DEFAULT,
            self.device,
            array,
            getattr(rt.HalElementType, f"INT_{result.element_bits}"),
        ).ref


def load(source: bytes, config: rt.Config, *imports: rt.VmModule) -> rt.FunctionInvoker:
    """Has IREE compile a module for this machine, and returns its function `main`."""
    bytecode = iree.compiler.compile_str(
        # IREE's version of MLIR has another syntax for some of TOSA's ops.
        run_tool("ethosu-opt", "--mlir-print-op-generic", stdin=source),
        input_type="tosa",
        target_backends=["llvm-cpu"],
        extra_args=["--iree-llvmcpu-target-cpu=generic"],
    )
    module = rt.VmModule.copy_buffer(config.vm_instance, bytecode)
    return rt.load_vm_modules(*imports, module, config=config)[-1].main


def make_inputs(host: ir.Module, rng: np.random.Generator) -> list[np.ndarray]:
    [main] = (op for op in host.body if op.attributes["sym_name"].value == "main")
    inputs = []
    for tensor in main.attributes["function_type"].value.inputs:
        if str(tensor.element_type) == "f32":
            inputs.append(rng.uniform(-1, 1, tensor.shape).astype(np.float32))
        else:
            dtype = f"i{count_bits(tensor.element_type) // 8}"
            inputs.append(rng.integers(-128, 128, tensor.shape).astype(dtype))
    return inputs


def infer(function: rt.FunctionInvoker, inputs: list[np.ndarray]) -> list[np.ndarray]:
    results = function(*inputs)
    return [each.to_host() for each in (results if isinstance(results, tuple) else [results])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path, help="a .tosa file, or MLIR that holds TOSA")
    parser.add_argument("--accelerator-config", default="ethos-u55-128")
    options = parser.parse_args()

    source = read_module(options.model)
    host = partition(source, options.accelerator_config)
    config = rt.Config("local-sync")
    parsed = ir.Module.parse(host, ir.Context())
    driver = Driver(parsed, config.device)
    with_npu, alone = load(host, config, driver.create_module(parsed)), load(source, config)

    rng = np.random.default_rng(0)
    for inference in range(INFERENCES):
        inputs = make_inputs(parsed, rng)
        if not all(map(np.array_equal, infer(with_npu, inputs), infer(alone, inputs))):
            sys.exit(f"FAILED: inference {inference} differs")
    print(f"OK: identical over {INFERENCES} inferences, with {driver.calls} calls to the NPU")


if __name__ == "__main__":
    main()
