//===- Tabulation.h - Functions with few cases ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What depends on one 8-bit number can be computed on the host for every case,
// and looked up on the NPU. A column holds a number for each case.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_TABULATION_H
#define ETHOSU_LIB_DIALECT_ETHOSU_TABULATION_H

#include "Arithmetic.h"

namespace ethosu {

/// A column of one element stands for that number in every case.
using Column = std::vector<int64_t>;
/// An element of a result, from those of its inputs.
using Formula = llvm::function_ref<int64_t(llvm::ArrayRef<int64_t>)>;

/// The element that `operand` sees in the low bits of `stored`.
inline int64_t decode(int64_t stored, Operand operand) {
  return wrap(stored, getBits(operand.value), operand.isUnsigned);
}

/// What `kind` makes of two numbers. `shr` rounds down.
int64_t applyBinary(BinaryKind kind, int64_t a, int64_t b);
bool applyPredicate(Predicate predicate, int64_t a, int64_t b);
/// The operation that `kind` applies to two elements.
inline BinaryKind getCombiner(ReduceKind kind) {
  return kind == ReduceKind::Sum   ? BinaryKind::Add
         : kind == ReduceKind::Max ? BinaryKind::Max
                                   : BinaryKind::Min;
}

/// Applies `formula` case by case.
Column mapColumns(llvm::ArrayRef<Column> inputs, Formula formula);

/// The cases of an 8-bit tensor, in the order of a table's entries.
Column getByteCases(bool isUnsigned = false);
/// The numbers that `reader` makes of the stored ones.
Column readAs(Operand reader, Column stored);
/// The op that gives `entries[i]` for the case `i` of an 8-bit `input`.
mlir::Value lookUpBytes(Emitter &emit, Operand input, unsigned bits,
                        llvm::ArrayRef<int64_t> entries);

/// The largest difference of two 8-bit numbers.
constexpr int64_t maxDifference = UINT8_MAX;
/// The last axis of the 8-bit `pairs` has two elements. Gives the byte
/// `entries[maxDifference + d]` for each, where `d` is it less the other.
mlir::Value lookUpDifferences(Emitter &emit, Operand pairs,
                              llvm::ArrayRef<int64_t> entries);

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ETHOSU_TABULATION_H
