"""Where the tools and the third-party models are, and how to run a tool."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("ETHOSU_BUILD_DIR", ROOT / "build")).resolve()
SHARED = ROOT.parent / "shared"
# Stands in for Arm's driver under the generated C.
STUBS = Path(__file__).resolve().with_name("firmware")

CONFIGS = [
    "ethos-u55-32",
    "ethos-u55-64",
    "ethos-u55-128",
    "ethos-u55-256",
    "ethos-u65-256",
    "ethos-u65-512",
]
U85_CONFIGS = [f"ethos-u85-{macs}" for macs in (128, 256, 512, 1024, 2048)]


def one_of_each(number):
    """A U55 or a U65, and a U85. Successive numbers take the configurations in turn."""
    return [configs[number % len(configs)] for configs in (CONFIGS, U85_CONFIGS)]


def shared(relative):
    """The path of a file beside the checkout. Skips the test if that folder is absent."""
    if not SHARED.is_dir():
        pytest.skip(f"{SHARED} is absent")
    return SHARED / relative


def shared_model(name):
    return shared(f"models/{name}.tflite")


def shared_files(*patterns):
    """The relative paths that match, to parametrise a test.

    Without the folder there is one stand-in, so that the test shows as skipped.
    """
    if not SHARED.is_dir():
        return [Path("absent", "absent")]
    return sorted(path.relative_to(SHARED) for each in patterns for path in SHARED.glob(each))


def shared_names(folder):
    return [path.stem for path in shared_files(f"{folder}/*.tflite")]


def try_tool(name, *arguments, stdin=None):
    """Runs a tool of the build, whatever its exit status. Its streams are bytes."""
    command = [BUILD / "bin" / name, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, check=False)


def run_tool(name, *arguments, stdin=None):
    """Runs a tool of the build, which must succeed, and returns its standard output."""
    result = try_tool(name, *arguments, stdin=stdin)
    assert result.returncode == 0, f"{name} failed: {result.stderr.decode()}"
    return result.stdout


def compile_capped(path):
    """The caps are no measurements: they turn a runaway into a failure."""
    # ASan reserves terabytes of addresses, and glibc some for each thread.
    caps = ["--cpu=120", *([] if "ASAN_OPTIONS" in os.environ else [f"--as={2**30}"])]
    command = ["prlimit", *caps, BUILD / "bin/ethosu-compile", path, "-o", path.with_name("out")]
    return subprocess.run(command, capture_output=True, env=os.environ | {"MALLOC_ARENA_MAX": "1"})


def assert_one_line_error(result, *words):
    """The tool failed without crashing, and said why in one line that has all the words."""
    lines = result.stderr.decode().splitlines()
    assert result.returncode > 0, lines
    assert len(lines) == 1, lines
    for word in words:
        assert str(word) in lines[0]
