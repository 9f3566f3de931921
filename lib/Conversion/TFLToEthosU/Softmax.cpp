//===- Softmax.cpp - SOFTMAX ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/EthosU/CompositeOps.h"
#include "FixedPoint.h"
#include "Patterns.h"
#include "Tables.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

/// The exponential of each distance below the maximum, from -255 to 0.
static SmallVector<int64_t> getExponentials(double step) {
  Distances distances(step);
  return llvm::map_to_vector(llvm::seq_inclusive(-255, 0), [&](int64_t x) {
    return distances.exponentiate(x);
  });
}

/// On a longer row the kernel's sum can wrap, where ours saturates. An 8-bit
/// result is at its minimum either way, until the sum loses its top bit too.
static int64_t getLongestExactRow(unsigned inputBits, unsigned resultBits) {
  if (inputBits == 16)
    return INT32_MAX / INT16_MAX;
  return resultBits == 8 ? 8191 : 4095;
}

static Value lowerSoftmax(tfl::SoftmaxOp op, Lowering &lowering) {
  Input input = lowering.getInput(op.getInput());
  double step = double(input.scale) * op.getBeta();
  lowering.require(step >= 0, "its beta is {0}; make it positive",
                   op.getBeta());
  lowering.requireValid(!getShape(op.getInput()).empty(),
                        "its input is a scalar");
  if (getTypes(op.getInput()) != Int8 || getTypes(op) != Int16)
    lowering.requireTypes(op, getTypes(op.getInput()), "result");
  if (lowering.hasRefused())
    return {};

  // The kernels fix the result's quantisation, whatever the file says.
  RankedTensorType type = getSignlessType(op).clone(getShape(input.value));
  unsigned bits = type.getElementTypeBitWidth();
  if (int64_t most = getLongestExactRow(input.bits, bits);
      type.getShape().back() > most)
    lowering.tolerate(
        llvm::maxUIntN(bits),
        "the kernel's sum can overflow on rows of more than {0}; shorten them",
        most);
  constexpr float unit = UINT16_MAX;
  hw::Scale toTable = input.bits == 8
                          ? hw::Scale()
                          : lowering.getScale(step / (10.0 / unit), UINT16_MAX);
  if (lowering.hasRefused())
    return {};
  auto create = [&](hw::Scale scale, DenseIntElementsAttr exponentials,
                    DenseIntElementsAttr reciprocals) -> Value {
    return ethosu::SoftmaxOp::create(lowering.getBuilder(), lowering.getLoc(),
                                     type, input.value, input.isUnsigned, scale,
                                     exponentials, reciprocals);
  };
  if (input.bits == 8)
    return create({}, lowering.table(32, getExponentials(step)), nullptr);

  auto tabulate = [&](float span, int32_t zeroPoint, auto function) {
    return lowering.table(16, tabulateInt16({span / unit, zeroPoint, 16},
                                            {2 / unit, 0, 16}, function));
  };
  return create(toTable,
                tabulate(10, INT16_MAX, [](float x) { return std::exp(x); }),
                tabulate(1, INT16_MIN, [](float x) { return 1 / (1 + x); }));
}

void tfl::populateSoftmaxPatterns(Patterns &patterns) {
  patterns.add<tfl::SoftmaxOp>(
      Narrow,
      "Beta is not negative; rows of at most 8191 (4095 from int8 to int16, "
      "65538 in int16), or `--allow-inexact`",
      lowerSoftmax);
}
