//===- MicroKernels.cpp - The operators that TFLite Micro runs ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Micro's kernels take less than LiteRT's, and a few read an operator wrongly
// without complaint. test/e2e/from_tflite/test_micro_kernels.py holds what is
// stated here to the real interpreter.
//
//===----------------------------------------------------------------------===//

#include "Micro.h"
#include "Model.h"
#include "Support/Printable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;
using namespace ethosu;
using namespace ethosu::tflite;

//===----------------------------------------------------------------------===//
// The kernels
//===----------------------------------------------------------------------===//

/// Each is named like its operator, but for case and underscores.
constexpr StringLiteral builtinMethods =
    "Abs Add AddN ArgMax ArgMin AssignVariable AveragePool2D BatchMatMul "
    "BatchToSpaceNd BroadcastArgs BroadcastTo CallOnce Cast Ceil "
    "CircularBuffer Concatenation Conv2D Cos CumSum DepthToSpace "
    "DepthwiseConv2D Dequantize Div DynamicUpdateSlice Elu EmbeddingLookup "
    "Equal Exp ExpandDims Fill Floor FloorDiv FloorMod FullyConnected Gather "
    "GatherNd Greater GreaterEqual HardSwish If L2Normalization L2Pool2D "
    "LeakyRelu Less LessEqual Log LogSoftmax LogicalAnd LogicalNot LogicalOr "
    "Logistic MaxPool2D Maximum Mean Minimum MirrorPad Mul Neg NotEqual Pack "
    "Pad PadV2 Prelu Quantize ReadVariable ReduceAll ReduceMax ReduceMin Relu "
    "Relu6 Reshape ResizeBilinear ResizeNearestNeighbor ReverseV2 Round Rsqrt "
    "SelectV2 Shape Sin Slice Softmax SpaceToBatchNd SpaceToDepth Split SplitV "
    "Sqrt Square SquaredDifference Squeeze StridedSlice Sub Sum Svdf Tanh "
    "Transpose TransposeConv UnidirectionalSequenceLSTM Unpack VarHandle While "
    "ZerosLike";
/// The code of each of these custom operators is "Signal" and its name.
constexpr StringLiteral signalMethods =
    "Delay Energy FftAutoScale FilterBank FilterBankLog "
    "FilterBankSpectralSubtraction FilterBankSquareRoot Framer Irfft "
    "OverlapAdd PCAN Rfft Stacker Window";

StringRef tflite::getResolverMethod(StringRef name) {
  for (StringRef method : split(signalMethods, ' '))
    if (name == ("Signal" + method).str())
      return method;
  std::string joined = name.str();
  erase(joined, '_');
  for (StringRef method : split(builtinMethods, ' '))
    if (method.upper() == joined)
      return method;
  return StringSwitch<StringRef>(name)
      .Case("ethos-u", "EthosU")
      .Case("TFLM_DECODE", "Decode")
      .Case("TFLite_Detection_PostProcess", "DetectionPostprocess")
      .Default("");
}

namespace {
/// One combination of types that some kernels take. A kernel that has no
/// signature takes any.
struct Signature {
  StringLiteral operators;
  /// The types of the first inputs, and of the first result. `T` stands for one
  /// of `types` throughout, `_` for any type, and `|` parts alternatives.
  StringLiteral inputs, result;
  StringLiteral types = "_";
};
} // namespace

