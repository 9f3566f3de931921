"""Quantises three networks with random weights, and lowers them to TOSA with ExecuTorch.

Usage: python benchmarks/lower_pytorch.py FOLDER [NAME ...]

It needs an environment of its own, with `executorch[ethos-u]` and `torchvision`.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import torch
import torchvision
from executorch.backends.arm.quantizer import TOSAQuantizer, get_symmetric_quantization_config
from executorch.backends.arm.tosa.compile_spec import TosaCompileSpec
from executorch.backends.arm.tosa.partitioner import TOSAPartitioner
from executorch.exir import EdgeCompileConfig, to_edge_transform_and_lower
from executorch.exir.lowered_backend_module import get_lowered_submodules
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e


def encoder() -> torch.nn.Module:
    layer = torch.nn.TransformerEncoderLayer(64, 4, 128, dropout=0.0, batch_first=True)
    return torch.nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)


NETWORKS: dict[str, tuple[Callable[[], torch.nn.Module], tuple[int, ...]]] = {
    "mobilenet_v2": (torchvision.models.mobilenet_v2, (1, 3, 224, 224)),
    "resnet18": (torchvision.models.resnet18, (1, 3, 224, 224)),
    "encoder": (encoder, (1, 16, 64)),
}


def settle(network: torch.nn.Module, example: torch.Tensor) -> torch.nn.Module:
    """Gives batch normalisation real statistics, without which the signal dies out."""
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
    network.train()(example)
    return network.eval()


def lower(network: torch.nn.Module, example: torch.Tensor) -> bytes:
    # The subset that ExecuTorch hands to a compiler for the Ethos-U55.
    spec = TosaCompileSpec("TOSA-1.0+INT+int16+int4+u55")
    quantizer = TOSAQuantizer(spec)
    quantizer.set_global(get_symmetric_quantization_config(is_per_channel=True))
    exported = torch.export.export(network, (example,)).module(check_guards=False)
    observed = prepare_pt2e(exported, quantizer)
    observed(example)
    program = to_edge_transform_and_lower(
        torch.export.export(convert_pt2e(observed), (example,)),
        partitioner=[TOSAPartitioner(spec)],
        compile_config=EdgeCompileConfig(_check_ir_validity=False),
    )
    parts = get_lowered_submodules(program.exported_program().graph_module)
    if len(parts) != 1:
        sys.exit(f"ExecuTorch split the network into {len(parts)} parts")
    return bytes(parts[0][1].processed_bytes)


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[2:] or NETWORKS:
        torch.manual_seed(0)
        make, shape = NETWORKS[name]
        example = torch.randn(shape)
        (folder / f"{name}.tosa").write_bytes(lower(settle(make(), example), example))


if __name__ == "__main__":
    main()
