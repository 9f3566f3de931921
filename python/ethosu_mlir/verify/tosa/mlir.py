"""Serialises the TOSA dialect with upstream's code: ethosu-opt only parses and prints."""

import re
from dataclasses import replace

import numpy as np

from ethosu_mlir.errors import InputError
from ethosu_mlir.native import tool_path
from ethosu_mlir.verify.network import TensorType
from ethosu_mlir.verify.tosa.tools import bundled, convert

_QUANTIZED = r"!quant\.uniform<([iu])(\d+)(?:<[^>]*>)?:\w+([^>]*)>"
_SIGNATURE = re.compile(r'"func\.func"\(\) <\{.*?function_type = (.*?)(?:, \w+ =|\}>)')
_ELEMENT = re.compile(rf"tensor<(?:[\d?*]+x)*(?:{_QUANTIZED}|(u?))")


def to_generic(source: bytes) -> str:
    """Text or bytecode, in the one syntax that tosa-tools shares with our version of MLIR."""
    text = convert(source, tool_path("ethosu-opt"), "--mlir-print-op-generic").decode()
    if (count := len(_SIGNATURE.findall(text))) != 1:
        raise InputError(f"expected one function of TOSA operators, found {count}")
    return text


def serialize(generic: str) -> bytes:
    plain = re.sub(_QUANTIZED, r"i\2", generic)
    signless = re.sub(r"(?<=[x< ])ui(?=\d+\b)", "i", plain)
    # Converters leave casts that change nothing, for which the file has no operator.
    copied = signless.replace('"builtin.unrealized_conversion_cast"', '"tosa.identity"')
    return convert(copied.encode(), bundled("tosa-translate"), "--serialize")


def restore_types(generic: str, types: list[TensorType]) -> list[TensorType]:
    """Gives the inputs and outputs the signs and scales for which the file has no room."""
    elements = _ELEMENT.findall(_SIGNATURE.findall(generic)[0])
    restored = []
    for tensor, (storage, _, parameters, sign) in zip(types, elements, strict=True):
        if "u" in (storage, sign):
            tensor = replace(tensor, dtype=np.dtype(f"u{tensor.dtype.itemsize}"))
        if pairs := re.findall(r"(\d\.[\d.eE+-]+)(?::(-?\d+))?", parameters):
            tensor = replace(
                tensor,
                scales=tuple(float(np.float32(scale)) for scale, _ in pairs),
                zero_points=tuple(int(zero or 0) for _, zero in pairs),
            )
        restored.append(tensor)
    return restored
