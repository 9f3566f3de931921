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
  }
  llvm_unreachable("unknown generation");
}
