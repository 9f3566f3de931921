//===- NPUAttrs.td - Attributes of the npu dialect ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_NPU_NPUATTRS_TD
#define ETHOSU_LIB_DIALECT_NPU_NPUATTRS_TD

include "Dialect/NPU/NPUDialect.td"

def NPU_TraversalAttr : NPU_EnumAttr<HW_Traversal, "traversal">;

def NPU_SpanAttr : NPU_Attr<"Span", "span"> {
  let summary = "Contiguous bytes: region, offset and length";
  let description = "Region 8 is the NPU's own memory, which holds the tables.";
  let parameters = (ins "unsigned":$region, "int64_t":$offset, "int64_t":$length);
  let assemblyFormat = "`<` $region `,` $offset `,` $length `>`";
  let builders = [AttrBuilder<(ins "const hw::Span &":$span), [{
    return $_get($_ctxt, span.region, span.offset, span.length);
  }]>];
  let extraClassDeclaration = [{
    hw::Span getValue() const { return {getRegion(), getOffset(), getLength()}; }
  }];
}

def NPU_FeatureMapAttr : NPU_Attr<"FeatureMap", "feature_map"> {
  let summary = "The elements that an operation reads or writes";
  let description = [{
    `strides` are the bytes between rows, columns and channels (in NHCWB16,
    bricks). With `tiles`, which are the width of tile 0 and the heights of tiles
    0 and 1, there are four `bases`; a rolling buffer wraps from tile 0 to 2.
  }];
  let parameters = (ins
    EthosU_ShapeParameter:$shape,
    "::mlir::IntegerType":$element,
    DefaultValuedParameter<"int32_t", "0">:$zero_point,
    "unsigned":$region,
    "::mlir::DenseI64ArrayAttr":$bases,
    EthosU_EnumParameter<HW_Layout, "NHWC">:$layout,
    "::mlir::DenseI64ArrayAttr":$strides,
    OptionalParameter<"::mlir::DenseI64ArrayAttr">:$tiles);
  let assemblyFormat = [{
    `<` $shape `of` $element `,`
    struct($zero_point, $region, $bases, $layout, $strides, $tiles) `>`
  }];
  let builders = [AttrBuilder<(ins "const hw::FeatureMap &":$map)>];
  let extraClassDeclaration = [{
    hw::FeatureMap getValue() const;
  }];
  let genVerifyDecl = 1;
}

def NPU_WeightsAttr : NPU_Attr<"Weights", "weights"> {
  let summary = "The weights and scales of one operation, not yet encoded";
  let description = [{
    `map` picks weights of the OHWI `shape` out of `data`, and `input` says how
    to read them. `channels` has a bias, a multiplier and a shift for each output
    channel. The rest decides their order in the stream, and the layout of a
    channel's record. Without `map` and `data`, there are only the records.
    With `stages_scales_only`, a copy moves the records and leaves the weights.
  }];
  let parameters = (ins
    "::mlir::DenseI64ArrayAttr":$shape,
    OptionalParameter<"::ethosu::MapAttr">:$map,
    "::ethosu::InputAttr":$input,
    DefaultValuedParameter<"bool", "false">:$depthwise,
    "::mlir::DenseI64ArrayAttr":$dilation,
    "unsigned":$ifm_bytes,
    "int64_t":$block_depth,
    EnumParameter<HW_Traversal>:$traversal,
    OptionalParameter<"::mlir::DenseI64ArrayAttr">:$stride,
    DefaultValuedParameter<"int64_t", "0">:$micro_block_depth,
    DefaultValuedParameter<"unsigned", "0">:$accumulator_bits,
    DefaultValuedParameter<"bool", "false">:$stages_scales_only,
    "::mlir::DenseI64ArrayAttr":$channels,
    OptionalParameter<"::mlir::ElementsAttr">:$data);
  let genVerifyDecl = 1;
}

#endif // ETHOSU_LIB_DIALECT_NPU_NPUATTRS_TD
