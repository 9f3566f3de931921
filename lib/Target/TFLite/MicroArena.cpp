//===- MicroArena.cpp - The arena that TFLite Micro needs -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The firmware may link the reference kernels, or CMSIS-NN's for vector (MVE)
// or DSP instructions. Each size here is the largest of the three.
//
//===----------------------------------------------------------------------===//

#include "Micro.h"
#include "Model.h"
#include "flatbuffers/flexbuffers.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace ethosu;
using namespace ethosu::tflite;

/// The interpreter aligns every buffer to this.
constexpr int64_t bufferAlignment = 16;

namespace {
/// The extents of a tensor. A model need not have the tensors and ranks that a
/// kernel expects, and whatever it lacks has the extent 1.
struct Extents {
  int64_t operator[](size_t axis) const {
    return axis < shape.size() ? shape[axis] : 1;
  }
  int64_t getDepth() const { return shape.empty() ? 1 : shape.back(); }
  int64_t getCount() const { return product_of(shape, int64_t(1)); }

  ArrayRef<int32_t> shape;
  StringRef type;
};

/// The bytes that a kernel asks for, apart from its fixed records.
struct Buffers {
  /// From one inference to the next.
  int64_t kept = 0;
  /// Only while it runs.
  int64_t temporary = 0;
};
} // namespace

static Extents getExtents(const CompiledGraph &graph,
                          ArrayRef<unsigned> tensors, size_t position) {
  if (position >= tensors.size())
    return {};
  const CompiledTensor &tensor = graph.tensors[tensors[position]];
  return {tensor.shape, tensor.type};
}

static int64_t sumBytes(const CompiledGraph &graph,
                        ArrayRef<unsigned> tensors) {
  int64_t bytes = 0;
  for (unsigned index : tensors)
    bytes += alignTo(graph.tensors[index].numBytes, bufferAlignment);
  return bytes;
}

/// A count among the options of a custom operator, or else 0.
static int64_t getCustomCount(const CompiledOperator &op, const char *key) {
  ArrayRef<uint8_t> bytes = toArrayRef(op.source->custom_options());
  // The verifier and the reader want aligned bytes.
  std::vector<uint8_t> options = bytes.vec();
  if (options.empty() ||
      !flexbuffers::VerifyBuffer(options.data(), options.size()))
    return 0;
  return std::max(flexbuffers::GetRoot(options).AsMap()[key].AsInt32(), 0);
}

/// CMSIS-NN unrolls the windows of four pixels.
static int64_t getUnrolledBytes(Extents input, Extents filter) {
  int64_t window = filter[1] * filter[2] * input.getDepth();
  return 4 * alignTo(window, 16) * (input.type == "int16" ? 2 : 1);
}

static int64_t getDepthwiseBytes(Extents input, Extents filter) {
  // With vectors, int8 takes the windows of four pixels, for a fixed block of
  // channels however few there are. Without, it takes one window in 16 bits.
  constexpr int64_t channelsInBlock = 124;
  int64_t taps = filter[1] * filter[2], depth = filter.getDepth();
  if (input.type == "int16")
    return 4 * 2 * taps * depth;
  return taps * std::max(4 * channelsInBlock, 2 * depth);
}

static int64_t getTransposeConvBytes(const CompiledOperator &op, Extents input,
                                     Extents filter, Extents result) {
  // The reference kernel holds every sum, and may widen its biases.
  if (input.type == "int16")
    return 8 * (result.getCount() + result.getDepth());
  auto *options = op.source->builtin_options_as_TransposeConvOptions();
  int64_t stride =
      options ? std::max({options->stride_h(), options->stride_w(), 1}) : 1;
  // CMSIS-NN holds some rows of sums before it crops them. Or it reverses the
  // filter, and convolves.
  int64_t width = (input[2] - 1) * stride + std::max(filter[2], stride);
  int64_t rows = std::max(filter[1], stride);
  return std::max({4 * result.getCount(), 4 * rows * width * result.getDepth(),
                   filter.getCount() + getUnrolledBytes(input, filter)});
}

static int64_t getDetectionBytes(const CompiledOperator &op, Extents scores) {
  int64_t boxes = scores[1];
  int64_t detections = getCustomCount(op, "max_detections");
  int64_t classes = getCustomCount(op, "num_classes");
  // For each box: its corners, its scores, three more words and a flag, and
  // five lists for sorting.
  int64_t words = 4 + scores[2] + 3 + 3 * detections +
                  std::max(classes, detections) + std::min(boxes, detections);
  return boxes * (4 * words + 1);
}

