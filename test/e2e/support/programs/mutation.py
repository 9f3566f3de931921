"""Compiles models with one layer spoilt, and counts those that the verifier lets pass.

scripts/mutation.sh runs this. A seed decides the layer and what is done to it.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import numpy as np

import ethosu_mlir
from ethosu_mlir.errors import InputError
from ethosu_mlir.verify import Reference
from support.generators.tflite_branching import random_model
from support.tflite.surgery import find_mutable_layers, move_biases, negate_weights

OK, NOT_EXERCISED = "OK", "not exercised"
TRACED, MISMATCH = "traced to their operator", "other mismatches"


def judge_mutants(model, count, seed):
    """Yields a description and a verdict for up to `count` different mutants."""
    choices = [
        (layer, mutate)
        for layer, has_bias in find_mutable_layers(model).items()
        for mutate in (negate_weights, move_biases)[: 1 + has_bias]
    ]
    if not choices:
        return
    try:
        reference = Reference(model)
    except InputError:
        return
    # A mutant of a model that gets no OK itself would prove nothing.
    if not reference.verify(bytes(ethosu_mlir.compile(model))).ok:
        return
    for index in np.random.default_rng(seed).permutation(len(choices))[:count]:
        layer, mutate = choices[index]
        report = reference.verify(bytes(ethosu_mlir.compile(mutate(model, layer))))
        verdict = MISMATCH if report.failure else NOT_EXERCISED if report.unexercised else OK
        if (report.first_difference or "").startswith(f"operator {layer} ("):
            verdict = TRACED
        yield f"{mutate.__name__} of operator {layer}", verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="*", help=".tflite files")
    parser.add_argument("--graphs", type=int, default=0, help="how many random graphs to add")
    parser.add_argument("--mutants", type=int, default=20, help="the most for each model")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.graphs)
    models = {path.name: path.read_bytes() for path in arguments.models}
    models |= {f"random graph {seed}": random_model(seed) for seed in seeds}
    verdicts = Counter()
    for name, model in models.items():
        for mutant, verdict in judge_mutants(model, arguments.mutants, arguments.seed):
            verdicts[verdict] += 1
            if verdict in (OK, MISMATCH):
                print(
                    f"{name}, after {mutant}: {'OK' if verdict == OK else 'not traced'}", flush=True
                )
    print(f"{verdicts.total()} mutants:", ", ".join(f"{n} {v}" for v, n in verdicts.most_common()))
    return 100 * verdicts[OK] >= verdicts.total()


if __name__ == "__main__":
    sys.exit(main())
