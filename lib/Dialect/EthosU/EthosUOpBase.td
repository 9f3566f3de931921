//===- EthosUOpBase.td - Base classes of ethosu ops -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUOPBASE_TD
#define ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUOPBASE_TD

include "Dialect/EthosU/EthosUAttrs.td"
include "Dialect/EthosU/EthosUInterfaces.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class EthosU_Op<string mnemonic, list<Trait> traits = []>
    : Op<EthosU_Dialect, mnemonic, !listconcat([Pure], traits)>;

def EthosU_NotEmpty
    : CPred<"::llvm::cast<::mlir::ShapedType>($_self).getNumElements() > 0">;

class EthosU_TensorOf<list<Type> elements>
    : RankedTensorOf<elements, [HasStaticShapePred, EthosU_NotEmpty],
                     "non-empty static tensor">;

def EthosU_Tensor : EthosU_TensorOf<[I8, I16, I32, I64]>;
def EthosU_FeatureMap : EthosU_TensorOf<[I8, I16, I32]>;
def EthosU_NarrowTensor : EthosU_TensorOf<[I8, I16]>;

defvar EthosU_Pointwise = DeclareOpInterfaceMethods<EthosU_PointwiseOpInterface>;

/// The operands have the rank of the result, and their axes of size 1 repeat.
def EthosU_Broadcasts : NativeOpTrait<"Broadcasts"> {
  let cppNamespace = "::ethosu";
}

def EthosU_Input : DefaultValuedAttr<EthosU_InputAttr, "0, false">;
def EthosU_Output : DefaultValuedAttr<EthosU_OutputAttr, "::ethosu::OutputStage()">;
def EthosU_Scale : DefaultValuedAttr<EthosU_ScaleAttr, "::ethosu::hw::Scale()">;

/// A value for the height and one for the width.
def EthosU_Pair : DefaultValuedAttr<
  ConfinedAttr<DenseI64ArrayAttr, [DenseArrayCount<2>,
                                   DenseArrayStrictlyPositive<DenseI64ArrayAttr>]>,
  "{1, 1}">;

/// Top, left, bottom and right.
def EthosU_Padding : DefaultValuedAttr<
  ConfinedAttr<DenseI64ArrayAttr, [DenseArrayCount<4>,
                                   DenseArrayNonNegative<DenseI64ArrayAttr>]>,
  "{0, 0, 0, 0}">;

def EthosU_Upscale
    : DefaultValuedAttr<EthosU_UpscaleAttr, "::ethosu::hw::Upscale::None">;

/// The end of the assembly format of an op with an output stage.
defvar EthosU_OutputAndTypes = [{
  (`output` $output^)? attr-dict `:` functional-type(operands, results)
}];

#endif // ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUOPBASE_TD
