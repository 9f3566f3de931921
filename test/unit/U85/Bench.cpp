//===- Bench.cpp - Ethos-U85 streams for tests ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bench.h"

#include "Backend/U85/Model/Weights.h"
#include "llvm/Support/MathExtras.h"

using namespace ethosu;
using namespace ethosu::u85;
using namespace ethosu::u85::test;

constexpr int64_t arenaBytes = 1 << 16;
/// The commands never move, so that a test can hold on to them.
constexpr size_t mostCommands = 32;

Operand test::makeMap(int64_t offset, Shape shape, unsigned bytes,
                      Layout layout) {
  Operand map;
  map.shape = shape;
  map.elementBytes = bytes;
  map.region = arenaRegion;
  map.layout = layout;
  map.bases[0] = offset;
  map.width0 = shape.width;
  map.height0 = map.height1 = shape.height;
  bool isBricked = layout == Layout::NHCWB16;
  map.strideX = bytes * (isBricked ? brickDepth : shape.depth);
  map.strideC = bytes * (isBricked ? brickDepth * shape.width : 1);
  map.strideY =
      bytes * shape.width * roundUp(shape.depth, isBricked ? brickDepth : 1);
  return map;
}

Operand test::makeUnstored(Shape shape, unsigned bytes) {
  Operand operand;
  operand.shape = shape;
  operand.elementBytes = bytes;
  operand.storage = Storage::None;
  return operand;
}

Operand test::makeChained(unsigned buffer, Shape shape, unsigned bytes) {
  Operand operand = makeUnstored(shape, bytes);
  operand.storage = Storage::Chained;
  operand.buffer = buffer;
  return operand;
}

Dma test::makeCopy(int64_t from, int64_t to, int64_t length) {
  return {{arenaRegion, from}, {arenaRegion, to}, length};
}

std::vector<std::string> test::getAllNpus() {
  std::vector<std::string> names;
  for (const U85Target &target : U85Target::getConfigurations())
    names.push_back(target.getName().str());
  return names;
}

Bench::Bench(llvm::StringRef npu)
    : target(llvm::cast<U85Target>(llvm::cantFail(Target::get(npu)))),
      arena(arenaBytes), defined(arenaBytes) {
  commands.reserve(mostCommands);
}

static int64_t getAddress(const Operand &map, int64_t index) {
  int64_t pixel = index / map.shape.depth;
  return map.getAddress(pixel / map.shape.width, pixel % map.shape.width,
                        index % map.shape.depth);
}

Operand Bench::put(const Operand &map, const Values &values) {
  for (int64_t i = 0; i < map.shape.getNumElements(); ++i) {
    for (unsigned byte = 0; byte < map.elementBytes; ++byte) {
      arena.at(getAddress(map, i) + byte) =
          values.empty() ? 0 : values.at(i) >> 8 * byte;
      defined[getAddress(map, i) + byte] = true;
    }
  }
  return map;
}

Values Bench::get(const Operand &map) const {
  Values values;
  for (int64_t i = 0; i < map.shape.getNumElements(); ++i) {
    uint64_t bits = 0;
    for (unsigned byte = 0; byte < map.elementBytes; ++byte)
      bits |= uint64_t(arena.at(getAddress(map, i) + byte)) << 8 * byte;
    values.push_back(
        map.isSigned ? llvm::SignExtend64(bits, 8 * map.elementBytes) : bits);
  }
  return values;
}

KernelOperation &Bench::add(Kind kind, const Operand &ifm, const Operand &ofm,
                            const Operand &ifm2) {
  KernelOperation op{
      .kind = kind, .shape = ofm.shape, .ifm = ifm, .ifm2 = ifm2, .ofm = ofm};
  op.isClamped = false;
  op.microBlock = target.config.microBlocks.front();
  op.block = {isResize(kind) ? 1 : 4, 4,
              roundUp(brickDepth, op.microBlock.depth)};
  op.accumulators.areWithheld =
      isWindowed(kind) && ofm.storage == Storage::None;
  if (isResize(kind))
    op.ofmScale.shift = 16;
  return add(op);
}

Branch &Bench::addBranch(size_t destination, bool isConditional) {
  add(KernelWait());
  add(DmaWait());
  return add(Branch{destination, isConditional});
}

Span Bench::addConstant(std::vector<uint8_t> bytes) {
  Span span{constantRegion, std::ssize(constants), std::ssize(bytes)};
  llvm::append_range(constants, bytes);
  return span;
}

void Bench::setWeights(KernelOperation &op, llvm::ArrayRef<int16_t> weights,
                       std::vector<ChannelScale> scales) {
  op.weights.clear();
  for (auto &stream :
       llvm::cantFail(encodeWeights(WeightFormat::get(target, op), weights)))
    op.weights.push_back(addConstant(std::move(stream)));
  scales.resize(op.shape.depth);
  if (!op.accumulators.areWithheld)
    op.scales = addConstant(encodeScales(op, scales));
}

void Bench::loadTable(std::vector<uint8_t> table, int64_t offset) {
  Span source = addConstant(std::move(table));
  add(Dma{
      {source.region, source.offset}, {tableRegion, offset}, source.length});
  add(DmaWait());
}

std::string Bench::run(std::vector<uint32_t> words) {
  llvm::Expected<Program> program =
      Program::create({&target, std::move(words)});
  return llvm::toString(
      program ? program->run({{constants}, {arena, defined.data()}})
              : program.takeError());
}

std::string Bench::findUnproven() const {
  return llvm::toString(
      checkProvenGround(llvm::cantFail(decodeCommands(target, encode()))));
}
