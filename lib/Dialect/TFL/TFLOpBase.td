//===- TFLOpBase.td - The classes of the tfl ops --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_TFL_TFLOPBASE_TD
#define ETHOSU_LIB_DIALECT_TFL_TFLOPBASE_TD

include "Dialect/TFL/TFLBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class TFL_Op<string mnemonic, list<Trait> traits = []>
    : Op<TFL_Dialect, mnemonic, traits>;

// There are many of these ops, so each generates as little code as it can: one
// builder, and calls to one parser and one printer.
class TFL_BuiltinOp<string mnemonic, string brief, string table = "NONE",
                    list<Trait> extraTraits = []> : TFL_Op<mnemonic> {
  // The fields of `Builtin`.
  string builtinName = !toupper(mnemonic);
  int firstVersion = 1;
  int paddedInputs = 0;

  // What `inferShape` and `evaluate` return, as expressions of their argument
  // `in`. An op may set a bit instead, and define that method in C++.
  code shapeRule = "";
  code valueRule = "";
  bit hasShapeRule = 0;
  bit hasEvaluator = !not(!empty(valueRule));

  let traits = extraTraits # [TFL_BuiltinOpInterface] #
               !if(hasShapeRule, [TFL_InfersShapes], []<Trait>) #
               !if(hasEvaluator, [TFL_Evaluates], []<Trait>);
  let summary = brief;
  let results = (outs TFL_Tensor:$output);
  let skipDefaultBuilders = 1;
  let builders = [
    OpBuilder<(ins "::mlir::TypeRange":$types, "::mlir::ValueRange":$operands,
                   CArg<"::llvm::ArrayRef<::mlir::NamedAttribute>", "{}">:$options),
              [{ buildBuiltinOp($_state, types, operands, options); }]>
  ];
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    static Builtin getBuiltin() {
      return {"}] # builtinName # [{", "}] # table # [{", }] # firstVersion #
              ", " # paddedInputs # [{};
    }
  }];
  let extraClassDefinition = [{
    ::mlir::ParseResult $cppClass::parse(::mlir::OpAsmParser &parser,
                                         ::mlir::OperationState &state) {
      return parseBuiltinOp(parser, state);
    }
    void $cppClass::print(::mlir::OpAsmPrinter &printer) {
      printBuiltinOp(printer, *this);
    }
  }] # !if(!empty(shapeRule), "", [{
    Shape $cppClass::inferShape(ShapeInference &in) {
      return }] # shapeRule # "; }\n") # !if(!empty(valueRule), "", [{
    std::optional<Elements> $cppClass::evaluate(const Evaluation &in) {
      return }] # valueRule # "; }\n");
}

class TFL_PureOp<string mnemonic, string brief, string table = "NONE",
                 list<Trait> traits = []>
    : TFL_BuiltinOp<mnemonic, brief, table, [Pure] # traits> {
  let hasShapeRule = 1;
}

class TFL_OneInputOp<string mnemonic, string brief, string table, dag options>
    : TFL_PureOp<mnemonic, brief, table> {
  let arguments = !con((ins TFL_Tensor:$input), options);
}

class TFL_Lambda<code expression> {
  code text = "[](double a, double b) { return " # expression # "; }";
}

class TFL_ElementwiseOp<string mnemonic, string brief, dag inputs,
                        string table = "NONE">
    : TFL_PureOp<mnemonic, brief, table, [TFL_BroadcastShape]> {
  // An element of the result, from `a` and `b` of the first and last operands.
  // Only the ops that exporters apply to shapes need one.
  code scalarRule = "";
  bit evaluatesFloats = 1;

  let arguments = inputs;
  let shapeRule = "in.broadcastOperands()";
  let valueRule = !if(!empty(scalarRule), "",
      !if(evaluatesFloats, "", "in.isFloat ? std::nullopt : ") #
      "in.map(" # TFL_Lambda<scalarRule>.text # ")");
}

class TFL_UnaryOp<string mnemonic, string brief, string table = "NONE",
                  dag options = (ins)> : TFL_ElementwiseOp<mnemonic, brief,
    !con((ins TFL_Tensor:$input), options), table>;

class TFL_BinaryOp<string mnemonic, string brief, string table = "NONE",
                   dag options = (ins)> : TFL_ElementwiseOp<mnemonic, brief,
    !con((ins TFL_Tensor:$lhs, TFL_Tensor:$rhs), options), table>;

#endif // ETHOSU_LIB_DIALECT_TFL_TFLOPBASE_TD