constexpr Signature signatures[] = {
    // Elementwise.
    {"CEIL COS EXP FLOOR LOG NEG ROUND SIN SQRT SQUARE", "T", "T", "float32"},
    {"ELU HARD_SWISH", "T", "T", "float32|int8"},
    {"ABS LEAKY_RELU LOGISTIC RELU RELU6 RSQRT TANH", "T", "T",
     "float32|int8|int16"},
    {"FLOOR_DIV FLOOR_MOD", "T T", "T", "float32"},
    {"ADD_N", "T T", "T", "float32|int8"},
    {"DIV", "T T", "T", "float32|int8|int32"},
    {"ADD MUL SQUARED_DIFFERENCE SUB", "T T", "T", "float32|int8|int16|int32"},
    {"MAXIMUM MINIMUM", "T T", "T", "float32|int8|int16|int32|int64"},
    {"PRELU", "T T", "T", "float32"},
    {"PRELU", "T int8", "T", "int8|int16"},
    {"LOGICAL_AND LOGICAL_NOT LOGICAL_OR", "T T", "T", "bool"},
    {"EQUAL NOT_EQUAL", "T T", "bool", "float32|int8|int32|int64|bool"},
    {"GREATER", "T T", "bool", "float32|int8|int16|int32|int64"},
    {"GREATER_EQUAL LESS LESS_EQUAL", "T T", "bool",
     "float32|int8|int32|int64"},
    {"SELECT_V2", "bool T T", "T", "float32|int8|int16"},

    // Conversions.
    {"CAST", "float32|int8|int16|int32|uint32|bool",
     "float32|int8|int16|int32|uint32|bool"},
    {"DEQUANTIZE", "int8|uint8|int16", "float32"},
    {"QUANTIZE", "float32|int32", "int8|int16"},
    {"QUANTIZE", "int8", "int8|uint8|int16|int32"},
    {"QUANTIZE", "uint8", "int8"},
    {"QUANTIZE", "int16", "int8|int16|int32"},

    // Operators with weights.
    {"CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED", "T T T", "T", "float32"},
    {"CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED", "T int4|int8 int32", "T",
     "int8"},
    {"CONV_2D FULLY_CONNECTED", "T int8 int32|int64", "T", "int16"},
    {"DEPTHWISE_CONV_2D", "T int8 int64", "T", "int16"},
    {"TRANSPOSE_CONV", "_ T T T", "T", "float32"},
    {"TRANSPOSE_CONV", "_ T T int32", "T", "int8"},
    {"TRANSPOSE_CONV", "_ int8 T int16|int64", "T", "int16"},
    {"BATCH_MATMUL", "T T", "T", "float32|int8|int16"},
    {"SVDF", "T T", "T", "float32|int8"},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", "T T", "T", "float32"},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", "T int8", "T", "int8|int16"},
    {"EMBEDDING_LOOKUP", "int32 T", "T", "float32|int8"},
    {"EMBEDDING_LOOKUP", "int32 int8", "float32"},

    // Windows, reductions and normalisations.
    {"L2_POOL_2D", "T", "T", "float32"},
    {"AVERAGE_POOL_2D MAX_POOL_2D SOFTMAX", "T", "T", "float32|int8|int16"},
    {"SOFTMAX", "int8", "int16"},
    {"L2_NORMALIZATION LOG_SOFTMAX", "T", "T", "float32|int8"},
    {"MEAN SUM", "T int32", "T", "float32|int8|int16"},
    {"CUMSUM REDUCE_MAX REDUCE_MIN", "T int32", "T", "float32|int8"},
    {"REDUCE_ALL", "T int32", "T", "bool"},
    {"ARG_MAX ARG_MIN", "float32|int8 int32", "int32"},
    {"RESIZE_BILINEAR", "T int32", "T", "float32|int8"},
    {"RESIZE_NEAREST_NEIGHBOR", "T int32", "T", "float32|int8|int16"},
    {"TFLite_Detection_PostProcess", "T T T", "T", "float32"},

    // Movement.
    {"DEPTH_TO_SPACE MIRROR_PAD SPACE_TO_DEPTH", "T", "T", "float32|int8"},
    {"BATCH_TO_SPACE_ND GATHER GATHER_ND SPACE_TO_BATCH_ND", "T int32 int32",
     "T", "float32|int8"},
    {"EXPAND_DIMS TRANSPOSE", "T int32", "T", "float32|int8|int16"},
    {"DYNAMIC_UPDATE_SLICE SPLIT_V UNPACK", "T", "T",
     "float32|int8|int16|int32"},
    {"SPLIT", "_ T", "T", "float32|int8|int16|int32"},
    {"PAD PADV2", "T int32 T", "T", "float32|int8|int16|int32"},
    {"PACK", "T", "T", "float32|int8|int16|int32|int64"},
    {"CONCATENATION", "T", "T", "float32|int8|int16|int32|int64|bool"},
    {"SLICE", "T", "T", "float32|int8|int16|int32|bool"},
    {"STRIDED_SLICE", "T int32 int32 int32", "T",
     "float32|int8|int16|int32|bool"},
    {"REVERSE_V2", "T int32", "T", "float32|int8|uint8|int16|int32|int64|bool"},
    {"CIRCULAR_BUFFER", "T", "T", "int8"},

    // Shapes and constants.
    {"BROADCAST_ARGS", "T T", "T", "int32|int64"},
    {"FILL", "_ T", "T", "float32|int8|int32"},
    {"SHAPE", "_", "int32"},
    {"ZEROS_LIKE", "T", "T", "float32|int8|int32|int64"},
};

