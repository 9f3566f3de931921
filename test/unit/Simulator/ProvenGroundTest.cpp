//===- ProvenGroundTest.cpp - Each unproven behaviour is found ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every test starts from a stream that passes, and changes one thing. The
// stream must then still run.
//
//===----------------------------------------------------------------------===//

#include "Backend/U55/Simulator/ProvenGround.h"
#include "Bench.h"

using namespace ethosu;
using namespace ethosu::u55;
using namespace ethosu::u55::test;

namespace {

constexpr hw::Shape shape = {16, 4, 16};
const hw::FeatureMap a = makeMap(0, shape), b = makeMap(1024, shape);
constexpr int64_t spare = 2048;

class ProvenGround : public testing::Test, protected Bench {
protected:
  ProvenGround() { put(a); }

  /// Expects `finding`, or none if it is empty, with `op` as the last command.
  void expect(const KernelOperation &op, llvm::StringRef finding) {
    issue(op);
    EXPECT_EQ(run(), "");
    std::string error = llvm::toString(checkProvenGround(
        target, llvm::cantFail(target.decodeCommands(getPayload().words))));
    if (finding.empty())
      EXPECT_EQ(error, "");
    else
      EXPECT_THAT(error, testing::HasSubstr(finding.str()));
    commands.pop_back();
  }
  static KernelOperation copy(const hw::FeatureMap &from,
                              unsigned blockDependency) {
    KernelOperation op = makeOp(Kind::AveragePool, from,
                                makeMap(spare, from.shape, from.elementBytes));
    op.blockDependency = blockDependency;
    return op;
  }
};

TEST_F(ProvenGround, ScaledOperandsWithAWideResult) {
  for (Kind kind : {Kind::Add, Kind::Sub}) {
    auto wide = makeOp(kind, a, makeMap(spare, shape, 4), a);
    expect(wide, "");
    wide.operandScale.multiplier = 2;
    expect(wide, "P1");
    wide.factorB = 2;
    expect(wide, "P1");
    wide.operandScale.multiplier = wide.factorB = 1;
    wide.operandScaling = hw::OperandScaling::ScaleB;
    expect(wide, "P1");

    auto narrow = makeOp(kind, a, makeMap(spare, shape, 2), a);
    narrow.factorB = 2;
    expect(narrow, "");
  }
}

TEST_F(ProvenGround, PoolOfNothingButPadding) {
  auto op = makeOp(Kind::AveragePool, a, makeMap(spare, {17, 4, 16}));
  op.padding.bottom = 1;
  expect(op, "bottom padding 1 is unproven");
}

TEST_F(ProvenGround, DmaOntoItself) {
  hw::Span span = {hw::arenaRegion, 0, 256};
  commands.emplace_back(Dma{span, span});
  commands.emplace_back(DmaWait());
  expect(copy(a, 0), "a copy onto itself");
}

TEST_F(ProvenGround, UnequalFactorsWithReversedOperands) {
  auto op = makeOp(Kind::Sub, a, b, makeMap(0, {1, 1, 16}));
  op.reversed = true;
  op.operandScale.multiplier = op.factorB = 3;
  expect(op, "");
  op.factorB = 2;
  expect(op, "P2");
}

TEST_F(ProvenGround, PoolThatChangesTheType) {
  auto pool = [](Kind kind, int64_t width, unsigned bytes, bool isSigned) {
    hw::FeatureMap ofm = makeMap(spare, {16, 5 - width, 16}, bytes);
    ofm.isSigned = isSigned;
    KernelOperation op = makeOp(kind, a, ofm);
    op.window.width = width;
    return op;
  };
  expect(pool(Kind::AveragePool, 1, 2, true), "");
  for (Kind kind : {Kind::AveragePool, Kind::MaxPool}) {
    expect(pool(kind, 2, 1, true), "");
    expect(pool(kind, 2, 2, true), "P3: a pool of 1x2 turns int8 into int16");
    expect(pool(kind, 2, 1, false), "P3: a pool of 1x2 turns int8 into uint8");
  }
}

TEST_F(ProvenGround, OverlapWithTheWriterOfABroadcastOperand) {
  issue(makeOp(Kind::AveragePool, a, b));
  auto multiply = [](const hw::FeatureMap &ifm2, unsigned blockDependency) {
    auto op = makeOp(Kind::Mul, a, makeMap(spare, shape), ifm2);
    op.blockDependency = blockDependency;
    return op;
  };
  expect(multiply(b, 1), "");
  expect(multiply(makeMap(0, {1, 4, 16}), 1), "");
  expect(multiply(makeMap(1024, {1, 4, 16}), 0), "");
  expect(multiply(makeMap(1024, {1, 4, 16}), 1), "P4");
}

TEST_F(ProvenGround, OverlapWithTheWriterOfAnotherShape) {
  issue(makeOp(Kind::AveragePool, a, b));
  hw::FeatureMap channels = b;
  channels.shape = {8, 2, 8};
  expect(copy(channels, 1), "");
  expect(copy(makeMap(0, {8, 8, 16}), 1), "");
  for (const hw::FeatureMap &other :
       {makeMap(1024, {8, 8, 16}), makeMap(1024, {16, 8, 8}),
        makeMap(1024, {32, 2, 16}), makeMap(1024, {1, 1, 256}),
        makeMap(1024, {16, 4, 8}, 2),
        makeMap(1024, shape, 1, hw::Layout::NHCWB16)}) {
    expect(copy(other, 0), "");
    expect(copy(other, 1), "P5");
  }
}

} // namespace
