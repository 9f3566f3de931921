"""Builds small quantised .tflite models.

    g = Graph(seed=1)
    x = g.input([1, 8, 8, 4], "int8")
    y = g.conv2d(x, 4, kernel=3, activation="RELU")
    y = g.op("ADD", [x, y], fused_activation_function="RELU6")
    model = g.build(g.op("MEAN", [y, [1, 2]], keep_dims=True))

Whatever a test leaves out is seeded and random, or inferred. As a converter would, the builder
runs each operator in floating point on a few samples. That gives the shape of each result, and a
scale and zero point that spread it over its type's range.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from ai_edge_litert import interpreter as litert
from ai_edge_litert import schema_py_generated as schema

from ethosu_mlir.verify.inputs import generate
from ethosu_mlir.verify.network import Domain, TensorType
from ethosu_mlir.verify.tflite.flatbuffer import pack
from support.tflite.schema import make_buffer, make_code, make_operator, make_tensor

_SAMPLES = 4
_QUANTISED = ("int8", "uint8", "int16")
_KEEP_QUANTISATION = {
    *("AVERAGE_POOL_2D", "MAX_POOL_2D", "MAXIMUM", "MINIMUM", "REDUCE_MAX", "REDUCE_MIN"),
    *("RESHAPE", "SQUEEZE", "EXPAND_DIMS", "TRANSPOSE", "REVERSE_V2", "TILE", "BROADCAST_TO"),
    *("CONCATENATION", "PACK", "UNPACK", "SPLIT", "SPLIT_V", "SLICE", "STRIDED_SLICE"),
    *("PAD", "PADV2", "MIRROR_PAD", "GATHER", "GATHER_ND", "SELECT", "SELECT_V2"),
    *("DEPTH_TO_SPACE", "SPACE_TO_DEPTH", "BATCH_TO_SPACE_ND", "SPACE_TO_BATCH_ND"),
    *("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"),
}
# The real ranges that the kernels insist on.
_FIXED_RANGES = {
    "SOFTMAX": (0, 1),
    "LOGISTIC": (0, 1),
    "TANH": (-1, 1),
    "L2_NORMALIZATION": (-1, 1),
    "LOG_SOFTMAX": (-255 / 16, 1 / 16),
}
_RESULT_TYPES = {
    "DEQUANTIZE": "float32",
    **dict.fromkeys(("ARG_MAX", "ARG_MIN", "SHAPE"), "int32"),
    **dict.fromkeys(("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL"), "bool"),
    **dict.fromkeys(("GREATER", "GREATER_EQUAL"), "bool"),
}


@dataclass(eq=False)
class Tensor:
    index: int
    shape: tuple
    dtype: str
    # None if it is not quantised, and an array if it is so per channel.
    scale: object
    zero_point: int
    # Real values that it is likely to take. A constant has just one.
    samples: list
    is_constant: bool = False

    @property
    def quantisation(self):
        """Keywords that give another tensor the same type, scale and zero point."""
        return {"dtype": self.dtype, "scale": self.scale, "zero_point": self.zero_point}


class Graph:
    """One subgraph of a model."""

    def __init__(self, seed=0, model=None):
        self.rng = np.random.default_rng(seed)
        self.model = model or schema.ModelT(3, [], [], buffers=[schema.BufferT()], signatureDefs=[])
        self.index = len(self.model.subgraphs)
        self.raw = schema.SubGraphT([], [], [], [], f"graph{self.index}")
        self.model.subgraphs.append(self.raw)

    def subgraph(self):
        """Another subgraph of this model, for control flow or a second signature."""
        return Graph(self.rng, self.model)

    def finish(self, *outputs, signature=None):
        """Sets the outputs, and returns the index by which operators call this subgraph."""
        self.raw.outputs = [tensor.index for tensor in outputs]
        if signature:
            maps = [
                [schema.TensorMapT(f"{prefix}{i}", index) for i, index in enumerate(indices)]
                for prefix, indices in (("in", self.raw.inputs), ("out", self.raw.outputs))
            ]
            self.model.signatureDefs.append(schema.SignatureDefT(*maps, signature, self.index))
        return self.index

    def build(self, *outputs, signature=None):
        """Sets the outputs, and returns the bytes of the whole model."""
        self.finish(*outputs, signature=signature)
        return pack(self.model)

    # Tensors.

    def tensor(self, shape, dtype="int8", scale=None, zero_point=None, variable=False):
        """A tensor for `emit` to write, or a variable."""
        if dtype in _QUANTISED:
            scale, zero_point = self._choose_quantisation(dtype, scale, zero_point)
        tensor = self._add(shape, dtype, scale, zero_point or 0)
        self.raw.tensors[-1].isVariable = variable
        if dtype != "resource":
            tensor.samples = self._make_samples(tensor)
        return tensor

    def input(self, shape, dtype="int8", scale=None, zero_point=None, open_batch=False):
        tensor = self.tensor(shape, dtype, scale, zero_point)
        self.raw.inputs.append(tensor.index)
        if open_batch:
            self.raw.tensors[-1].shapeSignature = [-1, *shape[1:]]
        return tensor

    def constant(self, values, dtype="int32", scale=None, zero_point=0, axis=0):
        """`values` are the stored ones. An array of scales goes along `axis`."""
        values = np.asarray(values).astype(dtype)
        self.model.buffers.append(make_buffer(values))
        buffer = len(self.model.buffers) - 1
        tensor = self._add(values.shape, dtype, scale, zero_point, buffer, axis)
        if scale is not None:
            along = [-1 if i == axis else 1 for i in range(values.ndim)]
            values = np.float32((values.astype(float) - zero_point) * np.reshape(scale, along))
        tensor.samples, tensor.is_constant = [np.asarray(values)], True
        return tensor

    def random_constant(self, shape, dtype="int8", scale=None, zero_point=None):
        limits = np.iinfo(dtype)
        values = self.rng.integers(limits.min, limits.max + 1, shape)
        return self.constant(values, dtype, *self._choose_quantisation(dtype, scale, zero_point))

    # Operators.

    def emit(self, name, inputs, outputs, version=1, **options):
        """Adds an operator whose outputs already exist. None is an input that is left out."""
        codes = self.model.operatorCodes
        code = make_code(name, version)
        if vars(code) not in map(vars, codes):
            codes.append(code)
        code_index = list(map(vars, codes)).index(vars(code))
        indices = [[t.index if t else -1 for t in self._tensors(ts)] for ts in (inputs, outputs)]
        self.raw.operators.append(make_operator(name, code_index, *indices, **options))

    def composite(self, inputs, outputs, decomposition):
        """A STABLEHLO_COMPOSITE that stands for the subgraph of that index."""
        self.emit("STABLEHLO_COMPOSITE", inputs, outputs)
        operator = self.raw.operators[-1]
        operator.builtinOptions2Type = schema.BuiltinOptions2.StableHLOCompositeOptions
        operator.builtinOptions2 = schema.StableHLOCompositeOptionsT("block", decomposition)

    def op(self, name, inputs, outputs=None, dtype=None, scale=None, zero_point=None, **options):
        """Adds any builtin operator, and returns its result; or a list, if `outputs` counts them.

        Numbers and lists among the inputs become int32 constants.
        """
        inputs = self._tensors(inputs)
        present = [tensor for tensor in inputs if tensor]
        # A transposed convolution starts with a shape and its weights, and SPLIT with an axis.
        model = inputs[2] if name == "TRANSPOSE_CONV" else _first_real(present)
        dtype = dtype or _RESULT_TYPES.get(name, model.dtype)
        if name in _KEEP_QUANTISATION and scale is None and zero_point is None:
            scale, zero_point = model.scale, model.zero_point
        elif name in _FIXED_RANGES and dtype in _QUANTISED and scale is None:
            scale, zero_point = _fit_fixed(*_FIXED_RANGES[name], dtype)
        if name in ("QUANTIZE", "DEQUANTIZE"):
            series = [inputs[0].samples]
        else:
            series = _run_in_float(name, inputs, outputs or 1, dtype, options)
        results = [self._calibrate(samples, dtype, scale, zero_point) for samples in series]
        self.emit(name, inputs, results, **options)
        return results if outputs else results[0]

    def conv2d(self, x, channels, kernel=1, groups=1, **rest):
        """Also takes the keywords of `window` and `weighted`."""
        shape = [channels, *_pair(kernel), x.shape[-1] // groups]
        return self.weighted("CONV_2D", x, shape, **window(**rest))

    def depthwise(self, x, kernel=3, multiplier=1, **rest):
        shape = [1, *_pair(kernel), x.shape[-1] * multiplier]
        options = window(depth_multiplier=multiplier, **rest)
        return self.weighted("DEPTHWISE_CONV_2D", x, shape, **options)

    def fully_connected(self, x, channels, per_channel=False, **rest):
        shape = [channels, x.shape[-1]]
        return self.weighted("FULLY_CONNECTED", x, shape, per_channel=per_channel, **rest)

    def pool(self, name, x, kernel=2, activation="NONE", **rest):
        height, width = _pair(kernel)
        options = window(filter_height=height, filter_width=width, **rest)
        return self.op(name, [x], fused_activation_function=activation, **options)

    def weighted(self, name, x, shape, activation="NONE", per_channel=True, bias=True, **rest):
        """An operator with random weights of this shape. `bias` may also be its type, or False."""
        axis = 3 if name == "DEPTHWISE_CONV_2D" else 0
        channels = shape[axis]
        fan_in = np.prod(shape) / channels
        per_channel = per_channel and x.dtype != "uint8"
        scale = np.float32(self.rng.uniform(0.5, 1.5, channels if per_channel else None))
        scale = scale / np.float32(64 * np.sqrt(fan_in))
        if x.dtype == "uint8":
            weights = self.random_constant(shape, "uint8", scale, self.rng.integers(112, 144))
        else:
            weights = self.constant(self.rng.integers(-127, 128, shape), "int8", scale, 0, axis)
        inputs = [x, weights, None]
        if bias:
            default = "int64" if x.dtype == "int16" else "int32"
            reach = 16 * np.sqrt(fan_in) * np.iinfo(x.dtype).max
            values = self.rng.uniform(-reach, reach, channels)
            inputs[2] = self.constant(values, default if bias is True else bias, x.scale * scale)
        return self.op(name, inputs, fused_activation_function=activation, **rest)

    def _add(self, shape, dtype, scale, zero_point, buffer=0, axis=0):
        index = len(self.raw.tensors)
        name = f"t{self.index}_{index}"
        self.raw.tensors.append(make_tensor(name, shape, dtype, buffer, scale, zero_point, axis))
        return Tensor(index, tuple(shape), dtype, scale, zero_point, [])

    def _tensors(self, operands):
        return [x if x is None or isinstance(x, Tensor) else self.constant(x) for x in operands]

    def _choose_quantisation(self, dtype, scale, zero_point):
        limits = np.iinfo(dtype)
        if scale is None:
            scale = self.rng.uniform(4, 12) / (limits.max - limits.min)
        if zero_point is None:
            zero_point = 0 if dtype == "int16" else limits.min + int(self.rng.integers(64, 192))
        return float(np.float32(scale)), zero_point

    def _make_samples(self, tensor):
        if tensor.dtype in _QUANTISED:
            low, high = _real_range(tensor)
            dtype, domain = "float32", Domain(low, 0, high)
        else:
            dtype, domain = tensor.dtype, Domain(-1 if tensor.dtype == "float32" else 0, 0, 1)
        series = generate([TensorType(tensor.shape, np.dtype(dtype))], [domain], self.rng)
        return [stimulus.arrays[0] for stimulus in itertools.islice(series, _SAMPLES)]

    def _calibrate(self, samples, dtype, scale, zero_point):
        if dtype in _QUANTISED:
            fitted_scale, fitted_zero_point = self._fit(samples, dtype)
            scale = float(np.float32(fitted_scale if scale is None else scale))
            zero_point = fitted_zero_point if zero_point is None else zero_point
        tensor = self._add(samples[0].shape, dtype, scale, zero_point or 0)
        if dtype in _QUANTISED:
            samples = [np.clip(np.nan_to_num(sample), *_real_range(tensor)) for sample in samples]
        tensor.samples = [np.asarray(sample) for sample in samples]
        return tensor

    def _fit(self, samples, dtype):
        """A range that is a little too narrow, so that clamping is tested too."""
        values = np.concatenate([sample.ravel() for sample in samples])
        low, high = np.percentile(np.append(values[np.isfinite(values)], 0), [1, 99])
        low, high = min(low, 0), max(high, 0)
        limits = np.iinfo(dtype)
        if dtype == "int16":
            low, high = -max(-low, high), max(-low, high)
        scale = (high - low or 1) / (limits.max - limits.min)
        zero_point = 0 if dtype == "int16" else round(limits.min - low / scale)
        return scale * self.rng.uniform(0.9, 1.1), zero_point


def window(stride=1, dilation=None, padding="SAME", **rest):
    """The options of a convolution or a pool. Sizes are one number, or (height, width)."""
    options = dict(zip(("stride_h", "stride_w"), _pair(stride), strict=True), padding=padding)
    if dilation:
        options["dilation_h_factor"], options["dilation_w_factor"] = _pair(dilation)
    return options | rest


def _pair(size):
    return np.broadcast_to(size, 2).tolist()


def _first_real(tensors):
    return next((t for t in tensors if t.scale is not None or t.dtype == "float32"), tensors[0])


def _real_range(tensor):
    limits = np.iinfo(tensor.dtype)
    return [float((end - tensor.zero_point) * tensor.scale) for end in (limits.min, limits.max)]


def _fit_fixed(low, high, dtype):
    if dtype == "int16":
        return max(-low, high) / 32768, 0
    scale = (high - low) / 256
    return scale, np.iinfo(dtype).min - round(low / scale)


def _run_in_float(name, inputs, count, dtype, options):
    """The samples of each result."""
    g = Graph()
    twins = {}
    for tensor in dict.fromkeys(filter(None, inputs)):
        sample = tensor.samples[0]
        twins[tensor] = (
            g.constant(sample, sample.dtype.name)
            if tensor.is_constant
            else g._add(sample.shape, sample.dtype.name, None, 0)
        )
    sources = [tensor for tensor in twins if not tensor.is_constant]
    g.raw.inputs = [twins[tensor].index for tensor in sources]
    results = [
        g._add([], "float32" if dtype in _QUANTISED else dtype, None, 0) for _ in range(count)
    ]
    g.emit(name, [twins.get(tensor) for tensor in inputs], results, **options)

    # The optimised depthwise kernel never returns if there are thousands of channels.
    kernels = "BUILTIN_REF" if name == "DEPTHWISE_CONV_2D" else "BUILTIN_WITHOUT_DEFAULT_DELEGATES"
    interpreter = litert.Interpreter(
        model_content=g.build(*results),
        experimental_op_resolver_type=getattr(litert.OpResolverType, kernels),
    )
    interpreter.allocate_tensors()
    runs = []
    for number in range(_SAMPLES):
        for tensor in sources:
            interpreter.set_tensor(twins[tensor].index, tensor.samples[number])
        interpreter.invoke()
        runs.append([interpreter.get_tensor(result.index) for result in results])
    return list(zip(*runs, strict=True))
