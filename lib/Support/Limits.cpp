//===- Limits.cpp - The largest models that are accepted ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Limits.h"
#include "llvm/Support/FileSystem.h"

using namespace ethosu;
using namespace llvm;

std::string limits::describeExcess(const Twine &subject, int64_t limit,
                                   const Twine &unit) {
  return (subject + " has more than " + Twine(limit) + " " + unit +
          ", which is the limit")
      .str();
}

std::optional<std::string> limits::checkShape(ArrayRef<int64_t> shape) {
  if (std::ssize(shape) > rank)
    return describeExcess("its shape", rank, "dimensions");
  uint64_t count = 1;
  for (int64_t extent : shape)
    count = SaturatingMultiply<uint64_t>(count, std::max<int64_t>(extent, 1));
  if (count > elements)
    return describeExcess("its shape", elements, "elements");
  return std::nullopt;
}

Error limits::checkFileSize(uint64_t bytes) {
  if (bytes <= fileBytes)
    return Error::success();
  return createStringError(describeExcess("the file", fileBytes, "bytes"));
}

Expected<std::unique_ptr<MemoryBuffer>>
ethosu::openModelFile(const Twine &path) {
  if (uint64_t bytes = 0; !sys::fs::file_size(path, bytes))
    if (Error error = limits::checkFileSize(bytes))
      return createFileError(path, std::move(error));
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/true,
                                    /*IsVolatile=*/false, Align(16));
  if (!file)
    return createFileError(path, file.getError());
  return std::move(*file);
}
