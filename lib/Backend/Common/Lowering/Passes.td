//===- Passes.td - Code generation for any NPU -------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_COMMON_LOWERING_PASSES_TD
#define ETHOSU_LIB_BACKEND_COMMON_LOWERING_PASSES_TD

include "mlir/Pass/PassBase.td"

def EthosUToNPU : Pass<"ethosu-to-npu", "::mlir::ModuleOp"> {
  let summary = "Expands cascades into kernel operations and copies";
  let description = [{
    Expects the annotations of `--ethosu-cascade`, and first replays them, so
    that an edited plan which overwrites live data is refused. Each NPU function
    becomes an `npu.program` and each call of one an `npu.invoke`. Constant
    feature maps and tables get their place in the constant region, and each
    table is loaded when it is not already in the NPU.
  }];
}

def EncodeWeights : Pass<"npu-encode-weights", "::mlir::ModuleOp"> {
  let summary = "Encodes weights and scales, and places them among the constants";
  let description = [{
    Replaces every `#npu.weights` by spans. Equal streams are stored once.

    With a `resident-size`, the weights that save the most cycles for each byte
    become region 3, and `ethosu.resident` gives its size. The constants and the
    arena each end with that many bytes, which the host copies once.
  }];
  let options = [
    Option<"residentBytes", "resident-size", "int64_t", "0",
           "The most bytes of weights to keep in the arena's memory">,
  ];
}

def Prefetch : Pass<"npu-prefetch", "::mlir::ModuleOp"> {
  let summary = "Moves copies of constants ahead of the kernel operations";
  let description = [{
    Expects encoded weights. Each copy moves up to where, by the estimated
    cycles, the one before it ends and its destination is free. A copy of
    weights that are still there is dropped. A program that already has waits
    is left as it is.
  }];
}

def Synchronize : Pass<"npu-synchronize", "::mlir::ModuleOp"> {
  let summary = "Adds waits, and sets each BLOCKDEP";
  let description = [{
    Expects encoded weights. The NPU runs kernel operations and copies in two
    queues and compares no addresses. This pass adds the weakest wait that keeps
    each command from a conflicting one that may be incomplete, and lets each
    kernel operation overlap the one before as far as their blocks allow.
  }];
}

def CheckExtensions : Pass<"npu-check-extensions", "::mlir::ModuleOp"> {
  let summary = "Refuses settings that Arm's compiler does not use, if asked to";
  let description = [{
    Does nothing unless the module has `ethosu.no_extensions`. The passes before
    it then avoid most such settings. This one has a note for each command that
    has one still, so that its source operator can be kept on the CPU.
  }];
}

#endif // ETHOSU_LIB_BACKEND_COMMON_LOWERING_PASSES_TD
