//===- LayerOps.td - Composite ops for whole layers -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_LAYEROPS_TD
#define ETHOSU_LIB_DIALECT_ETHOSU_LAYEROPS_TD

include "Dialect/EthosU/EthosUOpBase.td"

/// The bias and the scale of each position on the last axis, as `conv2d` has.
defvar EthosU_ChannelScales = (ins
  DefaultValuedAttr<DenseI64ArrayAttr, "{0}">:$bias,
  DefaultValuedAttr<DenseI64ArrayAttr, "{1}">:$multiplier,
  DefaultValuedAttr<DenseI64ArrayAttr, "{0}">:$shift,
  EthosU_Output:$output);

class EthosU_ScaledLayerOp<string mnemonic, dag leading, string format,
                           list<Trait> traits = []>
    : EthosU_Op<mnemonic, !listconcat(traits, [EthosU_ScaledOpInterface])> {
  let arguments = !con(leading, EthosU_ChannelScales);
  let results = (outs EthosU_Tensor:$ofm);
  let assemblyFormat = !strconcat(format, [{
    (`bias` $bias^)? (`multiplier` $multiplier^)? (`shift` $shift^)?
  }], EthosU_OutputAndTypes);
  let extraClassDeclaration = [{
    /// One entry for each output channel.
    std::vector<hw::ChannelScale> getChannelScales();
    /// Takes one entry, or one for each output channel.
    void setChannelScales(llvm::ArrayRef<hw::ChannelScale> channels);
  }];
  let hasVerifier = 1;
}

def EthosU_MatMulOp : EthosU_ScaledLayerOp<"matmul",
    (ins EthosU_NarrowTensor:$lhs, EthosU_NarrowTensor:$rhs,
         EthosU_Input:$input, EthosU_Input:$rhs_input),
    [{ $lhs (`as` $input^)? `,` $rhs (`as` $rhs_input^)? }],
    [AllRanksMatch<["lhs", "rhs", "ofm"]>]> {
  let summary = "Multiplies batches of matrices";
  let description = [{
    `...xMxK` by `...xKxN` gives `...xMxN`, and batch axes of size 1 broadcast.
    Each output is `scale(sum(a * b) + bias, <multiplier, shift>)`. The three
    arrays have one element, or one for each column. Either operand may be
    constant, and a transposed operand is a view.

    The sum and its bias must fit 32 bits, or 48 as for `conv2d` if an operand
    has 16. The operands have one signedness.
  }];
  let builders = [OpBuilder<(ins "Operand":$lhs, "Operand":$rhs,
    "llvm::ArrayRef<hw::ChannelScale>":$channels, "const Output &":$output)>];
}

def EthosU_TransposeConv2DOp : EthosU_ScaledLayerOp<"transpose_conv2d",
    (ins EthosU_NarrowTensor:$ifm, EthosU_NarrowTensor:$weights,
         EthosU_Input:$input, EthosU_Input:$weight_input, EthosU_Pair:$stride,
         DefaultValuedAttr<ConfinedAttr<DenseI64ArrayAttr, [DenseArrayCount<2>]>,
                           "{0, 0}">:$offset),
    [{ $ifm (`as` $input^)? `,` $weights (`as` $weight_input^)?
       (`stride` $stride^)? (`offset` $offset^)? }]> {
  let summary = "Spreads each pixel of an NHWC input over constant OHWI weights";
  let description = [{
    Along the height and the width, input position `i` times tap `t` adds to
    the sum of output position `i * stride + t + offset`. The result may have
    any height and width: what falls outside is dropped, and a position that
    nothing reaches has a sum of 0. The rest is as for `conv2d`, without groups.
  }];
  let builders = [OpBuilder<(ins "Operand":$input, "Operand":$weights,
    "llvm::ArrayRef<int64_t>":$shape, "llvm::ArrayRef<int64_t>":$stride,
    "llvm::ArrayRef<int64_t>":$offset,
    "llvm::ArrayRef<hw::ChannelScale>":$channels, "const Output &":$output)>];
}

def EthosU_RescaleOp : EthosU_ScaledLayerOp<"rescale",
    (ins EthosU_Tensor:$ifm, EthosU_Input:$input), [{ $ifm (`as` $input^)? }],
    [EthosU_ComputeOpInterface, AllShapesMatch<["ifm", "ofm"]>]> {
  let summary = "Gives each position on the last axis its own bias and scale";
  let description = [{
    Each output is `scale(x + bias, <multiplier, shift>)`. The three arrays have
    one element, or one for each position. `x + bias` must fit 32 bits, or 48 if
    the input has 64.
  }];
  let builders = [OpBuilder<(ins "Operand":$input,
    "llvm::ArrayRef<hw::ChannelScale>":$channels, "const Output &":$output)>];
}

