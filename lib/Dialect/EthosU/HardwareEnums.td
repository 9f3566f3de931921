//===- HardwareEnums.td - Spellings of the hardware's enums ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The C++ enums are declared in Backend/Common/Model, which cannot depend on
// MLIR. Only the conversions to and from text are generated from this file.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_HARDWAREENUMS_TD
#define ETHOSU_LIB_DIALECT_ETHOSU_HARDWAREENUMS_TD

include "Dialect/EthosU/EnumBase.td"

class HW_Enum<string name, string summary, list<list<string>> cases>
    : EthosU_Enum<name, summary, cases, "::ethosu::hw">;

def HW_Layout : HW_Enum<"Layout", "memory layout", [
  ["NHWC", "nhwc"], ["NHCWB16", "nhcwb16"]]>;

def HW_Rounding : HW_Enum<"Rounding", "rounding mode", [
  ["TFL", "tfl"], ["Truncate", "truncate"], ["Natural", "natural"]]>;

def HW_Upscale : HW_Enum<"Upscale", "doubling of height and width", [
  ["None", "none"], ["Nearest", "nearest"], ["Zeros", "zeros"]]>;

def HW_Traversal : HW_Enum<"Traversal", "order of the weights", [
  ["DepthFirst", "depth_first"], ["PartKernelFirst", "part_kernel_first"]]>;

def HW_Activation : HW_Enum<"Activation", "activation function", [
  ["None", "none"], ["Tanh", "tanh"], ["Sigmoid", "sigmoid"],
  ["Table", "table"]]>;

def HW_OperandScaling : HW_Enum<"OperandScaling", "operand scaling", [
  ["Factors", "factors"], ["ScaleA", "scale_lhs"], ["ScaleB", "scale_rhs"]]>;

#endif // ETHOSU_LIB_DIALECT_ETHOSU_HARDWAREENUMS_TD
