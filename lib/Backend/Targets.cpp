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
  static const auto targets = to_vector_of<const Target *>(
      make_pointer_range(u55::U55Target::getConfigurations()));
  return targets;
}

ArrayRef<const Target *> Target::getAllSimulated() {
  static const auto targets = [] {
    SmallVector<const Target *> all(getAll());
    append_range(all, make_pointer_range(u85::U85Target::getConfigurations()));
    return all;
  }();
  return targets;
}

static Expected<const Target &> findByName(ArrayRef<const Target *> targets,
                                           StringRef name) {
  auto found = lookUp(targets, "accelerator", name,
                      [](const Target *target) { return target->getName(); });
  if (!found)
    return found.takeError();
  return **found;
}

Expected<const Target &> Target::get(StringRef name) {
  if (name.starts_with("ethos-u85"))
    return makeError("{0}: compiling for Ethos-U85 is not supported yet", name);
  return findByName(getAll(), name);
}

Expected<const Target &> Target::getSimulated(StringRef name) {
  return findByName(getAllSimulated(), name);
}
