//===- WrongFile.cpp - Files that are mistaken for models -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "WrongFile.h"
#include "llvm/ADT/Twine.h"

using llvm::StringRef;

/// Names the kind of file that is most often mistaken for a model, or returns
/// an empty string.
static StringRef guessFormat(StringRef file) {
  StringRef identifier = file.substr(4, 4);
  if (identifier == "TFL3")
    return "a TFLite model";
  if (identifier == "TOSA")
    return "a TOSA file";
  if (identifier.starts_with("ET"))
    return "an ExecuTorch .pte file";
  if (file.starts_with("version https://git-lfs"))
    return "a Git LFS pointer; run 'git lfs pull' to fetch the model";
  if (file.ltrim().starts_with_insensitive("<!doctype html") ||
      file.ltrim().starts_with_insensitive("<html"))
    return "an HTML page; download the raw file instead";
  if (file.starts_with("PK\3\4"))
    return "a zip archive, such as a Keras or PyTorch model";
  if (file.starts_with("\x1f\x8b"))
    return "a gzip archive";
  if (file.starts_with("\x89HDF"))
    return "a Keras HDF5 model; convert it to TFLite first";
  // Both protobufs open with a small version number in field 1.
  if (file.size() > 2 && file[0] == '\x08' &&
      (file[2] == '\x12' || file[2] == '\x3a'))
    return "an ONNX model or a SavedModel. Convert a quantised ONNX model with "
           "'pip install onnx2tf' and 'onnx2tf -i MODEL.onnx -o DIR', and "
           "compile DIR/MODEL_float32.tflite with --allow-inexact";
  return "";
}

std::string ethosu::describeWrongFile(StringRef file, StringRef expected) {
  if (file.empty())
    return "the file is empty";
  StringRef format = guessFormat(file);
  return ("not " + expected + (format.empty() ? "" : ": it looks like ") +
          format)
      .str();
}
