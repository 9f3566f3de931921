//===- RawModel.cpp - Reads an .npz back ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RawModel.h"
#include "Support/Limits.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

#include <minizip/unzip.h>

using namespace llvm;
using namespace ethosu;
using namespace ethosu::tflite;

/// Above any array, size or offset of a real model.
constexpr int64_t mostBytes = 1 << 29;

namespace {
/// Keeps the first complaint, and answers with empty arrays after it.
class Reader {
public:
  Reader(unzFile zip, BumpPtrAllocator &storage) : zip(zip), storage(storage) {}

  Expected<CompiledModel> read() &&;

private:
  bool require(bool holds, const Twine &message) {
    if (!holds && complaint.empty())
      complaint = ("not a compiled model's .npz: " + message).str();
    return holds;
  }
  bool requireWithinLimit(uint64_t bytes, const Twine &what) {
    if (bytes > mostBytes && complaint.empty())
      complaint = limits::describeExcess(what, mostBytes, "bytes");
    return bytes <= mostBytes;
  }
  bool has(const Twine &key) {
    return unzLocateFile(zip, (key + ".npy").str().c_str(), 1) == UNZ_OK;
  }
  /// The data of an array whose type starts with `type`.
  ArrayRef<uint8_t> getBytes(const Twine &key, StringRef type);
  std::vector<int64_t> getIntegers(const Twine &key, int64_t least = 0);
  unsigned addRegion(StringRef name, int64_t bytes);
  std::vector<unsigned> addTensors(StringRef role);
  void placeRegions(CompiledOperator &op, ArrayRef<unsigned> state);

  unzFile zip;
  BumpPtrAllocator &storage;
  CompiledGraph graph;
  /// For each tensor, the region that its offset is in.
  std::vector<int64_t> regions;
  std::string complaint;
};
} // namespace

ArrayRef<uint8_t> Reader::getBytes(const Twine &key, StringRef type) {
  unz_file_info64 info;
  if (!require(has(key), "it has no array '" + key + "'") ||
      !require(unzGetCurrentFileInfo64(zip, &info, nullptr, 0, nullptr, 0,
                                       nullptr, 0) == UNZ_OK &&
                   info.uncompressed_size <= mostBytes &&
                   unzOpenCurrentFile(zip) == UNZ_OK,
               "its array '" + key + "' cannot be opened"))
    return {};
  int size = info.uncompressed_size;
  char *data = storage.Allocate<char>(size);
  bool isWhole = unzReadCurrentFile(zip, data, size) == size;
  StringRef file(data, size);
  if (!require(unzCloseCurrentFile(zip) == UNZ_OK && isWhole &&
                   file.consume_front(StringRef("\x93NUMPY\1\0", 8)) &&
                   file.size() >= 2,
               "its array '" + key + "' is damaged"))
    return {};
  size_t end = 2 + support::endian::read16le(file.data());
  // NumPy makes an empty list an array of floats.
  if (!require(end >= file.size() ||
                   file.take_front(end).contains(("'descr': '" + type).str()),
               "its array '" + key + "' has the wrong type"))
    return {};
  return arrayRefFromStringRef(file.substr(end));
}

std::vector<int64_t> Reader::getIntegers(const Twine &key, int64_t least) {
  std::vector<int64_t> values;
  for (ArrayRef<uint8_t> rest = getBytes(key, "<i8"); rest.size() >= 8;
       rest = rest.drop_front(8)) {
    int64_t value = support::endian::read64le(rest.data());
    if (!require(value >= least,
                 "its array '" + key + "' holds " + Twine(value)) ||
        !requireWithinLimit(std::max<int64_t>(value, 0),
                            "what its array '" + key + "' describes"))
      return {};
    values.push_back(value);
  }
  return values;
}

unsigned Reader::addRegion(StringRef name, int64_t bytes) {
  graph.tensors.push_back(
      {.name = name, .type = "uint8", .elementBytes = 1, .numBytes = bytes});
  regions.push_back(hw::arenaRegion);
  return graph.tensors.size() - 1;
}

