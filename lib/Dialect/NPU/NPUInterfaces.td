//===- NPUInterfaces.td - A generation's own ops -----------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_NPU_NPUINTERFACES_TD
#define ETHOSU_LIB_DIALECT_NPU_NPUINTERFACES_TD

include "Dialect/NPU/NPUAttrs.td"
include "mlir/IR/OpBase.td"

class NPU_OpInterface<string name, list<Interface> bases = []>
    : OpInterface<name, bases> {
  let cppNamespace = "::ethosu::npu";
}

def NPU_TaskOpInterface : NPU_OpInterface<"TaskOpInterface"> {
  let description = "A command that only one generation of NPU has.";
  let methods = [
    InterfaceMethod<"Checks that `target` can run it.",
      "::mlir::LogicalResult", "verifyOn", (ins "const ::ethosu::hw::Target &":$target)>,
  ];
}

def NPU_KernelOpInterface : NPU_OpInterface<"KernelOpInterface", [NPU_TaskOpInterface]> {
  let description = "A kernel operation.";
  let methods = [
    InterfaceMethod<"Its weights and scales, until they are encoded.",
      "::ethosu::npu::WeightsAttr", "getFilterAttr">,
    InterfaceMethod<"", "void", "setFilterAttr", (ins "::ethosu::npu::WeightsAttr":$filter)>,
    InterfaceMethod<"Where they are copied to, if anywhere.",
      "::ethosu::npu::SpanAttr", "getStagedAttr">,
    InterfaceMethod<"", "void", "setStagedAttr", (ins "::ethosu::npu::SpanAttr":$staged)>,
    InterfaceMethod<"Replaces both.", "void", "setStreams",
      (ins "::llvm::ArrayRef<::ethosu::hw::Span>":$weights,
           "::llvm::ArrayRef<::ethosu::hw::Span>":$scales)>,
    InterfaceMethod<"", "void", "setBlockdep", (ins "uint32_t":$count)>,
  ];
}

def NPU_SpansAttr : TypedArrayAttrBase<NPU_SpanAttr, "a span for each core or decoder">;

#endif // ETHOSU_LIB_DIALECT_NPU_NPUINTERFACES_TD