//===----------------------------------------------------------------------===//
// Checking an operator
//===----------------------------------------------------------------------===//

namespace {
/// A CPU operator, with its tensors.
struct Use {
  Use(const CompiledGraph &graph, const CompiledOperator &op) : op(op) {
    for (int32_t index : toArrayRef(op.source->inputs()))
      inputs.push_back(index < 0 ? nullptr : &graph.tensors[index]);
    for (unsigned index : op.outputs)
      results.push_back(&graph.tensors[index]);
  }

  /// Whether the operator is one of `names`, which spaces part.
  bool is(StringRef names) const {
    return is_contained(split(names, ' '), op.name);
  }
  /// Null if the operator omits it.
  const CompiledTensor *getInput(size_t position) const {
    return position < inputs.size() ? inputs[position] : nullptr;
  }
  bool hasInput(size_t position, StringRef type) const {
    return getInput(position) && getInput(position)->type == type;
  }
  /// Whether an input has another scale or zero point than the result.
  bool rescales() const {
    return !results.empty() && any_of(inputs, [&](const CompiledTensor *input) {
      return input && (input->scale != results[0]->scale ||
                       input->zeroPoint != results[0]->zeroPoint);
    });
  }

  const CompiledOperator &op;
  SmallVector<const CompiledTensor *> inputs, results;
};
} // namespace

static bool matches(const Use &use, const Signature &signature, StringRef t) {
  auto accepts = [&](StringRef types, const CompiledTensor *tensor) {
    return !tensor || types == "_" ||
           is_contained(split(types == "T" ? t : types, '|'), tensor->type);
  };
  size_t position = 0;
  for (StringRef types : split(signature.inputs, ' '))
    if (!accepts(types, use.getInput(position++)))
      return false;
  return use.results.empty() || accepts(signature.result, use.results[0]);
}

static bool takesTypes(const Use &use) {
  auto candidates = make_filter_range(signatures, [&](const Signature &each) {
    return use.is(each.operators);
  });
  return candidates.empty() || any_of(candidates, [&](const Signature &each) {
           return any_of(split(each.types, '|'),
                         [&](StringRef t) { return matches(use, each, t); });
         });
}

/// What the kernel would get wrong without an error, if anything.
static StringRef findMisreading(const Use &use) {
  if (any_of(use.inputs, [](auto *input) { return input && input->isSparse; }))
    return "a sparse constant";
  if (use.is("UNIDIRECTIONAL_SEQUENCE_LSTM") && use.hasInput(0, "float32") &&
      use.hasInput(2, "int8"))
    return "int8 weights";
  if ((use.is("DEPTHWISE_CONV_2D") && use.hasInput(0, "int16") &&
       use.hasInput(2, "int32")) ||
      (use.is("TRANSPOSE_CONV") && use.hasInput(2, "int16") &&
       use.hasInput(3, "int32")))
    return "an int32 bias";
  if (auto *slice = use.op.source->builtin_options_as_StridedSliceOptions())
    if (slice->ellipsis_mask() || slice->new_axis_mask() || slice->offset())
      return "an ellipsis, a new axis or an offset";
  // It pads with a field that it never sets.
  if (const CompiledTensor *padding = use.getInput(2);
      padding && use.is("SPACE_TO_BATCH_ND"))
    if (padding->data.empty() || any_of(padding->data, std::identity()))
      return "padding";
  if (use.is("RELU6") && !use.hasInput(0, "float32") && use.rescales())
    return "a change of scale";
  return {};
}

