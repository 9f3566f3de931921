//===- CompositeOps.td - Ops that fitting expands -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_DIALECT_ETHOSU_COMPOSITEOPS_TD
#define ETHOSU_DIALECT_ETHOSU_COMPOSITEOPS_TD

include "EthosU/Dialect/EthosU/EthosUOpBase.td"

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

def EthosU_ReduceOp : EthosU_Op<"reduce", [AllRanksMatch<["ifm", "ofm"]>]> {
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
    $kind $ifm (`as` $input^)? (`scale` $scale^)?
  }], EthosU_OutputAndTypes);
  let hasVerifier = 1;
}

#endif // ETHOSU_DIALECT_ETHOSU_COMPOSITEOPS_TD
