//===- RulesTest.cpp - Each rule of the Ethos-U85, broken -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bench.h"

using namespace ethosu;
using namespace ethosu::u85;
using namespace ethosu::u85::test;
using testing::HasSubstr;

namespace {
/// Each test builds a stream that passes, and then breaks it.
class U85Rules : public testing::Test, public Bench {
protected:
  static constexpr Shape shape = {4, 4, 16};
  /// The first three hold values.
  const Operand a = put(makeMap(0, shape)), b = put(makeMap(1024, shape)),
                c = put(makeMap(2048, shape)), x = makeMap(8192, shape),
                y = makeMap(16384, shape);

  /// The stream must pass as it is, and fail with `words` once `change` is
  /// made. The change is then undone.
  void expectBroken(llvm::StringRef words, llvm::function_ref<void()> change) {
    SCOPED_TRACE(words.str());
    std::vector<Command> original = commands;
    std::vector<uint8_t> wasDefined = defined, oldArena = arena;
    auto runAfresh = [&] {
      std::string error = run();
      defined = wasDefined;
      arena = oldArena;
      return error;
    };
    EXPECT_EQ(runAfresh(), "");
    change();
    EXPECT_THAT(runAfresh(), HasSubstr(words));
    commands = original;
  }
  /// The same for proven ground, on which the changed stream must still run.
  void expectUnproven(llvm::StringRef words,
                      llvm::function_ref<void()> change) {
    SCOPED_TRACE(words.str());
    std::vector<Command> original = commands;
    EXPECT_EQ(findUnproven(), "");
    change();
    EXPECT_EQ(run(), "");
    EXPECT_THAT(findUnproven(), HasSubstr(words));
    commands = original;
  }
  void erase(size_t index) { commands.erase(commands.begin() + index); }
  void insert(size_t index, const Command &command) {
    commands.insert(commands.begin() + index, command);
  }
};
} // namespace

//===----------------------------------------------------------------------===//
// One command
//===----------------------------------------------------------------------===//

TEST_F(U85Rules, Operands) {
  KernelOperation &op = add(Kind::Add, a, x, b);
  expectBroken("zero point 200 is outside", [&] { op.ofm.zeroPoint = 200; });
  expectBroken("size and the signedness", [&] { op.ifm2.isSigned = false; });
  expectBroken("32-bit data must be signed", [&] {
    op.ofm = makeMap(8192, shape, 4);
    op.ofm.isSigned = false;
  });
  expectBroken("not allowed for 16-bit", [&] {
    op.ifm = op.ifm2 = makeMap(0, shape, 2);
    op.ifm.zeroPoint = 1;
  });
  expectBroken("both zero points at 32768", [&] {
    op.kind = Kind::Mul;
    op.ifm = makeMap(0, shape, 2);
    op.ifm.isSigned = false;
    op.ifm2 = op.ifm;
  });
  expectBroken("no 64-bit output", [&] { op.ofm = makeMap(8192, shape, 8); });
  expectBroken("base 8193 is not a multiple of 2",
               [&] { op.ofm = makeMap(8193, shape, 2); });
  expectBroken("above tile 1", [&] {
    op.ifm.hasThreeTiles = true;
    op.ifm.height1 = 1;
  });
  expectBroken("both inputs are the scalar",
               [&] { op.ifm = op.ifm2 = makeUnstored(); });
  expectBroken("scalar 128 is outside", [&] {
    op.ifm2 = makeUnstored();
    op.scalar = 128;
  });
  expectBroken("single element", [&] { op.ofm = makeUnstored(shape); });
  expectBroken("chaining buffer 3", [&] { op.ofm = makeChained(3, shape); });
}

TEST_F(U85Rules, ElementwiseSettings) {
  KernelOperation &op = add(Kind::Add, a, x, b);
  expectBroken("only to HCW or CHW", [&] { op.axisOrder = {1, 0, 2}; });
  expectBroken("cannot reverse", [&] { op.reversedAxis = 0; });
  expectBroken("can upscale", [&] { op.upscale = Upscale::Zeros; });
  expectBroken("takes a scale stream", [&] { op.scales = Span{0, 0, 160}; });
  expectBroken("double rounding shift 31", [&] { op.ifmScale.headroom = 31; });
  expectBroken("neither scales nor zero points", [&] {
    op.kind = Kind::Div;
    op.ofmScale.shift = 1;
  });
  expectBroken("unproven: 0 is divided by 0", [&] { op.kind = Kind::Div; });
  expectBroken("clamp 1..0 is empty", [&] {
    op.isClamped = true;
    op.activationMin = 1;
  });
}

