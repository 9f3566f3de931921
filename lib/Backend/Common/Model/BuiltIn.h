//===- BuiltIn.h - Arm's reference systems --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_MODEL_BUILTIN_H
#define ETHOSU_LIB_BACKEND_COMMON_MODEL_BUILTIN_H

#include "EthosU/Hardware/System.h"

namespace ethosu::hw {

struct BuiltInConfig {
  llvm::StringRef product;
  bool isDefault;
  SystemConfig config;
};

llvm::ArrayRef<BuiltInConfig> getBuiltInConfigs();
llvm::ArrayRef<MemoryMode> getBuiltInModes();

/// An empty name selects the default.
llvm::Expected<SystemConfig> getBuiltInConfig(const Target &target,
                                              llvm::StringRef name);
/// Leaves `config` no more ports to each memory than `target` has.
void limitPorts(const Target &target, SystemConfig &config);
llvm::StringRef getDefaultMode(const SystemConfig &config);

} // namespace ethosu::hw

#endif // ETHOSU_LIB_BACKEND_COMMON_MODEL_BUILTIN_H
