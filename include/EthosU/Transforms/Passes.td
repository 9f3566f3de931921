//===- Passes.td - Passes on the ethosu and npu dialects ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TRANSFORMS_PASSES_TD
#define ETHOSU_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def AttachSystem : Pass<"ethosu-attach-system", "::mlir::ModuleOp"> {
  let summary = "Says which NPU and memories the module is compiled for";
  let description = [{
    Sets the module's `ethosu.system`. Without options, a module that has one
    keeps it.
  }];
  let options = [
    Option<"accelerator", "accelerator-config", "std::string", "",
           "The NPU, such as ethos-u55-128">,
    Option<"config", "system-config", "std::string", "",
           "The clock and the memories">,
    Option<"memoryMode", "memory-mode", "std::string", "",
           "Which memory holds the constants, the arena and the cache">,
  ];
  let dependentDialects = ["EthosUDialect"];
}

def Simplify : Pass<"ethosu-simplify", "::mlir::ModuleOp"> {
  let summary = "Removes work that need not happen";
  let description = [{
    Every rewrite is exact, and keeps a native op native, so the pass runs both
    before and after `--ethosu-fit`. Ops of other dialects are left alone.

    - A `pad` becomes the padding of the window op after it, and an elementwise
      op on a padded tensor is split, so that the padding is never stored.
    - An `identity` joins the output stage of its producer, as a clamp or as one
      table, or the input format of its users.
    - Views compose, transposes cancel across elementwise ops, and a slice of an
      assembly reads its pieces.
    - Channels that are constant, or that nothing reads, are not computed.
    - Equal ops are merged, and copies and dead ops are removed.
  }];
  let dependentDialects = ["EthosUDialect"];
}

def Fit : Pass<"ethosu-fit", "::mlir::ModuleOp"> {
  let summary = "Rewrites ethosu ops into those that the target can run";
  let description = [{
    Afterwards there are no composite ops, and every compute op is *native*: it
    can be one kernel operation of the module's NPU.

    - It has rank 4 and batch 1, and is within the target's limits.
    - A convolution has no groups, a depth multiplier of 1, and weights within
      -255..255. Each padding is smaller than the kernel. A stride or a dilation
      that has no effect is 1, and so is the stride with upscaling.
    - A `sum` pool has no padding, and only `channel_sum` has a 32-bit result.
    - At most one operand of a binary op broadcasts.
    - An `identity` is a plain copy, or has 8 or 16 bits on both sides.
    - No 16-bit input has a zero point.

    Ops that treat all pixels alike are also reshaped to fill the NPU's
    micro-blocks. Ops of other dialects are left alone.
  }];
  let dependentDialects = ["EthosUDialect"];
}

#endif // ETHOSU_TRANSFORMS_PASSES_TD
