"""Compiles random graphs for random systems, and compares them with the real references.

scripts/differential.sh runs this. A seed decides the graph, the system and the flags.
"""

import argparse
import functools
import re
import signal
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from ai_edge_litert.schema_py_generated import BuiltinOperator

import ethosu_mlir
from ethosu_mlir.errors import ExecutionError, InputError
from support.environment import CONFIGS, U85_CONFIGS
from support.generators.shrinking import shrink
from support.generators.tflite_bottlenecks import bottleneck
from support.generators.tflite_branching import random_model
from support.generators.tosa_branching import random_graph
from support.harness import reference
from support.tflite.surgery import operator_names
from support.tosa.host import Host

GENERATORS = {"tflite": random_model, "tosa": random_graph}
EXTREME = {"steps": 3, "is_network": False, "is_extreme": True}
BOTTLENECKS = {"grow": bottleneck}
_SYSTEMS = {
    "u55": ["Ethos_U55_Deep_Embedded", "Ethos_U55_High_End_Embedded"],
    "u65": ["Ethos_U65_Embedded", "Ethos_U65_Mid_End", "Ethos_U65_High_End"],
    "u85": [f"Ethos_U85_SYS_{name}" for name in ("Flash_High", "DRAM_Low", "DRAM_Mid")],
}
_SMALLEST = ("--optimise", "Smallest")
_LIMIT = "--arena-cache-size"
_ARENA_LIMIT = "--arena-size"
# How the compiler says that a graph cannot have strips, such a small arena, or no extension.
_DECLINES = r"--stream-\w+ (cannot|needs)|bytes of arena, but the limit|--no-extensions cannot"
_RESIDENT = "--resident-size"
_ALIGNED = ("--cpu-tensor-alignment", "128")
# A graph takes well under a second, and shrinking one about a minute.
_PATIENCE_SECONDS = 180


@functools.lru_cache(maxsize=1)
def kinds_in(model):
    if model[4:8] == b"TFL3":
        return operator_names(model)
    return [name.upper() for name in re.findall(r'"tosa\.(?!const)(\w+)"', model.decode())]


def _draw_flags(rng, model, configs):
    npu = rng.choice(configs)
    system = rng.choice(_SYSTEMS[npu.split("-")[1]])
    has_dram = system.endswith("_End") or "DRAM" in system
    mode = rng.choice(
        ["Sram_Only", "Shared_Sram", "Shared_Sram", *["Dedicated_Sram"] * 6 * has_dram]
    )
    is_tflite = model[4:8] == b"TFL3"
    # --ignore-ops knows only TFLite's names. TOSA on the host takes far longer to check.
    kinds = [kind for kind in kinds_in(model) if hasattr(BuiltinOperator, kind)] or ["ADD"]
    chances = {
        ("--optimise", rng.choice(["Size", "Smallest"])): 0.5,
        ("--ignore-ops", rng.choice(kinds)): 0.25 if is_tflite else 0.04,
        ("--preserve-inputs",): 0.1,
        _ALIGNED: 0.05,
        (_RESIDENT, rng.choice([1000, 1 << 20])): 0.15 * (is_tflite and mode == "Shared_Sram"),
        ("--output-format", "raw"): 0 if is_tflite else 0.3,
    }
    return [
        ("--accelerator-config", npu),
        ("--system-config", system, "--memory-mode", mode),
        *(flag for flag, chance in chances.items() if rng.random() < chance),
    ]


def _draw_other_flags(rng, flags, outcome):
    """Flags for a graph that is wholly on the NPU, which change its edges, arena or settings."""
    kept = [flag for flag in flags if flag[0] not in (_LIMIT, "--output-format")]
    rows = [("--band-rows", rng.integers(1, 4))]
    choices = [
        [("--stream-input",), *rows],
        [("--stream-output",), *rows],
        [("--stream-input",), ("--stream-output",), ("--separate-state",), *rows],
        [("--no-extensions",)],
    ]
    if all(flag[0] != _RESIDENT for flag in flags):
        choices.append([("--separate-io-regions",)])
    if any("Dedicated_Sram" in flag for flag in flags):
        cache, arena = rng.integers(outcome.sram + 1), rng.integers(1, 2 * outcome.arena + 2)
        choices.append([(_LIMIT, cache), (_ARENA_LIMIT, arena)])
    return kept + choices[rng.integers(len(choices))]


@dataclass
class Outcome:
    failure: str | None = None
    # Why the reference gives no result. The graph must compile all the same.
    refusal: str | None = None
    # The kind of each operator that is not on the NPU, and why.
    left: list = field(default_factory=list)
    # The SRAM of each plan that the compiler could have chosen.
    front: list = field(default_factory=list)
    sram: int = 0
    arena: int = 0
    has_strips: bool = False


