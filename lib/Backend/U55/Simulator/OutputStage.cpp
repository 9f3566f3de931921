//===- OutputStage.cpp - From scaled values to elements -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Simulator/Activations.h"
#include "Kernels.h"
#include "llvm/Support/Endian.h"

using namespace ethosu;
using namespace ethosu::u55;
using llvm::Error;
using llvm::MutableArrayRef;
namespace endian = llvm::support::endian;

static Error lookUp(llvm::ArrayRef<uint8_t> table, unsigned elementBytes,
                    MutableArrayRef<int64_t> indices) {
  if (elementBytes == 2)
    return interpolate(table, indices);
  for (int64_t &value : indices)
    value =
        elementBytes == 1 ? table[value] : endian::read32le(&table[4 * value]);
  return Error::success();
}

static Error activate(const Invocation &invocation,
                      MutableArrayRef<int64_t> values) {
  const KernelOperation &op = invocation.op;
  if (op.activation == hw::Activation::Tanh)
    llvm::transform(values, values.begin(), applyTanh);
  if (op.activation == hw::Activation::Sigmoid)
    llvm::transform(values, values.begin(), applySigmoid);

  auto [least, greatest] = op.int8TableIndex ? IntRange{INT8_MIN, INT8_MAX}
                                             : getElementRange(op.ofm);
  bool hasTable = op.activation == hw::Activation::Table;
  int64_t low = least, high = greatest, zeroPoint = 0;
  if (hasTable || op.ofm.elementBytes < 4) {
    low = std::clamp<int64_t>(op.activationMin, least, greatest);
    high = std::clamp<int64_t>(op.activationMax, least, greatest);
    zeroPoint = op.ofm.zeroPoint;
  }
  int64_t origin = hasTable ? least : 0;
  for (int64_t &value : values)
    value = std::min(std::max(value + zeroPoint, low), high) - origin;
  if (!hasTable)
    return Error::success();
  return lookUp(invocation.table, op.ofm.elementBytes, values);
}

Error u55::writeOutputRow(const Invocation &invocation, int64_t y,
                          MutableArrayRef<int64_t> values) {
  if (Error error = activate(invocation, values))
    return error;
  storeRow(invocation.memory, invocation.op.ofm, y, values);
  return Error::success();
}
