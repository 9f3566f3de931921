//===- EthosUAttrs.h - The ethosu dialect and its attributes --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUATTRS_H
#define ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUATTRS_H

#include "Backend/Common/Model/FeatureMap.h"
#include "Backend/Common/Model/Formats.h"
#include "EthosU/Hardware/System.h"
#include "IndexMap.h"
#include "Support/IntRange.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"

#include "Dialect/EthosU/EthosUDialect.h.inc"
#include "Dialect/EthosU/EthosUEnums.h.inc"

// Declares what HardwareEnums.td defines for an enum, and makes it a keyword.
#define ETHOSU_SPELL_ENUM(ns, Enum)                                            \
  namespace ethosu::ns {                                                       \
  llvm::StringRef stringify##Enum(Enum);                                       \
  std::optional<Enum> symbolize##Enum(llvm::StringRef);                        \
  std::optional<Enum> symbolize##Enum(uint32_t);                               \
  inline llvm::raw_ostream &operator<<(llvm::raw_ostream &os, Enum value) {    \
    return os << stringify##Enum(value);                                       \
  }                                                                            \
  }                                                                            \
  template <>                                                                  \
  struct mlir::FieldParser<ethosu::ns::Enum>                                   \
      : ethosu::KeywordParser<ethosu::ns::Enum, ethosu::ns::symbolize##Enum> { \
  };

namespace ethosu {
template <typename Enum, std::optional<Enum> (*Symbolize)(llvm::StringRef)>
struct KeywordParser {
  static mlir::FailureOr<Enum> parse(mlir::AsmParser &parser) {
    llvm::SMLoc loc = parser.getCurrentLocation();
    llvm::StringRef keyword;
    if (parser.parseKeyword(&keyword))
      return mlir::failure();
    if (std::optional<Enum> value = Symbolize(keyword))
      return *value;
    return parser.emitError(loc) << "unknown keyword '" << keyword << "'";
  }
};
} // namespace ethosu

ETHOSU_SPELL_ENUM(hw, Activation)
ETHOSU_SPELL_ENUM(hw, Layout)
ETHOSU_SPELL_ENUM(hw, OperandScaling)
ETHOSU_SPELL_ENUM(hw, Rounding)
ETHOSU_SPELL_ENUM(hw, Traversal)
ETHOSU_SPELL_ENUM(hw, Upscale)

namespace ethosu::hw {
// NOLINTNEXTLINE(readability-identifier-naming): LLVM finds it by this name.
inline llvm::hash_code hash_value(const Shape &shape) {
  return llvm::hash_combine(shape.height, shape.width, shape.depth);
}
} // namespace ethosu::hw

namespace ethosu {

/// The fields of an OutputAttr, as a value that is easy to build and to change.
struct OutputStage {
  int32_t zeroPoint = 0;
  bool isUnsigned = false;
  hw::Rounding rounding = hw::Rounding::TFL;
  std::optional<int32_t> min, max;
  hw::Activation activation = hw::Activation::None;
  mlir::DenseIntElementsAttr table;

  void setTable(mlir::DenseIntElementsAttr entries) {
    activation = hw::Activation::Table;
    table = entries;
  }
  /// The width of the value that is clamped, for a result of `resultBits`.
  unsigned getClampedBits(unsigned resultBits) const {
    return table && resultBits == 32 ? 8 : resultBits;
  }
  /// The limits of the clamp, for a result of `resultBits`.
  IntRange getClamp(unsigned resultBits) const {
    IntRange range = IntRange::get(getClampedBits(resultBits), isUnsigned);
    return {min ? *min : range.min, max ? *max : range.max};
  }
  bool operator==(const OutputStage &) const = default;
};

/// The fields of a GainAttr.
struct Gain {
  int64_t factor = 1;
  hw::Scale scale;
  hw::Rounding rounding = hw::Rounding::Natural;

  /// The gain of `scale(v * factor)`, as a mere factor if that never rounds.
  static Gain get(int64_t factor, hw::Scale scale, hw::Rounding rounding);

  bool isFactor() const { return scale == hw::Scale(); }
  int64_t apply(int64_t value) const;
};

/// Gives the bits of an element of a result, from those of its operands.
using ElementFunction = std::function<int64_t(llvm::ArrayRef<int64_t>)>;

/// `HxWxC`.
mlir::FailureOr<hw::Shape> parseShape(mlir::AsmParser &parser);
void printShape(mlir::AsmPrinter &printer, const hw::Shape &shape);

} // namespace ethosu

#define GET_ATTRDEF_CLASSES
#include "Dialect/EthosU/EthosUAttrs.h.inc"

#endif // ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUATTRS_H
