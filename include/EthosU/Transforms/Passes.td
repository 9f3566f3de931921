//===- Passes.td - Passes on the ethosu and npu dialects ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TRANSFORMS_PASSES_TD
#define ETHOSU_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def AttachSystem : Pass<"ethosu-attach-system", "::mlir::ModuleOp"> {
  let summary = "Says which NPU and memories the module is compiled for";
  let description = [{
    Sets the module's `ethosu.system`. Without options, a module that has one
    keeps it.
  }];
  let options = [
    Option<"accelerator", "accelerator-config", "std::string", "",
           "The NPU, such as ethos-u55-128">,
    Option<"config", "system-config", "std::string", "",
           "The clock and the memories">,
    Option<"memoryMode", "memory-mode", "std::string", "",
           "Which memory holds the constants, the arena and the cache">,
  ];
  let dependentDialects = ["EthosUDialect"];
}

#endif // ETHOSU_TRANSFORMS_PASSES_TD
