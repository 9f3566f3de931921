//===- ComputeOps.td - Operations of the NPU's kinds ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_COMPUTEOPS_TD
#define ETHOSU_LIB_DIALECT_ETHOSU_COMPUTEOPS_TD

include "Dialect/EthosU/EthosUOpBase.td"

class EthosU_ComputeOp<string mnemonic, list<Trait> traits>
    : EthosU_Op<mnemonic, !listconcat(traits, [EthosU_ScaledOpInterface])> {
  let results = (outs EthosU_FeatureMap:$ofm);
  let hasVerifier = 1;
}

class EthosU_ConvolutionOp<string mnemonic>
    : EthosU_ComputeOp<mnemonic, [EthosU_ConvolutionOpInterface]> {
  let results = (outs EthosU_Tensor:$ofm);
  let arguments = (ins
    EthosU_NarrowTensor:$ifm,
    EthosU_NarrowTensor:$weights,
    EthosU_Input:$input,
    EthosU_Input:$weight_input,
    EthosU_Pair:$stride,
    EthosU_Pair:$dilation,
    EthosU_Padding:$padding,
    EthosU_Upscale:$upscale,
    DefaultValuedAttr<DenseI64ArrayAttr, "{0}">:$bias,
    DefaultValuedAttr<DenseI64ArrayAttr, "{1}">:$multiplier,
    DefaultValuedAttr<DenseI64ArrayAttr, "{0}">:$shift,
    EthosU_Output:$output);
  let assemblyFormat = !strconcat([{
    $ifm (`as` $input^)? `,` $weights (`as` $weight_input^)?
    (`stride` $stride^)? (`dilation` $dilation^)? (`pad` $padding^)?
    (`upscale` `` $upscale^)? (`bias` $bias^)? (`multiplier` $multiplier^)?
    (`shift` $shift^)?
  }], EthosU_OutputAndTypes);
  let extraClassDeclaration = [{
    hw::Propagator getPropagator(unsigned input);
    hw::Window getWindow();
    std::vector<hw::ChannelScale> getChannelScales();
    void setChannelScales(llvm::ArrayRef<hw::ChannelScale> channels);
  }];
}

def EthosU_Conv2DOp : EthosU_ConvolutionOp<"conv2d"> {
  let summary = "Convolves an NHWC input with constant OHWI weights";
  let description = [{
    Each output is `scale(sum(x * w) + bias, <multiplier, shift>)`. The three
    arrays have one element, or one for each output channel. Padding and the
    zeros of upscaling add nothing to the sum. If the input is `g` times as deep
    as the weights, the convolution has `g` groups.

    The sum and its bias must fit 32 bits. They may take 48 if the input has 16
    bits, the multipliers 15, and the rounding is natural. A result of 32 or 64
    bits must then hold the scaled sum.

    ```mlir
    %y = ethosu.conv2d %x as <zero_point = -128>, %w stride [2, 2]
        pad [0, 0, 1, 1] bias [7, -9] multiplier [1518500250] shift [38]
        output <zero_point = -128>
        : (tensor<1x8x8x3xi8>, tensor<2x3x3x3xi8>) -> tensor<1x4x4x2xi8>
    ```
  }];
}

def EthosU_DepthwiseConv2DOp : EthosU_ConvolutionOp<"depthwise_conv2d"> {
  let summary = "Convolves each channel by itself";
  let description = [{
    As `conv2d`, with weights of shape `OxHxWx1`. If the result is `m` times as
    deep as the input, output channel `o` reads input channel `o / m`.
  }];
}

