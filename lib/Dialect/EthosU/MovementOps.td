//===- MovementOps.td - Constants and data movement -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_MOVEMENTOPS_TD
#define ETHOSU_LIB_DIALECT_ETHOSU_MOVEMENTOPS_TD

// Too few to be generated as a group of their own.
include "Dialect/EthosU/CascadeOps.td"
include "Dialect/EthosU/EthosUOpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"

def EthosU_ConstantOp : EthosU_Op<"constant", [AllTypesMatch<["value", "result"]>]> {
  let summary = "Weights, or a constant feature map";
  let description = [{
    The value is `dense` or, so that nothing copies or hashes it, a
    `dense_resource`. It is not `ConstantLike`: a view of a constant stays a
    view until the bytes are needed.
  }];
  let arguments = (ins ElementsAttr:$value);
  let results = (outs EthosU_Tensor:$result);
  let assemblyFormat = "attr-dict $value";
  let hasVerifier = 1;
}

def EthosU_ViewOp
    : EthosU_Op<"view", [AllElementTypesMatch<["source", "result"]>]> {
  let summary = "Reshapes, slices, transposes, reverses or repeats a tensor";
  let description = [{
    Element `i` of the result, in row-major order, is element `map(i)` of the
    source. The identity map, which makes a reshape, is not printed.

    ```mlir
    // Channels 8 to 15.
    %y = ethosu.view %x at <8 + [16 by 32, 8 by 1]>
        : tensor<1x4x4x32xi8> -> tensor<1x4x4x8xi8>
    ```
  }];
  let arguments = (ins EthosU_Tensor:$source, EthosU_MapAttr:$map);
  let results = (outs EthosU_Tensor:$result);
  let extraClassDeclaration = [{
    bool isReshape();
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let hasFolder = 1;
  let hasCanonicalizeMethod = 1;
}

def EthosU_AssembleOp : EthosU_Op<"assemble", [SameOperandsAndResultElementType]> {
  let summary = "Concatenates or interleaves tensors";
  let description = [{
    Element `i` of a piece becomes element `map(i)` of the result. The maps
    cover the result exactly once.

    ```mlir
    // Concatenation along the channels.
    %y = ethosu.assemble %a at <0 + [16 by 12, 8 by 1]>,
                         %b at <8 + [16 by 12, 4 by 1]>
        : (tensor<1x4x4x8xi8>, tensor<1x4x4x4xi8>) -> tensor<1x4x4x12xi8>
    ```
  }];
  let arguments = (ins Variadic<EthosU_Tensor>:$pieces,
                       TypedArrayAttrBase<EthosU_MapAttr, "maps">:$maps);
  let results = (outs EthosU_Tensor:$result);
  let assemblyFormat = [{
    custom<Pieces>($pieces, $maps) attr-dict `:` functional-type(operands, results)
  }];
  let extraClassDeclaration = [{
    const IndexMap &getMap(unsigned piece) {
      return llvm::cast<MapAttr>(getMaps()[piece]).getValue();
    }
  }];
  let hasVerifier = 1;
}

def EthosU_BitcastOp : EthosU_Op<"bitcast"> {
  let summary = "Reads the bytes of a tensor as elements of another width";
  let description = "The bytes are in row-major, little-endian order.";
  let arguments = (ins EthosU_Tensor:$source);
  let results = (outs EthosU_Tensor:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
  let hasVerifier = 1;
}

#endif // ETHOSU_LIB_DIALECT_ETHOSU_MOVEMENTOPS_TD
