//===- Bench.cpp - Hand-written streams for tests -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bench.h"

#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace ethosu;
using namespace ethosu::u55;
using namespace ethosu::u55::test;

constexpr size_t arenaBytes = 1 << 17;

hw::FeatureMap test::makeMap(int64_t offset, hw::Shape shape, unsigned bytes,
                             hw::Layout layout) {
  bool isBricked = layout == hw::Layout::NHCWB16;
  int64_t depth = isBricked ? llvm::alignTo(shape.depth, 16) : shape.depth;
  return {.shape = shape,
          .elementBytes = bytes,
          .region = hw::arenaRegion,
          .layout = layout,
          .strideY = shape.width * depth * bytes,
          .strideX = (isBricked ? 16 : depth) * bytes,
          .strideC = (isBricked ? 16 * shape.width : 1) * bytes,
          .bases = {offset},
          .width0 = shape.width,
          .height0 = shape.height,
          .height1 = shape.height};
}

KernelOperation test::makeOp(Kind kind, const hw::FeatureMap &ifm,
                             const hw::FeatureMap &ofm,
                             const hw::FeatureMap &ifm2) {
  KernelOperation op{.kind = kind, .ifm = ifm, .ifm2 = ifm2, .ofm = ofm};
  op.block = {2, 2, 16};
  if (ofm.elementBytes < 4) {
    unsigned bits = 8 * ofm.elementBytes;
    op.activationMin = ofm.isSigned ? llvm::minIntN(bits) : 0;
    op.activationMax = op.activationMin + llvm::maxUIntN(bits);
  }
  if (llvm::is_contained({Kind::AveragePool, Kind::ReduceSum, Kind::Mul,
                          Kind::Add, Kind::Sub, Kind::LeakyRelu, Kind::Abs},
                         kind))
    op.ofmScale = hw::Scale();
  return op;
}

std::vector<std::string> test::getAllNpus() {
  std::vector<std::string> names;
  for (const U55Target &target : U55Target::getConfigurations())
    names.push_back(target.getName().str());
  return names;
}

Bench::Bench(llvm::StringRef npu)
    : target(llvm::cast<U55Target>(llvm::cantFail(Target::get(npu)))),
      arena(arenaBytes), defined(arenaBytes) {}

static int64_t getAddress(const hw::FeatureMap &map, int64_t index) {
  int64_t pixel = index / map.shape.depth;
  return map.getAddress(pixel / map.shape.width, pixel % map.shape.width,
                        index % map.shape.depth);
}

void Bench::put(const hw::FeatureMap &map, const Values &values) {
  for (int64_t i = 0; i < map.shape.getNumElements(); ++i) {
    for (unsigned byte = 0; byte < map.elementBytes; ++byte) {
      arena.at(getAddress(map, i) + byte) =
          values.empty() ? 0 : values.at(i) >> 8 * byte;
      defined[getAddress(map, i) + byte] = true;
    }
  }
}

Values Bench::get(const hw::FeatureMap &map) const {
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

hw::Span Bench::addConstant(std::vector<uint8_t> bytes) {
  hw::Span span{hw::constantRegion, std::ssize(constants), std::ssize(bytes)};
  llvm::append_range(constants, bytes);
  return span;
}

void Bench::setWeights(KernelOperation &op, llvm::ArrayRef<int16_t> weights) {
  op.weights.clear();
  for (auto &stream : target.encodeWeights(getWeightFormat(op), weights))
    op.weights.push_back(addConstant(std::move(stream)));
}

void Bench::setScales(KernelOperation &op,
                      llvm::ArrayRef<hw::ChannelScale> scales) {
  op.ofmScale.reset();
  for (auto &stream : target.encodeScales(scales))
    op.scales.push_back(addConstant(std::move(stream)));
}

void Bench::loadTable(std::vector<uint8_t> table) {
  hw::Span source = addConstant(std::move(table));
  commands.emplace_back(Dma{
      source, {shramRegion, target.getTableMemory().offset, source.length}});
  commands.emplace_back(DmaWait());
}

void Bench::issue(KernelOperation op) {
  op.shram = llvm::cantFail(target.layOutShram(op));
  commands.emplace_back(std::move(op));
}

std::string Bench::check() const {
  CommandList stream{commands, std::vector<size_t>(commands.size())};
  std::iota(stream.positions.begin(), stream.positions.end(), 0);
  std::vector<ByteRange> ranges;
  for (int64_t i = 0; i < std::ssize(defined); ++i)
    if (defined[i])
      ranges.push_back({i, i + 1});
  RegionState states[] = {{std::ssize(constants), ByteSet(0, constants.size())},
                          {std::ssize(arena), ByteSet(ranges)}};
  return llvm::toString(checkRules(target, stream, states).takeError());
}

std::string Bench::run() {
  llvm::Expected<Program> program = Program::create(getPayload());
  return llvm::toString(program ? program->run(getRegions())
                                : program.takeError());
}
