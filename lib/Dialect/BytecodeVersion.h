//===- BytecodeVersion.h - The version of stored IR -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_BYTECODEVERSION_H
#define ETHOSU_LIB_DIALECT_BYTECODEVERSION_H

#include "mlir/Bytecode/BytecodeImplementation.h"

namespace ethosu {

/// Bytecode holds an op's attributes by position, so a release must not guess
/// at what a later one wrote. A dialect that changes its ops raises `Current`,
/// and overrides `upgradeFromVersion` for what earlier releases wrote.
template <uint64_t Current>
struct VersionedBytecode : mlir::BytecodeDialectInterface {
  explicit VersionedBytecode(mlir::Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  struct Version : mlir::DialectVersion {
    uint64_t number = 0;
  };

  void writeVersion(mlir::DialectBytecodeWriter &writer) const override {
    writer.writeVarInt(Current);
  }

  std::unique_ptr<mlir::DialectVersion>
  readVersion(mlir::DialectBytecodeReader &reader) const override {
    auto version = std::make_unique<Version>();
    if (failed(reader.readVarInt(version->number)))
      return nullptr;
    if (version->number <= Current)
      return version;
    reader.emitError() << "the bytecode has version " << version->number
                       << " of the " << getDialect()->getNamespace()
                       << " dialect, but this release reads up to " << Current
                       << "; use a newer one";
    return nullptr;
  }
};

} // namespace ethosu

#endif // ETHOSU_LIB_DIALECT_BYTECODEVERSION_H
