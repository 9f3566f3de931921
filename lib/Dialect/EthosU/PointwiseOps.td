//===- PointwiseOps.td - Composite ops that treat each element by itself --===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_POINTWISEOPS_TD
#define ETHOSU_LIB_DIALECT_ETHOSU_POINTWISEOPS_TD

include "Dialect/EthosU/EthosUOpBase.td"

class EthosU_PointwiseOp<string mnemonic, string format, list<Trait> traits = []>
    : EthosU_Op<mnemonic, !listconcat(traits, [EthosU_Pointwise,
                                               EthosU_Broadcasts])> {
  let results = (outs EthosU_FeatureMap:$result);
  let assemblyFormat =
      format # " attr-dict `:` functional-type(operands, results)";
}

def EthosU_ScaledAddOp : EthosU_PointwiseOp<"scaled_add", [{
    `` $kind $lhs (`as` $input^)? `times` $lhs_gain `,`
    $rhs (`as` $rhs_input^)? `times` $rhs_gain (`scale` $scale^)?
    (`output` $output^)?
  }], [EthosU_ComputeOpInterface, EthosU_ScaledOpInterface,
       AllElementTypesMatch<["lhs", "rhs"]>]> {
  let summary = "Adds or subtracts two tensors that have different scales";
  let description = [{
    The value is `scale(lhs_gain(a) ± rhs_gain(b))`. Both terms and their sum
    must fit 32 bits. The operands have one signedness.

    ```mlir
    %y = ethosu.scaled_add add %a times <factor = 3>, %b times <factor = 2>
        scale <1, 2> : (tensor<8xi8>, tensor<8xi8>) -> tensor<8xi8>
    ```
  }];
  let arguments = (ins
    EthosU_BinaryKindAttr:$kind,
    EthosU_NarrowTensor:$lhs,
    EthosU_NarrowTensor:$rhs,
    EthosU_Input:$input,
    EthosU_Input:$rhs_input,
    EthosU_GainAttr:$lhs_gain,
    EthosU_GainAttr:$rhs_gain,
    EthosU_Scale:$scale,
    EthosU_Output:$output);
  let hasVerifier = 1;
}

def EthosU_CompareOp : EthosU_PointwiseOp<"compare",
    "`` $predicate $lhs (`as` $input^)? `,` $rhs (`as` $rhs_input^)?",
    [EthosU_ComputeOpInterface, AllElementTypesMatch<["lhs", "rhs"]>]> {
  let summary = "Gives 1 where two tensors compare so, and 0 elsewhere";
  let description = "The operands have one signedness.";
  let arguments = (ins
    EthosU_PredicateAttr:$predicate,
    EthosU_FeatureMap:$lhs,
    EthosU_FeatureMap:$rhs,
    EthosU_Input:$input,
    EthosU_Input:$rhs_input);
  let results = (outs EthosU_TensorOf<[I8]>:$result);
  let hasVerifier = 1;
}

def EthosU_SelectOp : EthosU_PointwiseOp<"select",
    "$condition `,` $on_true `,` $on_false",
    [AllElementTypesMatch<["on_true", "on_false", "result"]>]> {
  let summary = "Takes each element from one of two tensors";
  let description = "Each element of `condition` is 0 or 1.";
  let arguments = (ins EthosU_TensorOf<[I8]>:$condition,
                       EthosU_FeatureMap:$on_true, EthosU_FeatureMap:$on_false);
}

def EthosU_LogicOp : EthosU_PointwiseOp<"logic",
    "`` $kind (`boolean` $boolean^)? $lhs `,` $rhs",
    [EthosU_ComputeOpInterface, SameOperandsAndResultElementType]> {
  let summary = "Combines the bits of two tensors";
  let description = [{
    With `boolean`, every element is 0 or 1. A negation is `xor` with 1, or with
    -1.
  }];
  let arguments = (ins EthosU_LogicKindAttr:$kind, UnitAttr:$boolean,
                       EthosU_FeatureMap:$lhs, EthosU_FeatureMap:$rhs);
}

