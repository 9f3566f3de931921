//===- ReadArchive.cpp - Reads an .npz back -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RawModel.h"
#include "Support/Limits.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

#include <minizip/unzip.h>

using namespace llvm;
using namespace ethosu;
using namespace ethosu::tflite;

constexpr int64_t mostBytes = RawModel::mostBytes;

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
  std::vector<RawModel::Tensor> getTensors(StringRef role);
  void readVariables(RawModel &raw);

  unzFile zip;
  BumpPtrAllocator &storage;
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

std::vector<RawModel::Tensor> Reader::getTensors(StringRef role) {
  std::vector<int64_t> shapes = getIntegers(role + "_shape"),
                       sizes = getIntegers(role + "_elem_size"),
                       regions = getIntegers(role + "_region"),
                       offsets = getIntegers(role + "_offset");
  std::vector<int64_t> zeroPoints(sizes.size());
  if (has(role + "_zero_point"))
    zeroPoints = getIntegers(role + "_zero_point", -mostBytes);
  std::vector<RawModel::Tensor> tensors;
  if (sizes.empty() ||
      !require(all_equal({sizes.size(), regions.size(), offsets.size(),
                          zeroPoints.size()}) &&
                   shapes.size() % sizes.size() == 0,
               "its lists of " + role + "s differ in length"))
    return tensors;
  size_t rank = shapes.size() / sizes.size();
  for (size_t i = 0; i < sizes.size(); ++i)
    tensors.push_back({ArrayRef(shapes).slice(i * rank, rank), sizes[i],
                       regions[i], offsets[i], zeroPoints[i]});
  return tensors;
}

void Reader::readVariables(RawModel &raw) {
  std::vector<RawModel::Tensor> variables = getTensors("variable");
  // The initial values are strings of one width.
  ArrayRef<uint8_t> values;
  if (has("variable_data"))
    values = getBytes("variable_data", "|S");
  for (auto [index, variable] : enumerate(variables)) {
    if (variable.region != hw::persistentRegion) {
      raw.variables.push_back(variable);
      continue;
    }
    uint64_t bytes = variable.getBytes();
    if (!requireWithinLimit(bytes, "one of its variables"))
      return;
    raw.persistent.resize(
        std::max<size_t>(raw.persistent.size(), variable.offset + bytes));
    size_t width = values.size() / variables.size();
    // A variable may be listed twice, once without its value.
    for (auto [byte, value] : llvm::zip(
             MutableArrayRef(raw.persistent).slice(variable.offset, bytes),
             values.slice(index * width, width)))
      byte |= value;
  }
}

Expected<CompiledModel> Reader::read() && {
  auto getSize = [&](StringRef key) {
    std::vector<int64_t> values = getIntegers(key);
    return values.empty() ? 0 : values.front();
  };
  RawModel raw{getBytes("cmd_data", "|"), getBytes("weight_data", "|"),
               getSize("scratch_shape"),  getSize("scratch_fast_shape"),
               getTensors("input"),       getTensors("output")};
  if (has("variable_offset"))
    readVariables(raw);
  if (has(hw::originName))
    raw.origin = hw::Origin::parse(toStringRef(getBytes(hw::originName, "|")));
  if (!complaint.empty())
    return createStringError(complaint);
  return raw.assemble(storage);
}

Expected<CompiledModel> ethosu::readRawModel(const std::string &path,
                                             BumpPtrAllocator &storage) {
  unzFile zip = unzOpen64(path.c_str());
  if (!zip)
    return createStringError("the archive is truncated or damaged");
  scope_exit close([&] { unzClose(zip); });
  return Reader(zip, storage).read();
}
