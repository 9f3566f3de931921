"""One small operator of each kind, with tensors of any type, to ask TFLite Micro about."""

from dataclasses import dataclass

import numpy as np
from flatbuffers import flexbuffers

TYPES = ("float32", "int8", "uint8", "int16", "int32", "int64", "bool")
IMAGE = [1, 4, 4, 4]
DETECTION = "TFLite_Detection_PostProcess"


@dataclass
class Of:
    """An input or a result. Without a type, it takes the one under test."""

    shape: list
    dtype: str = ""
    # The scale and zero point that a kernel insists on, by type.
    fixed: dict | None = None


@dataclass
class Weights:
    """A constant of the type that converters give it beside the type under test."""

    shape: list
    is_bias: bool = False


X, MASK, BIAS = Of(IMAGE), Of(IMAGE, "bool"), Weights([4], is_bias=True)
_UNIT = Of(IMAGE, fixed={"int8": (2**-8, -128), "uint8": (2**-8, 0), "int16": (2**-15, 0)})
_SIGNED_UNIT = Of(IMAGE, fixed={"int8": (2**-7, 0), "uint8": (2**-7, 128), "int16": (2**-15, 0)})
_SCALED = Of(IMAGE, fixed={"int32": (2**-12, 0)})
_WINDOW = {"stride_h": 1, "stride_w": 1}
_POOL = _WINDOW | {"filter_height": 2, "filter_width": 2}
_MARGINS = [[0, 0], [1, 1], [0, 0], [0, 0]]
_HALF, _PADDED, _ROWS = Of([1, 2, 4, 4]), Of([1, 6, 4, 4]), Of([1, 4, 4])


def _each(names, *sample):
    return dict.fromkeys(names.split(), sample)


def detection_options(**changes):
    options = {"max_detections": 3, "max_classes_per_detection": 1, "num_classes": 2}
    options |= {"nms_score_threshold": 0.0, "nms_iou_threshold": 0.5}
    options |= {"y_scale": 10.0, "x_scale": 10.0, "h_scale": 5.0, "w_scale": 5.0}
    return {"custom_options": list(flexbuffers.Dumps(options | changes))}


