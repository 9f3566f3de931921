//===- Passes.td - Passes on the tfl dialect ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TRANSFORMS_TFL_PASSES_TD
#define ETHOSU_TRANSFORMS_TFL_PASSES_TD

include "mlir/Pass/PassBase.td"

def ResolveShapes : Pass<"tfl-resolve-shapes", "::mlir::ModuleOp"> {
  let summary = "Fixes open dimensions, and folds the arithmetic on shapes";
  let description = [{
    A file marks an open dimension in a tensor's `shape_signature`, and holds a
    placeholder for it in the shape. This pass gives the model's inputs their
    real shapes, infers the others from them, and drops the signatures that it
    has settled. An open batch keeps its placeholder, 1, unless it is set. Any
    other open dimension of an input must be set.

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

#endif // ETHOSU_TRANSFORMS_TFL_PASSES_TD
