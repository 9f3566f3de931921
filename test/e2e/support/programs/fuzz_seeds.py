"""Writes the files that the fuzzers start from.

scripts/fuzz.sh runs this. The arguments are a reader and a folder.
"""

import contextlib
import struct
import sys
from pathlib import Path

import numpy as np

from ethosu_mlir.errors import InputError
from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, Model
from ethosu_mlir.verify.tosa import mlir
from support.environment import CONFIGS, U85_CONFIGS
from support.generators.tflite_branching import random_model
from support.generators.tosa_branching import random_graph
from support.harness import compile_model, compile_with_vela
from support.tflite import graphs
from support.tosa.builder import Const
from support.tosa.version_0_80 import OldBlock, old_file

MOST_BYTES = 16384


def _small_models(count):
    models = (random_model(seed, steps=2, is_network=False) for seed in range(count))
    return [model for model in models if len(model) <= MOST_BYTES]


def _compiled_models(count, configs=CONFIGS):
    for index, model in enumerate(_small_models(count)):
        flags = ["--optimise", "Smallest"] * (index % 2) + ["--cop-format", "COP2"] * (
            index % 5 == 0
        )
        yield compile_model(model, configs[index // 2 % len(configs)], *flags)


def tflite(count):
    yield from (graphs.accumulator(), graphs.branch(), graphs.loop(), graphs.two_signatures())
    yield from _small_models(count)
    yield from _compiled_models(count // 4)
    yield from _compiled_models(count // 8, U85_CONFIGS)


def _old_tosa_files():
    """One operator for each table of attributes. The operands need not suit them."""
    pair, four = np.int32([1, 1]), np.int32([0, 0, 0, 0])
    image, weights = "1x2x2x1xi8", Const(np.int8([1]), "1x1x1x1xi8")
    layer = [image, weights, Const(np.int32([1]), "1xi32")]
    for name, operands, *attributes in (
        ("CONV2D", layer, "Conv", four, pair, pair, 1, 0),
        ("TRANSPOSE_CONV2D", layer, "TransposeConv", four, pair, np.int32([1, 2, 2, 1]), 1, 0),
        ("FULLY_CONNECTED", layer, "FullyConnected", 1, 0),
        ("AVG_POOL2D", [image], "Pool", four, pair, pair, 0, 0, 6),
        ("RESCALE", [image], "Rescale", 0, 0, np.int32([1 << 30]), np.int32([30]), True),
        ("CLAMP", [image], "Clamp", -5, 5),
        ("PAD", [image], "Pad", np.int32([0] * 8), 3),
        ("TABLE", [image], "Table", np.int16([0] * 256)),
        ("RESIZE", [image], "Resize", np.int16([1] * 4), np.int16([0, 0]), np.int16([0, 0]), 1),
        ("SLICE", [image], "Slice", four, np.int32([1, 2, 2, 1])),
        ("MUL", [image, image], "Mul", 0),
        ("COND_IF", ["i1", image], "CondIf", "inner", "inner"),
    ):
        main, inner = OldBlock(), OldBlock("inner")
        main.op(name, operands, image, *attributes)
        inner.op("NEGATE", [image], image, "Negate", 1, 2)
        yield old_file(main, inner)


def tosa(count):
    yield from _old_tosa_files()
    for seed in range(count):
        try:
            yield mlir.serialize(mlir.to_generic(random_graph(seed, steps=2, is_network=False)))
        except InputError:
            continue


def _u85_models_of_vela(count):
    for index, model in enumerate(_small_models(count)):
        # Vela crashes on a few.
        with contextlib.suppress(AssertionError):
            yield compile_with_vela(model, U85_CONFIGS[index % len(U85_CONFIGS)])


def command_stream(count):
    ours = (*_compiled_models(count), *_compiled_models(count, U85_CONFIGS))
    for compiled in (*ours, *_u85_models_of_vela(count // 2)):
        for operator in Model(compiled).operators():
            if operator.name == NPU_OPERATOR:
                payload, constants = (
                    b"" if x.data is None else bytes(x.data) for x in operator.inputs[:2]
                )
                yield payload + constants + struct.pack("<H", len(payload) % 2**16)


def weights(count):
    """The fuzzer itself encodes these."""
    for model in _small_models(count):
        for tensor in Model(model).tensors():
            if tensor.data is not None and tensor.type_name == "INT8" and tensor.size > 8:
                yield bytes(tensor.data)


READERS = {"TFLite": tflite, "Tosa": tosa, "CommandStream": command_stream, "Weights": weights}


def write_seeds(reader, folder, count):
    folder.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(READERS[reader](count)):
        if len(seed) <= MOST_BYTES:
            (folder / f"seed{index}").write_bytes(seed)


if __name__ == "__main__":
    write_seeds(sys.argv[1], Path(sys.argv[2]), 200)
