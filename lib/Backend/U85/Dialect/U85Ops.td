//===- U85Ops.td - The commands that only a U85 has --------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U85_DIALECT_U85OPS_TD
#define ETHOSU_LIB_BACKEND_U85_DIALECT_U85OPS_TD

include "Backend/U85/Dialect/U85Enums.td"
include "Dialect/EthosU/EthosUOpBase.td"
include "Dialect/NPU/NPUInterfaces.td"

def U85_Dialect : Dialect {
  let name = "u85";
  let cppNamespace = "::ethosu::u85";
  let summary = "The kernel operations and indexed copies of an Ethos-U85";
  let description = [{
    These ops stand in an `npu.program`, among its plain copies and its waits.
  }];
  let dependentDialects = ["::ethosu::npu::NPUDialect"];
  let useDefaultAttributePrinterParser = 1;
}

class U85_Attr<string name, string attrMnemonic> : AttrDef<U85_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` struct(params) `>`";
}

def U85_KindAttr : EnumAttr<U85_Dialect, U85_OperationKind, "kind">;

def U85_OperandAttr : U85_Attr<"Operand", "operand"> {
  let summary = "A feature map that need not lie in memory";
  let description = [{
    The region of one that is `chained` is its chaining buffer. An input with no
    storage is the scalar, and such an output is withheld.
  }];
  let parameters = (ins "::ethosu::npu::FeatureMapAttr":$map,
                        EthosU_EnumParameter<U85_Storage, "Memory">:$storage);
  let assemblyFormat = "`<` $map (`,` $storage^)? `>`";
}

def U85_RoundedScaleAttr : U85_Attr<"RoundedScale", "scale"> {
  let summary = "Multiplication by `multiplier / 2^shift`";
  let description = "The first of two roundings comes after `31 - headroom` bits.";
  let parameters = (ins
    DefaultValuedParameter<"uint32_t", "1">:$multiplier,
    DefaultValuedParameter<"uint32_t", "0">:$shift,
    EthosU_EnumParameter<U85_RoundingMode, "Double">:$rounding,
    DefaultValuedParameter<"uint32_t", "0">:$headroom);
  let returnType = "::ethosu::u85::RoundedScale";
  let convertFromStorage = [{
    ::ethosu::u85::RoundedScale{{$_self.getMultiplier(), $_self.getShift()},
                                $_self.getRounding(), $_self.getHeadroom()}
  }];
  let constBuilderCall = "::ethosu::u85::getScaleAttr($_builder.getContext(), $0)";
}

def U85_ActivationAttr : U85_Attr<"Activation", "activation"> {
  let summary = "A clamp, and a table after it";
  let description = "Without `min` and `max`, a result wraps.";
  let parameters = (ins
    OptionalParameter<"std::optional<int32_t>">:$min,
    OptionalParameter<"std::optional<int32_t>">:$max,
    EthosU_EnumParameter<U85_TableKind, "None">:$table,
    DefaultValuedParameter<"unsigned", "0">:$slot);
}

def U85_AccumulatorsAttr : U85_Attr<"Accumulators", "accumulators"> {
  let summary = "The width of the sums, and where they come from and go to";
  let parameters = (ins
    "unsigned":$bits,
    DefaultValuedParameter<"bool", "false">:$kept,
    DefaultValuedParameter<"bool", "false">:$loaded,
    DefaultValuedParameter<"bool", "false">:$withheld);
}

def U85_BlockAttr : U85_Attr<"Block", "block"> {
  let summary = "The shapes of an output block, and of its micro-blocks";
  let parameters = (ins EthosU_ShapeParameter:$shape, EthosU_ShapeParameter:$micro_block);
  let assemblyFormat = "`<` $shape `in` $micro_block `>`";
}

class U85_Op<string mnemonic, Trait interface>
    : Op<U85_Dialect, mnemonic, [interface, HasParent<"::ethosu::npu::ProgramOp">]>;

class U85_Array<int count> : ConfinedAttr<DenseI64ArrayAttr, [DenseArrayCount<count>]>;

def U85_Scale : DefaultValuedAttr<U85_RoundedScaleAttr, "::ethosu::u85::RoundedScale()">;

def U85_KernelOp : U85_Op<"kernel", NPU_KernelOpInterface> {
  let summary = "Issues a convolution, a pool, a resize or an elementwise operation";
  let description = [{
    `filter`, `staged` and `blockdep` are as for `npu.kernel`. The ops of a chain
    follow one another. `ofm` is the result as it is stored, with its axes in
    `order` and perhaps one of them reversed. `sampling` has the divisor, the step
    and the offset of a resize, for its rows and then its columns.

    ```mlir
    u85.kernel max_pool
        ifm <<8x8x16 of i8, region = 1, bases = [0], strides = [128, 16, 1]>>
        ofm <<4x4x16 of i8, region = 1, bases = [1024], strides = [64, 16, 1]>>
        window [2, 2] stride [2, 2] accumulators <bits = 32>
        activation <min = -128, max = 127> block <4x4x16 in 1x2x16> blockdep 0
    ```
  }];
  let arguments = (ins
    U85_KindAttr:$kind,
    U85_OperandAttr:$ifm,
    OptionalAttr<U85_OperandAttr>:$ifm2,
    DefaultValuedAttr<SI32Attr, "0">:$scalar,
    U85_OperandAttr:$ofm,
    DefaultValuedAttr<U85_Array<3>, "{0, 1, 2}">:$order,
    OptionalAttr<ConfinedAttr<I32Attr, [IntMinValue<0>, IntMaxValue<2>]>>:$reversed,
    EthosU_Pair:$window,
    EthosU_Pair:$stride,
    EthosU_Pair:$dilation,
    EthosU_Padding:$padding,
    EthosU_Upscale:$upscale,
    OptionalAttr<U85_Array<6>>:$sampling,
    DefaultValuedAttr<NPU_TraversalAttr,
                      "::ethosu::hw::Traversal::DepthFirst">:$traversal,
    OptionalAttr<NPU_WeightsAttr>:$filter,
    OptionalAttr<NPU_SpanAttr>:$staged,
    OptionalAttr<NPU_SpansAttr>:$weights,
    UnitAttr:$fast,
    UnitAttr:$sparse,
    OptionalAttr<NPU_SpanAttr>:$scales,
    U85_Scale:$ifm_scale,
    U85_Scale:$ifm2_scale,
    U85_Scale:$scale,
    U85_AccumulatorsAttr:$accumulators,
    U85_ActivationAttr:$activation,
    U85_BlockAttr:$block,
    I32Attr:$blockdep);
  let assemblyFormat = [{
    `` $kind `ifm` $ifm (`ifm2` $ifm2^)? (`scalar` $scalar^)? `ofm` $ofm
    (`order` $order^)? (`reversed` $reversed^)? (`window` $window^)?
    (`stride` $stride^)? (`dilation` $dilation^)? (`pad` $padding^)?
    (`upscale` `` $upscale^)? (`sampling` $sampling^)?
    (`traversal` `` $traversal^)? (`filter` $filter^)? (`staged` $staged^)?
    (`weights` $weights^)? (`fast` $fast^)? (`sparse` $sparse^)? (`scales` $scales^)?
    (`ifm_scale` $ifm_scale^)? (`ifm2_scale` $ifm2_scale^)? (`scale` $scale^)?
    `accumulators` $accumulators `activation` $activation `block` $block
    `blockdep` $blockdep attr-dict
  }];
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "const KernelOperation &":$operation)>];
  let extraClassDeclaration = [{
    KernelOperation getValue();
    void setStreams(llvm::ArrayRef<hw::Span> weights, llvm::ArrayRef<hw::Span> scales);
    mlir::LogicalResult verifyOn(const hw::Target &target);
  }];
}

def U85_SideAttr : U85_Attr<"Side", "side"> {
  let summary = "Where the runs of a copy lie";
  let description = "If it is `indexed`, the indices say which run of a plane is next.";
  let parameters = (ins
    "unsigned":$region, "int64_t":$offset,
    DefaultValuedParameter<"int64_t", "0">:$run_stride,
    DefaultValuedParameter<"int64_t", "0">:$plane_stride,
    DefaultValuedParameter<"bool", "false">:$indexed);
}

def U85_IndicesAttr : U85_Attr<"Indices", "indices"> {
  let summary = "An int32 for each run of a copy";
  let description = "An index outside `0..largest` skips its run.";
  let parameters = (ins "unsigned":$region, "int64_t":$offset, "int64_t":$largest,
                        DefaultValuedParameter<"int64_t", "0">:$plane_gap);
}

def U85_DmaOp : U85_Op<"dma", NPU_TaskOpInterface> {
  let summary = "Issues a gather or a scatter";
  let description = [{
    It copies planes of runs of contiguous bytes. `sizes` has the bytes of a run,
    after the number of runs if there are several, and that of planes.
  }];
  let arguments = (ins
    DenseI64ArrayAttr:$sizes,
    U85_SideAttr:$source, U85_SideAttr:$destination, U85_IndicesAttr:$indices);
  let assemblyFormat = "$sizes `from` $source `to` $destination `at` $indices attr-dict";
  let builders = [OpBuilder<(ins "const Dma &":$dma)>];
  let extraClassDeclaration = [{
    Dma getValue();
    mlir::LogicalResult verifyOn(const hw::Target &target);
  }];
}

#endif // ETHOSU_LIB_BACKEND_U85_DIALECT_U85OPS_TD
