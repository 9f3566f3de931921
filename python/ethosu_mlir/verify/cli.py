"""The `ethosu-verify` command."""

import argparse
import difflib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from ethosu_mlir.errors import FirmwareLimitError, InputError
from ethosu_mlir.verify.reference import FIRMWARE_TIMEOUT, verify
from ethosu_mlir.verify.user_data import load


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
        help="also run this .npy array, these raw bytes, or each such file of a folder; repeat it "
        "for each of the model's inputs, in order. Floats are quantised, and an extra leading "
        "axis holds several inferences",
    )
    parser.add_argument(
        "--dump",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="what a board gave for the first --input, as raw bytes, or in hexadecimal in a .txt; "
        "repeat it for each output, in order",
    )
    parser.add_argument(
        "--tolerance",
        type=_count,
        metavar="STEPS",
        help="let each output be so many steps off, for a model compiled with --allow-inexact",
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


def main(argv: Sequence[str] | None = None) -> int:
    try:
        parser = _parser()
        parser.suggest(sys.argv[1:] if argv is None else argv)
        options = parser.parse_args(argv)
        report = verify(
            options.original,
            options.compiled,
            inputs=[load(path) for path in options.input],
            inferences=options.inferences,
            seed=options.seed,
            firmware=options.firmware,
            firmware_timeout=options.firmware_timeout,
            tolerance=options.tolerance,
            dumps=[load(path) for path in options.dump],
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