/// What the kernel refuses apart from types, if anything.
static std::string findRefusal(const Use &use) {
  auto isComputed = [](const CompiledTensor *input) {
    return input && input->data.empty() && input->numBytes > 0;
  };
  if ((use.is("FILL SPLIT") && isComputed(use.getInput(0))) ||
      (use.is("BROADCAST_TO EXPAND_DIMS PAD PADV2 RESIZE_BILINEAR "
              "RESIZE_NEAREST_NEIGHBOR STRIDED_SLICE TRANSPOSE") &&
       isComputed(use.getInput(1))) ||
      (use.is("SPLIT_V STRIDED_SLICE") && isComputed(use.getInput(2))) ||
      (use.is("STRIDED_SLICE") && isComputed(use.getInput(3))))
    return "sizes or axes that are not constant";

  size_t largestRank = use.is("L2_NORMALIZATION STRIDED_SLICE")           ? 4
                       : use.is("BROADCAST_TO PAD PADV2 SLICE TRANSPOSE") ? 5
                                                                          : 0;
  if (largestRank && use.getInput(0) &&
      use.getInput(0)->shape.size() > largestRank)
    return formatv("more than {0} axes", largestRank);

  if (use.is("CONCATENATION") && use.inputs.size() > 10)
    return "more than 10 inputs";
  if (use.is("CONCATENATION") && use.hasInput(0, "int8") && use.rescales())
    return "a change of scale";
  // These are the first weights of each variant.
  if (use.is("UNIDIRECTIONAL_SEQUENCE_LSTM") &&
      (!use.getInput(1) || use.getInput(10) || use.getInput(16) ||
       use.getInput(21)))
    return "coupled gates, a peephole, a projection or layer normalisation";
  return {};
}

/// Why Micro cannot run the operator, if it cannot.
static std::string findReason(const Use &use) {
  std::string name = printable(use.op.name);
  if (getResolverMethod(use.op.name).empty())
    return "TFLite Micro has no kernel for " + name;
  if (StringRef what = findMisreading(use); !what.empty())
    return formatv("TFLite Micro gives wrong results for {0} with {1}", name,
                   what);
  if (!takesTypes(use))
    return "TFLite Micro has no kernel for " + name + " with these types";
  if (std::string what = findRefusal(use); !what.empty())
    return formatv("TFLite Micro has no kernel for {0} with {1}", name, what);
  return {};
}

static std::string describeTypes(ArrayRef<const CompiledTensor *> tensors) {
  SmallVector<StringRef> types;
  for (const CompiledTensor *tensor : tensors)
    if (tensor && !is_contained(types, tensor->type))
      types.push_back(tensor->type);
  return types.empty() ? "nothing" : join(types, ", ");
}

std::string MissingKernel::describe() const {
  std::string line = formatv("{0} ({1})", reason, types);
  return count == 1 ? line : line + " x" + std::to_string(count);
}

std::vector<MissingKernel>
tflite::findMissingKernels(const CompiledModel &model) {
  std::vector<MissingKernel> missing;
  for (const CompiledGraph &graph : model.graphs)
    for (const CompiledOperator &op : graph.operators) {
      Use use(graph, op);
      MissingKernel kernel{op.name,
                           describeTypes(use.inputs) + " -> " +
                               describeTypes(use.results),
                           findReason(use)};
      if (kernel.reason.empty())
        continue;
      auto earlier = find_if(missing, [&](const MissingKernel &other) {
        return other.reason == kernel.reason && other.types == kernel.types;
      });
      if (earlier == missing.end())
        missing.push_back(std::move(kernel));
      else
        ++earlier->count;
    }
  return missing;
}

int64_t tflite::countResourceVariables(const CompiledModel &model) {
  std::set<std::pair<StringRef, StringRef>> names;
  for (const CompiledOperator *op : model.getCpuOperators())
    if (auto *handle = op->source->builtin_options_as_VarHandleOptions())
      names.emplace(toStringRef(handle->container()),
                    toStringRef(handle->shared_name()));
  return names.size();
}
