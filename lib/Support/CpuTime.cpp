//===- CpuTime.cpp - Rough costs of the CPU -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CpuTime.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace ethosu;
using namespace ethosu::cpu;

namespace {
/// What an operator's time grows with: the elements of its results or of its
/// first input, or its multiplications.
enum class Unit { Result, Input, Product };

struct Rate {
  /// The first was counted, and the others are taken to be like it.
  llvm::StringRef names;
  Unit unit;
  int64_t fixed;
  /// For each unit, in the order of `Numbers`.
  std::array<double, 3> each;
};
} // namespace

using enum Unit;

constexpr Rate rates[] = {
    {"ADD ADD_N", Result, 2000, {197, 84, 89}},
    {"SUB", Result, 2000, {1141, 84, 89}},
    {"MUL", Result, 3100, {121, 84, 89}},
    {"DIV FLOOR_DIV FLOOR_MOD", Result, 2700, {1141, 89, 89}},
    {"SQUARED_DIFFERENCE", Result, 1500, {1163, 43, 43}},
    {"LESS LESS_EQUAL GREATER GREATER_EQUAL EQUAL NOT_EQUAL",
     Result,
     2100,
     {753, 42, 45}},
    {"MAXIMUM MINIMUM", Result, 2300, {5, 45, 45}},
    {"PRELU", Result, 2900, {668, 328, 328}},
    {"RELU RELU6 LEAKY_RELU", Result, 1300, {430, 27, 27}},
    {"ABS NEG SQUARE", Result, 700, {464, 35, 35}},
    {"HARD_SWISH", Result, 1300, {832, 77, 77}},
    {"LOGISTIC TANH", Result, 1250, {13900, 110, 110}},
    {"EXP LOG SIN COS SQRT RSQRT", Result, 900, {464, 66, 66}},
    {"FLOOR CEIL ROUND CAST", Result, 1300, {32, 32, 32}},
    {"SOFTMAX LOG_SOFTMAX", Result, 2000, {956, 154, 154}},
    {"QUANTIZE", Result, 1000, {417, 417, 99}},
    {"DEQUANTIZE", Result, 1300, {27, 27, 27}},
    {"RESHAPE SQUEEZE EXPAND_DIMS READ_VARIABLE", Result, 700, {1, 2, 2}},
    {"ASSIGN_VARIABLE", Input, 700, {1, 2, 2}},
    {"VAR_HANDLE CALL_ONCE IF WHILE", Result, 700, {1, 2, 2}},
    {"TRANSPOSE DEPTH_TO_SPACE SPACE_TO_DEPTH", Result, 2400, {62, 58, 58}},
    {"PAD PADV2", Result, 1900, {1, 52, 52}},
    {"SLICE STRIDED_SLICE", Result, 2300, {178, 178, 178}},
    {"GATHER GATHER_ND", Result, 1150, {1, 2, 2}},
    {"CONCATENATION PACK SPLIT SPLIT_V UNPACK", Result, 4100, {6, 9, 9}},
    {"RESIZE_BILINEAR", Result, 3400, {908, 704, 704}},
    {"MEAN SUM REDUCE_MAX REDUCE_MIN", Input, 2600, {668, 563, 563}},
    {"ARG_MAX ARG_MIN", Input, 1500, {50, 48, 48}},
    {"MAX_POOL_2D AVERAGE_POOL_2D", Input, 1250, {28, 649, 649}},
    {"CONV_2D", Product, 4500, {15, 125, 125}},
    {"DEPTHWISE_CONV_2D", Product, 2600, {41, 216, 216}},
    {"FULLY_CONNECTED BATCH_MATMUL", Product, 3800, {7, 39, 39}},
};
/// For any other operator, custom ones included.
constexpr Rate usualRate{"", Input, 2000, {400, 100, 100}};

static double countElements(llvm::ArrayRef<Work::Shape> shapes) {
  double total = 0;
  for (const Work::Shape &shape : shapes)
    total += llvm::accumulate(shape, 1.0, std::multiplies());
  return total;
}

/// The multiplications for one element of the result.
static double countTaps(const Work &work) {
  if (work.inputs.size() < 2 || work.inputs[0].empty() ||
      work.inputs[1].empty())
    return 1;
  if (work.name == "BATCH_MATMUL")
    return work.inputs[0].back();
  const Work::Shape &filter = work.inputs[1];
  int64_t channels =
      work.name == "DEPTHWISE_CONV_2D" ? filter.back() : filter.front();
  return countElements(filter) / std::max<int64_t>(channels, 1);
}

int64_t cpu::estimateInstructions(const Work &work) {
  const Rate *found = llvm::find_if(rates, [&](const Rate &rate) {
    return llvm::is_contained(llvm::split(rate.names, ' '), work.name);
  });
  const Rate &rate = found == std::end(rates) ? usualRate : *found;
  double units = rate.unit == Input
                     ? countElements(llvm::ArrayRef(work.inputs).take_front())
                     : countElements(work.outputs);
  if (rate.unit == Product)
    units *= countTaps(work);
  // A file may claim any shape, and the sum over all operators must still fit.
  constexpr double most = 1e13;
  return rate.fixed +
         std::clamp(units * rate.each[unsigned(work.kind)], 0.0, most);
}
