//===- Origin.h - What a compiled file says of its making -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A payload names only its NPU. Our files also record the compiler and the
// system, so that the tools need not guess either.
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_HARDWARE_ORIGIN_H
#define ETHOSU_HARDWARE_ORIGIN_H

#include "EthosU/Hardware/System.h"

namespace ethosu::hw {

/// The name of the record: metadata in a .tflite file, and a key in an .npz.
constexpr llvm::StringLiteral originName = "ethosu.origin";

/// As in "ethosu-mlir 0.1.0".
llvm::StringRef getCompilerVersion();

struct Origin {
  std::string compiler, systemConfig, memoryMode;
  /// A configuration file that defines both, unless they are built in.
  std::string configuration;

  /// For a file that this compiler makes for `system`.
  static Origin get(const System &system);

  /// The record has a line for each name, and then the configuration.
  std::string print() const;
  static Origin parse(llvm::StringRef record);
};

} // namespace ethosu::hw

#endif // ETHOSU_HARDWARE_ORIGIN_H
