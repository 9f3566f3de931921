"""The first seeds of the random graphs catch faults that are planted in our own U85 programs.

Each fault is an edit of the finished IR. It counts as caught only if the failure is the one that
it should cause: wrong bytes, or a broken rule of the hardware.
"""

import functools
import re

import pytest

from support.environment import U85_CONFIGS, run_tool, try_tool
from support.generators.tflite_branching import random_model
from support.harness import reference

# Those of the short run of TFLite graphs.
SEEDS = range(80)


def compile_to_text(model, config):
    imported = run_tool("ethosu-translate", "--import-tflite", stdin=model)
    return run_tool("ethosu-opt", f"--ethosu-pipeline=accelerator-config={config}", stdin=imported)


@functools.cache
def compile_seed(seed):
    model = random_model(seed)
    text = compile_to_text(model, U85_CONFIGS[seed % len(U85_CONFIGS)])
    return text.decode(), reference(model, 2)


def add(amount):
    return lambda match: f"{match[1]}{int(match[2]) + amount}"


def read_the_next_buffer(match):
    return f"{match[1]}{(int(match[2]) + 1) % 3}"


# An input that comes from a chaining buffer, and the rest of its operand.
_INPUT, _CHAINED = r"ifm2? <<[^>]*", r"[^>]*>, chained>"
_WRONG_BYTES = "differs"

# What to replace, with what, and a word of the failure.
FAULTS = {
    "scale of a link": (
        rf"({_INPUT}{_CHAINED}.* scale <multiplier = \d+, shift = )(\d+)",
        add(1),
        _WRONG_BYTES,
    ),
    "zero point of a link": (
        rf"({_INPUT}zero_point = )(-?\d+)(?={_CHAINED})",
        add(1),
        _WRONG_BYTES,
    ),
    "buffer of a link": (rf"({_INPUT}region = )(\d)(?={_CHAINED})", read_the_next_buffer, "H4"),
    "wait for a copy": (r" *npu\.dma_wait \d+\n", "", "DMA_WAIT"),
    "wait for an operation": (r" *npu\.kernel_wait \d+\n", "", "KERNEL_WAIT"),
    "block dependency": (r"(blockdep )[0-6]", r"\g<1>7", "BLOCKDEP"),
    "natural rounding for double": (
        r"( scale <multiplier = \d+, shift = \d+)>",
        r"\1, rounding = natural>",
        _WRONG_BYTES,
    ),
    "floor for natural rounding": ("rounding = natural", "rounding = floor", _WRONG_BYTES),
}


@pytest.mark.parametrize("seed", SEEDS[:20])
def test_without_a_fault_the_text_is_valid_and_exact(seed):
    text, expected = compile_seed(seed)
    compiled = run_tool("ethosu-translate", "--export-tflite", stdin=text.encode())
    assert not expected.verify(compiled).failure


@pytest.mark.parametrize("fault", FAULTS)
def test_fault_is_caught(fault):
    pattern, replacement, symptom = FAULTS[fault]
    failures = []
    for seed in SEEDS:
        text, expected = compile_seed(seed)
        spoilt, count = re.subn(pattern, replacement, text)
        if not count:
            continue
        result = try_tool("ethosu-translate", "--export-tflite", stdin=spoilt.encode())
        refusal = result.stderr.decode().partition("\n")[0]
        failures.append(refusal if result.returncode else expected.verify(result.stdout).failure)
        if symptom in (failures[-1] or ""):
            return
    pytest.fail(f"no seed caught it: {failures}")
