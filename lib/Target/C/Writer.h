//===- Writer.h - Writes a header and a source file -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TARGET_C_WRITER_H
#define ETHOSU_LIB_TARGET_C_WRITER_H

#include "EthosU/Target/TFLite/CompiledModel.h"
#include "Export.h"

namespace ethosu::csources {

/// Export.cpp describes the model, and EntryPoint.cpp writes the functions that
/// run it without an interpreter.
class Writer {
public:
  Writer(llvm::StringRef file, const tflite::CompiledModel &model,
         const hw::System &system, llvm::StringRef name, int64_t alignment);

  CSources write() &&;

private:
  void define(const llvm::Twine &name, const llvm::Twine &value) {
    header << "#define " << llvm::StringRef(prefix).upper() << '_' << name
           << ' ' << value << '\n';
  }
  void define(const llvm::Twine &name, int64_t value) {
    define(name,
           value < 0 ? "(" + llvm::Twine(value) + ")" : llvm::Twine(value));
  }
  const tflite::CompiledTensor &getRegion(unsigned region) const {
    return graph.tensors[direct->inputs[region]];
  }
  /// Where the caller of the entry point finds `tensor`.
  hw::Span locate(const tflite::CompiledTensor &tensor) const;

  void writeMemories();
  void writeSizes();
  void writeEdges(llvm::StringRef role, llvm::ArrayRef<unsigned> tensors);
  void writeResolver();
  void writeBytes(llvm::ArrayRef<uint8_t> bytes);
  void writeArray();

  /// What the caller gives the entry point for region 1, in whole cache lines.
  int64_t getArenaRegionBytes() const;
  /// The address of a byte of the plan that outlasts an inference.
  std::string locateLasting(int64_t offset) const;
  std::string locateInModel(llvm::ArrayRef<uint8_t> data) const;
  std::string getResetSignature() const;
  std::string getEntrySignature() const;
  /// The names of the tables of bands, and their tensors.
  std::vector<std::pair<std::string, const tflite::CompiledTensor *>>
  getBandTables() const;
  void writeLastingSizes();
  void writeStepDeclarations();
  void writeEntryDeclaration();
  void writeResident();
  void writeReset();
  void writeStepTables();
  void writeEntry();

  llvm::StringRef file, name;
  const tflite::CompiledModel &model;
  const tflite::CompiledGraph &graph;
  const hw::System &system;
  std::string prefix;
  int64_t alignment;
  /// Null unless the state has a region of its own.
  const tflite::CompiledTensor *state;
  /// The one operator of a model that needs no interpreter, or its first step.
  const tflite::CompiledOperator *direct = nullptr;
  /// Where its regions 3 and 4, if it has them, lie in the interpreter's arena.
  std::vector<hw::Span> separate;

  CSources result;
  llvm::raw_string_ostream header{result.header}, source{result.source};
};

} // namespace ethosu::csources

#endif // ETHOSU_LIB_TARGET_C_WRITER_H
