//===- U55Attrs.td - Attributes of the U55's kernel op --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_BACKEND_U55_DIALECT_U55ATTRS_TD
#define ETHOSU_LIB_BACKEND_U55_DIALECT_U55ATTRS_TD

include "Backend/U55/Dialect/U55Enums.td"
include "Dialect/NPU/NPUDialect.td"

def U55_KindAttr : NPU_EnumAttr<U55_OperationKind, "kind">;
def U55_RoundingAttr : NPU_EnumAttr<HW_Rounding, "rounding">;

def U55_ActivationAttr : NPU_Attr<"Activation", "activation"> {
  let summary = "A clamp, with a function before it or a table after it";
  let parameters = (ins
    "int32_t":$min, "int32_t":$max,
    EthosU_EnumParameter<HW_Activation, "None">:$function,
    DefaultValuedParameter<"unsigned", "0">:$slot);
}

def U55_BlockAttr : NPU_Attr<"Block", "block"> {
  let summary = "The shape of an output block, and the SHRAM banks that it takes";
  let parameters = (ins
    EthosU_ShapeParameter:$shape,
    "unsigned":$input_end,
    DefaultValuedParameter<"unsigned", "0">:$input2_start,
    "unsigned":$accumulator_start,
    EthosU_EnumParameter<U55_Accumulator, "Int32">:$accumulator);
  let assemblyFormat = [{
    `<` $shape `,`
    struct($input_end, $input2_start, $accumulator_start, $accumulator) `>`
  }];
}

#endif // ETHOSU_LIB_BACKEND_U55_DIALECT_U55ATTRS_TD
