"""Makes the objects of the TFLite schema from plain names and keywords."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema

_OPTIONS = {name.lower(): name for name in vars(schema) if name.endswith("Options")}
# The operators whose options are not named after them.
_OPTIONS_OF = {
    "AVERAGE_POOL_2D": "Pool2D",
    "MAX_POOL_2D": "Pool2D",
    "L2_POOL_2D": "Pool2D",
    "L2_NORMALIZATION": "L2Norm",
    **dict.fromkeys(("MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD"), "Reducer"),
    **dict.fromkeys(("REDUCE_ANY", "REDUCE_ALL"), "Reducer"),
    **dict.fromkeys(("MAXIMUM", "MINIMUM"), "MaximumMinimum"),
}
_ENUMS = (schema.Padding, schema.ActivationFunctionType, schema.TensorType, schema.MirrorPadMode)


def make_code(name, version=1):
    """A name that is not a builtin's makes a custom operator."""
    builtin = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
    custom = name if builtin == schema.BuiltinOperator.CUSTOM else None
    return schema.OperatorCodeT(min(builtin, 127), custom, version, builtin)


def make_operator(name, code_index, inputs, outputs, custom_options=None, **options):
    """Options go by their names in the schema, such as `stride_w=2, padding="SAME"`."""
    operator = schema.OperatorT(code_index, inputs, outputs, customOptions=custom_options)
    table = _OPTIONS.get(f"{_OPTIONS_OF.get(name, name)}Options".replace("_", "").lower())
    if not hasattr(schema.BuiltinOptions, table or ""):
        assert not options, f"{name} has no options"
        return operator
    operator.builtinOptionsType = getattr(schema.BuiltinOptions, table)
    operator.builtinOptions = getattr(schema, f"{table}T")()
    fields = {field.lower(): field for field in vars(operator.builtinOptions)}
    for key, value in options.items():
        if isinstance(value, str):
            value = next((getattr(enum, value) for enum in _ENUMS if hasattr(enum, value)), value)
        setattr(operator.builtinOptions, fields[key.replace("_", "")], value)
    return operator


def make_tensor(name, shape, dtype, buffer=0, scale=None, zero_point=0, axis=0):
    tensor = schema.TensorT(list(shape), getattr(schema.TensorType, dtype.upper()), buffer, name)
    if scale is not None:
        scales = np.atleast_1d(scale).astype(np.float32)
        tensor.quantization = schema.QuantizationParametersT(
            scale=scales,
            zeroPoint=np.broadcast_to(zero_point, scales.shape).astype(np.int64),
            quantizedDimension=axis,
        )
    return tensor


def make_buffer(values):
    return schema.BufferT(np.frombuffer(values.tobytes(), np.uint8))