def attempt(model, flags, inferences):
    words = [str(word) for flag in flags for word in flag]
    outcome = Outcome()
    try:
        expected = reference(model, inferences)
    except InputError as error:
        expected, outcome.refusal = None, str(error)
    try:
        compiled = ethosu_mlir.compile(model, *words)
    except InputError as error:
        if re.search(_DECLINES, str(error)):
            return outcome
        if not (listed := str(error).partition("stay on the host: ")[2]):
            return Outcome(failure=str(error))
        for kind, count, reason in re.findall(r"(\S+)(?: x(\d+))? \((.*?)\)(?:; |$)", listed):
            outcome.left += [(kind, reason)] * int(count or 1)
        if expected:
            _compare_on_host(model, flags, expected, outcome)
        return outcome
    report = compiled.report
    outcome.left = [(op["kind"], op["reason"]) for op in report["operators"] if "reason" in op]
    outcome.front = [plan["sram_bytes"] for plan in report["front"]]
    outcome.sram = report["memory"]["fast_bytes" if "Dedicated_Sram" in words else "arena_bytes"]
    outcome.arena = report["memory"]["arena_bytes"]
    outcome.has_strips = any("bands" in edge for edge in report["inputs"] + report["outputs"])
    resident = int(words[words.index(_RESIDENT) + 1]) if _RESIDENT in words else 0
    if _LIMIT in words and outcome.sram > int(words[words.index(_LIMIT) + 1]) + resident:
        outcome.failure = f"the limit is broken: the model needs {outcome.sram} bytes"
    elif _ARENA_LIMIT in words and outcome.arena > int(words[words.index(_ARENA_LIMIT) + 1]):
        outcome.failure = f"the limit is broken: the arena has {outcome.arena} bytes"
    elif expected:
        outcome.failure = expected.verify(bytes(compiled)).failure
    return outcome


def _compare_on_host(model, flags, expected, outcome):
    """No file can hold the graph, so the flags that are about files do not apply."""
    words = [word for flag in flags if len(flag) > 1 and "format" not in flag[0] for word in flag]
    try:
        outcome.failure = Host.compile(model, *words).compare(expected)
    except (AssertionError, ExecutionError) as error:
        outcome.failure = str(error)
    except InputError as error:
        # The reference model cannot give us an int48 tensor to pass on.
        outcome.refusal = str(error)


def _gist(failure):
    """What stays the same while a case shrinks."""
    return failure and re.sub(r"inference \d+.*?: |-?\d+", "", failure)[:18]


class _HangError(Exception):
    pass


def _give_up(*_):
    raise _HangError


@dataclass
class Tally:
    """Runs seeds, and counts."""

    # Arguments for the generator.
    style: dict = field(default_factory=dict)
    configs: Sequence = tuple(CONFIGS)
    # The share of the graphs that are also tried with `_draw_other_flags`.
    share_moved: float = 0.3
    graphs: int = 0
    operators: int = 0
    failures: int = 0
    with_strips: int = 0
    refusals: Counter = field(default_factory=Counter)
    left: Counter = field(default_factory=Counter)

    def run(self, front_end, seed):
        """Returns a description of the failure, with a small test for it, if there is one."""
        signal.signal(signal.SIGALRM, _give_up)
        signal.alarm(_PATIENCE_SECONDS)
        try:
            failure = self._try(front_end, seed)
        except _HangError:
            failure = f"no result after {_PATIENCE_SECONDS} s"
        finally:
            signal.alarm(0)
        self.failures += bool(failure)
        return failure and f"# {front_end} seed {seed}: {failure}\n"

    def _try(self, front_end, seed):
        model, rng = GENERATORS[front_end](seed, **self.style), np.random.default_rng([seed, 1])
        # The fifth input is the one of extremes.
        flags, inferences = _draw_flags(rng, model, self.configs), int(rng.choice([2, 2, 2, 5]))
        outcome = attempt(model, flags, inferences)
        self.graphs += 1
        self.operators += len(kinds_in(model))
        self.left.update(outcome.left)
        if outcome.refusal:
            self.refusals[re.sub(r"\d+", "N", outcome.refusal)] += 1
        if not outcome.failure and len(set(outcome.front)) > 1:
            limit = rng.integers(min(outcome.front), max(outcome.front))
            flags = [flag for flag in flags if flag[0] != "--optimise"]
            if _ALIGNED in flags:
                # The front does not count the padding.
                limit = max(limit, attempt(model, [*flags, _SMALLEST], inferences).sram)
            flags.append((_LIMIT, str(limit)))
            outcome = attempt(model, flags, inferences)
        if not outcome.failure and not outcome.left and rng.random() < self.share_moved:
            flags = _draw_other_flags(rng, flags, outcome)
            outcome = attempt(model, flags, inferences)
            self.with_strips += outcome.has_strips
        if not outcome.failure:
            return None

        def fails(model, flags):
            return _gist(attempt(model, flags, inferences).failure) == _gist(outcome.failure)

        return f"{outcome.failure}\n{shrink(model, flags, fails)}"

    def __str__(self):
        share = 1 - self.left.total() / self.operators
        lines = [
            f"{self.graphs} graphs: {self.failures} failed, and the reference refused "
            f"{self.refusals.total()}. {share:.1%} of {self.operators} operators reached the NPU, "
            f"and {self.with_strips} graphs also ran in strips."
        ]
        reasons = Counter(reason for _, reason in self.left.elements())
        lines += [f"{count:7} on the CPU: {reason}" for reason, count in reasons.most_common()]
        lines += [f"{count:7} refused: {reason}" for reason, count in self.refusals.most_common()]
        return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("front_end", choices=GENERATORS)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, nargs="?", default=1, help="how many seeds")
    parser.add_argument("--extreme", action="store_true", help="short graphs, with absurd scales")
    parser.add_argument("--bottlenecks", action="store_true", help="TFLite's expanding layers")
    parser.add_argument("--u85", action="store_true", help="for the U85, not the U55 and the U65")
    arguments = parser.parse_args()
    style = BOTTLENECKS if arguments.bottlenecks else EXTREME if arguments.extreme else {}
    tally = Tally(style, U85_CONFIGS if arguments.u85 else CONFIGS)
    for seed in range(arguments.first, arguments.first + arguments.count):
        if failure := tally.run(arguments.front_end, seed):
            print(failure, flush=True)
    print(tally)
    return bool(tally.failures)


if __name__ == "__main__":
    sys.exit(main())
