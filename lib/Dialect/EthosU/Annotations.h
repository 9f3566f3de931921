//===- Annotations.h - Decisions recorded on any op -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The discardable attributes of the ethosu dialect. They also appear on the
// host's ops and functions, whatever their dialect.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_ANNOTATIONS_H
#define ETHOSU_LIB_DIALECT_ETHOSU_ANNOTATIONS_H

#include "EthosUAttrs.h"
#include "mlir/IR/BuiltinOps.h"

namespace ethosu {

/// On the module: a SystemAttr.
constexpr llvm::StringLiteral systemAttrName = "ethosu.system";
/// On the module, a UnitAttr: the plan keeps the inputs of every host function.
constexpr llvm::StringLiteral preserveInputsAttrName = "ethosu.preserve_inputs";
/// On the module, a DenseI64ArrayAttr: the bytes of SRAM and the cycles of each
/// plan that the cascader chose among. It is only there to be reported.
constexpr llvm::StringLiteral frontAttrName = "ethosu.front";
/// On the module, an IntegerAttr: so many bytes at the end of the constants are
/// copied once to the end of the arena, where programs read them as region 3.
constexpr llvm::StringLiteral residentAttrName = "ethosu.resident";
/// On a function that runs on the NPU: a UnitAttr.
constexpr llvm::StringLiteral npuAttrName = "ethosu.npu";
/// On such a function: a FlatSymbolRefAttr that names another form of it, which
/// may need less SRAM.
constexpr llvm::StringLiteral leanFormAttrName = "ethosu.lean_form";
/// On a source op that stays on the host: a StringAttr that says why.
constexpr llvm::StringLiteral cpuReasonAttrName = "ethosu.cpu_reason";
/// On a source op, a StringAttr: the conversions must leave it on the host, for
/// this reason.
constexpr llvm::StringLiteral keepOnCpuAttrName = "ethosu.keep_on_cpu";
/// Beside `ethosu.cpu_reason`: a RefusalKindAttr, unless the kind is
/// `unsupported`.
constexpr llvm::StringLiteral refusalAttrName = "ethosu.refusal";
/// On an op with a scale, a UnitAttr: no valid input takes a sum of two
/// operands, or the scaled value with its zero point, out of int32. So it makes
/// no difference whether the NPU saturates or wraps. A rewrite may drop it.
constexpr llvm::StringLiteral noOverflowAttrName = "ethosu.no_overflow";
/// On an op, only while --ethosu-fit runs, a DictionaryAttr: the patterns that
/// have no faster form of it, and need not estimate theirs again.
constexpr llvm::StringLiteral keptFormAttrName = "ethosu.kept_form";
/// On a compute op, a UnitAttr: it takes the result of the compute op before it
/// inside the NPU, and both run as one operation.
constexpr llvm::StringLiteral chainedAttrName = "ethosu.chained";
/// On a copy from an argument of an NPU function or to one of its results, an
/// IntegerAttr: the host has only a band of so many rows of that at a time.
constexpr llvm::StringLiteral bandRowsAttrName = "ethosu.band_rows";
/// On an op of the host, a UnitAttr: it is one forward loop that narrows each
/// element, so its result may grow over its operand.
constexpr llvm::StringLiteral runsForwardAttrName = "ethosu.runs_forward";
/// On a compute op in a cascade, unless it is chained: a ScheduleAttr.
constexpr llvm::StringLiteral scheduleAttrName = "ethosu.schedule";
/// On a function argument: a BufferAttr.
constexpr llvm::StringLiteral bufferAttrName = "ethosu.buffer";
/// On any op: for each result, a BufferAttr or `unit`.
constexpr llvm::StringLiteral buffersAttrName = "ethosu.buffers";

inline RefusalKind getRefusalKind(mlir::Operation *op) {
  auto kind = op->getAttrOfType<RefusalKindAttr>(refusalAttrName);
  return kind ? kind.getValue() : RefusalKind::Unsupported;
}

/// What `module` is compiled for. Reports an error if it does not say.
mlir::FailureOr<hw::System> getSystem(mlir::ModuleOp module);

/// Where a function argument or an op's result is stored, or null.
BufferAttr getBuffer(mlir::Value value);
void setBuffer(mlir::Value value, BufferAttr buffer);

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ETHOSU_ANNOTATIONS_H