TEST_F(U85Rules, Pools) {
  KernelOperation &op = add(Kind::SumPool, a, x);
  expectBroken("takes no 32-bit input", [&] { op.ifm = makeMap(0, shape, 4); });
  expectBroken("chained input or a scalar", [&] { op.ifm = makeUnstored(); });
  expectBroken("stride 4", [&] { op.window.strideX = 4; });
  expectBroken("dilation 2", [&] { op.window.dilationX = 2; });
  expectBroken("part-kernel-first",
               [&] { op.traversal = Traversal::PartKernelFirst; });
  expectBroken("both transposed and reversed", [&] {
    op.axisOrder = {1, 0, 2};
    op.reversedAxis = 0;
  });
  expectBroken("no inserted zeros", [&] {
    op.kind = Kind::MaxPool;
    op.upscale = Upscale::Zeros;
  });
  expectBroken("average pool's kernel size 9", [&] {
    op.kind = Kind::AveragePool;
    op.window.width = 9;
  });
  expectBroken("OFM depth 1", [&] { op.kind = Kind::ReduceSum; });
  expectBroken("arg-max is unknown", [&] { op.kind = Kind::ArgMaxX; });
  expectBroken("kept or loaded", [&] { op.kind = Kind::Rescale; });
  expectBroken("also written out", [&] { op.accumulators.areWithheld = true; });
  expectBroken("cannot be loaded from 8-bit", [&] {
    op.accumulators.start = Start::Load;
    op.ifm2 = b;
  });
  expectBroken("multiplier for 48-bit", [&] {
    op.accumulators.bits = 48;
    op.ofmScale.multiplier = 1 << 15;
  });
}

TEST_F(U85Rules, Convolutions) {
  KernelOperation &op = add(Kind::Depthwise, a, x);
  setWeights(op, std::vector<int16_t>(16, 1));
  expectBroken("neither fast nor sparse", [&] { op.hasSparseWeights = true; });
  expectBroken("multiples of 16", [&] { op.weights[1].offset += 8; });
  expectBroken("scale stream's length 144", [&] { op.scales->length = 144; });
  expectBroken("weights: bad weight stream", [&] { op.kind = Kind::Conv; });
  expectBroken("accumulator: a sum of 2147483648 overflows 32 bits", [&] {
    put(a, Values(256, 1));
    setWeights(op, std::vector<int16_t>(16, 1), {{INT32_MAX, {}}});
  });
  expectBroken("need a 1x1 kernel", [&] {
    op.kind = Kind::MatMul;
    op.ifm2 = b;
    op.window.width = 2;
  });
}

TEST_F(U85Rules, Resizes) {
  KernelOperation &op = add(Kind::ResizeNearest, a, x);
  op.sampling.fill({.divisor = 1, .step = 1});
  expectBroken("no zero point", [&] { op.ifm.zeroPoint = 1; });
  expectBroken("multiplier 1", [&] { op.ofmScale.multiplier = 2; });
  expectBroken("resize offset 1", [&] { op.sampling[0].offset = 1; });
  expectBroken("samples row 6", [&] { op.sampling[0].step = 2; });
  expectBroken("last tap is column 1", [&] { op.sampling[1].step = 0; });
  expectBroken("cannot transpose", [&] { op.axisOrder = {1, 0, 2}; });
  expectBroken("B8: the block of a resize is one row",
               [&] { op.block.height = 2; });
  expectBroken("B8: a block 32 wide", [&] { op.block.width = 32; });
}

TEST_F(U85Rules, Tables) {
  loadTable(std::vector<uint8_t>(256));
  KernelOperation &op = add(Kind::SumPool, a, x);
  op.table = TableKind::Int8;
  expectBroken("C7: the table includes byte 256 of the table memory",
               [&] { op.tableSlot = 1; });
  expectBroken("the table gives 16 bits", [&] { op.table = TableKind::Int16; });
  expectBroken("table slot 1", [&] {
    op.table = TableKind::Int16;
    op.ofm = makeMap(8192, shape, 2);
    op.tableSlot = 1;
  });
  expectBroken("unproven: -1 is outside the table's indices", [&] {
    op.table = TableKind::UInt8;
    op.ofm.zeroPoint = -1;
  });
  expectBroken("table's offset 8",
               [&] { std::get<Dma>(commands[0]).destination.offset = 8; });
  expectBroken("unproven: tanh and sigmoid", [&] {
    loadTable(std::vector<uint8_t>(2048));
    insert(3, KernelWait());
    add(Kind::SumPool, a, makeMap(16384, shape, 2)).table = TableKind::Sigmoid;
  });
}

