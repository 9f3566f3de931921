//===- Zip.cpp - Zip archives in memory -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Zip.h"
#include "llvm/ADT/ScopeExit.h"

#include <minizip/unzip.h>
#include <minizip/zip.h>

using namespace llvm;

namespace {
/// What minizip reads or writes in place of a file.
struct MemoryFile {
  StringRef bytes;
  /// For writing: the string that `bytes` views.
  std::string *storage = nullptr;
  size_t position = 0;

  zlib_filefunc_def getFunctions();

private:
  static MemoryFile &get(void *file) {
    return *static_cast<MemoryFile *>(file);
  }
  uLong read(char *data, uLong size) {
    StringRef part = bytes.substr(position, size);
    llvm::copy(part, data);
    position += part.size();
    return part.size();
  }
  uLong write(const char *data, uLong size) {
    bytes = storage->replace(position, size, data, size);
    position += size;
    return size;
  }
  long seek(uLong offset, int origin) {
    if (origin != ZLIB_FILEFUNC_SEEK_SET)
      offset += origin == ZLIB_FILEFUNC_SEEK_END ? bytes.size() : position;
    position = std::min<size_t>(offset, bytes.size());
    return position == offset ? 0 : -1;
  }
};
} // namespace

zlib_filefunc_def MemoryFile::getFunctions() {
  return {
      .zopen_file = [](void *file, const char *, int) { return file; },
      .zread_file =
          [](void *, void *file, void *data, uLong size) {
            return get(file).read(static_cast<char *>(data), size);
          },
      .zwrite_file =
          [](void *, void *file, const void *data, uLong size) {
            return get(file).write(static_cast<const char *>(data), size);
          },
      .ztell_file = [](void *, void *file) -> long {
        return get(file).position;
      },
      .zseek_file = [](void *, void *file, uLong offset,
                       int origin) { return get(file).seek(offset, origin); },
      .zclose_file = [](void *, void *) { return 0; },
      .zerror_file = [](void *, void *) { return 0; },
      .opaque = this};
}

std::string
ethosu::writeZip(ArrayRef<std::pair<std::string, std::string>> files) {
  std::string bytes;
  MemoryFile output{bytes, &bytes};
  zlib_filefunc_def functions = output.getFunctions();
  zipFile zip = zipOpen2("", APPEND_STATUS_CREATE, nullptr, &functions);
  const zip_fileinfo epoch{.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
  for (const auto &[name, data] : files) {
    zipOpenNewFileInZip(zip, name.c_str(), &epoch, nullptr, 0, nullptr, 0,
                        nullptr, /*method=*/0, /*level=*/0);
    zipWriteInFileInZip(zip, data.data(), data.size());
    zipCloseFileInZip(zip);
  }
  zipClose(zip, nullptr);
  return bytes;
}

/// Copies the current file of `from` without decompressing it.
static bool copyFile(unzFile from, zipFile to) {
  unz_file_info info;
  std::vector<char> buffer(UINT16_MAX + 1);
  if (unzGetCurrentFileInfo(from, &info, buffer.data(), buffer.size(), nullptr,
                            0, nullptr, 0) != UNZ_OK ||
      unzOpenCurrentFile2(from, nullptr, nullptr, /*raw=*/1) != UNZ_OK)
    return false;
  const zip_fileinfo attributes{.dosDate = info.dosDate,
                                .internal_fa = info.internal_fa,
                                .external_fa = info.external_fa};
  // The copy has its sizes in its header, and not after its data.
  constexpr uLong hasDataDescriptor = 8;
  if (zipOpenNewFileInZip4(to, buffer.data(), &attributes, nullptr, 0, nullptr,
                           0, nullptr, info.compression_method, /*level=*/0,
                           /*raw=*/1, 0, 0, 0, nullptr, 0, info.version,
                           info.flag & ~hasDataDescriptor) != ZIP_OK)
    return false;
  int size = 0;
  while ((size = unzReadCurrentFile(from, buffer.data(), buffer.size())) > 0)
    zipWriteInFileInZip(to, buffer.data(), size);
  return zipCloseFileInZipRaw(to, info.uncompressed_size, info.crc) == ZIP_OK &&
         size == 0;
}

Error ethosu::copyZip(StringRef source, std::string &destination) {
  MemoryFile input{source}, output{destination, &destination};
  zlib_filefunc_def reading = input.getFunctions(),
                    writing = output.getFunctions();
  unzFile from = unzOpen2("", &reading);
  if (!from)
    return Error::success();
  scope_exit closeSource([&] { unzClose(from); });
  // Other data may hold the four bytes that mark an archive's end, by chance.
  int status = unzGoToFirstFile(from);
  if (status != UNZ_OK)
    return Error::success();

  zipFile to = zipOpen2("", APPEND_STATUS_CREATEAFTER, nullptr, &writing);
  scope_exit closeDestination([&] { zipClose(to, nullptr); });
  // Files that share their bytes could make the copy grow without bound.
  size_t limit = destination.size() + 2 * source.size();
  while (status == UNZ_OK && destination.size() <= limit && copyFile(from, to))
    status = unzGoToNextFile(from);
  return status == UNZ_END_OF_LIST_OF_FILE
             ? Error::success()
             : createStringError("it is damaged, or compressed in a rare way");
}
