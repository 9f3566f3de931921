//===- GenerateCode.cpp - Hands the plan to the back end ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Lowering/Backend.h"
#include "Dialect/NPU/NPUOps.h"
#include "Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace ethosu {
#define GEN_PASS_DEF_GENERATECODE
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

namespace {
/// A pipeline is built before its module is read, and only that names the NPU.
struct GenerateCode : ethosu::impl::GenerateCodeBase<GenerateCode> {
  void runOnOperation() override {
    std::unique_ptr<Backend> backend = Backend::get(getOperation());
    if (!backend)
      return signalPassFailure();
    OpPassManager passes(ModuleOp::getOperationName());
    backend->buildCodeGeneration(passes);
    if (failed(runPipeline(passes, getOperation())))
      signalPassFailure();
  }
};
} // namespace
