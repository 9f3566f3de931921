//===- EthosUEnums.td - Enums of the ethosu dialect -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUENUMS_TD
#define ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUENUMS_TD

include "Dialect/EthosU/EnumBase.td"

def EthosU_PoolingKind : EthosU_Enum<"PoolingKind", "kind of pool", [
  ["Max", "max"], ["Average", "average"], ["Sum", "sum"],
  ["ChannelSum", "channel_sum"]]>;

def EthosU_BinaryKind : EthosU_Enum<"BinaryKind", "binary operation", [
  ["Add", "add"], ["Sub", "sub"], ["Mul", "mul"], ["Min", "min"],
  ["Max", "max"], ["Shr", "shr"], ["Shl", "shl"]]>;

def EthosU_UnaryKind : EthosU_Enum<"UnaryKind", "unary operation", [
  ["Abs", "abs"], ["Clz", "clz"], ["LeakyRelu", "leaky_relu"]]>;

def EthosU_Predicate : EthosU_Enum<"Predicate", "comparison", [
  ["Equal", "eq"], ["NotEqual", "ne"], ["Greater", "gt"],
  ["GreaterEqual", "ge"]]>;

def EthosU_LogicKind : EthosU_Enum<"LogicKind", "bitwise operation", [
  ["And", "and"], ["Or", "or"], ["Xor", "xor"]]>;

def EthosU_DivisionKind : EthosU_Enum<"DivisionKind", "kind of division", [
  ["Truncate", "truncate"], ["Floor", "floor"],
  ["FloorRemainder", "floor_remainder"]]>;

def EthosU_WrappingKind : EthosU_Enum<"WrappingKind", "operation on 32 bits", [
  ["Mul", "mul"], ["Shl", "shl"], ["Shr", "shr"], ["LogicalShr", "lshr"]]>;

def EthosU_RefusalKind : EthosU_Enum<"RefusalKind", "kind of refusal", [
  ["Unsupported", "unsupported"], ["Inexact", "inexact"],
  ["Invalid", "invalid"], ["NoScale", "no_scale"]]>;

def EthosU_ExtremeKind : EthosU_Enum<"ExtremeKind", "kind of extreme", [
  ["Max", "max"], ["Min", "min"], ["ArgMax", "argmax"]]>;

def EthosU_ReduceKind : EthosU_Enum<"ReduceKind", "kind of reduction", [
  ["Sum", "sum"], ["Max", "max"], ["Min", "min"]]>;

#endif // ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUENUMS_TD