TEST_F(U85Rules, Blocks) {
  KernelOperation &op = add(Kind::SumPool, a, x);
  expectBroken("has none of 1x1x64", [&] { op.microBlock = {1, 1, 64}; });
  expectBroken("B1: block width 144", [&] {
    op.axisOrder = {0, 2, 1};
    op.block.depth = 144;
  });
  expectBroken("B2: block height 3", [&] { op.block.height = 3; });
  expectBroken("B4", [&] {
    op.axisOrder = {0, 2, 1};
    op.ofm = makeMap(8192, {4, 16, 4}, 1, Layout::NHCWB16);
  });
  expectBroken("B5", [&] {
    op.reversedAxis = 2;
    op.shape.depth = 15;
    op.block.depth = 32;
  });
  expectBroken("B6: the block's accumulators take 65536", [&] {
    op.block = {32, 16, 16};
    op.accumulators.bits = 48;
  });
  expectBroken("B7: the block's input takes", [&] {
    op.block = {32, 16, 16};
    op.shape.height = 64;
    op.window = {1, 1, 2, 2};
  });
  expectBroken("B9", [&] {
    op.accumulators.start = Start::Keep;
    op.block.height = 2;
  });
}

TEST(U85SmallRules, Blocks) {
  Bench bench("ethos-u85-256");
  Operand ifm = bench.put(makeMap(0, {4, 4, 16}));
  KernelOperation &op = bench.add(Kind::MaxPool, ifm, makeMap(1024, ifm.shape));
  EXPECT_THAT(bench.run(), HasSubstr("cannot run on 2x2x8"));
  op.kind = Kind::Abs;
  EXPECT_EQ(bench.run(), "");
  op.block.depth = 8;
  EXPECT_THAT(bench.run(), HasSubstr("B3"));
}

TEST_F(U85Rules, Copies) {
  put(makeMap(4096, {1, 1, 2}, 4));
  Dma &dma = add(makeCopy(0, 8192, 16));
  dma.rank = 2;
  dma.numRuns = 2;
  dma.source.runStride = dma.destination.runStride = 16;
  dma.source.isIndexed = true;
  dma.indices = {arenaRegion, 4096, 15};
  expectBroken("is empty", [&] { dma.numRuns = 0; });
  expectBroken("both sides", [&] { dma.destination.isIndexed = true; });
  expectBroken("single run", [&] { dma.destination.region = tableRegion; });
  expectBroken("bounds: the runs of the source",
               [&] { dma.indices.largest = INT32_MAX; });
  expectBroken("bounds: the destination",
               [&] { dma.destination.offset = 65520; });
  expectBroken("bounds: the index list", [&] { dma.indices.offset = 65532; });
  expectBroken("undefined: the source", [&] { dma.indices.largest = 16; });
  expectBroken("undefined: the index list", [&] { dma.indices.offset = 4100; });
  expectBroken("C8: runs of the destination",
               [&] { dma.destination.runStride = 8; });
  expectBroken("C8: the destination overlaps the source",
               [&] { dma.destination.offset = 240; });
  expectBroken("read-only", [&] {
    constants.resize(64);
    dma.destination = {constantRegion, 0, 16};
  });
  // A scatter may not write all that it could.
  expectBroken("undefined: the IFM", [&] {
    std::swap(dma.source.isIndexed, dma.destination.isIndexed);
    add(DmaWait());
    add(Kind::Abs, x, y);
  });
}

//===----------------------------------------------------------------------===//
// Chains and kept accumulators
//===----------------------------------------------------------------------===//

