//===- Backends.cpp - The back end of each generation ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/U55/Lowering/U55Backend.h"
#include "Dialect/EthosU/Annotations.h"

using namespace ethosu;

std::unique_ptr<Backend> Backend::get(mlir::ModuleOp module) {
  mlir::FailureOr<hw::System> system = ethosu::getSystem(module);
  if (failed(system))
    return nullptr;
  switch (system->target->getGeneration()) {
  case hw::Generation::U55:
    return std::make_unique<u55::U55Backend>(*system);
  case hw::Generation::U85:
    module.emitError("compiling for Ethos-U85 is not supported yet");
    return nullptr;
  }
  llvm_unreachable("unknown generation");
}
