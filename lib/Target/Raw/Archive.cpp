//===- Archive.cpp - NumPy archives ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Archive.h"
#include "Support/Zip.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace ethosu;
using support::endian::write_array;

std::string &NumPyArchive::add(StringRef key, StringRef type,
                               ArrayRef<int64_t> shape) {
  constexpr StringRef magic("\x93NUMPY\1\0", 8);
  constexpr size_t prefixBytes = magic.size() + sizeof(uint16_t);
  std::string header = formatv(
      "{{'descr': '{0}', 'fortran_order': False, 'shape': ({1}{2})}", type,
      make_range(shape.begin(), shape.end()), shape.size() == 1 ? "," : "");
  // With its newline, the header puts the data on a 64-byte boundary.
  header.resize(alignTo(prefixBytes + header.size() + 1, 64) - prefixBytes,
                ' ');
  header.back() = '\n';

  std::string &file = files.emplace_back((key + ".npy").str(), magic).second;
  raw_string_ostream os(file);
  support::endian::write<uint16_t>(os, header.size(), endianness::little);
  os << header;
  return file;
}

void NumPyArchive::addBytes(StringRef key, ArrayRef<uint8_t> bytes) {
  add(key, "|S" + std::to_string(bytes.size()), {}) += toStringRef(bytes);
}

void NumPyArchive::addStrings(StringRef key, ArrayRef<std::string> strings) {
  size_t width = 1;
  for (StringRef each : strings)
    width = std::max(width, each.size());
  std::string &file =
      add(key, "|S" + std::to_string(width), std::ssize(strings));
  for (const std::string &each : strings)
    file.append(each).append(width - each.size(), '\0');
}

void NumPyArchive::addIntegers(StringRef key, ArrayRef<int64_t> values,
                               ArrayRef<int64_t> shape) {
  raw_string_ostream os(add(key, "<i8", shape));
  write_array(os, values, endianness::little);
}

void NumPyArchive::addFloats(StringRef key, ArrayRef<float> values) {
  raw_string_ostream os(add(key, "<f4", std::ssize(values)));
  support::endian::Writer(os, endianness::little).write(values);
}

std::string NumPyArchive::getBytes() const { return writeZip(files); }
