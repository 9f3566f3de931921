"""Runs Arm's TOSA conformance suite: the integer profile, with int16, int4 and double rounding.

scripts/conformance.sh runs this. The suite comes from the generator in tosa-tools.
"""

import argparse
import itertools
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import ethosu_mlir
from ethosu_mlir.errors import ExecutionError
from ethosu_mlir.verify.tosa.tools import bundled
from support.environment import try_tool

EXACT, ON_HOST, TOO_LARGE = "wholly on the NPU, and exact", "not wholly on the NPU", "past a limit"
REFUSED, HIGH_RANK = "invalid, and refused", "invalid only by their rank, which we take"
PASSES = (EXACT, ON_HOST, TOO_LARGE, REFUSED, HIGH_RANK)


def generate(folder, operators=()):
    """Returns the folders of the tests. The generator's seed is fixed."""
    if not folder.exists():
        with tempfile.TemporaryDirectory() as work:
            command = [Path(sys.executable).with_name("tosa_verif_conformance_generator")]
            command += ["--profile=tosa-pro-int", "--tosa-version=1.0.2", "--output-type=binary"]
            command += ["--extension", "tosa-ext-int16", "tosa-ext-int4", "tosa-ext-doubleround"]
            command += ["--build-directory", f"{work}/build", "--output-directory", folder]
            command += ["--operators", *operators] if operators else []
            subprocess.run(command, check=True, capture_output=True)
    return sorted(path.parent for path in folder.rglob("desc.json"))


def judge(test, accelerator="ethos-u55-128"):
    """One of `PASSES`, or what is wrong."""
    description = json.loads((test / "desc.json").read_text())
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out.npz")
        flags = [f"--accelerator-config={accelerator}", "-o", output]
        result = try_tool("ethosu-compile", test / description["tosa_file"], *flags)
        error = result.stderr.decode(errors="replace").strip()
        if result.returncode not in (0, 1) or "which is a bug" in error:
            return f"crashed: {error}"
        is_on_host = "cannot hold" in error
        if description["expected_failure"]:
            if result.returncode and not is_on_host:
                return REFUSED
            name = re.search(r"ERRORIF_WrongRank_([\dx]+)", test.name)
            return HIGH_RANK if name and name[1].count("x") >= 6 else "invalid, but accepted"
        if result.returncode:
            return ON_HOST if is_on_host else TOO_LARGE if "limit" in error else f"refused: {error}"
        return _compare(test, description, ethosu_mlir.Model(output), Path(folder))


def _compare(test, description, model, folder):
    def load(place, files, tensors):
        """An .npz knows only the widths of its tensors."""
        pairs = zip(files, tensors, strict=True)
        return [np.load(place / file).astype(t.dtype).reshape(t.shape) for file, t in pairs]

    command = [bundled("tosa_reference_model"), "--test_desc", test / "desc.json"]
    # With no path, it finds no debugger to start on an error.
    subprocess.run(
        [*command, "--output_dir", folder], env={"PATH": folder}, capture_output=True, check=True
    )
    try:
        outputs = model.run(*load(test, description["ifm_file"], model.inputs))
    except ExecutionError as error:
        return f"wrong: {error}"
    expected = load(folder, description["ofm_file"], model.outputs)
    return EXACT if all(map(np.array_equal, outputs, expected)) else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the suite, which is generated if absent")
    parser.add_argument("--accelerator-config", default="ethos-u55-128")
    arguments = parser.parse_args()
    tests = generate(arguments.folder)
    verdicts = Counter()
    with ProcessPoolExecutor() as pool:
        judged = pool.map(judge, tests, itertools.repeat(arguments.accelerator_config))
        for test, verdict in zip(tests, judged, strict=True):
            verdicts[verdict if verdict in PASSES else "failed"] += 1
            if verdict not in PASSES:
                print(f"{test.name}: {verdict}", flush=True)
    for verdict, count in verdicts.most_common():
        print(f"{count:6} {verdict}")
    valid = sum("ERRORIF" not in test.name for test in tests)
    print(f"{verdicts[EXACT] / valid:.1%} of {valid} valid tests are wholly on the NPU")
    return bool(verdicts["failed"])


if __name__ == "__main__":
    sys.exit(main())
