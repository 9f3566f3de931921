//===- U55Ops.td - The kernel operations of a U55 -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_DIALECT_U55OPS_TD
#define ETHOSU_LIB_BACKEND_U55_DIALECT_U55OPS_TD

include "Backend/U55/Dialect/U55Attrs.td"
include "Dialect/EthosU/EthosUOpBase.td"
include "Dialect/NPU/NPUInterfaces.td"

def U55_Rounding
    : DefaultValuedAttr<U55_RoundingAttr, "::ethosu::hw::Rounding::TFL">;

def U55_KernelOp : NPU_CommandOp<"kernel", [NPU_KernelOpInterface]> {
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
    U55_KindAttr:$kind,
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
    U55_Rounding:$operand_rounding,
    OptionalAttr<EthosU_ScaleAttr>:$scale,
    U55_Rounding:$rounding,
    U55_ActivationAttr:$activation,
    U55_BlockAttr:$block,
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

#endif // ETHOSU_LIB_BACKEND_U55_DIALECT_U55OPS_TD
