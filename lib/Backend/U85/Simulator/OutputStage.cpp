//===- OutputStage.cpp - From a scaled value to memory --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Simulator/Activations.h"
#include "Backend/Common/Simulator/Violation.h"
#include "Kernels.h"
#include "llvm/Support/Endian.h"

using namespace ethosu;
using namespace ethosu::u85;
using llvm::ArrayRef;
using llvm::Error;
using llvm::MutableArrayRef;
namespace endian = llvm::support::endian;

//===----------------------------------------------------------------------===//
// Tables
//===----------------------------------------------------------------------===//

std::vector<uint8_t> u85::getBuiltInTable(TableKind kind) {
  // The 513 knots are TFLite's points, centred on 0 and mirrored there. The
  // outermost on each side is repeated.
  ArrayRef<uint16_t> points = getSigmoidPoints();
  auto getKnot = [&](int index) {
    int magnitude = points[std::min(std::abs(index - 256), 255)] - 32768;
    return index < 256 ? -magnitude : magnitude;
  };
  std::vector<uint8_t> table(2048);
  for (int entry = 0; entry < 512; ++entry) {
    bool isNudged = entry == 0 && kind == TableKind::Sigmoid;
    endian::write16le(&table[4 * entry], getKnot(entry));
    endian::write16le(&table[4 * entry + 2],
                      getKnot(entry + 1) - getKnot(entry) + isNudged);
  }
  return table;
}

/// Replaces `values` by their entries of `table`, which is not a built-in one.
static Error lookUp(TableKind kind, ArrayRef<uint8_t> table,
                    MutableArrayRef<int64_t> values) {
  auto range = IntRange::get(kind >= TableKind::Int16 ? 16 : 8,
                             /*isUnsigned=*/kind == TableKind::UInt8);
  for (int64_t &value : values) {
    if (!range.contains(value))
      return violation("unproven",
                       "{0} is outside the table's indices, {1}..{2}", value,
                       range.min, range.max);
    value -= range.min;
  }
  if (kind == TableKind::Int16)
    return interpolate(table, values);

  for (int64_t &index : values) {
    if (kind == TableKind::Int16ToInt32) {
      // A base and a slope, as for int16, but the fraction is kept.
      const uint8_t *entry = &table[4 * (index >> 7)];
      int16_t base = endian::read16le(entry),
              slope = endian::read16le(entry + 2);
      index = base * 128 + slope * (index & 127);
    } else if (kind == TableKind::Int8ToInt32) {
      index = endian::read32le(&table[4 * index]);
    } else if (kind == TableKind::Int8ToInt16) {
      index = endian::read16le(&table[2 * index]);
    } else {
      index = table[index];
    }
  }
  return Error::success();
}

static Error activate(const Invocation &invocation,
                      MutableArrayRef<int64_t> values) {
  const KernelOperation &op = invocation.op;
  int32_t zeroPoint = op.ofm.zeroPoint;
  for (int64_t &value : values)
    value = int32_t(uint64_t(value) + zeroPoint);

  // These two take more than 16 bits, so they come before the clamp.
  if (op.table == TableKind::Tanh)
    llvm::transform(values, values.begin(), applyTanh);
  if (op.table == TableKind::Sigmoid)
    llvm::transform(values, values.begin(), applySigmoid);
  if (op.isClamped)
    for (int64_t &value : values)
      value = std::clamp<int32_t>(value, op.activationMin, op.activationMax);
  if (op.table == TableKind::None || op.table >= TableKind::Tanh)
    return Error::success();
  return lookUp(op.table, invocation.memory[op.getTableSpan()], values);
}

//===----------------------------------------------------------------------===//
// Storing
//===----------------------------------------------------------------------===//

/// Stores row `y` of a result that is transposed or reversed. Its elements lie
/// apart, so they go one by one.
static void scatterRow(const Invocation &invocation, int64_t y,
                       ArrayRef<int64_t> values) {
  const KernelOperation &op = invocation.op;
  uint8_t *base = invocation.memory[op.ofm.region];
  for (int64_t x = 0; x < op.shape.width; ++x) {
    for (int64_t c = 0; c < op.shape.depth; ++c) {
      Shape at = transpose({y, x, c}, op.axisOrder);
      if (std::optional<unsigned> axis = op.reversedAxis)
        at[*axis] = op.shape[*axis] - 1 - at[*axis];
      uint8_t bytes[sizeof(int64_t)];
      endian::write64le(bytes, values[x * op.shape.depth + c]);
      std::copy_n(bytes, op.ofm.elementBytes,
                  base + op.ofm.getAddress(at.height, at.width, at.depth));
    }
  }
}

Error u85::writeOutputRow(const Invocation &invocation, int64_t y,
                          MutableArrayRef<int64_t> values) {
  const KernelOperation &op = invocation.op;
  // A 64-bit OFM takes the scaled value as it is.
  if (op.ofm.elementBytes < 8)
    if (Error error = activate(invocation, values))
      return error;
  if (op.isReoriented())
    scatterRow(invocation, y, values);
  else
    storeRow(invocation.memory, op.ofm, y, values);
  return Error::success();
}
