//===- Emitter.h - A concise builder of ethosu ops ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lowerings are long chains of small ops. This builder infers their types and
// folds their views, so that a lowering reads like its formula.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_EMITTER_H
#define ETHOSU_LIB_DIALECT_ETHOSU_EMITTER_H

#include "EthosUInterfaces.h"

namespace ethosu {

/// A tensor, and how to read its bits.
struct Operand {
  Operand(mlir::Value value, int32_t zeroPoint = 0, bool isUnsigned = false)
      : value(value), zeroPoint(zeroPoint), isUnsigned(isUnsigned) {}
  Operand(mlir::Value value, InputAttr format)
      : Operand(value, format.getZeroPoint(), format.getIsUnsigned()) {}

  /// Another tensor that is read the same way.
  Operand with(mlir::Value other) const {
    return {other, zeroPoint, isUnsigned};
  }
  InputAttr getFormat() const {
    return InputAttr::get(value.getContext(), zeroPoint, isUnsigned);
  }

  mlir::Value value;
  int32_t zeroPoint;
  bool isUnsigned;
};

/// The width of a result, and the stage that makes it.
struct Output {
  unsigned bits;
  OutputStage stage;

  /// A signed result without a zero point, rounded naturally.
  static Output getPlain(unsigned bits) {
    return {bits, {.rounding = hw::Rounding::Natural}};
  }
};

/// Where a window op looks. A convolution takes its taps from its weights.
struct WindowOptions {
  hw::Window window;
  hw::Padding padding;
  hw::Upscale upscale = hw::Upscale::None;

  static WindowOptions get(WindowOpInterface op);
};

/// A tensor, and where it goes in an assembly.
struct Piece {
  mlir::Value value;
  IndexMap map;
};

class Emitter {
public:
  using Value = mlir::Value;
  using Ints = llvm::ArrayRef<int64_t>;

  Emitter(mlir::OpBuilder &builder, mlir::Location loc)
      : builder(builder), loc(loc) {}

  mlir::OpBuilder &getBuilder() { return builder; }
  mlir::Location getLoc() const { return loc; }
  mlir::RankedTensorType getType(Ints shape, unsigned bits);

  /// Keeps the low `bits` of each value. One value fills the whole shape.
  Value constant(Ints shape, unsigned bits, Ints values);
  Value constant(mlir::ElementsAttr data);
  /// A constant of the rank and the width of `like`, which broadcasts to it.
  Value scalar(Value like, int64_t value);
  mlir::DenseIntElementsAttr table(unsigned bits, Ints entries);
  /// `value` as a constant of its own, if it picks or reorders the elements of
  /// one. That can be viewed freely, which a chain of views may not allow.
  Value storeConstant(Value value);
  /// Multiplies the operands of an addition or a subtraction.
  OperandScalingAttr factors(uint32_t lhs, uint32_t rhs);

  Value view(Value source, Ints shape, const IndexMap &map);
  Value reshape(Value source, Ints shape);
  Value slice(Value source, Ints origin, Ints sizes, Ints steps = {});
  Value slice(Value source, unsigned axis, hw::Range range);
  Value transpose(Value source, Ints permutation);
  /// Repeats the axes of size 1.
  Value broadcast(Value source, Ints shape);
  Value assemble(Ints shape, llvm::ArrayRef<Piece> pieces);
  Value concat(llvm::ArrayRef<Value> pieces, unsigned axis);

  /// `channels` has one element, or one for each output channel.
  Value conv(Operand input, Operand weights, const WindowOptions &options,
             llvm::ArrayRef<hw::ChannelScale> channels, const Output &output);
  Value depthwise(Operand input, Operand weights, const WindowOptions &options,
                  llvm::ArrayRef<hw::ChannelScale> channels,
                  const Output &output);
  Value pool(PoolingKind kind, Operand input, const WindowOptions &options,
             const Output &output, hw::Scale scale = {});
  /// An operand of lower rank gains leading axes.
  Value binary(BinaryKind kind, Operand lhs, Operand rhs, const Output &output,
               hw::Scale scale = {}, OperandScalingAttr operandScaling = {});
  Value unary(UnaryKind kind, Operand input, const Output &output,
              hw::Scale scale = {});
  Value identity(Operand input, const Output &output, hw::Scale scale = {});
  Value copy(Value source) { return identity(source, {getBits(source)}); }

  Value bitcast(Value source, Ints shape, unsigned bits);

  // Of these too, an operand of lower rank gains leading axes.
  Value scaledAdd(BinaryKind kind, Operand lhs, Gain lhsGain, Operand rhs,
                  Gain rhsGain, const Output &output, hw::Scale scale = {});
  Value compare(Predicate predicate, Operand lhs, Operand rhs);
  Value select(Value condition, Value onTrue, Value onFalse);
  Value logic(LogicKind kind, Value lhs, Value rhs, bool isBoolean);
  Value bitwise(LogicKind kind, Value lhs, Value rhs) {
    return logic(kind, lhs, rhs, /*isBoolean=*/false);
  }
  Value divide(DivisionKind kind, Value lhs, Value rhs);
  Value wrapping(WrappingKind kind, Value lhs, Value rhs, uint32_t shift = 0);
  Value prelu(Operand input, Operand slopes, hw::Scale positive,
              hw::Scale negative, const OutputStage &stage);

  /// Gives `source` itself if it has `bits`.
  Value cast(Value source, unsigned bits);
  Value lookUp(Value source, Ints entries);
  /// An identity, if `channels` all have one scale and no bias.
  Value rescale(Operand input, llvm::ArrayRef<hw::ChannelScale> channels,
                const Output &output);
  Value gather(Value source, Value indices);
  Value pad(Value source, Ints before, Ints after, int64_t value);
  /// Reduces the axes that have size 1 in `shape`.
  Value reduce(ReduceKind kind, Operand input, Ints shape, const Output &output,
               hw::Scale scale = {});
  /// Reduces the last axis.
  Value reduceRows(ReduceKind kind, Operand input, const Output &output);

private:
  /// Gives all of `values` one rank, and returns the shape of their broadcast.
  llvm::SmallVector<int64_t> align(llvm::ArrayRef<Value *> values);

  template <typename Op>
  Value convolve(Operand input, Operand weights, WindowOptions options,
                 llvm::ArrayRef<hw::ChannelScale> channels,
                 const Output &output);

  mlir::OpBuilder &builder;
  mlir::Location loc;
};

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ETHOSU_EMITTER_H
