//===- OperatorReader.h - One operator of a .tosa file --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_TOSA_OPERATORREADER_H
#define ETHOSU_LIB_TARGET_TOSA_OPERATORREADER_H

#include "Schema_generated.h"
#include "Support/FlatBuffers.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

namespace ethosu::tosafile {

/// Return null for a type that is unknown.
mlir::Type getElementType(mlir::Builder builder, v1::DType type);
mlir::Type getElementType(mlir::Builder builder, v080::DType type);

/// Reads element `index` of little-endian data with `width` bits to each.
llvm::APInt readBits(llvm::ArrayRef<uint8_t> data, unsigned width,
                     int64_t index = 0);

/// Completes the state of an op, whose operands and result types are known,
/// from the operator's attributes. The first problem is kept in `problem`, and
/// the state is then of no use.
class OperatorReader {
public:
  OperatorReader(const Operator &source, llvm::StringRef file,
                 mlir::OpBuilder &builder, mlir::OperationState &state)
      : source(source), file(file), builder(builder), state(state) {}

  void readVersion1();
  /// Also creates the operands that version 1.0 has in place of attributes.
  void readVersion080();

  std::string problem;
  /// The names of the regions of a control-flow operator.
  llvm::SmallVector<llvm::StringRef, 2> regions;

private:
  void fail(const llvm::Twine &message);

  /// An absent or damaged table reads as one of defaults.
  template <typename Table, typename Kind>
  const Table &get(Kind kind) {
    // The size of a vtable without fields, its table's size, and that table.
    alignas(4) static constexpr uint8_t empty[] = {4, 0, 4, 0, 4, 0, 0, 0};
    const auto *table = reinterpret_cast<const Table *>(source.attributes());
    flatbuffers::Verifier verifier(file.bytes_begin(), file.size());
    if (table && source.attributes_kind() == unsigned(kind) &&
        verifier.VerifyTable(table))
      return *table;
    if (table)
      fail("its attributes are corrupt, or those of another operator");
    return *reinterpret_cast<const Table *>(empty + 4);
  }

  /// An enumeration's values are the same in the file and in the dialect.
  template <typename Attr, typename Enum>
  void addEnum(llvm::StringRef name, std::optional<Enum> value) {
    if (!value)
      return fail("its " + name + " is unknown");
    state.addAttribute(name, builder.getAttr<Attr>(*value));
  }
  void addFlag(llvm::StringRef name, bool value);
  void addList(llvm::StringRef name, const flatbuffers::Vector<int32_t> *list);
  void addAccumulator(mlir::Type type);
  void addAxis(int32_t axis);
  void addNanMode(uint32_t mode);
  void addResizeMode(uint32_t mode);
  void addPermutation(const Integers &permutation);
  void addRescaleModes(bool scale32, uint32_t rounding, bool perChannel,
                       bool inputUnsigned, bool outputUnsigned);
  void addBranches(const Branches &branches);
  void addCustom(const Custom &custom);
  void addFft(const Fft &fft);
  void addBound(llvm::StringRef name, llvm::ArrayRef<uint8_t> bytes);

  /// The element types, which are i32 for whatever is absent.
  mlir::Type getInputType(unsigned index = 0);
  mlir::Type getOutputType();

  mlir::TypedAttr getScalar(mlir::Type type, int64_t integer,
                            llvm::ArrayRef<uint8_t> floatBytes = {});
  void appendConstant(mlir::Type type, llvm::ArrayRef<mlir::Attribute> values);
  void appendIntegers(mlir::Type type, llvm::ArrayRef<int64_t> values);
  mlir::Value createShape(llvm::ArrayRef<int64_t> values);
  template <typename T>
  void appendShape(const flatbuffers::Vector<T> *values) {
    state.addOperands(
        createShape(llvm::SmallVector<int64_t>(toArrayRef(values))));
  }
  void upgradeWeighted(int32_t inputZeroPoint, int32_t weightZeroPoint);
  void upgradeConvolution(v080::Op code);
  void upgradeFullyConnected();
  void upgradePool(v080::Op code);
  void upgradeRescale();
  void upgradeDim();

  const Operator &source;
  llvm::StringRef file;
  mlir::OpBuilder &builder;
  mlir::OperationState &state;
};

} // namespace ethosu::tosafile

#endif // ETHOSU_LIB_TARGET_TOSA_OPERATORREADER_H
