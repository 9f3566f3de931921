//===- U55Enums.td - Keywords for the U55's enums -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The C++ enums are declared in Backend/U55/Model/Commands.h.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_DIALECT_U55ENUMS_TD
#define ETHOSU_LIB_BACKEND_U55_DIALECT_U55ENUMS_TD

include "Dialect/EthosU/EnumBase.td"

class U55_Enum<string name, string summary, list<list<string>> cases>
    : EthosU_Enum<name, summary, cases, "::ethosu::u55">;

def U55_OperationKind : U55_Enum<"OperationKind", "kind of kernel operation", [
  ["Conv", "conv"], ["Depthwise", "depthwise"], ["MaxPool", "max_pool"],
  ["AveragePool", "average_pool"], ["ReduceSum", "reduce_sum"],
  ["Mul", "mul"], ["Add", "add"], ["Sub", "sub"], ["Min", "min"],
  ["Max", "max"], ["Shr", "shr"], ["Shl", "shl"], ["LeakyRelu", "leaky_relu"],
  ["Abs", "abs"], ["Clz", "clz"]]>;

def U55_Accumulator : U55_Enum<"Accumulator", "accumulator width", [
  ["Int32", "int32"], ["Int40", "int40"]]>;

#endif // ETHOSU_LIB_BACKEND_U55_DIALECT_U55ENUMS_TD
