//===- EthosUAttrs.td - Attributes of the ethosu dialect ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUATTRS_TD
#define ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUATTRS_TD

include "Dialect/EthosU/EthosUDialect.td"
include "Dialect/EthosU/EthosUEnums.td"
include "Dialect/EthosU/HardwareEnums.td"
include "mlir/IR/AttrTypeBase.td"

class EthosU_Attr<string name, string attrMnemonic>
    : AttrDef<EthosU_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` struct(params) `>`";
}

class EthosU_EnumParameter<EnumInfo info, string value>
    : EnumParameter<info> {
  let defaultValue = info.cppType # "::" # value;
}

def EthosU_PoolingKindAttr
    : EnumAttr<EthosU_Dialect, EthosU_PoolingKind, "pooling_kind">;
def EthosU_BinaryKindAttr
    : EnumAttr<EthosU_Dialect, EthosU_BinaryKind, "binary_kind">;
def EthosU_UnaryKindAttr
    : EnumAttr<EthosU_Dialect, EthosU_UnaryKind, "unary_kind">;
def EthosU_ReduceKindAttr
    : EnumAttr<EthosU_Dialect, EthosU_ReduceKind, "reduce_kind">;
def EthosU_ExtremeKindAttr
    : EnumAttr<EthosU_Dialect, EthosU_ExtremeKind, "extreme_kind">;
def EthosU_PredicateAttr
    : EnumAttr<EthosU_Dialect, EthosU_Predicate, "predicate">;
def EthosU_LogicKindAttr
    : EnumAttr<EthosU_Dialect, EthosU_LogicKind, "logic_kind">;
def EthosU_DivisionKindAttr
    : EnumAttr<EthosU_Dialect, EthosU_DivisionKind, "division_kind">;
def EthosU_WrappingKindAttr
    : EnumAttr<EthosU_Dialect, EthosU_WrappingKind, "wrapping_kind">;
def EthosU_RefusalKindAttr
    : EnumAttr<EthosU_Dialect, EthosU_RefusalKind, "refusal"> {
  let summary = "Why an operator stays on the CPU, for a tool to act on";
  let description = [{
    It is the `ethosu.refusal` of an op whose `ethosu.cpu_reason` gives the
    same in words. An op without one is `unsupported`.

    | Kind | The operator |
    | --- | --- |
    | `unsupported` | is sound, but the NPU cannot or may not run it |
    | `inexact` | would be placed by `--allow-inexact` |
    | `invalid` | has shapes, indices or options that no interpreter takes |
    | `no_scale` | has a tensor without a positive, finite scale |
  }];
  let assemblyFormat = "`<` $value `>`";
}
def EthosU_UpscaleAttr : EnumAttr<EthosU_Dialect, HW_Upscale, "upscale"> {
  let cppNamespace = "::ethosu";
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

def EthosU_InputAttr : EthosU_Attr<"Input", "input"> {
  let summary = "How an op reads the bits of an operand";
  let parameters = (ins DefaultValuedParameter<"int32_t", "0">:$zero_point,
                        DefaultValuedParameter<"bool", "false">:$is_unsigned);
  let constBuilderCall = "::ethosu::InputAttr::get($_builder.getContext(), $0)";
}

def EthosU_ScaleAttr : EthosU_Attr<"Scale", "scale"> {
  let summary = "Multiplication by `multiplier / 2^shift`";
  let parameters = (ins "uint32_t":$multiplier, "uint32_t":$shift);
  let assemblyFormat = "`<` $multiplier `,` $shift `>`";
  let builders = [AttrBuilder<(ins "hw::Scale":$scale), [{
    return $_get($_ctxt, scale.multiplier, scale.shift);
  }]>];
  let extraClassDeclaration = [{
    hw::Scale getValue() const { return {getMultiplier(), getShift()}; }
  }];
  let genVerifyDecl = 1;
  let returnType = "::ethosu::hw::Scale";
  let convertFromStorage = "$_self.getValue()";
  let constBuilderCall = "::ethosu::ScaleAttr::get($_builder.getContext(), $0)";
}

def EthosU_GainAttr : EthosU_Attr<"Gain", "gain"> {
  let summary = "What an operand of `scaled_add` adds to the sum";
  let description = [{
    It is `scale(v * factor, <multiplier, shift>)`, with its own rounding.
  }];
  let parameters = (ins
    DefaultValuedParameter<"uint32_t", "1">:$factor,
    DefaultValuedParameter<"uint32_t", "1">:$multiplier,
    DefaultValuedParameter<"uint32_t", "0">:$shift,
    EthosU_EnumParameter<HW_Rounding, "Natural">:$rounding);
  let builders = [AttrBuilder<(ins "const Gain &":$gain), [{
    return $_get($_ctxt, gain.factor, gain.scale.multiplier, gain.scale.shift,
                 gain.rounding);
  }]>];
  let extraClassDeclaration = [{
    Gain getValue() const {
      return {getFactor(), {getMultiplier(), getShift()}, getRounding()};
    }
  }];
  let genVerifyDecl = 1;
  let returnType = "::ethosu::Gain";
  let convertFromStorage = "$_self.getValue()";
  let constBuilderCall = "::ethosu::GainAttr::get($_builder.getContext(), $0)";
}

def EthosU_OperandScalingAttr
    : EthosU_Attr<"OperandScaling", "operand_scaling"> {
  let summary = "How an addition or a subtraction aligns its operands";
  let description = [{
    These are the forms of `scaled_add` that a U55 runs as one operation.

    With `factors`, the operands are multiplied by the 16-bit integers `first`
    and `second`.

    Otherwise let `L` be 20 for 8-bit and 15 for 16-bit operands. The operand
    that the mode names becomes `scale(v << L, <first, second + L>)`, with `tfl`
    rounding, and the other becomes `v << (L - 1)`.
  }];
  let parameters = (ins EnumParameter<HW_OperandScaling>:$mode,
                        "uint32_t":$first, "uint32_t":$second);
  let assemblyFormat = "`<` $mode $first `,` $second `>`";
  let genVerifyDecl = 1;
}

def EthosU_OutputAttr : EthosU_Attr<"Output", "output"> {
  let summary = "What an op does with each value that it has computed";
  let description = [{
    `rounding` applies to the op's scale: `natural` rounds ties up, and `tfl`
    rounds twice, as TFLite's `MultiplyByQuantizedMultiplier` does.

    A 32-bit result without a table is saturated, and that is all. Otherwise the
    value passes through `tanh` or `sigmoid` (those of TFLite's int16 kernels,
    on units of 1/12288), gains the zero point, is clamped to `min` and `max` or
    the limits of its type, and is then looked up in the table, if any.

    | Table | Index |
    | --- | --- |
    | `256xi8` | the value less the minimum of its type |
    | `256xi32` | the value as int8, plus 128 |
    | `513xi16` | the top 9 bits of the value plus 32768; the rest interpolate |
  }];
  let parameters = (ins
    DefaultValuedParameter<"int32_t", "0">:$zero_point,
    DefaultValuedParameter<"bool", "false">:$is_unsigned,
    EthosU_EnumParameter<HW_Rounding, "TFL">:$rounding,
    OptionalParameter<"std::optional<int32_t>">:$min,
    OptionalParameter<"std::optional<int32_t>">:$max,
    EthosU_EnumParameter<HW_Activation, "None">:$activation,
    OptionalParameter<"::mlir::DenseIntElementsAttr">:$table);
  let builders = [AttrBuilder<(ins "const OutputStage &":$stage)>];
  let extraClassDeclaration = [{
    OutputStage getValue() const;
  }];
  let genVerifyDecl = 1;
  let returnType = "::ethosu::OutputStage";
  let convertFromStorage = "$_self.getValue()";
  let constBuilderCall = "::ethosu::OutputAttr::get($_builder.getContext(), $0)";
}

def EthosU_MapAttr : EthosU_Attr<"Map", "map"> {
  let summary = "Where each element of one tensor lies in another";
  let description = [{
    `<16 + [4 by 64, 8 by 1]>` maps the 32 elements of a tensor, in row-major
    order, to the row-major indices `16 + 64 * i + j` of another, for `i < 4`
    and `j < 8`. Strides may be zero or negative.
  }];
  let parameters = (ins AttrParameter<"::ethosu::IndexMap", "",
                                      "const ::ethosu::IndexMap &">:$value);
  let assemblyFormat = ?;
  let hasCustomAssemblyFormat = 1;
  let returnType = "::ethosu::IndexMap";
  let convertFromStorage = "$_self.getValue()";
  let constBuilderCall = "::ethosu::MapAttr::get($_builder.getContext(), $0)";
}

//===----------------------------------------------------------------------===//
// Decisions
//===----------------------------------------------------------------------===//

def EthosU_SystemAttr : EthosU_Attr<"System", "system"> {
  let summary = "The NPU and the memories that a module is compiled for";
  let description = [{
    It is the module's `ethosu.system`. A name that is left out has the default
    for the accelerator.
  }];
  let parameters = (ins
    StringRefParameter<>:$accelerator,
    StringRefParameter<"", [{""}]>:$config,
    StringRefParameter<"", [{""}]>:$memory_mode);
  let extraClassDeclaration = [{
    hw::System getValue() const;
  }];
  let genVerifyDecl = 1;
}

def EthosU_BufferAttr : EthosU_Attr<"Buffer", "buffer"> {
  let summary = "Where a tensor is stored";
  let description = [{
    It is the `ethosu.buffer` of a function argument, or an element of an op's
    `ethosu.buffers`. Region 1 is the arena, and 2 the fast region. With `rows`,
    it is a rolling buffer: row `y` lies in slot `y mod rows`.

    With `channels` too, it holds only that many channels of the rows that one
    stripe of its reader needs, and its writer and its reader take turns.

    Address 0 of region 0 stands for no place. It is for the result of an op
    that never runs, since no row of it is read.
  }];
  let parameters = (ins
    DefaultValuedParameter<"unsigned", "1">:$region,
    "int64_t":$address,
    EthosU_EnumParameter<HW_Layout, "NHWC">:$layout,
    DefaultValuedParameter<"int64_t", "0">:$rows,
    DefaultValuedParameter<"int64_t", "0">:$channels);
  let genVerifyDecl = 1;
}

class EthosU_ShapeParameterBase : AttrParameter<"::ethosu::hw::Shape", "HxWxC"> {
  let parser = "::ethosu::parseShape($_parser)";
  let printer = "::ethosu::printShape($_printer, $_self)";
}

def EthosU_ShapeParameter : EthosU_ShapeParameterBase;
def EthosU_OptionalShapeParameter : EthosU_ShapeParameterBase {
  let defaultValue = "::ethosu::hw::Shape()";
}

def EthosU_StagingAttr : EthosU_Attr<"Staging", "staging"> {
  let summary = "SRAM into which an op's weights are copied";
  let description = [{
    With one address, all the weights are copied there before the op's first
    stripe. With `streamed`, each depth slice is copied just before it runs, to
    each address in turn. A buffer of `bytes` lies at each address. With
    `scales_only`, the weights are read in place, and only their scales copied.
  }];
  let parameters = (ins
    DefaultValuedParameter<"unsigned", "1">:$region,
    "::mlir::DenseI64ArrayAttr":$addresses,
    "int64_t":$bytes,
    DefaultValuedParameter<"bool", "false">:$streamed,
    DefaultValuedParameter<"bool", "false">:$scales_only);
  let genVerifyDecl = 1;
}

def EthosU_StripsAttr : EthosU_Attr<"Strips", "strips"> {
  let summary = "An input or an output that the host has only a band of";
  let description = [{
    Argument or result `edge` of the host's function has `rows` rows, and its
    buffer holds `band_rows` of them. `steps` has, for each band, the number of
    the `npu.invoke` that reads or writes it.
  }];
  let parameters = (ins
    "bool":$is_input,
    "unsigned":$edge,
    "int64_t":$rows,
    "int64_t":$band_rows,
    "::mlir::DenseI64ArrayAttr":$steps);
}

def EthosU_ScheduleAttr : EthosU_Attr<"Schedule", "schedule"> {
  let summary = "How a compute op is cut into kernel operations";
  let description = [{
    It is the `ethosu.schedule` of an op in a cascade. Each kernel operation
    produces at most `stripe` of the result, in blocks of `block`. Depth slices
    run innermost. The order and the number of the stripes follow from what the
    cascade's other ops need. `micro_block` is for an NPU that has a choice of
    them. A chain has one schedule, on its first op.
  }];
  let parameters = (ins
    EthosU_ShapeParameter:$stripe,
    EthosU_ShapeParameter:$block,
    EthosU_OptionalShapeParameter:$micro_block,
    EthosU_EnumParameter<HW_Traversal, "DepthFirst">:$traversal,
    OptionalParameter<"StagingAttr">:$staging);
}

#endif // ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUATTRS_TD