/// The file does not say whether a type is signed.
std::vector<unsigned> Reader::addTensors(StringRef role) {
  std::vector<int64_t> shapes = getIntegers(role + "_shape"),
                       sizes = getIntegers(role + "_elem_size"),
                       places = getIntegers(role + "_region"),
                       offsets = getIntegers(role + "_offset");
  std::vector<int64_t> zeroPoints(sizes.size());
  if (has(role + "_zero_point"))
    zeroPoints = getIntegers(role + "_zero_point", -mostBytes);
  std::vector<unsigned> indices;
  if (sizes.empty() ||
      !require(all_equal({sizes.size(), places.size(), offsets.size(),
                          zeroPoints.size()}) &&
                   shapes.size() % sizes.size() == 0,
               "its lists of " + role + "s differ in length"))
    return indices;
  size_t rank = shapes.size() / sizes.size();
  for (size_t i = 0; i < sizes.size(); ++i) {
    auto shape = to_vector_of<int32_t>(ArrayRef(shapes).slice(i * rank, rank));
    uint64_t bytes = sizes[i];
    for (uint64_t extent : shape)
      bytes = SaturatingMultiply(bytes, extent);
    requireWithinLimit(bytes, "one of its " + role + "s");
    require(is_contained({1, 2, 4, 8}, sizes[i]) &&
                is_contained({1, 3, 4}, places[i]),
            "one of its " + role + "s has an impossible size or region");
    indices.push_back(graph.tensors.size());
    regions.push_back(places[i]);
    graph.tensors.push_back(
        {.name = StringRef((role + Twine(i)).str()).copy(storage),
         .type = "int" + itostr(8 * sizes[i]),
         .shape = ArrayRef(shape).copy(storage),
         .elementBytes = sizes[i],
         .numBytes = std::min<int64_t>(bytes & INT64_MAX, mostBytes),
         .offset = offsets[i],
         .zeroPoint = zeroPoints[i]});
  }
  return indices;
}

/// Puts regions 3 and 4 above the arena, and gives `op` its operands.
void Reader::placeRegions(CompiledOperator &op, ArrayRef<unsigned> state) {
  int64_t end = graph.tensors[op.inputs[hw::arenaRegion]].numBytes;
  for (unsigned region : {hw::inputRegion, hw::outputRegion}) {
    int64_t base = alignTo(end, 16);
    for (auto [tensor, own] : zip_equal(graph.tensors, regions)) {
      if (own == region) {
        *tensor.offset += base;
        end = std::max(end, *tensor.offset + tensor.numBytes);
      }
    }
    bool isInput = region == hw::inputRegion;
    auto operands = filter_to_vector(
        isInput ? graph.inputs : graph.outputs, [&](unsigned index) {
          return !op.payload->hasSeparateIo || regions[index] == region;
        });
    sort(operands, [&](unsigned a, unsigned b) {
      return graph.tensors[a].offset < graph.tensors[b].offset;
    });
    append_range(isInput ? op.inputs : op.outputs, operands);
  }
  for (unsigned index : state) {
    CompiledTensor &tensor = graph.tensors[index];
    tensor.resetByte = tensor.elementBytes == 1 ? tensor.zeroPoint : 0;
    op.inputs.push_back(index);
  }
}

Expected<CompiledModel> Reader::read() && {
  auto getSize = [&](StringRef key) {
    std::vector<int64_t> values = getIntegers(key);
    return values.empty() ? 0 : values.front();
  };
  CompiledOperator op{.name = "ethos-u",
                      .payloadBytes = getBytes("cmd_data", "|")};
  ArrayRef<uint8_t> constants = getBytes("weight_data", "|");
  op.inputs = {addRegion("read_only", constants.size()),
               addRegion("scratch", getSize("scratch_shape"))};
  graph.tensors[op.inputs[hw::constantRegion]].data = constants;
  graph.tensors[op.inputs[hw::arenaRegion]].offset = 0;
  int64_t fastBytes = getSize("scratch_fast_shape");
  op.inputs.push_back(fastBytes ? addRegion("scratch_fast", fastBytes)
                                : op.inputs[hw::arenaRegion]);
  graph.inputs = addTensors("input");
  graph.outputs = addTensors("output");
  std::vector<unsigned> state;
  if (has("variable_offset"))
    state = addTensors("variable");
  std::optional<hw::Origin> origin;
  if (has(hw::originName))
    origin = hw::Origin::parse(toStringRef(getBytes(hw::originName, "|")));
  if (!complaint.empty())
    return createStringError(complaint);
  if (Error error = hw::readPayload(op.payloadBytes).moveInto(op.payload))
    return error;
  placeRegions(op, state);
  const hw::Target *target = op.payload->target;
  graph.operators.push_back(std::move(op));
  return CompiledModel{{std::move(graph)}, target, origin};
}

Expected<CompiledModel> ethosu::readRawModel(const std::string &path,
                                             BumpPtrAllocator &storage) {
  unzFile zip = unzOpen64(path.c_str());
  if (!zip)
    return createStringError("the archive is truncated or damaged");
  scope_exit close([&] { unzClose(zip); });
  return Reader(zip, storage).read();
}
