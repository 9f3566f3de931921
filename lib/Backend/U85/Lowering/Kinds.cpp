//===- Kinds.cpp - The NPU's operation for each kind of op ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kinds.h"

using namespace ethosu;
using Kind = u85::OperationKind;

Kind u85::getOperationKind(PoolingKind kind) {
  switch (kind) {
  case PoolingKind::Max:
    return Kind::MaxPool;
  case PoolingKind::Average:
    return Kind::AveragePool;
  case PoolingKind::Sum:
    return Kind::SumPool;
  case PoolingKind::ChannelSum:
    return Kind::ReduceSum;
  }
  llvm_unreachable("unknown kind");
}

Kind u85::getOperationKind(ExtremeKind kind) {
  switch (kind) {
  case ExtremeKind::Max:
    return Kind::MaxPool;
  case ExtremeKind::Min:
    return Kind::MinPool;
  case ExtremeKind::ArgMax:
    return Kind::ArgMaxX;
  }
  llvm_unreachable("unknown kind");
}

Kind u85::getOperationKind(BinaryKind kind) {
  switch (kind) {
  case BinaryKind::Add:
    return Kind::Add;
  case BinaryKind::Sub:
    return Kind::Sub;
  case BinaryKind::Mul:
    return Kind::Mul;
  case BinaryKind::Min:
    return Kind::Min;
  case BinaryKind::Max:
    return Kind::Max;
  case BinaryKind::Shr:
    return Kind::Shr;
  case BinaryKind::Shl:
    return Kind::Shl;
  }
  llvm_unreachable("unknown kind");
}

Kind u85::getOperationKind(UnaryKind kind) {
  switch (kind) {
  case UnaryKind::Abs:
    return Kind::Abs;
  case UnaryKind::Clz:
    return Kind::Clz;
  case UnaryKind::LeakyRelu:
    return Kind::LeakyRelu;
  }
  llvm_unreachable("unknown kind");
}

Kind u85::getOperationKind(LogicKind kind) {
  switch (kind) {
  case LogicKind::And:
    return Kind::And;
  case LogicKind::Or:
    return Kind::Or;
  case LogicKind::Xor:
    return Kind::Xor;
  }
  llvm_unreachable("unknown kind");
}

Kind u85::getOperationKind(WrappingKind kind) {
  switch (kind) {
  case WrappingKind::Mul:
    return Kind::Mul;
  case WrappingKind::Shl:
    return Kind::Shl;
  case WrappingKind::Shr:
    return Kind::Shr;
  case WrappingKind::LogicalShr:
    return Kind::Lsr;
  }
  llvm_unreachable("unknown kind");
}

Kind u85::getOppositeTest(Predicate predicate) {
  switch (predicate) {
  case Predicate::Equal:
    return Kind::NotEqual;
  case Predicate::NotEqual:
    return Kind::Equal;
  case Predicate::Greater:
    return Kind::GreaterEqual;
  case Predicate::GreaterEqual:
    return Kind::Greater;
  }
  llvm_unreachable("unknown predicate");
}
