//===- Origin.cpp - What a compiled file says of its making ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Hardware/Origin.h"

#include "Configuration.h"
#include "EthosU/Hardware/Target.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace ethosu::hw;

StringRef ethosu::hw::getCompilerVersion() {
  return "ethosu-mlir " ETHOSU_VERSION;
}

Origin Origin::get(const System &system) {
  Origin origin{getCompilerVersion().str(), system.config.name,
                system.mode.name, Configuration::print(system)};
  // The record goes to flash, so it says no more than it must.
  if (Configuration::isBuiltIn(system))
    origin.configuration.clear();
  return origin;
}

std::string Origin::print() const {
  return join_items('\n', compiler, systemConfig, memoryMode, configuration);
}

Origin Origin::parse(StringRef record) {
  constexpr int numNames = 3;
  SmallVector<StringRef> fields;
  record.split(fields, '\n', numNames);
  fields.resize(numNames + 1);
  return {fields[0].str(), fields[1].str(), fields[2].str(), fields[3].str()};
}