TEST_F(U85Rules, Chains) {
  Operand first = makeChained(0, shape), second = makeChained(1, shape);
  KernelOperation &head = add(Kind::SumPool, a, first);
  KernelOperation &link = add(Kind::Add, first, second, b);
  KernelOperation &last = add(Kind::Add, c, x, second);
  expectBroken("H1", [&] {
    head.kind = Kind::Rescale;
    head.accumulators.start = Start::Load;
    head.ifm2 = makeMap(0, shape, 4);
  });
  expectBroken("H2: the chain reads 4", [&] {
    head.kind = Kind::Add;
    head.ifm2 = b;
  });
  expectBroken("H3: the shape",
               [&] { link.shape.height = link.ifm.shape.height = 2; });
  expectBroken("H3: the shape", [&] { link.ifm.shape.height = 1; });
  expectBroken("H3: the block", [&] { last.block.width = 8; });
  expectBroken("H3: the block", [&] { last.blockDependency = 1; });
  expectBroken("H4: exactly one", [&] { link.ifm2 = first; });
  expectBroken("H4: exactly one", [&] { link.ifm = a; });
  expectBroken("H4: it reads chaining buffer 0", [&] { last.ifm2 = first; });
  expectBroken("H4: the chained input has another type",
               [&] { head.ofm.isSigned = false; });
  expectBroken("H4: chaining buffer 0 is written twice",
               [&] { link.ofm = last.ifm2 = first; });
  expectBroken("H4: it reads a chaining buffer", [&] { head.ofm = y; });
  expectBroken("H5", [&] { head.reversedAxis = 0; });
  expectBroken("H6: a KERNEL_WAIT", [&] { insert(1, KernelWait()); });
  expectBroken("H6: a DMA", [&] { insert(1, makeCopy(0, 4096, 16)); });
  expectBroken("H6: a branch's target", [&] { addBranch(1, true); });
  expectBroken("H6: STOP", [&] { erase(2); });
}

TEST_F(U85Rules, KeptAccumulators) {
  add(Kind::SumPool, a, makeUnstored(shape));
  KernelOperation &op = add(Kind::SumPool, b, x);
  op.accumulators.start = Start::Keep;
  expectBroken("kept: it keeps", [&] { erase(0); });
  expectBroken("kept: it drops", [&] { op.accumulators.start = Start::Reset; });
  expectBroken("kept: the shape", [&] { op.block.width = 8; });
  expectBroken("kept: the shape", [&] { op.accumulators.bits = 48; });
  expectBroken("kept: STOP", [&] { erase(1); });
  expectBroken("kept: a branch", [&] { insert(1, Branch{3}); });
  expectBroken("cannot share", [&] { op.kind = Kind::AveragePool; });
}

//===----------------------------------------------------------------------===//
// Hazards
//===----------------------------------------------------------------------===//

TEST_F(U85Rules, AKernelWaitsForTheDmaOfEachLink) {
  add(makeCopy(0, 8192, 256));
  add(Kind::Abs, b, makeChained(0, shape));
  add(DmaWait());
  add(Kind::Add, makeChained(0, shape), y, x);
  expectBroken("C1: the IFM2", [&] { erase(2); });
}

TEST_F(U85Rules, AChainTakesOnePlaceInTheQueue) {
  add(Kind::Abs, a, x);
  add(Kind::Abs, b, makeChained(0, shape));
  add(Kind::Abs, makeChained(0, shape), y);
  add(KernelWait{1});
  Dma &dma = add(makeCopy(2048, 0, 16));
  expectBroken("C2", [&] { erase(3); });
  // The head's input is in use until the whole chain is complete.
  expectBroken("C2", [&] { dma.destination.offset = 1024; });
}

TEST_F(U85Rules, FourDmasMayBeIncomplete) {
  for (int64_t i = 0; i < 5; ++i)
    add(makeCopy(0, 8192 + 16 * i, 16));
  add(makeCopy(8192, 16384, 16));
  expectBroken("C3", [&] { erase(4); });
}

TEST_F(U85Rules, BlockDependencyCountsTheLastBlocks) {
  Shape tall = {16, 4, 16};
  Operand middle = makeMap(8192, tall);
  auto &producer = add(Kind::SumPool, put(makeMap(32768, tall)), middle);
  auto &consumer = add(Kind::Abs, middle, makeMap(16384, tall));
  consumer.blockDependency = 3;
  expectBroken("at most 3 is safe", [&] { consumer.blockDependency = 4; });
  expectBroken("at most 0 is safe", [&] { producer.reversedAxis = 1; });
  expectBroken("at most 2 is safe", [&] {
    consumer.kind = Kind::ResizeBilinear;
    consumer.ofmScale.shift = 16;
    consumer.block.height = 1;
    consumer.shape.height = 2;
    consumer.sampling = {{{1, 8}, {1, 1}}};
  });
}

TEST_F(U85Rules, WeightsInIfm2AreReadByOutputChannel) {
  Operand matrix = makeMap(8192, {1, 16, 16});
  add(Kind::SumPool, put(makeMap(32768, matrix.shape)), matrix);
  auto &product = add(Kind::MatMul, makeMap(0, {1, 1, 16}),
                      makeMap(16384, {1, 1, 16}), matrix);
  expectBroken("C4: BLOCKDEP is 1, so the IFM2",
               [&] { product.blockDependency = 1; });
}

