//===- NPUOps.td - Ops of the npu dialect ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_NPU_NPUOPS_TD
#define ETHOSU_LIB_DIALECT_NPU_NPUOPS_TD

include "Dialect/EthosU/EthosUOpBase.td"
include "Dialect/NPU/NPUInterfaces.td"
include "mlir/IR/SymbolInterfaces.td"

def NPU_RegionsOp : NPU_Op<"regions", [HasParent<"::mlir::ModuleOp">]> {
  let summary = "The memory that all the programs of a module share";
  let description = [{
    `constants` is region 0. `arena` and `fast` are the sizes of regions 1 and 2.
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntNonNegative]>:$arena,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$fast,
                       ElementsAttr:$constants);
  let assemblyFormat = [{
    attr-dict `arena` $arena `fast` $fast `constants` $constants
  }];
  let hasVerifier = 1;
}

def NPU_ProgramOp : NPU_Op<"program", [
    HasParent<"::mlir::ModuleOp">, IsolatedFromAbove, NoRegionArguments,
    NoTerminator, SingleBlock, Symbol]> {
  let summary = "One command stream";
  let description = [{
    `inputs` and `outputs` are the offsets, in the arena, of the dense tensors
    that it exchanges with the host. A program may overwrite its inputs.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       DenseI64ArrayAttr:$inputs, DenseI64ArrayAttr:$outputs);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $sym_name `inputs` $inputs `outputs` $outputs attr-dict-with-keyword $region
  }];
  let hasRegionVerifier = 1;
}

def NPU_InvokeOp
    : NPU_Op<"invoke", [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs a program from the host";
  let description = [{
    The host sees to it that each operand lies at the program's offset for it.
  }];
  let arguments = (ins FlatSymbolRefAttr:$program,
                       Variadic<EthosU_Tensor>:$inputs);
  let results = (outs Variadic<EthosU_Tensor>:$outputs);
  let assemblyFormat = [{
    $program `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)
  }];
}

def NPU_DmaOp : NPU_CommandOp<"dma"> {
  let summary = "Issues a copy";
  let description = [{
    Weights that are not yet encoded are copied to a span that is large enough.
  }];
  let arguments = (ins AnyAttrOf<[NPU_SpanAttr, NPU_WeightsAttr]>:$source,
                       NPU_SpanAttr:$destination);
  let assemblyFormat = "$source `to` qualified($destination) attr-dict";
}

class NPU_WaitOp<string mnemonic, string what> : NPU_CommandOp<mnemonic> {
  let summary = "Stalls until at most `count` " # what # " are incomplete";
  let arguments = (ins I32Attr:$count);
  let assemblyFormat = "$count attr-dict";
}

def NPU_KernelWaitOp : NPU_WaitOp<"kernel_wait", "kernel operations">;
def NPU_DmaWaitOp : NPU_WaitOp<"dma_wait", "copies">;

#endif // ETHOSU_LIB_DIALECT_NPU_NPUOPS_TD