# For each operator: its inputs, its results and its options. A list is an int32 constant.
SAMPLES = {
    **_each(
        "ABS CEIL COS ELU EXP FLOOR GELU HARD_SWISH LOG LOGICAL_NOT NEG RELU RELU6 RELU_0_TO_1 "
        "RELU_N1_TO_1 ROUND RSQRT SIGN SIN SQRT SQUARE ZEROS_LIKE LEAKY_RELU CAST",
        *([X], [X], {}),
    ),
    **_each(
        "ADD ADD_N DIV FLOOR_DIV FLOOR_MOD LOGICAL_AND LOGICAL_OR MAXIMUM MINIMUM MUL POW "
        "SQUARED_DIFFERENCE SUB BATCH_MATMUL",
        *([X, X], [X], {}),
    ),
    **_each("EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL", [X, X], [MASK], {}),
    **_each("AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D", [X], [X], _POOL),
    **_each(
        "MEAN SUM REDUCE_MAX REDUCE_MIN REDUCE_PROD REDUCE_ALL REDUCE_ANY", [X, [1]], [_ROWS], {}
    ),
    **_each("ARG_MAX ARG_MIN", [X, [1]], [Of([1, 4, 4], "int32")], {"output_type": "INT32"}),
    **_each("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", [X, [8, 8]], [Of([1, 8, 8, 4])], {}),
    **_each("SELECT SELECT_V2", [MASK, X, X], [X], {}),
    **_each("PAD MIRROR_PAD", [X, _MARGINS], [_PADDED], {}),
    "PADV2": ([X, _MARGINS, Of([1])], [_PADDED], {}),
    "BATCH_TO_SPACE_ND": ([Of([4, 2, 2, 4]), [2, 2], [[0, 0], [0, 0]]], [X], {}),
    "SPACE_TO_BATCH_ND": ([X, [2, 2], [[0, 0], [0, 0]]], [Of([4, 2, 2, 4])], {}),
    "BROADCAST_ARGS": ([[1, 4], [4, 1]], [Of([2], "int32")], {}),
    "BROADCAST_TO": ([Of([4]), IMAGE], [X], {}),
    "CONCATENATION": ([_HALF, _HALF], [X], {"axis": 1}),
    "CONV_2D": ([X, Weights([4, 1, 1, 4]), BIAS], [X], _WINDOW),
    "DEPTHWISE_CONV_2D": ([X, Weights([1, 2, 2, 4]), BIAS], [X], _WINDOW | {"depth_multiplier": 1}),
    "FULLY_CONNECTED": ([Of([2, 4]), Weights([4, 4]), BIAS], [Of([2, 4])], {}),
    "TRANSPOSE_CONV": ([IMAGE, Weights([4, 2, 2, 4]), X, BIAS], [X], _WINDOW),
    "PRELU": ([X, Weights([4])], [X], {}),
    "CUMSUM": ([X, 1], [X], {}),
    "DEPTH_TO_SPACE": ([X], [Of([1, 8, 8, 1])], {"block_size": 2}),
    "SPACE_TO_DEPTH": ([X], [Of([1, 2, 2, 16])], {"block_size": 2}),
    "QUANTIZE": ([_SCALED], [_SCALED], {}),
    "DEQUANTIZE": ([X], [Of(IMAGE, "float32")], {}),
    "DYNAMIC_UPDATE_SLICE": ([X, _HALF, [0, 1, 0, 0]], [X], {}),
    "EMBEDDING_LOOKUP": ([[2, 0], Of([4, 4])], [Of([2, 4])], {}),
    "EXPAND_DIMS": ([_ROWS, [0]], [Of([1, 1, 4, 4])], {}),
    "FILL": ([IMAGE, Of([])], [X], {}),
    "GATHER": ([X, [3, 0]], [_HALF], {"axis": 1}),
    "GATHER_ND": ([X, [[0, 2]]], [_ROWS], {}),
    "L2_NORMALIZATION": ([X], [_SIGNED_UNIT], {}),
    "LOGISTIC": ([X], [_UNIT], {}),
    "SOFTMAX": ([X], [_UNIT], {"beta": 1.0}),
    "TANH": ([X], [_SIGNED_UNIT], {}),
    "LOG_SOFTMAX": ([X], [Of(IMAGE, fixed={"int8": (1 / 16, 127), "uint8": (1 / 16, 255)})], {}),
    "PACK": ([Of([4]), Of([4])], [Of([2, 4])], {"values_count": 2}),
    "UNPACK": ([Of([2, 4])], [Of([4]), Of([4])], {"num": 2}),
    "RESHAPE": ([X, [16, 4]], [Of([16, 4])], {}),
    "SQUEEZE": ([X], [Of([4, 4, 4])], {}),
    "REVERSE_V2": ([X, [1]], [X], {}),
    "SCATTER_ND": ([[[2], [0]], Of([2, 4]), [4, 4]], [Of([4, 4])], {}),
    "SHAPE": ([X], [Of([4], "int32")], {"out_type": "INT32"}),
    "SLICE": ([X, [0, 1, 0, 0], [1, 2, 4, 4]], [_HALF], {}),
    "STRIDED_SLICE": ([X, [0, 1, 0, 0], [1, 3, 4, 4], [1, 1, 1, 1]], [_HALF], {}),
    "SPLIT": ([1, X], [_HALF, _HALF], {"num_splits": 2}),
    "SPLIT_V": ([X, [2, 2], 1], [_HALF, _HALF], {"num_splits": 2}),
    "TILE": ([_HALF, [1, 2, 1, 1]], [X], {}),
    "TOPK_V2": ([Of([2, 4]), 2], [Of([2, 2]), Of([2, 2], "int32")], {}),
    "TRANSPOSE": ([X, [0, 2, 3, 1]], [X], {}),
    DETECTION: (
        [Of([1, 8, 4]), Of([1, 8, 3]), Of([8, 4])],
        [Of(shape, "float32") for shape in ([1, 3, 4], [1, 3], [1, 3], [1])],
        detection_options(),
    ),
}


def add_sample(g, name, dtype, changes=None, **options):
    """Adds the operator to `g`, and returns its results.

    `changes` gives other types to some tensors, by their place among the inputs and the results.
    """
    inputs, results, usual = SAMPLES[name]
    tensors = [
        _make(g, spec, dtype, (changes or {}).get(place), is_input=place < len(inputs))
        for place, spec in enumerate([*inputs, *results])
    ]
    g.emit(name, tensors[: len(inputs)], tensors[len(inputs) :], **usual | options)
    return tensors[len(inputs) :]


def _make(g, spec, tested, dtype, is_input):
    is_quantised = tested in ("int8", "uint8", "int16")
    if isinstance(spec, Of):
        dtype = dtype or spec.dtype or tested
        usual = {"int8": (2**-5, -3), "uint8": (2**-5, 125), "int16": (2**-12, 0)}
        quantisation = (usual | (spec.fixed or {})).get(dtype, ())
        return (g.input if is_input else g.tensor)(spec.shape, dtype, *quantisation)
    if not isinstance(spec, Weights):
        return g.constant(spec, dtype or "int32")
    values = np.arange(np.prod(spec.shape)).reshape(spec.shape) % 7 + 1
    if not spec.is_bias:
        dtype = dtype or ("int8" if tested == "int16" else tested)
        return g.constant(values, dtype, 2**-5 if "int" in dtype and dtype != "int32" else None)
    if not is_quantised:
        return g.constant(values, dtype or tested)
    usual, scale = ("int64", 2**-17) if tested == "int16" else ("int32", 2**-10)
    return g.constant(values * 500, dtype or usual, scale)
