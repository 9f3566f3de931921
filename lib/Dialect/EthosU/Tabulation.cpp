//===- Tabulation.cpp - Functions with few cases --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tabulation.h"
#include "PointwiseOps.h"

using namespace mlir;
using namespace ethosu;

int64_t ethosu::applyBinary(BinaryKind kind, int64_t a, int64_t b) {
  switch (kind) {
  case BinaryKind::Add:
    return a + b;
  case BinaryKind::Sub:
    return a - b;
  case BinaryKind::Mul:
    return a * b;
  case BinaryKind::Min:
    return std::min(a, b);
  case BinaryKind::Max:
    return std::max(a, b);
  case BinaryKind::Shl:
    return a << (b & 31);
  case BinaryKind::Shr:
    return a >> (b & 31);
  }
  llvm_unreachable("unknown kind");
}

bool ethosu::applyPredicate(Predicate predicate, int64_t a, int64_t b) {
  switch (predicate) {
  case Predicate::Equal:
    return a == b;
  case Predicate::NotEqual:
    return a != b;
  case Predicate::Greater:
    return a > b;
  case Predicate::GreaterEqual:
    return a >= b;
  }
  llvm_unreachable("unknown predicate");
}

Column ethosu::mapColumns(ArrayRef<Column> inputs, Formula formula) {
  Column results(std::ranges::max_element(inputs, {}, &Column::size)->size());
  SmallVector<int64_t, 3> row(inputs.size());
  for (size_t index = 0; index < results.size(); ++index) {
    for (size_t i = 0; i < inputs.size(); ++i)
      row[i] = inputs[i][inputs[i].size() == 1 ? 0 : index];
    results[index] = formula(row);
  }
  return results;
}

Column ethosu::getByteCases(bool isUnsigned) {
  Column cases(256);
  std::iota(cases.begin(), cases.end(), IntRange::get(8, isUnsigned).min);
  return cases;
}

Column ethosu::readAs(Operand reader, Column stored) {
  for (int64_t &value : stored)
    value = decode(value, reader) - reader.zeroPoint;
  return stored;
}

Value ethosu::lookUpBytes(Emitter &emit, Operand input, unsigned bits,
                          ArrayRef<int64_t> entries) {
  if (bits == 16 || (bits == 32 && input.isUnsigned)) {
    // These tables are in the order of int8.
    Column rotated(entries);
    std::ranges::rotate(rotated,
                        rotated.begin() + (input.isUnsigned ? 128 : 0));
    return bits == 16 ? emit.lookUp(input.value, rotated)
                      : lookUpBytes(emit, input.value, bits, rotated);
  }
  Output output{bits, {.isUnsigned = input.isUnsigned}};
  output.stage.setTable(emit.table(bits, entries));
  return emit.identity(input, output);
}

Value ethosu::lookUpDifferences(Emitter &emit, Operand pairs,
                                ArrayRef<int64_t> entries) {
  Operand image = pairs.with(
      emit.reshape(pairs.value, {1, 1, getNumElements(pairs.value) / 2, 2}));
  Value weights = emit.constant({2, 1, 1, 2}, 8, {1, -1, -1, 1});
  // Gives the 256 entries from `first`, and the nearest of them for others.
  auto lookUpFrom = [&](int64_t first) {
    Output output{8, {int32_t(INT8_MIN + maxDifference - first)}};
    output.stage.setTable(emit.table(8, entries.slice(first, 256)));
    return emit.conv(image, weights, {}, hw::ChannelScale(), output);
  };

  int64_t first = std::ranges::adjacent_find(entries, std::not_equal_to()) -
                  entries.begin();
  first = std::min(first, maxDifference);
  Value result;
  if (llvm::all_equal(entries.drop_front(first + maxDifference))) {
    result = lookUpFrom(first);
  } else {
    // One table serves each sign. The other then gives the entry of a tie.
    Operand behind(lookUpFrom(0),
                   llvm::SignExtend64<8>(entries[maxDifference]));
    result =
        emit.binary(BinaryKind::Add, behind, lookUpFrom(maxDifference), {8});
  }
  return emit.reshape(result, getShape(pairs.value));
}
