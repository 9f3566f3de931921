//===- Passes.td - Conversions between dialects ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_CONVERSION_PASSES_TD
#define ETHOSU_LIB_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def TFLToEthosU : Pass<"tfl-to-ethosu", "::mlir::ModuleOp"> {
  let summary = "Lowers the TFLite operators that the NPU can run exactly";
  let description = [{
    Each such operator becomes `ethosu` ops of any size, which give the bytes of
    TFLite Micro's reference kernel, or of LiteRT's for a type that Micro lacks.
    Casts to and from signless integers stand only where the two dialects meet,
    and a result that the host reads keeps its `#tfl.tensor`. Dead ops are gone.

    If the module names a system, an operator also stays where its back end
    refuses one of those ops.

    Every other operator gains an `ethosu.cpu_reason`, which names the
    constraint that it breaks and what to change in the model.

    With `allow-inexact`, a float32 operator between DEQUANTIZE and QUANTIZE first
    becomes the integer operator. The module's `ethosu.inexact` lists the operators whose
    results may differ from the reference's, each with its largest error.
  }];
  let options = [
    ListOption<"ignoreOps", "ignore-ops", "std::string",
               "Operators to keep on the CPU, such as SOFTMAX">,
    Option<"allowInexact", "allow-inexact", "bool", "false",
           "Also lower operators that have only an inexact lowering">,
    Option<"remarks", "remarks", "bool", "false",
           "Also give each reason as a remark">,
  ];
  let dependentDialects = ["EthosUDialect", "::mlir::quant::QuantDialect"];
}

def TosaToEthosU : Pass<"tosa-to-ethosu", "::mlir::ModuleOp"> {
  let summary = "Lowers the TOSA operators that the NPU can run exactly";
  let description = [{
    Each such operator, inside control flow too, becomes `ethosu` ops of any
    size, which give the result of the specification. They keep TOSA's widths,
    which `--ethosu-simplify` narrows. Booleans become int8, so casts stand where the two dialects
    meet and their types differ. Dead ops are gone.

    If the module names a system, an operator also stays where its back end
    refuses one of those ops.

    Every other operator gains an `ethosu.cpu_reason`, which names the
    constraint that it breaks and what to change in the graph. An operator that
    breaks one of the specification's ERROR_IF conditions is an error. Ops of
    other dialects are the host's.

    With `keep-state`, variables become state of the NPU's own, and the module
    gains `ethosu.persistent_region`.
  }];
  let options = [
    ListOption<"ignoreOps", "ignore-ops", "std::string",
               "Operators to keep on the CPU, such as CONV2D">,
    Option<"remarks", "remarks", "bool", "true",
           "Also give each reason as a remark">,
    Option<"keepsState", "keep-state", "bool", "false",
           "Keep variables on the NPU, for raw output">,
  ];
  let dependentDialects = ["EthosUDialect", "::ethosu::tfl::TFLDialect"];
}

def DetachPrograms : Pass<"npu-detach-programs", "::mlir::ModuleOp"> {
  let summary = "Makes each NPU program an external function";
  let description = [{
    Expects finished `npu` IR, and leaves only upstream dialects, for another
    compiler. The function's attributes hold the program's commands, and the
    places of its tensors.
  }];
  let dependentDialects = ["::mlir::func::FuncDialect"];
}

#endif // ETHOSU_LIB_CONVERSION_PASSES_TD
