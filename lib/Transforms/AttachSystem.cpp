//===- AttachSystem.cpp - Name the NPU and its memories -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Dialect/EthosU/Annotations.h"
#include "EthosU/Hardware/Target.h"
#include "EthosU/Transforms/Passes.h"

namespace ethosu {
#define GEN_PASS_DEF_ATTACHSYSTEM
#include "EthosU/Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

namespace {
struct AttachSystem : ethosu::impl::AttachSystemBase<AttachSystem> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    // Another accelerator starts from its own defaults.
    auto old = module->getAttrOfType<SystemAttr>(systemAttrName);
    llvm::Expected<hw::System> system =
        old && accelerator.empty()
            ? hw::System::get(old.getAccelerator(),
                              config.empty() ? old.getConfig()
                                             : StringRef(config),
                              memoryMode.empty() ? old.getMemoryMode()
                                                 : StringRef(memoryMode))
            : hw::System::get(accelerator, config, memoryMode);
    if (!system) {
      emitError(module.getLoc(), llvm::toString(system.takeError()));
      return signalPassFailure();
    }
    module->setAttr(systemAttrName,
                    SystemAttr::get(&getContext(), system->target->getName(),
                                    system->config.name, system->mode.name));
  }
};
} // namespace
