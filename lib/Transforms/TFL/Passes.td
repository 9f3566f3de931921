//===- Passes.td - Passes on the tfl dialect ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_TFL_PASSES_TD
#define ETHOSU_LIB_TRANSFORMS_TFL_PASSES_TD

include "mlir/Pass/PassBase.td"

def InlineComposites : Pass<"tfl-inline-composites", "::mlir::ModuleOp"> {
  let summary = "Replaces each STABLEHLO_COMPOSITE by its decomposition";
  let description = [{
    TFLite Micro has no kernel for a composite, and the NPU can take the
    operators inside it. A decomposition that nothing else uses is removed. A
    composite stays if its types differ from its decomposition's, or if that
    has state.
  }];
  let dependentDialects = ["TFLDialect"];
}

def Densify : Pass<"tfl-densify", "::mlir::ModuleOp"> {
  let summary = "Makes sparse constants dense, and folds DENSIFY";
  let description = [{
    The NPU compresses zeros by itself, and TFLite Micro reads a sparse constant
    as if it were dense. It is an error if a constant's indices do not suit its
    shape and its data.
  }];
  let dependentDialects = ["TFLDialect"];
}

def ResolveShapes : Pass<"tfl-resolve-shapes", "::mlir::ModuleOp"> {
  let summary = "Fixes open dimensions, and folds the arithmetic on shapes";
  let description = [{
    A file marks an open dimension in a tensor's `shape_signature`, and holds a
    placeholder for it in the shape. This pass gives the model's inputs their
    real shapes, infers the others from them, and drops the signatures that it
    has settled. An open batch keeps its placeholder, 1, unless it is set. Any
    other open dimension of an input must be set.

    A result whose shape the file leaves empty gets one too.

    Whatever is computed from shapes and constants alone becomes a constant.

    A tensor whose shape depends on the data stays open, and its SHAPE stays in
    the model. It is an error if a new shape reaches an operator that has no
    rule, or that cannot take it.
  }];
  let options = [
    ListOption<"inputShapes", "input-shape", "std::string",
               "Such as 1x96x96x3 or NAME=1x96x96x3. Those without a name go "
               "to the inputs of the first subgraph, in order">,
  ];
  let dependentDialects = ["TFLDialect"];
}

def QuantizeEdges : Pass<"tfl-quantize-edges", "::mlir::ModuleOp"> {
  let summary = "Leaves the conversion of float inputs and outputs to the caller";
  let description = [{
    A float input that is only quantised, and in one way, takes the type of its
    QUANTIZE. An output that a DEQUANTIZE gives takes the type of its operand.
    Both keep their names and positions, so the signatures still hold.
  }];
  let options = [
    ListOption<"types", "io-type", "std::string",
               "The integers that edges may become: int8, uint8 or int16">,
  ];
  let dependentDialects = ["TFLDialect"];
}

def AdaptToMicro : Pass<"tfl-adapt-to-micro", "::mlir::ModuleOp"> {
  let summary = "Rewrites the CPU operators that TFLite Micro would misread";
  let description = [{
    This runs once the NPU has taken its operators. The results stay the same.

    | Operator | Becomes |
    | --- | --- |
    | One with constant int64 axes, sizes or indices | the same, with int32 |
    | STRIDED_SLICE with an ellipsis, a new axis or an offset | a plain one, and RESHAPE |
    | SPACE_TO_BATCH_ND that pads | PAD, and one that does not |
    | RELU6 that rescales | RELU, and one that does not |
    | int16 DEPTHWISE_CONV_2D with an int32 bias | the same, with int64 |
    | int16 TRANSPOSE_CONV with an int32 bias | CONV_2D of the input spread out by PAD |
  }];
  let dependentDialects = ["TFLDialect"];
}

#endif // ETHOSU_LIB_TRANSFORMS_TFL_PASSES_TD
