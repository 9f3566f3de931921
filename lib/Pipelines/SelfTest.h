//===- SelfTest.h - Small programs that test an NPU -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_PIPELINES_SELFTEST_H
#define ETHOSU_LIB_PIPELINES_SELFTEST_H

#include "EthosU/Pipelines/Compile.h"

namespace ethosu {

/// The C source of a self-test for the system that `options` name.
llvm::Expected<std::string> buildSelfTest(const CompileOptions &options);

} // namespace ethosu

#endif // ETHOSU_LIB_PIPELINES_SELFTEST_H
