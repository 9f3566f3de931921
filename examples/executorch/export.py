"""Exports a small network as a .pte for an Ethos-U, and runs the stream inside on the simulator.

pip install ethosu-mlir 'executorch[ethos-u]==1.6.0'
python examples/executorch/export.py network.pte
"""

import argparse
import math
import struct
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from executorch.backends.arm.ethosu import EthosUCompileSpec, EthosUPartitioner
from executorch.backends.arm.quantizer import EthosUQuantizer, get_symmetric_quantization_config
from executorch.exir import EdgeCompileConfig, to_edge_transform_and_lower
from executorch.exir._serialize._program import deserialize_pte_binary
from torch import nn
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

import ethosu_mlir.executorch
from ethosu_mlir.simulator import Program, Region
from ethosu_mlir.verify import Reference


def export(network: nn.Module, example: torch.Tensor, spec: EthosUCompileSpec) -> bytes:
    """ExecuTorch's usual flow, with nothing of ours in it."""
    quantizer = EthosUQuantizer(spec)
    quantizer.set_global(get_symmetric_quantization_config())
    exported = torch.export.export(network, (example,)).module(check_guards=False)
    observed = prepare_pt2e(exported, quantizer)
    observed(example)
    edge = to_edge_transform_and_lower(
        torch.export.export(convert_pt2e(observed), (example,)),
        partitioner=[EthosUPartitioner(spec)],
        compile_config=EdgeCompileConfig(_check_ir_validity=False),
    )
    return edge.to_executorch().buffer


def read_delegate(pte: bytes) -> dict[str, bytes]:
    """The named blocks of the file's one delegate."""
    [delegate] = deserialize_pte_binary(pte).program.backend_delegate_data
    blocks, rest = {}, delegate.data
    while rest:
        name, size = struct.unpack_from("<16sI", rest)
        blocks[name.rstrip(b"\0").decode()] = rest[32 : 32 + size]
        rest = rest[32 + math.ceil(size / 16) * 16 :]
    return blocks


def simulate(blocks: dict[str, bytes], data: bytes, cache_size: int) -> bytes:
    """Does what ExecuTorch's runtime does on a board, for one input and one output."""
    weights = np.frombuffer(blocks["weight_data"], np.uint8).copy()
    scratch = Region.allocate(int.from_bytes(blocks["scratch_size"], "little"))

    def locate(block: str) -> Region:
        _count, *shape, element_size, offset, _region = struct.unpack("<10i", blocks[block])
        return scratch.view(offset, math.prod(shape) * element_size)

    locate("inputs").data[:] = np.frombuffer(data, np.uint8)
    locate("inputs").defined[:] = True
    constants = Region(weights, np.ones(weights.size, np.bool_))
    Program(blocks["cmd_data"]).run([constants, scratch, Region.allocate(cache_size)])
    return locate("outputs").data.tobytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("output", type=Path)
    parser.add_argument("--target", default="ethos-u55-128")
    parser.add_argument("--max-scratch-size", type=int, help="the SRAM that the board has for it")
    parser.add_argument("--firmware", action="store_true", help="also run in Arm's firmware")
    options = parser.parse_args()

    ethosu_mlir.executorch.install()  # The one call.

    torch.manual_seed(0)
    network = nn.Sequential(
        *(nn.Conv2d(3, 16, 3, stride=2, padding=1), nn.ReLU()),
        *(nn.Conv2d(16, 16, 3, padding=1, groups=16), nn.Hardswish(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(16 * 8 * 8, 32)),
    )
    with tempfile.TemporaryDirectory() as folder:
        spec = EthosUCompileSpec(options.target, max_scratch_size=options.max_scratch_size)
        spec.dump_intermediate_artifacts_to(folder)
        options.output.write_bytes(export(network.eval(), torch.randn(1, 3, 32, 32), spec))
        # The TOSA reference model runs the graph that ExecuTorch gave to the compiler.
        reference = Reference(Path(folder, "out.tosa"))

    inferences = reference.inferences
    blocks = read_delegate(options.output.read_bytes())
    for inference in inferences:
        [given], [expected] = inference.stimulus.arrays, inference.outputs
        # On a U65, ExecuTorch's default memory mode has a cache of this size.
        if simulate(blocks, given.tobytes(), 384 * 1024) != expected.tobytes():
            sys.exit(f"FAILED: the output differs on {inference.stimulus.name}")
    print(f"OK: the stream in {options.output} is exact over {len(inferences)} inferences")

    if options.firmware:
        report = reference.verify(options.output, firmware=True)
        print(report)
        sys.exit(bool(report.failure))


if __name__ == "__main__":
    main()
