"""A valid flatbuffer with wrong contents compiles or is refused in one line. It never crashes.

ETHOSU_SEEDS asks for more seeds than the suite's.
"""

import os
import re

import numpy as np
import pytest

from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack
from support.environment import assert_one_line_error, compile_capped
from support.generators.tflite_branching import random_model
from support.generators.tosa_branching import random_graph

SEEDS, BATCH = int(os.environ.get("ETHOSU_SEEDS", "60")), 20
NUMBERS = [0, 0, 1, 1, 2, 3, -1, -1, -2, 5, 255, 1000, 70_000, 2**31 - 1, -(2**31)]
SCALES = [0, -1, np.inf, np.nan, 1e-38, 1e-12, 1e12, 1e38]


def pick(rng, options):
    return options[rng.integers(len(options))]


def with_wrong_item(rng, items, choices):
    """One item is replaced, added or dropped."""
    items = [] if items is None else list(items)
    place, how = rng.integers(len(items) + 1), rng.random()
    return items[:place] + [pick(rng, choices)] * (how > 0.15) + items[place + (how < 0.85) :]


def damage_shape(rng, model, graph):
    tensor = pick(rng, graph.tensors)
    tensor.shape = with_wrong_item(rng, tensor.shape, NUMBERS)


def damage_type(rng, model, graph):
    pick(rng, graph.tensors).type = pick(rng, [0, 2, 3, 4, 6, 7, 9, 17])


def damage_quantisation(rng, model, graph):
    if parameters := pick(rng, graph.tensors).quantization:
        name, choices = pick(rng, [("scale", SCALES), ("zeroPoint", NUMBERS)])
        values = [*getattr(parameters, name)]
        values[rng.integers(len(values))] = pick(rng, choices)
        setattr(parameters, name, values)


def damage_operands(rng, model, graph):
    operator, side = pick(rng, graph.operators), pick(rng, ["inputs", "inputs", "outputs"])
    indices = range(-1, len(graph.tensors) + 1)
    setattr(operator, side, with_wrong_item(rng, getattr(operator, side), indices))


def damage_option(rng, model, graph):
    options = pick(rng, graph.operators).builtinOptions
    fields = vars(options) if options else {}
    if names := [name for name, value in fields.items() if type(value) in (int, float)]:
        name = pick(rng, names)
        is_enum = re.search("adding$|unction|ype|ormat|mode|Mask", name)
        numbers = range(7) if is_enum else NUMBERS
        fields[name] = pick(rng, SCALES if isinstance(fields[name], float) else numbers)


def damage_constant(rng, model, graph):
    """The short ones are axes, shapes and paddings."""
    buffers = [
        each
        for each in model.buffers
        if each.data is not None and len(each.data) in range(4, 65, 4)
    ]
    if buffers:
        buffer = pick(rng, buffers)
        words = buffer.data.view("<i4").copy()
        words[rng.integers(len(words))] = pick(rng, NUMBERS)
        buffer.data = words.view(np.uint8)


DAMAGES = [
    damage_shape,
    damage_type,
    damage_quantisation,
    damage_operands,
    damage_option,
    damage_constant,
]


def damaged_tflite(rng, seed):
    model = unpack(random_model(seed, steps=2, is_network=False))
    for _ in range(rng.integers(1, 3)):
        pick(rng, DAMAGES)(rng, model, model.subgraphs[0])
    return pack(model)


def damaged_tosa(rng, seed):
    """One number of an attribute or of a short constant is wrong."""
    text = random_graph(seed, steps=2, is_network=False).decode()
    lists = re.finditer(r"(?:dense<|array<i\d+:|(?:axis|_val) =)([-\d, \[\]]{1,60})[>:]", text)
    spans = [
        (match.start(1) + number.start(), match.start(1) + number.end())
        for match in lists
        for number in re.finditer(r"-?\d+", match[1])
    ]
    start, end = pick(rng, spans or [(0, 0)])
    return f"{text[:start]}{pick(rng, NUMBERS)}{text[end:]}".encode()


@pytest.mark.parametrize("first", range(0, SEEDS, BATCH))
@pytest.mark.parametrize("damaged", [damaged_tflite, damaged_tosa])
def test_damaged_models(damaged, first, tmp_path):
    for seed in range(first, first + BATCH):
        path = tmp_path / f"seed{seed}"
        path.write_bytes(damaged(np.random.default_rng(seed), seed))
        result = compile_capped(path)
        if result.returncode:
            assert_one_line_error(result, path.name)
            assert b"bug" not in result.stderr, result.stderr
