//===- Targets.cpp - The supported NPUs -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Model/Errors.h"
#include "Backend/U55/Model/U55Target.h"
#include "EthosU/Hardware/Target.h"

using namespace llvm;
using namespace ethosu::hw;

Target::~Target() = default;

ArrayRef<const Target *> Target::getAll() {
  static const auto targets = to_vector_of<const Target *>(
      make_pointer_range(u55::U55Target::getConfigurations()));
  return targets;
}

Expected<const Target &> Target::get(StringRef name) {
  if (name.starts_with("ethos-u85"))
    return makeError("{0}: Ethos-U85 is not supported yet", name);
  auto found = lookUp(getAll(), "accelerator", name,
                      [](const Target *target) { return target->getName(); });
  if (!found)
    return found.takeError();
  return **found;
}
