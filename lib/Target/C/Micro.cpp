//===- Micro.cpp - What TFLite Micro needs for a model --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Micro.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace ethosu;
using namespace ethosu::tflite;

/// Each is named like its operator, but for case, underscores and "Signal".
constexpr StringLiteral methods =
    "Abs Add AddN ArgMax ArgMin AssignVariable AveragePool2D BatchMatMul "
    "BatchToSpaceNd BroadcastArgs BroadcastTo CallOnce Cast Ceil "
    "CircularBuffer Concatenation Conv2D Cos CumSum Delay DepthToSpace "
    "DepthwiseConv2D Dequantize Div DynamicUpdateSlice Elu EmbeddingLookup "
    "Energy Equal Exp ExpandDims FftAutoScale Fill FilterBank FilterBankLog "
    "FilterBankSpectralSubtraction FilterBankSquareRoot Floor FloorDiv "
    "FloorMod Framer FullyConnected Gather GatherNd Greater GreaterEqual "
    "HardSwish If Irfft L2Normalization L2Pool2D LeakyRelu Less LessEqual Log "
    "LogSoftmax LogicalAnd LogicalNot LogicalOr Logistic MaxPool2D Maximum "
    "Mean Minimum MirrorPad Mul Neg NotEqual OverlapAdd PCAN Pack Pad PadV2 "
    "Prelu Quantize ReadVariable ReduceAll ReduceMax ReduceMin Relu Relu6 "
    "Reshape ResizeBilinear ResizeNearestNeighbor ReverseV2 Rfft Round Rsqrt "
    "SelectV2 Shape Sin Slice Softmax SpaceToBatchNd SpaceToDepth Split SplitV "
    "Sqrt Square SquaredDifference Squeeze Stacker StridedSlice Sub Sum Svdf "
    "Tanh Transpose TransposeConv UnidirectionalSequenceLSTM Unpack VarHandle "
    "While Window ZerosLike";
constexpr StringLiteral detection = "TFLite_Detection_PostProcess";

StringRef tflite::getResolverMethod(StringRef name) {
  name.consume_front("Signal");
  std::string joined = name.str();
  erase(joined, '_');
  for (StringRef method : split(methods, ' '))
    if (method.equals_insensitive(joined))
      return method;
  return StringSwitch<StringRef>(name)
      .Case("ethos-u", "EthosU")
      .Case("TFLM_DECODE", "Decode")
      .Case(detection, "DetectionPostprocess")
      .Default("");
}

static int64_t countElements(const CompiledGraph &graph,
                             ArrayRef<unsigned> tensors) {
  int64_t count = 0;
  for (unsigned index : tensors)
    count += graph.tensors[index].numBytes /
             std::max<int64_t>(graph.tensors[index].elementBytes, 1);
  return count;
}

static bool hasFilter(const CompiledOperator &op) {
  return op.inputs.size() > 1 && !op.outputs.empty() &&
         is_contained({"CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED",
                       "TRANSPOSE_CONV"},
                      op.name);
}

/// What a kernel keeps from one inference to the next.
static int64_t getKeptBytes(const CompiledGraph &graph,
                            const CompiledOperator &op) {
  // The node, its options and the kernel's own record.
  int64_t bytes = 256 + 16 * (op.inputs.size() + op.outputs.size());
  // A multiplier, a shift and a sum of weights for each channel.
  if (hasFilter(op) && !graph.tensors[op.outputs[0]].shape.empty())
    bytes += 12 * graph.tensors[op.outputs[0]].shape.back();
  if (op.name == "READ_VARIABLE")
    bytes += 4 * countElements(graph, op.outputs);
  // Tables, or the parameters of every gate.
  if (op.name == "SOFTMAX" || op.name == "UNIDIRECTIONAL_SEQUENCE_LSTM")
    bytes += 2048;
  return bytes;
}

/// What a kernel asks for while it runs.
static int64_t getTemporaryBytes(const CompiledGraph &graph,
                                 const CompiledOperator &op) {
  int64_t inputs = countElements(graph, op.inputs);
  int64_t outputs = countElements(graph, op.outputs);
  // Accumulators, of up to 64 bits.
  if (is_contained({"TRANSPOSE_CONV", "MEAN", "SUM", "SVDF",
                    "UNIDIRECTIONAL_SEQUENCE_LSTM"},
                   op.name))
    return 8 * outputs;
  // Transposed or decoded copies.
  if (op.name == "BATCH_MATMUL" || op.name == detection)
    return (op.name == detection ? 8 : 4) * inputs;
  // Two unrolled windows of 16-bit values.
  if (hasFilter(op) && op.name != "FULLY_CONNECTED" &&
      !graph.tensors[op.inputs[1]].shape.empty())
    return 4 * countElements(graph, op.inputs[1]) /
           std::max(graph.tensors[op.inputs[1]].shape.front(), 1);
  return 0;
}

int64_t tflite::getRecommendedArena(const CompiledModel &model) {
  // The sizes of records are those of a 64-bit host, so they also cover a
  // 32-bit CPU.
  constexpr int64_t fixedBytes = 2048, tensorBytes = 32, edgeBytes = 128;
  constexpr int64_t planningBytes = 96;
  int64_t kept = fixedBytes, planned = 0, planning = 0, temporary = 0;
  for (const CompiledGraph &graph : model.graphs) {
    kept += edgeBytes * (graph.inputs.size() + graph.outputs.size());
    for (const CompiledTensor &tensor : graph.tensors) {
      kept += tensorBytes;
      planning += planningBytes;
      if (tensor.offset)
        planned = std::max(planned, *tensor.offset + tensor.numBytes);
      else if (tensor.data.empty())
        kept += alignTo(tensor.numBytes, 16);
    }
    for (const CompiledOperator &op : graph.operators) {
      kept += getKeptBytes(graph, op);
      temporary = std::max(temporary, getTemporaryBytes(graph, op));
    }
  }
  // The interpreter plans in the bytes that the tensors later take.
  return alignTo(kept + std::max(planned + temporary, planning), 256);
}