def EthosU_GatherOp
    : EthosU_Op<"gather", [AllElementTypesMatch<["source", "result"]>]> {
  let summary = "Takes rows of a tensor by their indices";
  let description = [{
    `NxKxC` by `BxW` gives `NxWxC`. The first axis is cut into `B` equal batches,
    and `result[n, w]` is `source[n, indices[batch of n, w]]`. Every index must be
    within `0..K-1`.
  }];
  let arguments = (ins EthosU_Tensor:$source, EthosU_Tensor:$indices);
  let results = (outs EthosU_Tensor:$result);
  let assemblyFormat = [{
    $source `at` $indices attr-dict `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}

def EthosU_ResizeOp : EthosU_Op<"resize", [EthosU_ScaledOpInterface]> {
  let summary = "Samples an NHWC input at given rows and columns";
  let description = [{
    `rows` and `columns` say where each row and column of the result lies in
    the input, in steps of `1 / units`. A position `k * unit + f` takes pixel `k`
    with the weight `unit - f`, and pixel `k + 1` with the weight `f`. Positions
    never decrease; one outside the input stands for its edge. With units of 1,
    this is nearest-neighbour sampling.

    The value is `scale(sum)` of the four weighted pixels or, with `mean`, that
    sum over the product of the units, with ties away from zero. Units are at
    most 2048. A sum that could exceed 32 bits needs natural rounding and a
    multiplier of 15 bits. A mean whose sum could exceed 29 bits needs units
    that are powers of two.

    ```mlir
    %y = ethosu.resize mean %x rows [0, 1, 2, 3] columns [-1, 1, 3, 5]
        units [2, 4] : (tensor<1x2x2x8xi8>) -> tensor<1x4x4x8xi8>
    ```
  }];
  let arguments = (ins
    EthosU_NarrowTensor:$ifm,
    EthosU_Input:$input,
    DenseI64ArrayAttr:$rows,
    DenseI64ArrayAttr:$columns,
    EthosU_Pair:$units,
    UnitAttr:$mean,
    EthosU_Scale:$scale,
    EthosU_Output:$output);
  let results = (outs EthosU_Tensor:$ofm);
  let assemblyFormat = !strconcat([{
    (`mean` $mean^)? $ifm (`as` $input^)? `rows` $rows `columns` $columns
    (`units` $units^)? (`scale` $scale^)?
  }], EthosU_OutputAndTypes);
  let builders = [OpBuilder<(ins "Operand":$input,
    "const Sampling &":$rows, "const Sampling &":$columns,
    "std::optional<hw::Scale>":$scaleOrMean, "const Output &":$output)>];
  let extraClassDeclaration = [{
    static constexpr int64_t maxUnit = 2048;
    /// Of the rows for axis 0, and of the columns for axis 1.
    Sampling getSampling(unsigned axis);
    /// Whether one multiplication in 32 bits can scale, or exactly divide, sums
    /// whose weights add up to `total`.
    bool hasNarrowSums(int64_t total);
  }];
  let hasVerifier = 1;
}

def EthosU_ArgMaxOp : EthosU_Op<"argmax"> {
  let summary = "Finds the first largest element along an axis";
  let description = [{
    The result lacks that axis. With `smallest`, it is the index of the first
    smallest element.
  }];
  let arguments = (ins
    EthosU_FeatureMap:$ifm,
    ConfinedAttr<I64Attr, [IntNonNegative]>:$axis,
    UnitAttr:$is_unsigned,
    UnitAttr:$smallest);
  let results = (outs EthosU_TensorOf<[I32]>:$indices);
  let assemblyFormat = [{
    (`smallest` $smallest^)? (`unsigned` $is_unsigned^)? $ifm `axis` $axis
    attr-dict `:` functional-type(operands, results)
  }];
  let builders = [OpBuilder<(ins "Operand":$input, "unsigned":$axis,
                                 CArg<"bool", "false">:$smallest)>];
  let hasVerifier = 1;
}

def EthosU_LoadStateOp
    : Op<EthosU_Dialect, "load_state", [AllTypesMatch<["state", "result"]>]> {
  let summary = "Copies the state that the last inference left";
  let description = [{
    Unlike `state` itself, the result may still be read after a `store_state`.
  }];
  let arguments = (ins Arg<EthosU_FeatureMap, "", [MemRead]>:$state);
  let results = (outs EthosU_FeatureMap:$result);
  let assemblyFormat = "$state attr-dict `:` type($result)";
}

def EthosU_StoreStateOp
    : Op<EthosU_Dialect, "store_state", [AllTypesMatch<["value", "state"]>]> {
  let summary = "Leaves state for the next inference";
  let description = [{
    `state` is a tensor of the host, which keeps its memory between inferences.
    The NPU overwrites it with `value`, which must depend on every op that reads
    `state`, other than an earlier `load_state`.
  }];
  let arguments = (ins EthosU_FeatureMap:$value,
      Arg<EthosU_FeatureMap, "", [MemWrite]>:$state);
  let assemblyFormat = "$value `into` $state attr-dict `:` type($value)";
}

#endif // ETHOSU_LIB_DIALECT_ETHOSU_LAYEROPS_TD
