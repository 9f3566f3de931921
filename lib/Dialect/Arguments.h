//===- Arguments.h - Attributes on many arguments -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ARGUMENTS_H
#define ETHOSU_LIB_DIALECT_ARGUMENTS_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace ethosu {

/// Sets `name` on each argument whose entry in `values` is not null. One call
/// of setArgAttr for each would leave as many whole lists in the context.
inline void setOnArguments(mlir::FunctionOpInterface function,
                           llvm::StringRef name,
                           llvm::ArrayRef<mlir::Attribute> values) {
  llvm::SmallVector<mlir::DictionaryAttr> all;
  for (auto [index, value] : llvm::enumerate(values)) {
    mlir::NamedAttrList own(function.getArgAttrs(index));
    if (value)
      own.set(name, value);
    all.push_back(own.getDictionary(function.getContext()));
  }
  function.setAllArgAttrs(all);
}

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_ARGUMENTS_H
