//===- CompositeOps.td - Ops that fitting expands -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_COMPOSITEOPS_TD
#define ETHOSU_LIB_DIALECT_ETHOSU_COMPOSITEOPS_TD

include "Dialect/EthosU/EthosUOpBase.td"

def EthosU_PadOp : EthosU_Op<"pad", [AllElementTypesMatch<["source", "result"]>,
                                     AllRanksMatch<["source", "result"]>]> {
  let summary = "Surrounds a tensor with a value";
  let description = [{
    `before` has an entry for each axis, and the result's shape implies the
    padding after. Only the low bits of `value` count, so it may be written as
    signed or as unsigned.
  }];
  let arguments = (ins
    EthosU_Tensor:$source,
    ConfinedAttr<DenseI64ArrayAttr,
                 [DenseArrayNonNegative<DenseI64ArrayAttr>]>:$before,
    SI64Attr:$value);
  let results = (outs EthosU_Tensor:$result);
  let assemblyFormat = [{
    $source `before` $before `value` $value attr-dict
    `:` type($source) `->` type($result)
  }];
  let extraClassDeclaration = [{
    llvm::SmallVector<int64_t> getAfter();
  }];
  let hasVerifier = 1;
}

def EthosU_ReduceOp : EthosU_Op<"reduce", [EthosU_ScaledOpInterface,
                                           AllRanksMatch<["ifm", "ofm"]>]> {
  let summary = "Reduces any axes of a tensor";
  let description = [{
    The reduced axes are those that have size 1 in the result. The value is
    `scale(sum(x))`, for a sum that fits 32 bits, or the largest or the smallest
    element, which takes no scale.
  }];
  let arguments = (ins
    EthosU_ReduceKindAttr:$kind,
    EthosU_FeatureMap:$ifm,
    EthosU_Input:$input,
    EthosU_Scale:$scale,
    EthosU_Output:$output);
  let results = (outs EthosU_FeatureMap:$ofm);
  let assemblyFormat = !strconcat([{
    `` $kind $ifm (`as` $input^)? (`scale` $scale^)?
  }], EthosU_OutputAndTypes);
  let hasVerifier = 1;
}

def EthosU_SoftmaxOp : EthosU_Op<"softmax", [AllShapesMatch<["ifm", "ofm"]>]> {
  let summary = "Normalises exponentials along the last axis, as TFLite does";
  let description = [{
    Each element `x` of a row first becomes `e`, by looking up
    `scale(x - max)`, plus the largest index, in `exponentials`.

    | Input | `exponentials` | Reciprocal of the sum | Result |
    | --- | --- | --- | --- |
    | 8 bits | `256xi32`, in units of 2^-31 | three steps of Newton's method | spans its whole type |
    | 16 bits | `513xi16` | `reciprocals`, of `1 / (1 + x)` | in units of 2^-15 |

    The 8-bit form takes no scale, and its last exponential is `2^31 - 1`.
    `unsigned` applies to the input and the result.
  }];
  let arguments = (ins
    EthosU_NarrowTensor:$ifm,
    UnitAttr:$is_unsigned,
    EthosU_Scale:$scale,
    AnyIntElementsAttr:$exponentials,
    OptionalAttr<RankedSignlessIntElementsAttr<16, [513]>>:$reciprocals);
  let results = (outs EthosU_NarrowTensor:$ofm);
  let assemblyFormat = [{
    (`unsigned` $is_unsigned^)? $ifm (`scale` $scale^)? attr-dict
    `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}

#endif // ETHOSU_LIB_DIALECT_ETHOSU_COMPOSITEOPS_TD
