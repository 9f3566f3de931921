"""The `ethosu-verify` command."""

import argparse
import difflib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import numpy as np

from ethosu_mlir.errors import FirmwareLimitError, InputError
from ethosu_mlir.verify.network import Array
from ethosu_mlir.verify.reference import FIRMWARE_TIMEOUT, verify


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see --help)")

    def suggest(self, arguments: Sequence[str]) -> None:
        """Raises for the first unknown flag that is close to a known one."""
        flags = self._option_string_actions
        for name in (word.partition("=")[0] for word in arguments if word.startswith("--")):
            nearest = difflib.get_close_matches(name, flags, n=1)
            if nearest and not any(flag.startswith(name) for flag in flags):
                raise InputError(f"unknown flag '{name}'; did you mean '{nearest[0]}'?")


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number")
    return int(text)


def _parser() -> _Parser:
    parser = _Parser(
        prog="ethosu-verify",
        description="Checks that a model compiled for Ethos-U gives the bytes of its original.",
        epilog="Exits with 0 if every output is identical, 1 for a mismatch or a broken rule, "
        "2 for bad usage or input, and 3 if part of the model was not exercised, or if Arm's "
        "firmware cannot run it.",
    )
    parser.add_argument("original", type=Path, help="the model before compilation")
    parser.add_argument("compiled", type=Path, help="what ethosu-compile or Vela made of it")
    parser.add_argument(
        "--input",
        type=Path,
        action="append",
        default=[],
        metavar="X.npy",
        help="also run this array; repeat it for each of the model's inputs, in order. "
        "An extra leading axis holds several inferences",
    )
    parser.add_argument(
        "--inferences",
        type=_count,
        metavar="N",
        help="run exactly N generated inputs (default: as suits the model's size, "
        "and more until every layer is exercised and a classifier is unsaturated)",
    )
    parser.add_argument(
        "--seed", type=_count, default=0, help="seed of the generated inputs (default: 0)"
    )
    parser.add_argument(
        "--firmware",
        action="store_true",
        help="run the compiled model in Arm's prebuilt firmware, on a Cortex-M55 that QEMU "
        "emulates. It may then also be our C source, or an ExecuTorch .pte",
    )
    parser.add_argument(
        "--firmware-timeout",
        type=_count,
        default=FIRMWARE_TIMEOUT,
        metavar="SECONDS",
        help="how long the firmware may take over one inference (default: %(default)s)",
    )
    return parser


def _load_array(path: Path) -> Array:
    try:
        with path.open("rb") as file:
            return np.lib.format.read_array(file)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValueError:
        raise InputError(f"{path}: not a complete .npy file of numbers") from None


def main(argv: Sequence[str] | None = None) -> int:
    try:
        parser = _parser()
        parser.suggest(sys.argv[1:] if argv is None else argv)
        options = parser.parse_args(argv)
        report = verify(
            options.original,
            options.compiled,
            inputs=[_load_array(path) for path in options.input],
            inferences=options.inferences,
            seed=options.seed,
            firmware=options.firmware,
            firmware_timeout=options.firmware_timeout,
        )
    except FirmwareLimitError as error:
        print(f"NOT RUN: Arm's firmware cannot run this model: {error}")
        return 3
    except InputError as error:
        print(f"ethosu-verify: error: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("ethosu-verify: error: the tensors do not fit in memory", file=sys.stderr)
        return 2
    print(report)
    return 0 if report.ok else 1 if report.failure else 3
