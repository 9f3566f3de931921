"""Float ONNX networks with seeded weights, in the forms that PyTorch exports."""

import numpy as np
import onnx
from onnx import helper, numpy_helper


class Builder:
    """Adds nodes to a graph whose one input is `image`, in NCHW."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.rng = np.random.default_rng(0)

    def constant(self, values: object, dtype: str = "float32") -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def integers(self, *values: int) -> str:
        return self.constant(values, "int64")

    def op(self, kind: str, *inputs: str, **attributes: object) -> str:
        name = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], f"{name}_node", **attributes))
        return name

    def split(self, x: str, *sizes: int) -> list[str]:
        names = [f"Split{len(self.nodes)}_{index}" for index in range(len(sizes))]
        self.nodes.append(helper.make_node("Split", [x, self.integers(*sizes)], names, axis=1))
        return names

    def parameters(self, *shape: int) -> tuple[str, str]:
        """Weights that keep the size of the activations, and biases."""
        weights = self.rng.normal(0, np.sqrt(2 / np.prod(shape[1:])), shape)
        return self.constant(weights), self.constant(self.rng.normal(0, 0.1, shape[0]))

    def conv(
        self, x: str, inputs: int, outputs: int, kernel: int = 1, stride: int = 1, groups: int = 1
    ) -> str:
        parameters = self.parameters(outputs, inputs // groups, kernel, kernel)
        window = {"kernel_shape": [kernel] * 2, "strides": [stride] * 2, "pads": [kernel // 2] * 4}
        return self.op("Conv", x, *parameters, group=groups, **window)

    def classify(self, x: str, inputs: int, classes: int) -> str:
        features = self.op("Flatten", self.op("GlobalAveragePool", x))
        return self.op("Gemm", features, *self.parameters(classes, inputs), transB=1)

    def build(self, output: str) -> onnx.ModelProto:
        real = onnx.TensorProto.FLOAT
        image = helper.make_tensor_value_info("image", real, [1, 3, self.size, self.size])
        result = helper.make_tensor_value_info(output, real, None)
        graph = helper.make_graph(self.nodes, "network", [image], [result], self.constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
        return onnx.shape_inference.infer_shapes(model)


def small_cnn() -> onnx.ModelProto:
    b = Builder(32)
    x = b.op("Relu", b.conv("image", 3, 16, 3))
    x = b.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    x = b.op("LeakyRelu", b.conv(x, 16, 32, 3), alpha=0.1)
    x = b.op("AveragePool", x, kernel_shape=[2, 2], strides=[2, 2])
    x = b.op("Flatten", b.op("Relu", b.conv(x, 32, 16, 3, stride=2)))
    return b.build(b.op("Softmax", b.op("Gemm", x, *b.parameters(10, 256), transB=1), axis=1))


def mobilenet_v2() -> onnx.ModelProto:
    """At a width of 0.5."""
    b = Builder(96)

    def relu6(x: str) -> str:
        return b.op("Clip", x, b.constant(0), b.constant(6))

    x, depth = relu6(b.conv("image", 3, 16, 3, stride=2)), 16
    stages = [(8, 1, 1), (16, 2, 2), (16, 3, 2), (32, 4, 2), (48, 3, 1), (80, 3, 2), (160, 1, 1)]
    for stage, (outputs, repeats, stride) in enumerate(stages):
        for repeat in range(repeats):
            wide = depth * 6 if stage else depth
            y = relu6(b.conv(x, depth, wide)) if stage else x
            y = relu6(b.conv(y, wide, wide, 3, 1 if repeat else stride, groups=wide))
            y = b.conv(y, wide, outputs)
            x, depth = b.op("Add", x, y) if repeat else y, outputs
    return b.build(b.classify(relu6(b.conv(x, depth, 1280)), 1280, 100))


def squeeze_and_excite() -> onnx.ModelProto:
    """The stem and one block of a MobileNetV3."""
    b = Builder(64)
    stem = b.op("HardSwish", b.conv("image", 3, 16, 3, stride=2))
    x = b.op("HardSwish", b.conv(stem, 16, 64))
    x = b.op("HardSwish", b.conv(x, 64, 64, 5, groups=64))
    gate = b.op("Relu", b.conv(b.op("GlobalAveragePool", x), 64, 16))
    gate = b.op("HardSigmoid", b.conv(gate, 16, 64), alpha=1 / 6)
    x = b.op("Add", stem, b.conv(b.op("Mul", x, gate), 64, 16))
    return b.build(b.classify(x, 16, 10))


def detector_head() -> onnx.ModelProto:
    """A neck of two levels, and the head and the decoding of boxes of a YOLOv8."""
    b = Builder(64)
    bins, classes = 16, 8

    def layer(x: str, *shape: int) -> str:
        y = b.conv(x, *shape)
        return b.op("Mul", y, b.op("Sigmoid", y))

    fine = layer(layer(layer("image", 3, 16, 3, 2), 16, 32, 3, 2), 32, 32, 3, 2)
    coarse = layer(fine, 32, 32, 3, 2)
    pooled = b.op("MaxPool", coarse, kernel_shape=[5, 5], pads=[2] * 4)
    coarse = layer(b.op("Concat", coarse, pooled, axis=1), 64, 32)
    doubled = b.op("Resize", coarse, "", b.constant([1, 1, 2, 2]), mode="nearest", **_AS_PYTORCH)
    fine = layer(b.op("Concat", doubled, fine, axis=1), 64, 32, 3)

    levels, anchors, strides = [], [], []
    for x, size in ((fine, 8), (coarse, 4)):
        heads = (b.conv(layer(x, 32, 32, 3), 32, depth) for depth in (4 * bins, classes))
        joined = b.op("Concat", *heads, axis=1)
        levels.append(b.op("Reshape", joined, b.integers(1, 4 * bins + classes, -1)))
        anchors += [(column + 0.5, row + 0.5) for row in range(size) for column in range(size)]
        strides += [b.size // size] * size**2
    boxes, scores = b.split(b.op("Concat", *levels, axis=2), 4 * bins, classes)

    boxes = b.op("Transpose", b.op("Reshape", boxes, b.integers(1, 4, bins, -1)), perm=[0, 2, 1, 3])
    positions = b.constant(np.arange(bins).reshape(1, bins, 1, 1))
    distances = b.op("Conv", b.op("Softmax", boxes, axis=1), positions, kernel_shape=[1, 1])
    before, after = b.split(b.op("Reshape", distances, b.integers(1, 4, -1)), 2, 2)
    low = b.op("Sub", b.constant(np.transpose(anchors)[None]), before)
    high = b.op("Add", b.constant(np.transpose(anchors)[None]), after)
    centres = b.op("Div", b.op("Add", low, high), b.constant(2))
    boxes = b.op("Concat", centres, b.op("Sub", high, low), axis=1)
    boxes = b.op("Mul", boxes, b.constant(np.divide([strides], b.size)))
    return b.build(b.op("Concat", boxes, b.op("Sigmoid", scores), axis=1))


_AS_PYTORCH = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
NETWORKS = (small_cnn, mobilenet_v2, squeeze_and_excite, detector_head)
