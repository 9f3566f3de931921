//===- CheckExtensions.cpp - Only what Arm's compiler uses ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Simulator/Machine.h"
#include "Dialect/EthosU/Deployment.h"
#include "Passes.h"
#include "Programs.h"
#include "Support/ErrorKind.h"

namespace ethosu {
#define GEN_PASS_DEF_CHECKEXTENSIONS
#include "Backend/Common/Lowering/Passes.h.inc"
} // namespace ethosu

using namespace mlir;
using namespace ethosu;

namespace {
struct CheckExtensions : ethosu::impl::CheckExtensionsBase<CheckExtensions> {
  void runOnOperation() override;
};
} // namespace

void CheckExtensions::runOnOperation() {
  if (!getOperation()->hasAttr(noExtensionsAttrName))
    return;
  llvm::MapVector<Location, std::string> found;
  auto check = [&](Block &body, const std::vector<Command> &commands,
                   const Backend &backend) {
    auto stream = llvm::cantFail(hw::DecodedStream::decode(
        *backend.getSystem().target, backend.encodeCommands(commands)));
    for (auto [index, op] : llvm::enumerate(body))
      for (std::string &setting : stream->findExtensions(index))
        found.try_emplace(op.getLoc(), std::move(setting));
  };
  if (failed(rewritePrograms(getOperation(), check)))
    return signalPassFailure();
  if (found.empty())
    return;
  InFlightDiagnostic error = emitError(
      getOperation().getLoc(), "--no-extensions cannot be met for this model");
  for (auto &[loc, setting] : found)
    error.attachNote(loc) << "'" << setting << "' is needed for";
  setErrorKind(error, ErrorKind::NeedsExtensions);
  signalPassFailure();
}