/// For the operators that have a filter.
static Buffers getLayerBuffers(const CompiledGraph &graph,
                               const CompiledOperator &op) {
  Extents input =
      getExtents(graph, op.inputs, op.name == "TRANSPOSE_CONV" ? 2 : 0);
  Extents filter = getExtents(graph, op.inputs, 1);
  Extents result = getExtents(graph, op.outputs, 0);
  // A multiplier, a shift and a sum of weights for each channel.
  Buffers buffers{12 * result.getDepth()};
  if (input.type == "float32")
    return buffers;
  if (op.name == "CONV_2D")
    buffers.temporary = getUnrolledBytes(input, filter);
  else if (op.name == "DEPTHWISE_CONV_2D")
    buffers.temporary = getDepthwiseBytes(input, filter);
  else if (op.name == "TRANSPOSE_CONV")
    buffers.temporary = getTransposeConvBytes(op, input, filter, result);
  else // As a 1x1 convolution, it takes two rows in 16 bits, and its scales.
    buffers.temporary = 4 * filter.getDepth() + 8 * result.getDepth();
  // The reference kernels unpack the whole filter.
  if (filter.type == "int4")
    buffers.temporary += filter.getCount();
  return buffers;
}

static Buffers getBuffers(const CompiledGraph &graph,
                          const CompiledOperator &op) {
  StringRef name = op.name;
  Extents first = getExtents(graph, op.inputs, 0);
  Extents second = getExtents(graph, op.inputs, 1);
  Extents result = getExtents(graph, op.outputs, 0);
  if (is_contained(
          {"CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV"},
          name))
    return getLayerBuffers(graph, op);
  if (name == "TFLite_Detection_PostProcess")
    return {.temporary = getDetectionBytes(op, second)};
  // Sums of 32 bits.
  if (name == "AVERAGE_POOL_2D")
    return {.temporary = 4 * first.getDepth()};
  if (name == "MEAN" || name == "SUM")
    return {.temporary = 4 * result.getCount()};
  // Transposed copies of its inputs, and a sum for each column.
  if (name == "BATCH_MATMUL")
    return {sumBytes(graph, op.inputs), 4 * result.getDepth()};
  // Sums of weights for each filter, and results for each batch of them.
  if (name == "SVDF")
    return {4 * second[0],
            4 * ((first[0] + 1) * second[0] + result.getCount())};
  // The parameters of the gates, eight lists of biases, and four of one step's
  // values. Either of the first two axes may be the batch.
  if (name == "UNIDIRECTIONAL_SEQUENCE_LSTM") {
    auto *options =
        op.source->builtin_options_as_UnidirectionalSequenceLSTMOptions();
    int64_t batch = result[options && options->time_major() ? 1 : 0];
    return {2048 + 8 * 8 * result.getDepth(),
            4 * 4 * batch * result.getDepth()};
  }
  // Two tables of 513 points.
  if (name == "SOFTMAX" && first.type == "int16")
    return {.kept = 2 * 2 * 513 + 2 * bufferAlignment};
  // The variable itself, and its record.
  if (name == "ASSIGN_VARIABLE")
    return {.kept = sumBytes(graph, op.inputs) + 64};
  // Past samples, or the twiddle factors and work area of an FFT.
  if (name.starts_with("Signal"))
    return {.kept =
                8 * (sumBytes(graph, op.inputs) + sumBytes(graph, op.outputs)) +
                4 * getCustomCount(op, "delay_length") * first.getCount() /
                    std::max<int64_t>(first.getDepth(), 1)};
  return {};
}

int64_t tflite::getRecommendedArena(const CompiledModel &model) {
  // The sizes of records are those of a 64-bit host, so they also cover a
  // 32-bit CPU.
  constexpr int64_t fixedBytes = 2048, tensorBytes = 32, edgeBytes = 128;
  constexpr int64_t operatorBytes = 256, operandBytes = 16, planningBytes = 96;
  // For lists of axes, and for aligning up to 11 temporaries.
  constexpr int64_t smallTemporaryBytes = 256;
  int64_t kept = fixedBytes, planned = 0, planning = 0, temporary = 0;
  // The subgraph that loads resident weights, and a call of it in each other.
  if (model.residentBytes)
    kept += fixedBytes / 2 + operatorBytes * model.graphs.size();
  for (const CompiledGraph &graph : model.graphs) {
    kept += edgeBytes * (graph.inputs.size() + graph.outputs.size());
    for (const CompiledTensor &tensor : graph.tensors) {
      kept += tensorBytes;
      planning += planningBytes;
      if (tensor.offset)
        planned = std::max(planned, *tensor.offset + tensor.numBytes);
      else if (tensor.data.empty())
        kept += alignTo(tensor.numBytes, bufferAlignment);
    }
    for (const CompiledOperator &op : graph.operators) {
      // Some kernels, the NPU's among them, list their operands' addresses.
      int64_t lists = operandBytes * (op.inputs.size() + op.outputs.size());
      Buffers buffers = getBuffers(graph, op);
      kept += operatorBytes + lists + buffers.kept;
      temporary =
          std::max(temporary, smallTemporaryBytes + lists + buffers.temporary);
    }
  }
  // The interpreter plans in the bytes that the tensors later take.
  return alignTo(kept + std::max(planned + temporary, planning), 256);
}
