//===- Archive.cpp - NumPy archives ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Archive.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"

#include <minizip/zip.h>
#include <sstream>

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

void NumPyArchive::addIntegers(StringRef key, ArrayRef<int64_t> values,
                               ArrayRef<int64_t> shape) {
  raw_string_ostream os(add(key, "<i8", shape));
  write_array(os, values, endianness::little);
}

void NumPyArchive::addFloats(StringRef key, ArrayRef<float> values) {
  raw_string_ostream os(add(key, "<f4", std::ssize(values)));
  support::endian::Writer(os, endianness::little).write(values);
}

static std::ostringstream &getStream(void *file) {
  return *static_cast<std::ostringstream *>(file);
}

/// Makes minizip write to `stream`, which cannot fail, and not to a file.
static zlib_filefunc_def redirectTo(std::ostringstream &stream) {
  return {.zopen_file = [](void *stream, const char *, int) { return stream; },
          .zwrite_file =
              [](void *, void *file, const void *data, uLong size) {
                getStream(file).write(static_cast<const char *>(data), size);
                return size;
              },
          .ztell_file = [](void *, void *file) -> long {
            return getStream(file).tellp();
          },
          // A new archive is only ever addressed from its start.
          .zseek_file = [](void *, void *file, uLong offset, int) -> long {
            return getStream(file).seekp(offset).fail();
          },
          .zclose_file = [](void *, void *) { return 0; },
          .opaque = &stream};
}

std::string NumPyArchive::getBytes() const {
  std::ostringstream stream;
  zlib_filefunc_def functions = redirectTo(stream);
  zipFile zip = zipOpen2("", APPEND_STATUS_CREATE, nullptr, &functions);
  const zip_fileinfo epoch{.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
  for (const auto &[name, data] : files) {
    zipOpenNewFileInZip(zip, name.c_str(), &epoch, nullptr, 0, nullptr, 0,
                        nullptr, /*method=*/0, /*level=*/0);
    zipWriteInFileInZip(zip, data.data(), data.size());
    zipCloseFileInZip(zip);
  }
  zipClose(zip, nullptr);
  return std::move(stream).str();
}
