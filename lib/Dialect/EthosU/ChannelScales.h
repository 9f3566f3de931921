//===- ChannelScales.h - Biases and scales as attributes ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// For the ops that have `bias`, `multiplier` and `shift` arrays.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_CHANNELSCALES_H
#define ETHOSU_LIB_DIALECT_ETHOSU_CHANNELSCALES_H

#include "ComputeOps.h"
#include "Constants.h"
#include "Verifiers.h"

namespace ethosu {

template <typename Op>
std::vector<hw::ChannelScale> readChannelScales(Op op, hw::Range range) {
  std::vector<hw::ChannelScale> channels;
  channels.reserve(range.size());
  llvm::ArrayRef<int64_t> bias = op.getBias(), multiplier = op.getMultiplier(),
                          shift = op.getShift();
  for (int64_t i = range.begin; i < range.end; ++i) {
    auto own = [i](llvm::ArrayRef<int64_t> values) {
      return values[values.size() == 1 ? 0 : i];
    };
    channels.push_back({own(bias),
                        {static_cast<uint32_t>(own(multiplier)),
                         static_cast<uint32_t>(own(shift))}});
  }
  return channels;
}

template <typename Op>
std::vector<hw::ChannelScale> readChannelScales(Op op) {
  return readChannelScales(op,
                           {0, getShape(op).empty() ? 1 : getShape(op).back()});
}

template <typename Op>
void writeChannelScales(Op op, llvm::ArrayRef<hw::ChannelScale> channels) {
  auto collect = [&](auto getField) {
    llvm::SmallVector<int64_t> values(llvm::map_range(channels, getField));
    if (llvm::all_equal(values))
      values.truncate(1);
    return values;
  };
  op.setBias(collect([](auto &channel) { return channel.bias; }));
  op.setMultiplier(
      collect([](auto &channel) { return channel.scale.multiplier; }));
  op.setShift(collect([](auto &channel) { return channel.scale.shift; }));
}

template <typename Op>
mlir::LogicalResult verifyChannelScales(Op op, int64_t depth) {
  auto verifyArray = [&](llvm::StringRef name, llvm::ArrayRef<int64_t> values,
                         IntRange range) -> mlir::LogicalResult {
    if (values.size() != 1 && std::ssize(values) != depth)
      return op.emitOpError() << "has " << values.size() << " values of '"
                              << name << "' for " << depth << " channels";
    for (int64_t value : values)
      if (!range.contains(value))
        return op.emitOpError()
               << "has the " << name << " " << value << ", outside "
               << range.min << ".." << range.max;
    return mlir::success();
  };
  return mlir::success(
      succeeded(verifyArray("bias", op.getBias(), IntRange::get(48, false))) &&
      succeeded(
          verifyArray("multiplier", op.getMultiplier(), {0, INT32_MAX})) &&
      succeeded(verifyArray("shift", op.getShift(), {0, 63})));
}

/// Checks the constant OHWI weights of an op, and its channels' scales.
template <typename Op>
mlir::LogicalResult verifyFilter(Op op) {
  if (!ConstantView::get(op.getWeights()))
    return op.emitOpError("needs weights that are a view of a constant");
  return mlir::success(
      succeeded(verifyChannelScales(op, getShape(op.getWeights())[0])) &&
      succeeded(verifyInput(op, op.getWeights(), op.getWeightInputAttr())));
}

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ETHOSU_CHANNELSCALES_H