class EthosU_Int32Op<string mnemonic, Attr kind, dag more = (ins), string format = "">
    : EthosU_PointwiseOp<mnemonic, "`` $kind $lhs `,` $rhs " # format,
                         [EthosU_ComputeOpInterface]> {
  let arguments = !con((ins kind:$kind, EthosU_TensorOf<[I32]>:$lhs,
                            EthosU_TensorOf<[I32]>:$rhs), more);
  let results = (outs EthosU_TensorOf<[I32]>:$result);
}

def EthosU_DivideOp : EthosU_Int32Op<"divide", EthosU_DivisionKindAttr> {
  let summary = "Divides integers";
  let description = [{
    `truncate` rounds toward zero, and `floor` down. `floor_remainder` is what
    the latter leaves. No divisor may be 0, and no quotient may overflow.
  }];
}

def EthosU_WrappingOp : EthosU_Int32Op<"wrapping", EthosU_WrappingKindAttr,
    (ins DefaultValuedAttr<ConfinedAttr<I32Attr, [IntMinValue<0>, IntMaxValue<31>]>,
                           "0">:$shift),
    "(`shift` $shift^)?"> {
  let summary = "Multiplies or shifts, and drops the bits that fall off";
  let description = [{
    `mul` and `shl` keep the low 32 bits. `shr` copies the sign, and `lshr`
    shifts in zeros. Amounts lie within 0..31. A product is first shifted right
    by `shift`, with natural rounding.
  }];
  let hasVerifier = 1;
}

def EthosU_CastOp : EthosU_PointwiseOp<"cast", "$source", [EthosU_ComputeOpInterface]> {
  let summary = "Keeps the low bits of each element, or extends its sign";
  let arguments = (ins EthosU_Tensor:$source);
  let results = (outs EthosU_Tensor:$result);
}

def EthosU_LookupOp
    : EthosU_PointwiseOp<"lookup", "$source", [EthosU_ComputeOpInterface]> {
  let summary = "Looks up each element, in a table that is wider than it";
  let description = [{
    These are the tables that `#ethosu.output` does not have.

    | Source | `table` | Result |
    | --- | --- | --- |
    | 8 bits | `256xi16` | the entry at the source as int8, plus 128 |
    | 16 bits | `513xi16` | 32 bits: 128 times the interpolation, as in TOSA |
  }];
  let arguments = (ins EthosU_NarrowTensor:$source, AnyIntElementsAttr:$table);
  let extraClassDeclaration = [{
    /// The low bits of a 16-bit source, which interpolate between two entries.
    static constexpr unsigned fractionBits = 7;

    std::vector<int64_t> getEntries();
  }];
  let hasVerifier = 1;
}

def EthosU_PReluOp : EthosU_PointwiseOp<"prelu", [{
    $ifm (`as` $input^)? `,` $slopes (`as` $slope_input^)?
    (`positive` $positive^)? (`negative` $negative^)? (`output` $output^)?
  }], [AllElementTypesMatch<["ifm", "result"]>]> {
  let summary = "Multiplies the negative elements by their slopes";
  let description = [{
    The value is `positive(x)` if `x` is not negative, and otherwise
    `negative(x * slope)`. All three tensors have one signedness. The slopes have
    8 bits, and the output stage has no clamp and no table.
  }];
  let arguments = (ins
    EthosU_NarrowTensor:$ifm,
    EthosU_TensorOf<[I8]>:$slopes,
    EthosU_Input:$input,
    EthosU_Input:$slope_input,
    EthosU_Scale:$positive,
    EthosU_Scale:$negative,
    EthosU_Output:$output);
  let hasVerifier = 1;
}

#endif // ETHOSU_LIB_DIALECT_ETHOSU_POINTWISEOPS_TD