def EthosU_PoolingOp : EthosU_ComputeOp<"pooling", [EthosU_WindowOpInterface]> {
  let summary = "Reduces each window of an NHWC input";
  let description = [{
    | Kind | Value |
    | --- | --- |
    | `max` | the largest element that is not padding |
    | `average` | the mean of those elements, with ties away from zero |
    | `sum` | `scale(sum(x))` |
    | `channel_sum` | `scale(sum(x))` over the channels of one pixel |

    Only the sums take a scale, and only `channel_sum` a 32-bit input.
  }];
  let arguments = (ins
    EthosU_PoolingKindAttr:$kind,
    EthosU_FeatureMap:$ifm,
    EthosU_Input:$input,
    EthosU_Pair:$kernel,
    EthosU_Pair:$stride,
    EthosU_Padding:$padding,
    EthosU_Upscale:$upscale,
    EthosU_Scale:$scale,
    EthosU_Output:$output);
  let assemblyFormat = !strconcat([{
    `` $kind $ifm (`as` $input^)? (`kernel` $kernel^)? (`stride` $stride^)?
    (`pad` $padding^)? (`upscale` `` $upscale^)? (`scale` $scale^)?
  }], EthosU_OutputAndTypes);
  let extraClassDeclaration = [{
    hw::Propagator getPropagator(unsigned input);
    hw::Window getWindow();
    bool isSum() {
      return getKind() == PoolingKind::Sum ||
             getKind() == PoolingKind::ChannelSum;
    }
  }];
}

def EthosU_BinaryElementwiseOp
    : EthosU_ComputeOp<"binary_elementwise", [
        EthosU_ComputeOpInterface, EthosU_Pointwise,
        AllElementTypesMatch<["lhs", "rhs"]>,
        AllRanksMatch<["lhs", "rhs", "ofm"]>]> {
  let summary = "Combines two tensors, broadcasting axes of size 1";
  let description = [{
    | Kind | Value |
    | --- | --- |
    | `add`, `sub` | `scale(a ± b)`, after the operand scaling |
    | `mul` | `scale(a * b)` |
    | `min`, `max` | the smaller or the larger |
    | `shr` | `scale(a, <1, b>)` |
    | `shl` | `a << b`, which must not overflow |

    The operands have one signedness, and only narrow ones can be scaled. The
    result saturates; `wrapping` is for one that keeps its low bits.
  }];
  let arguments = (ins
    EthosU_BinaryKindAttr:$kind,
    EthosU_FeatureMap:$lhs,
    EthosU_FeatureMap:$rhs,
    EthosU_Input:$input,
    EthosU_Input:$rhs_input,
    OptionalAttr<EthosU_OperandScalingAttr>:$operand_scaling,
    EthosU_Scale:$scale,
    EthosU_Output:$output);
  let assemblyFormat = !strconcat([{
    `` $kind $lhs (`as` $input^)? `,` $rhs (`as` $rhs_input^)?
    (`operands` $operand_scaling^)? (`scale` $scale^)?
  }], EthosU_OutputAndTypes);
}

def EthosU_UnaryElementwiseOp
    : EthosU_ComputeOp<"unary_elementwise", [
        EthosU_ComputeOpInterface, EthosU_Pointwise,
        AllShapesMatch<["ifm", "ofm"]>]> {
  let summary = "Applies a built-in function to each element";
  let description = [{
    | Kind | Value |
    | --- | --- |
    | `abs` | `scale(abs(a))` |
    | `leaky_relu` | `a` if it is not negative, else `scale(a)` |
    | `clz` | the number of leading zeros in 32 bits |
  }];
  let arguments = (ins
    EthosU_UnaryKindAttr:$kind,
    EthosU_FeatureMap:$ifm,
    EthosU_Input:$input,
    EthosU_Scale:$scale,
    EthosU_Output:$output);
  let assemblyFormat = !strconcat([{
    `` $kind $ifm (`as` $input^)? (`scale` $scale^)?
  }], EthosU_OutputAndTypes);
}

def EthosU_IdentityOp
    : EthosU_ComputeOp<"identity", [
        EthosU_ComputeOpInterface, EthosU_Pointwise,
        AllShapesMatch<["ifm", "ofm"]>]> {
  let summary = "Copies, requantises or looks up each element";
  let description = [{
    The value is `scale(x)`, between any two widths. Only a plain copy may have
    64-bit elements.
  }];
  let arguments = (ins
    EthosU_Tensor:$ifm,
    EthosU_Input:$input,
    EthosU_Scale:$scale,
    EthosU_Output:$output);
  let results = (outs EthosU_Tensor:$ofm);
  let assemblyFormat = !strconcat([{
    $ifm (`as` $input^)? (`scale` $scale^)?
  }], EthosU_OutputAndTypes);
  let extraClassDeclaration = [{
    /// Whether the result has the bits of the operand.
    bool isCopy();
  }];
}

#endif // ETHOSU_LIB_DIALECT_ETHOSU_COMPUTEOPS_TD
