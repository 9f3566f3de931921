//===- TFLBase.td - The tfl dialect, types and attributes -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_TFL_TFLBASE_TD
#define ETHOSU_LIB_DIALECT_TFL_TFLBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def TFL_Dialect : Dialect {
  let name = "tfl";
  let cppNamespace = "::ethosu::tfl";
  let summary = "A TensorFlow Lite model, as its file states it";
  let description = [{
    This dialect is the way into and out of a `.tflite` file. Operators that
    stay on the CPU must leave the compiler as they came, so its first duty is
    to lose nothing. It takes TensorFlow's op names, attribute names and
    `!quant.uniform` types, and none of its folders or shape inference.

    ```mlir
    func.func @main(%x: tensor<1x2x!quant.uniform<i8:f32, 0.5:-3>>)
        -> tensor<1x1x!quant.uniform<i8:f32, 0.25>> {
      %w = tfl.pseudo_const dense<[[1, -2]]> : tensor<1x2xi8>
          as !quant.uniform<i8:f32, 0.125>
      %none = tfl.no_value
      %y = tfl.fully_connected %x, %w, %none {fused_activation_function = "RELU"}
          : (tensor<1x2x!quant.uniform<i8:f32, 0.5:-3>>,
             tensor<1x2x!quant.uniform<i8:f32, 0.125>>, none)
          -> tensor<1x1x!quant.uniform<i8:f32, 0.25>>
      return %y : tensor<1x1x!quant.uniform<i8:f32, 0.25>>
    }
    ```

    Each subgraph is a `func.func`, the first one `@main`, and each tensor is a
    value of static shape. An op's attributes are the fields of its options
    table in the schema, under the same names; a subgraph's index becomes a
    symbol. Attributes at their default value are not printed.

    ### Rationale

    * **Only what the compiler can lower has an op of its own.** The other
      operators are `tfl.opaque`, which has shape rules for five of them.
    * **Verifiers do not check element types, and relate only the shapes of
      elementwise ops.** Interpreters differ in the types that they take, and
      recompute shapes that a file leaves stale. Legalisation checks what it
      relies on and can then give a reason, where a verifier could only refuse
      the whole model. So import marks an elementwise op whose shapes disagree.
    * **Constants do not fold.** Merging or hoisting them would lose tensors
      and their names.
    * **Shape rules and arithmetic are interfaces of this dialect.** They are
      asked about shapes and values that the IR does not hold yet. A `fold`
      hook would see placeholders, and `InferShapedTypeOpInterface` can explain
      a failure only by a diagnostic, though most failures here are no error.
    * **Nothing that is exported lives in a location,** since locations are not
      printed by default.
    * **Control flow names functions instead of holding regions,** since one
      subgraph may serve several operators and a signature.

    ### Discardable attributes

    | Name | On | Meaning |
    | --- | --- | --- |
    | `tfl.tensor` | any op, a function argument | A `#tfl.tensor`, or an array with one for each of several results. |
    | `tfl.version` | an operator | Its version, if not the first that interpreters take. |
    | `tfl.options` | an operator | The name of its options table, if not the usual one. |
    | `tfl.intermediates` | an operator | An array of `#tfl.intermediate`. |
    | `tfl.stale_shape` | an elementwise operator | The file's shapes disagree, so they are not verified. Nor are open or absent ones, or those of an op with a `tfl.tensor`. |
    | `tfl.fields` | an operator, a function, the module | The other fields of its table in the schema, such as `name` or `description`. |
    | `tfl.signatures` | the module | An array of `#tfl.signature`. |
    | `tfl.metadata` | the module | An array of `#tfl.metadata`. |
  }];
  let dependentDialects = ["::mlir::quant::QuantDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral
        tensorAttrName = "tfl.tensor",
        versionAttrName = "tfl.version",
        optionsAttrName = "tfl.options",
        intermediatesAttrName = "tfl.intermediates",
        staleShapeAttrName = "tfl.stale_shape",
        fieldsAttrName = "tfl.fields",
        signaturesAttrName = "tfl.signatures",
        metadataAttrName = "tfl.metadata";

  private:
    void registerOperations();
  }];
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

class TFL_Type<string name, string brief> : TypeDef<TFL_Dialect, name> {
  let mnemonic = !tolower(name);
  let summary = brief;
}

def TFL_ResourceType : TFL_Type<"Resource", "A handle to a variable or table">;
def TFL_StringType : TFL_Type<"String", "A string of bytes">;
def TFL_VariantType : TFL_Type<"Variant", "An object, such as a tensor list">;

