//===- EnumBase.td - A short form for enums -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_ENUMBASE_TD
#define ETHOSU_LIB_DIALECT_ETHOSU_ENUMBASE_TD

include "mlir/IR/EnumAttr.td"

/// `cases` pairs each C++ name with its keyword, in order of value.
class EthosU_Enum<string name, string summary, list<list<string>> cases,
                  string namespace = "::ethosu">
    : I32Enum<name, summary,
              !foreach(i, !range(cases), I32EnumCase<cases[i][0], i, cases[i][1]>)> {
  let cppNamespace = namespace;
}

#endif // ETHOSU_LIB_DIALECT_ETHOSU_ENUMBASE_TD
