//===- EthosUInterfaces.h - Op interfaces ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUINTERFACES_H
#define ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUINTERFACES_H

#include "Backend/Common/Model/Propagator.h"
#include "EthosUAttrs.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace ethosu {
/// From the result of an op to an `input` that broadcasts to it.
hw::Propagator getElementwisePropagator(mlir::Value input, mlir::Value result);
} // namespace ethosu

#include "Dialect/EthosU/EthosUInterfaces.h.inc"

namespace ethosu {

mlir::LogicalResult verifyBroadcast(mlir::Operation *op);

template <typename Op>
struct Broadcasts : mlir::OpTrait::TraitBase<Op, Broadcasts> {
  static mlir::LogicalResult verifyTrait(mlir::Operation *op) {
    return verifyBroadcast(op);
  }
};

inline mlir::RankedTensorType getTensorType(mlir::Value value) {
  return llvm::cast<mlir::RankedTensorType>(value.getType());
}
inline llvm::ArrayRef<int64_t> getShape(mlir::Value value) {
  return getTensorType(value).getShape();
}
inline int64_t getNumElements(mlir::Value value) {
  return getTensorType(value).getNumElements();
}
/// The width of an element of an integer tensor.
inline unsigned getBits(mlir::Value value) {
  return getTensorType(value).getElementTypeBitWidth();
}
inline int64_t getNumBytes(mlir::Value value) {
  return getNumElements(value) * (getBits(value) / 8);
}

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUINTERFACES_H
