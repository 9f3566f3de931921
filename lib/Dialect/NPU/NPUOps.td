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

class NPU_Op<string mnemonic, list<Trait> traits = []>
    : Op<NPU_Dialect, mnemonic, traits>;

class NPU_CommandOp<string mnemonic, list<Trait> traits = []>
    : NPU_Op<mnemonic, !listconcat(traits, [HasParent<"ProgramOp">])>;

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

def NPU_Rounding
    : DefaultValuedAttr<NPU_RoundingAttr, "::ethosu::hw::Rounding::TFL">;

def NPU_KernelOp : NPU_CommandOp<"kernel", [NPU_KernelOpInterface]> {
  let summary = "Issues a convolution, a pool or an elementwise operation to a U55 or a U65";
  let description = [{
    Until it has `weights` and `scales`, a convolution has a `filter`, which it
    reads from the span that it is `staged` in, or else from the constants.

    `blockdep` is how many of the previous kernel operation's last blocks may be
    unwritten when this one starts to read.

    ```mlir
    npu.kernel max_pool
        ifm <8x8x16 of i8, region = 1, bases = [0], strides = [128, 16, 1]>
        ofm <4x4x16 of i8, region = 1, bases = [1024], strides = [64, 16, 1]>
        window [2, 2] stride [2, 2] activation <min = -128, max = 127>
        block <4x4x16, input_end = 6, accumulator_start = 14> blockdep 0
    ```
  }];
  let arguments = (ins
    NPU_KindAttr:$kind,
    NPU_FeatureMapAttr:$ifm,
    OptionalAttr<NPU_FeatureMapAttr>:$ifm2,
    OptionalAttr<SI32Attr>:$scalar,
    UnitAttr:$reversed,
    NPU_FeatureMapAttr:$ofm,
    EthosU_Pair:$window,
    EthosU_Pair:$stride,
    EthosU_Pair:$dilation,
    EthosU_Padding:$padding,
    EthosU_Upscale:$upscale,
    DefaultValuedAttr<NPU_TraversalAttr,
                      "::ethosu::hw::Traversal::DepthFirst">:$traversal,
    OptionalAttr<NPU_WeightsAttr>:$filter,
    OptionalAttr<NPU_SpanAttr>:$staged,
    OptionalAttr<NPU_SpansAttr>:$weights,
    OptionalAttr<NPU_SpansAttr>:$scales,
    OptionalAttr<EthosU_OperandScalingAttr>:$operand_scaling,
    NPU_Rounding:$operand_rounding,
    OptionalAttr<EthosU_ScaleAttr>:$scale,
    NPU_Rounding:$rounding,
    NPU_ActivationAttr:$activation,
    NPU_BlockAttr:$block,
    I32Attr:$blockdep);
  let assemblyFormat = [{
    `` $kind `ifm` $ifm (`ifm2` $ifm2^)? (`scalar` $scalar^)?
    (`reversed` $reversed^)? `ofm` $ofm (`window` $window^)?
    (`stride` $stride^)? (`dilation` $dilation^)? (`pad` $padding^)?
    (`upscale` `` $upscale^)? (`traversal` `` $traversal^)? (`filter` $filter^)?
    (`staged` $staged^)? (`weights` $weights^)? (`scales` $scales^)?
    (`operands` $operand_scaling^)? (`operand_rounding` `` $operand_rounding^)?
    (`scale` $scale^)? (`rounding` `` $rounding^)? `activation` $activation
    `block` $block `blockdep` $blockdep attr-dict
  }];
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "const u55::KernelOperation &":$operation)>];
  let extraClassDeclaration = [{
    u55::KernelOperation getValue();
    mlir::LogicalResult verifyOn(const hw::Target &target);
    void setStreams(llvm::ArrayRef<hw::Span> weights,
                    llvm::ArrayRef<hw::Span> scales);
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
