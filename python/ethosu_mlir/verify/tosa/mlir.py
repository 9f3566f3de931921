"""Serialises the TOSA dialect with upstream's code.

ethosu-opt only parses, prints, and runs upstream's inliner and inference of shapes.
"""

import math
import re
from dataclasses import replace

import numpy as np

from ethosu_mlir.errors import InputError
from ethosu_mlir.native import tool_path
from ethosu_mlir.verify.network import TensorType
from ethosu_mlir.verify.tosa.tools import bundled, convert

_QUANTIZED = r"!quant\.uniform<([iu])(\d+)(?:<[^>]*>)?:\w+([^>]*)>"
_SIGNATURE = re.compile(r'"func\.func"\(\) <\{.*?function_type = (.*?), \w+ =')
_ELEMENT = re.compile(rf"tensor<(?:[\d?*]+x)*(?:{_QUANTIZED}|(u?))")
_LONG_RESCALE = re.compile(
    r'(?P<result>%\w+) = "tosa\.rescale"\((?P<sums>\S+), (?P<scale>\S+, \S+), (?P<zero>\S+), '
    r"(?P<middle>.*scale32 = true.* : \()(?P<shape>tensor<\w*?)i48>(?P<rest>.*)"
)
_PACKED_BOOLS = re.compile(r'dense<"0x(\w+)">(?= : tensor<([\dx]+)xi1>)')
_IN_TWO_STEPS = """
%one{n} = "tosa.const"() <{{values = dense<4> : tensor<1xi16>}}> : () -> tensor<1xi16>
%shift{n} = "tosa.const"() <{{values = dense<2> : tensor<1xi8>}}> : () -> tensor<1xi8>
%zero{n} = "tosa.const"() <{{values = dense<0> : tensor<1xi32>}}> : () -> tensor<1xi32>
%sums{n} = "tosa.rescale"({sums}, %one{n}, %shift{n}, {zero}, %zero{n}) <{{input_unsigned = false,
  output_unsigned = false, per_channel = false, scale32 = false,
  rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>}}>
  : ({shape}i48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi32>) -> {shape}i32>
{result} = "tosa.rescale"(%sums{n}, {scale}, %zero{n}, {middle}{shape}i32>{rest}"""


def to_generic(source: bytes, *passes: str) -> str:
    """Text or bytecode, in the one syntax that tosa-tools shares with our version of MLIR."""
    text = convert(source, tool_path("ethosu-opt"), *passes, "--mlir-print-op-generic").decode()
    if (count := len(_SIGNATURE.findall(text))) != 1:
        raise InputError(f"expected one function of TOSA operators, found {count}")
    return text


def to_static_graph(source: bytes) -> str:
    """The same, as one function of static shapes."""
    passes = "--ethosu-inline-calls", "--ethosu-adopt-constants", "--ethosu-infer-shapes"
    generic = to_generic(source, *passes)
    if re.search(r"[?*]x", _SIGNATURE.findall(generic)[0]):
        raise InputError(
            "its inputs need static shapes; verify against the output of "
            "'ethosu-opt --ethosu-infer-shapes=input-shape=1x96x96x3', with your own shape"
        )
    return generic


def _narrow_first(rescale: re.Match[str]) -> str:
    """TOSA forbids `scale32` on int48, but tosa-converter-for-tflite writes it. The reference
    model takes it in two steps, which give the same numbers while the sums fit int32."""
    fields = rescale.groupdict() | {"rest": rescale["rest"].replace("i48", "i32")}
    return _IN_TWO_STEPS.format(n=rescale.start(), **fields)


def _list_bools(constant: re.Match[str]) -> str:
    """The two versions of MLIR disagree on how booleans are packed into hexadecimal."""
    shape = [int(size) for size in constant[2].split("x")]
    packed = np.frombuffer(bytes.fromhex(constant[1]), np.uint8)
    bits = np.unpackbits(packed, count=math.prod(shape), bitorder="little")
    return f"dense<{bits.reshape(shape).tolist()}>"


def serialize(generic: str) -> bytes:
    generic = _PACKED_BOOLS.sub(_list_bools, generic)
    plain = re.sub(_QUANTIZED, r"i\2", _LONG_RESCALE.sub(_narrow_first, generic))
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
        if pairs := re.findall(r"(\d+\.[\d.eE+-]+)(?::(-?\d+))?", parameters):
            tensor = replace(
                tensor,
                scales=tuple(float(np.float32(scale)) for scale, _ in pairs),
                zero_points=tuple(int(zero or 0) for _, zero in pairs),
            )
        restored.append(tensor)
    return restored