def TFL_Tensor : StaticShapeTensorOf<[AnyType]> {
  let summary = "statically shaped tensor";
}
def TFL_TensorOrNone : AnyTypeOf<[TFL_Tensor, NoneType]>;

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

class TFL_Attr<string name, string attrMnemonic> : AttrDef<TFL_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` struct(params) `>`";
}

def TFL_TensorInfoAttr : TFL_Attr<"TensorInfo", "tensor"> {
  let summary = "What a tensor's type does not say about it";
  let description = [{
    `arena_offset` is the tensor's place in the `OfflineMemoryAllocation` plan.

    `quantization` holds the fields of the schema's `QuantizationParameters`
    that the element type lacks or states differently: `min` and `max`, scales
    that are not positive and finite, and the scales of 64-bit integers.
    `fields` holds the remaining fields of its `Tensor`, such as `sparsity`.
  }];
  let parameters = (ins
    OptionalParameter<"::mlir::StringAttr">:$name,
    OptionalParameter<"::mlir::DenseI32ArrayAttr">:$shape_signature,
    DefaultValuedParameter<"bool", "false">:$is_variable,
    OptionalParameter<"std::optional<int64_t>">:$arena_offset,
    OptionalParameter<"::mlir::DictionaryAttr">:$quantization,
    OptionalParameter<"::mlir::DictionaryAttr">:$fields);
  let builders = [
    AttrBuilder<(ins CArg<"::llvm::StringRef", "{}">:$name), [{
      return $_get($_ctxt,
                   name.empty() ? nullptr : ::mlir::StringAttr::get($_ctxt, name),
                   nullptr, false, std::nullopt, nullptr, nullptr);
    }]>
  ];
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    bool isSparse() const;
    TensorInfoAttr asVariable() const;
    TensorInfoAttr withArenaOffset(std::optional<int64_t> offset) const;
    TensorInfoAttr withQuantization(::mlir::DictionaryAttr fields) const;
    TensorInfoAttr withShapeSignature(::mlir::DenseI32ArrayAttr shape) const;
  }];
}

def TFL_IntermediateAttr : TFL_Attr<"Intermediate", "intermediate"> {
  let summary = "A tensor that only gives the quantisation inside an operator";
  let parameters = (ins "::mlir::RankedTensorType":$type,
                        OptionalParameter<"TensorInfoAttr">:$info);
  let assemblyFormat = "`<` $type (`,` $info^)? `>`";
}

def TFL_PortAttr : TFL_Attr<"Port", "port"> {
  let summary = "A named input or output of a signature";
  let description = [{
    `position` counts the function's arguments or results, so it stays true
    whatever replaces the ops inside. A `tensor` that is at neither edge of its
    function is given by its name instead.
  }];
  let parameters = (ins "::mlir::StringAttr":$name,
                        OptionalParameter<"std::optional<unsigned>">:$position,
                        OptionalParameter<"::mlir::StringAttr">:$tensor);
  let assemblyFormat = "`<` $name `=` (`tensor` $tensor^) : ($position)? `>`";
}

def TFL_SignatureAttr : TFL_Attr<"Signature", "signature"> {
  let summary = "A named entry point";
  let parameters = (ins "::mlir::StringAttr":$key,
                        "::mlir::FlatSymbolRefAttr":$subgraph,
                        OptionalArrayRefParameter<"PortAttr">:$inputs,
                        OptionalArrayRefParameter<"PortAttr">:$outputs);
  let assemblyFormat = [{
    `<` $key `=` $subgraph (`inputs` $inputs^)? (`outputs` $outputs^)? `>`
  }];
}

def TFL_MetadataAttr : TFL_Attr<"Metadata", "metadata"> {
  let summary = "Bytes that the model carries for other tools";
  let description = [{
    An entry without a name belongs to the schema's older `metadata_buffer`.
  }];
  let parameters = (ins OptionalParameter<"::mlir::StringAttr">:$name,
                        "::mlir::ElementsAttr":$data);
}

//===----------------------------------------------------------------------===//
// Options of operators
//===----------------------------------------------------------------------===//

// Unlike I32Attr and F32Attr, these read as `int32_t` and `float`, and a
// literal needs no type.
def TFL_Int : Attr<CPred<"::ethosu::tfl::isInt32Attr($_self)">,
                   "32-bit integer"> {
  let storageType = "::mlir::IntegerAttr";
  let returnType = "int32_t";
  let convertFromStorage = "$_self.getInt()";
  let constBuilderCall = "$_builder.getI32IntegerAttr($0)";
}
def TFL_Float : Attr<CPred<"::llvm::isa<::mlir::FloatAttr>($_self)">, "float"> {
  let storageType = "::mlir::FloatAttr";
  let returnType = "float";
  let convertFromStorage = "$_self.getValueAsDouble()";
  let constBuilderCall = "$_builder.getF32FloatAttr($0)";
}

def TFL_Positive : ConfinedAttr<TFL_Int, [IntPositive]>;
def TFL_Step : DefaultValuedAttr<TFL_Positive, "1">;
def TFL_IntOrZero : DefaultValuedAttr<TFL_Int, "0">;
def TFL_Flag : DefaultValuedAttr<BoolAttr, "false">;
def TFL_BiasType : DefaultValuedStrAttr<StrAttr, "FLOAT32">;

class TFL_Enum<string name, string brief, list<I32EnumCase> cases>
    : I32Enum<name, brief, cases> {
  let cppNamespace = "::ethosu::tfl";
}

def TFL_PaddingEnum : TFL_Enum<"Padding", "SAME or VALID", [
  I32EnumCase<"Same", 0, "SAME">,
  I32EnumCase<"Valid", 1, "VALID">]>;

def TFL_ActivationEnum : TFL_Enum<"Activation", "fused activation function", [
  I32EnumCase<"None", 0, "NONE">,
  I32EnumCase<"Relu", 1, "RELU">,
  I32EnumCase<"ReluN1To1", 2, "RELU_N1_TO_1">,
  I32EnumCase<"Relu6", 3, "RELU6">,
  I32EnumCase<"Tanh", 4, "TANH">,
  I32EnumCase<"SignBit", 5, "SIGN_BIT">]>;

def TFL_MirrorModeEnum : TFL_Enum<"MirrorMode", "REFLECT or SYMMETRIC", [
  I32EnumCase<"Reflect", 0, "REFLECT">,
  I32EnumCase<"Symmetric", 1, "SYMMETRIC">]>;

// An enumerator, stored as the string that the schema gives it.
class TFL_EnumString<TFL_Enum enum> : Attr<
    And<[StrAttr.predicate,
         CPred<"::ethosu::tfl::symbolize" # enum.className #
               "(::llvm::cast<::mlir::StringAttr>($_self).getValue())">]>,
    enum.summary> {
  let storageType = "::mlir::StringAttr";
  let returnType = "::ethosu::tfl::" # enum.className;
  let convertFromStorage =
      "*::ethosu::tfl::symbolize" # enum.className # "($_self.getValue())";
  let constBuilderCall = "$_builder.getStringAttr(stringifyEnum($0))";
}

def TFL_Padding : TFL_EnumString<TFL_PaddingEnum>;
def TFL_MirrorMode : TFL_EnumString<TFL_MirrorModeEnum>;
def TFL_Activation : DefaultValuedAttr<TFL_EnumString<TFL_ActivationEnum>,
                                       "::ethosu::tfl::Activation::None">;

//===----------------------------------------------------------------------===//
// Interfaces and traits
//===----------------------------------------------------------------------===//

def TFL_BuiltinOpInterface : OpInterface<"BuiltinOp"> {
  let cppNamespace = "::ethosu::tfl";
  let description = [{
    An op that stands for one builtin operator. It says all that import and
    export need to know, so that neither has code for any one operator.
  }];
  let methods = [
    StaticInterfaceMethod<"Describes the operator.",
                          "::ethosu::tfl::Builtin", "getBuiltin">
  ];
  let verify = [{ return ::ethosu::tfl::verifyBuiltinOp($_op); }];
}

def TFL_InferShapeOpInterface : OpInterface<"InferShapeOp"> {
  let cppNamespace = "::ethosu::tfl";
  let methods = [
    InterfaceMethod<"Returns a result's shape, or records in `in` why not.",
                    "::llvm::SmallVector<int64_t>", "inferShape",
                    (ins "::ethosu::tfl::ShapeInference &":$in)>
  ];
}
def TFL_InfersShapes : DeclareOpInterfaceMethods<TFL_InferShapeOpInterface>;

def TFL_EvaluateOpInterface : OpInterface<"EvaluateOp"> {
  let cppNamespace = "::ethosu::tfl";
  let methods = [
    InterfaceMethod<"Computes a small result, such as a shape, if it can.",
                    "std::optional<::llvm::SmallVector<double>>", "evaluate",
                    (ins "const ::ethosu::tfl::Evaluation &":$in)>
  ];
}
def TFL_Evaluates : DeclareOpInterfaceMethods<TFL_EvaluateOpInterface>;

def TFL_BroadcastShape : NativeOpTrait<"BroadcastShape"> {
  let cppNamespace = "::ethosu::tfl";
}

#endif // ETHOSU_LIB_DIALECT_TFL_TFLBASE_TD
