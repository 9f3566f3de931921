//===- U85Enums.td - Keywords for the U85's enums ----------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The C++ enums are declared in Backend/U85/Model/Commands.h.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_DIALECT_U85ENUMS_TD
#define ETHOSU_LIB_BACKEND_U85_DIALECT_U85ENUMS_TD

include "Dialect/EthosU/EnumBase.td"

class U85_Enum<string name, string summary, list<list<string>> cases>
    : EthosU_Enum<name, summary, cases, "::ethosu::u85">;

def U85_OperationKind : U85_Enum<"OperationKind", "kind of kernel operation", [
  ["Conv", "conv"], ["Depthwise", "depthwise"], ["MatMul", "matmul"],
  ["MaxPool", "max_pool"], ["MinPool", "min_pool"],
  ["AveragePool", "average_pool"], ["SumPool", "sum_pool"],
  ["ReduceSum", "reduce_sum"], ["Rescale", "rescale"], ["ArgMaxX", "argmax_x"],
  ["ArgMaxY", "argmax_y"], ["ResizeBilinear", "resize_bilinear"],
  ["ResizeReplicate", "resize_replicate"], ["ResizeNearest", "resize_nearest"],
  ["LeakyRelu", "leaky_relu"], ["Abs", "abs"], ["Clz", "clz"], ["Not", "not"],
  ["Mul", "mul"], ["Add", "add"], ["Sub", "sub"], ["Min", "min"], ["Max", "max"],
  ["Shr", "shr"], ["Shl", "shl"], ["Lsr", "lsr"], ["Div", "div"],
  ["Equal", "equal"], ["NotEqual", "not_equal"],
  ["GreaterEqual", "greater_equal"], ["Greater", "greater"], ["And", "and"],
  ["Or", "or"], ["Xor", "xor"], ["AndNot", "and_not"]]>;

def U85_Storage : U85_Enum<"Storage", "place of an operand", [
  ["Memory", "memory"], ["Chained", "chained"], ["None", "none"]]>;

def U85_RoundingMode : U85_Enum<"RoundingMode", "rounding mode", [
  ["Double", "double"], ["Natural", "natural"], ["DoubleUpward", "double_upward"],
  ["Symmetric", "symmetric"], ["TowardZero", "toward_zero"], ["Floor", "floor"]]>;

def U85_TableKind : I32Enum<"TableKind", "kind of table", [
    I32EnumCase<"None", 0, "none">, I32EnumCase<"UInt8", 1, "uint8">,
    I32EnumCase<"Int8", 4, "int8">, I32EnumCase<"Int8ToInt16", 5, "int8_to_int16">,
    I32EnumCase<"Int8ToInt32", 7, "int8_to_int32">, I32EnumCase<"Int16", 8, "int16">,
    I32EnumCase<"Int16ToInt32", 9, "int16_to_int32">, I32EnumCase<"Tanh", 10, "tanh">,
    I32EnumCase<"Sigmoid", 11, "sigmoid">]> {
  let cppNamespace = "::ethosu::u85";
}

#endif // ETHOSU_LIB_BACKEND_U85_DIALECT_U85ENUMS_TD
