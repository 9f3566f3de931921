//===- Targets.cpp - The supported NPUs -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Model/Errors.h"
#include "Backend/U55/Model/U55Target.h"
#include "Backend/U85/Model/U85Target.h"
#include "EthosU/Hardware/Target.h"

using namespace llvm;
using namespace ethosu::hw;

Target::~Target() = default;

ArrayRef<const Target *> Target::getAll() {
  static const auto targets = [] {
    SmallVector<const Target *> all;
    append_range(all, make_pointer_range(u55::U55Target::getConfigurations()));
    append_range(all, make_pointer_range(u85::U85Target::getConfigurations()));
    return all;
  }();
  return targets;
}

Expected<const Target &> Target::get(StringRef name) {
  ArrayRef<const Target *> targets = getAll();
  auto found = lookUp(targets, "accelerator", name,
                      [](const Target *target) { return target->getName(); });
  if (!found)
    return found.takeError();
  return **found;
}
