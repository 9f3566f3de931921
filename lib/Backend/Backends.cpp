//===- Backends.cpp - The back end of each generation ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/U55/Dialect/U55Ops.h"
#include "Backend/U55/Lowering/U55Backend.h"
#include "Backend/U85/Dialect/U85Ops.h"
#include "Backend/U85/Lowering/U85Backend.h"
#include "Dialect/EthosU/Annotations.h"

using namespace ethosu;

std::unique_ptr<Backend> Backend::get(hw::System system) {
  switch (system.target->getGeneration()) {
  case hw::Generation::U55:
    return std::make_unique<u55::U55Backend>(std::move(system));
  case hw::Generation::U85:
    return std::make_unique<u85::U85Backend>(std::move(system));
  }
  llvm_unreachable("unknown generation");
}

std::unique_ptr<Backend> Backend::get(mlir::ModuleOp module) {
  mlir::FailureOr<hw::System> system = ethosu::getSystem(module);
  return succeeded(system) ? get(std::move(*system)) : nullptr;
}

void Backend::registerDialects(mlir::DialectRegistry &registry) {
  registry.insert<npu::NPUDialect, u85::U85Dialect>();
  u55::registerKernelOp(registry);
}
