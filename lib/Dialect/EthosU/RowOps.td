//===- RowOps.td - Compute ops that read whole rows --------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_ROWOPS_TD
#define ETHOSU_LIB_DIALECT_ETHOSU_ROWOPS_TD

include "Dialect/EthosU/EthosUOpBase.td"

/// A compute op on images: tensors of rank 4 with a batch of 1.
class EthosU_RowOp<string mnemonic, list<Trait> traits = []>
    : EthosU_Op<mnemonic, !listconcat(traits, [EthosU_ComputeOpInterface])> {
  let results = (outs EthosU_Tensor:$ofm);
  let extraClassDeclaration = [{
    hw::Propagator getPropagator(unsigned input);
  }];
  let hasVerifier = 1;
}

def EthosU_RowProductOp : EthosU_RowOp<"row_product",
    [EthosU_ScaledOpInterface, AllElementTypesMatch<["lhs", "rhs"]>]> {
  let summary = "Multiplies each pixel by every pixel in the same row of another image";
  let description = [{
    `1xHxMxK` by `1xHxNxK` gives `1xHxMxN`, so each row is a matrix product whose
    right side is transposed. A right side of one row serves all rows. The value
    is `scale(sum(a * b))`, and the sum is limited as that of `matmul` is.
  }];
  let arguments = (ins
    EthosU_NarrowTensor:$lhs,
    EthosU_NarrowTensor:$rhs,
    EthosU_Input:$input,
    EthosU_Input:$rhs_input,
    EthosU_Scale:$scale,
    EthosU_Output:$output);
  let assemblyFormat = !strconcat([{
    $lhs (`as` $input^)? `,` $rhs (`as` $rhs_input^)? (`scale` $scale^)?
  }], EthosU_OutputAndTypes);
}

def EthosU_EncodedConv2DOp : EthosU_RowOp<"encoded_conv2d"> {
  let summary = "A 1x1 convolution whose encoded weights are computed";
  let description = [{
    `1xHxWxK` gives `1xHxWxN`. `streams` is `1x1xLx16` bytes in the format of the
    module's NPU: for each of its cores the scales and then the weights, of the
    given `lengths`. The weights are in depth-first order, for blocks of
    `block_depth` channels. If it is `depthwise`, each channel reads only its own.
  }];
  let arguments = (ins
    EthosU_NarrowTensor:$ifm,
    EthosU_TensorOf<[I8]>:$streams,
    EthosU_Input:$input,
    ConfinedAttr<DenseI64ArrayAttr,
                 [DenseArrayStrictlyPositive<DenseI64ArrayAttr>]>:$lengths,
    ConfinedAttr<I32Attr, [IntPositive]>:$block_depth,
    UnitAttr:$depthwise,
    EthosU_Output:$output);
  let assemblyFormat = !strconcat([{
    (`depthwise` $depthwise^)? $ifm (`as` $input^)? `,` $streams `lengths` $lengths
    `block_depth` $block_depth
  }], EthosU_OutputAndTypes);
  let extraClassDeclaration = [{
    hw::Propagator getPropagator(unsigned input);
    InputAttr getRhsInputAttr() { return InputAttr::get(getContext(), 0, false); }
  }];
}

def EthosU_RowExtremeOp : EthosU_RowOp<"row_extreme"> {
  let summary = "Finds the largest or the smallest of each row, channel by channel";
  let description = [{
    `1xHxWxC` gives `1xHx1xC`. `max` and `min` keep the type of the elements, and
    `argmax` gives the first column with the largest, as int32.
  }];
  let arguments = (ins EthosU_ExtremeKindAttr:$kind, EthosU_FeatureMap:$ifm,
                       UnitAttr:$is_unsigned);
  let assemblyFormat = [{
    `` $kind (`unsigned` $is_unsigned^)? $ifm attr-dict
    `:` functional-type(operands, results)
  }];
  let extraClassDeclaration = [{
    hw::Propagator getPropagator(unsigned input);
    InputAttr getInputAttr() {
      return InputAttr::get(getContext(), 0, getIsUnsigned());
    }
    OutputStage getOutput() {
      return {0, getIsUnsigned() && getKind() != ExtremeKind::ArgMax};
    }
  }];
}

def EthosU_SampleOp : EthosU_RowOp<"sample"> {
  let summary = "Resizes an image, with evenly spaced samples";
  let description = [{
    Along the height and the width, output `i` lies at `offset + i * step`, counted
    in `1 / unit` of a pixel. No position is a whole pixel outside the input. The
    value is the sum of the four weighted pixels, as for `resize`, or else the
    `nearest` pixel, with ties to the later. It is shifted right by `shift`, with
    natural rounding or with `ties_away` from zero. Unless the result has 64 bits,
    the shifted value must fit 32, with the output's zero point too.
  }];
  let arguments = (ins
    EthosU_NarrowTensor:$ifm,
    UnitAttr:$is_unsigned,
    UnitAttr:$nearest,
    EthosU_Pair:$units,
    ConfinedAttr<DenseI64ArrayAttr, [DenseArrayCount<2>,
                                     DenseArrayNonNegative<DenseI64ArrayAttr>]>:$steps,
    ConfinedAttr<DenseI64ArrayAttr, [DenseArrayCount<2>]>:$offsets,
    DefaultValuedAttr<ConfinedAttr<I32Attr, [IntMinValue<0>, IntMaxValue<47>]>,
                      "0">:$shift,
    UnitAttr:$ties_away,
    EthosU_Output:$output);
  let assemblyFormat = !strconcat([{
    (`nearest` $nearest^)? (`unsigned` $is_unsigned^)? $ifm (`units` $units^)?
    `steps` $steps `offsets` $offsets (`shift` $shift^)? (`ties_away` $ties_away^)?
  }], EthosU_OutputAndTypes);
  let extraClassDeclaration = [{
    hw::Propagator getPropagator(unsigned input);
    InputAttr getInputAttr() {
      return InputAttr::get(getContext(), 0, getIsUnsigned());
    }
  }];
}

def EthosU_RowGatherOp
    : EthosU_RowOp<"row_gather", [AllElementTypesMatch<["source", "ofm"]>]> {
  let summary = "Takes the pixels of each row by their columns";
  let description = [{
    `1xHxKxC` at `1xHx1xW` gives `1xHxWxC`. Every index must be within `0..K-1`.
  }];
  let arguments = (ins EthosU_Tensor:$source, EthosU_TensorOf<[I32]>:$indices);
  let assemblyFormat = [{
    $source `at` $indices attr-dict `:` functional-type(operands, results)
  }];
}

def EthosU_RowScatterOp : EthosU_RowOp<"row_scatter",
    [AllElementTypesMatch<["updates", "ofm"]>, AllTypesMatch<["source", "ofm"]>]> {
  let summary = "Replaces some pixels of each row";
  let description = [{
    The result is the `1xHxKxC` source, but for the columns that the `1xHx1xW`
    indices name, which take the `1xHxWxC` updates. The indices of a row must
    differ, and be within `0..K-1`.
  }];
  let arguments = (ins EthosU_Tensor:$source, EthosU_TensorOf<[I32]>:$indices,
                       EthosU_Tensor:$updates);
  let assemblyFormat = [{
    $updates `into` $source `at` $indices attr-dict
    `:` functional-type(operands, results)
  }];
}

#endif // ETHOSU_LIB_DIALECT_ETHOSU_ROWOPS_TD
