"""Finds extensions by the census's code, which shares none with the compiler's."""

import sys

from support.environment import ROOT
from support.harness import disassemble

sys.path.append(str(ROOT / "benchmarks"))

import combinations
import u85_combinations


def _read_proven(generation, prefix):
    text = (ROOT / "lib/Backend" / generation / "Simulator/ProvenSettings.txt").read_text()
    return {prefix + line for line in text.splitlines()}


PROVEN = _read_proven("U55", "") | _read_proven("U85", "u85 ")


def find_extensions(compiled, npu):
    """`compiled` is a file or a payload."""
    text, product = disassemble(compiled), npu.split("-")[1]
    if product == "u85":
        return u85_combinations.find_combinations(text).keys() - PROVEN
    return combinations.find_combinations(text, product).keys() - PROVEN