TEST_F(U85Rules, AKernelWaitsForTheKernelThatWritesItsScales) {
  add(Kind::Abs, a, x);
  add(KernelWait());
  add(Kind::SumPool, b, y).scales = Span{arenaRegion, 8192, 160};
  expectBroken("C5", [&] { erase(1); });
}

TEST_F(U85Rules, OnlyAPointwiseChainRunsInPlace) {
  KernelOperation &head = add(Kind::SumPool, a, makeChained(0, shape));
  KernelOperation &link = add(Kind::Add, makeChained(0, shape), b, b);
  expectBroken("C8: the OFM overlaps the IFM2",
               [&] { link.ofm.bases[0] += 16; });
  expectBroken("C8: the OFM overlaps the IFM2", [&] {
    head.window.width = 2;
    head.padding.right = 1;
  });
  expectBroken("C8: elements of the OFM", [&] { link.ofm.strideX = 8; });
}

TEST_F(U85Rules, Branches) {
  Operand flag = makeMap(0, {1, 1, 1});
  KernelOperation &condition = add(Kind::Abs, flag, makeUnstored());
  Branch &branch = addBranch(5, /*isConditional=*/true);
  add(Kind::Abs, a, x);
  KernelOperation &joined = add(Kind::Abs, b, y);
  expectBroken("branch: commands may be incomplete",
               [&] { commands[1] = DmaWait(); });
  expectBroken("undefined: the IFM", [&] { joined.ifm = x; });
  expectBroken("branch: no path reaches STOP", [&] { branch = {0, false}; });
  expectBroken("branch: the flag is undefined", [&] {
    condition.ifm = condition.ofm = c;
    condition.shape = shape;
  });
  expectBroken("may never end", [&] {
    condition.kind = Kind::Not;
    branch.target = 0;
  });
}

TEST_F(U85Rules, ALoopIsCheckedForWhatItsLastTurnSpoils) {
  add(Kind::Abs, a, x);
  Operand narrow = makeMap(16384, {1, 1, 1}, 1, Layout::NHCWB16);
  KernelOperation &last = add(Kind::Abs, makeMap(1024, {1, 1, 1}), narrow);
  addBranch(0, /*isConditional=*/true);
  expectBroken("overwritten with garbage", [&] { last.ofm.bases[0] = 0; });
}

//===----------------------------------------------------------------------===//
// Proven ground
//===----------------------------------------------------------------------===//

TEST_F(U85Rules, ProvenGround) {
  KernelOperation &op = add(Kind::SumPool, a, x);
  expectUnproven("pool of uint16", [&] {
    op.ifm = put(makeMap(16384, shape, 2));
    op.ifm.isSigned = false;
  });
  expectUnproven("three tiles", [&] { op.ifm.hasThreeTiles = true; });
  expectUnproven("side by side", [&] { op.ifm.width0 = 2; });
  expectUnproven("zero or negative stride", [&] { op.ifm.strideY = 0; });
  expectUnproven("toward zero",
                 [&] { op.ofmScale.rounding = RoundingMode::TowardZero; });
  expectUnproven("first of the output's roundings",
                 [&] { op.ofmScale.headroom = 1; });
  expectUnproven("double rounding of 48-bit", [&] {
    op.accumulators.bits = 48;
    op.ofmScale.shift = 32;
  });
  expectUnproven("nearest-neighbour", [&] { op.upscale = Upscale::Nearest; });
  expectUnproven("mode: this one", [&] {
    op.kind = Kind::ArgMaxY;
    op.ofmScale = {{1, 16}, RoundingMode::Floor};
  });
  expectUnproven("only for one row", [&] {
    op.kind = Kind::MatMul;
    op.ifm2 = makeMap(1024, {1, 16, 16});
  });
  expectUnproven("no zero point", [&] {
    op.kind = Kind::ReduceSum;
    op.shape.depth = 1;
    op.ifm.zeroPoint = 1;
  });
  expectUnproven("64-bit data", [&] {
    op.ofm = makeMap(8192, shape, 8);
    op.reversedAxis = 0;
  });
  expectUnproven("without a scale stream", [&] {
    op.kind = Kind::Depthwise;
    setWeights(op, std::vector<int16_t>(16));
    op.scales.reset();
  });
  expectUnproven("second tile",
                 [&] { add(Kind::Add, a, y, b).ifm2.height0 = 2; });
  expectUnproven("int8 to int16", [&] {
    loadTable(std::vector<uint8_t>(512));
    add(Kind::Abs, a, makeMap(16384, shape, 2)).table = TableKind::Int8ToInt16;
  });
  expectUnproven("strides but no indices",
                 [&] { add(makeCopy(0, 4096, 16)).rank = 2; });
}
