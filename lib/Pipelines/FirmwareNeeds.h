//===- FirmwareNeeds.h - What a file asks of its firmware -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_PIPELINES_FIRMWARENEEDS_H
#define ETHOSU_LIB_PIPELINES_FIRMWARENEEDS_H

#include "EthosU/Pipelines/Compile.h"
#include "EthosU/Target/TFLite/CompiledModel.h"

namespace ethosu {

/// What `model` needs beyond TFLite Micro and Arm's driver as they come, a line
/// each. Each line completes "The firmware must".
std::vector<std::string> getFirmwareNeeds(const tflite::CompiledModel &model,
                                          const hw::System &system,
                                          OutputFormat format);

} // namespace ethosu

#endif // ETHOSU_LIB_PIPELINES_FIRMWARENEEDS_H
