//===- AttachSystem.cpp - Name the NPU and its memories -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Model/Configuration.h"
#include "Dialect/EthosU/Annotations.h"
#include "Dialect/EthosU/Deployment.h"
#include "EthosU/Hardware/Target.h"
#include "Transforms/Passes.h"

namespace ethosu {
#define GEN_PASS_DEF_ATTACHSYSTEM
#include "Transforms/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

namespace {
struct AttachSystem : ethosu::impl::AttachSystemBase<AttachSystem> {
  using Base::Base;

  void runOnOperation() override {
    if (llvm::Error error = attach(getOperation())) {
      emitError(getOperation().getLoc(), llvm::toString(std::move(error)));
      signalPassFailure();
    }
  }
  llvm::Error attach(ModuleOp module);
};
} // namespace

llvm::Error AttachSystem::attach(ModuleOp module) {
  std::string npu = accelerator, configName = config, modeName = memoryMode;
  llvm::Expected<hw::Configuration> sections = hw::Configuration::read(*files);
  if (!sections)
    return sections.takeError();
  // Another accelerator starts from its own defaults.
  if (npu.empty() && board.empty() && module->hasAttr(systemAttrName)) {
    FailureOr<hw::System> old = getSystem(module);
    if (failed(old))
      return llvm::createStringError("the module's system is not valid");
    npu = old->target->getName();
    configName = config.empty() ? old->config.name : configName;
    modeName = memoryMode.empty() ? old->mode.name : modeName;
    if (sections->empty() && module->hasAttr(configurationAttrName))
      *sections = llvm::cantFail(
          hw::Configuration::parse(hw::Configuration::print(*old)));
  }
  llvm::Expected<hw::System> system =
      sections->getSystem({npu, configName, modeName, board});
  if (!system)
    return system.takeError();

  Builder builder(module);
  StringRef name = system->target->getName();
  if (noExtensions)
    module->setAttr(noExtensionsAttrName, builder.getUnitAttr());
  if (sections->empty() && hw::Configuration::isBuiltIn(*system)) {
    module->setAttr(systemAttrName,
                    builder.getAttr<SystemAttr>(name, system->config.name,
                                                system->mode.name));
    module->removeAttr(configurationAttrName);
  } else {
    module->setAttr(systemAttrName, builder.getAttr<SystemAttr>(name, "", ""));
    module->setAttr(configurationAttrName,
                    builder.getStringAttr(hw::Configuration::print(*system)));
  }
  return llvm::Error::success();
}
