//===- Model.cpp - Direct access to a TFLite file -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Model.h"
#include "Support/Limits.h"
#include "Support/WrongFile.h"
#include "llvm/Support/Endian.h"

using namespace ethosu;
using namespace ethosu::tflite;
using llvm::StringRef;

/// Offsets 0 and 1 both mean that the data is inside the flatbuffer.
static bool liesAfterFlatbuffer(const Buffer &buffer) {
  return buffer.offset() > 1;
}

bool tflite::isTFLiteFile(StringRef file) {
  return file.substr(4, 4) == ModelIdentifier();
}

llvm::Expected<const Model *> tflite::readModel(StringRef file) {
  if (!isTFLiteFile(file))
    return llvm::createStringError(describeWrongFile(file, "a TFLite model"));
  if (llvm::Error error = limits::checkFileSize(file.size()))
    return error;

  auto isCutOff = [&](const Buffer *buffer) {
    return liesAfterFlatbuffer(*buffer) &&
           (buffer->offset() > file.size() ||
            buffer->size() > file.size() - buffer->offset());
  };
  flatbuffers::Verifier verifier(file.bytes_begin(), file.size());
  if (!VerifyModelBuffer(verifier) ||
      llvm::any_of(toVector(GetModel(file.data())->buffers()), isCutOff))
    return llvm::createStringError("the TFLite model is truncated or corrupt");

  const Model *model = GetModel(file.data());
  int64_t operators = 0;
  for (const SubGraph *subgraph : toVector(model->subgraphs()))
    operators += flatbuffers::VectorLength(subgraph->operators());
  if (operators > limits::operators)
    return llvm::createStringError(
        limits::describeExcess("the model", limits::operators, "operators"));
  return model;
}

llvm::ArrayRef<uint8_t> tflite::getBufferData(const Buffer &buffer,
                                              StringRef file) {
  if (liesAfterFlatbuffer(buffer))
    return {file.bytes_begin() + buffer.offset(), buffer.size()};
  return toArrayRef(buffer.data());
}

llvm::Expected<ArenaPlan> tflite::readArenaPlan(const Model &model,
                                                llvm::ArrayRef<uint8_t> data) {
  // A version and the numbers of subgraphs and of tensors come first.
  constexpr size_t headerWords = 3;
  ArenaPlan words(reinterpret_cast<ArenaPlan::iterator>(data.data()),
                  data.size() / sizeof(int32_t));
  size_t tensors = 0;
  for (const SubGraph *subgraph : toVector(model.subgraphs()))
    tensors += flatbuffers::VectorLength(subgraph->tensors());
  if (words.size() < headerWords + tensors ||
      size_t(words[headerWords - 1]) != tensors)
    return llvm::createStringError(offlinePlanName +
                                   " does not match the model's " +
                                   llvm::Twine(tensors) + " tensors");
  return words.slice(headerWords, tensors);
}

llvm::SmallVector<int64_t>
tflite::getZeroPoints(const QuantizationParameters &parameters) {
  const auto *vector = parameters.zero_point();
  if (!vector)
    return {};
  using llvm::support::little64_t;
  const auto *first = reinterpret_cast<const little64_t *>(vector->Data());
  return {first, first + vector->size()};
}

BuiltinOperator tflite::getBuiltinCode(const OperatorCode &code) {
  return std::max(code.builtin_code(),
                  BuiltinOperator(code.deprecated_builtin_code()));
}
