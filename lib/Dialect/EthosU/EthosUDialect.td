//===- EthosUDialect.td - The ethosu dialect ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUDIALECT_TD
#define ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUDIALECT_TD

include "mlir/IR/DialectBase.td"

def EthosU_Dialect : Dialect {
  let name = "ethosu";
  let cppNamespace = "::ethosu";
  let summary = "Exact integer arithmetic, as operations of the NPU's kinds";
  let description = [{
    Both front ends meet in this dialect. Its values are static tensors of
    signless integers. No real-valued scale survives: an op carries the zero
    points, multipliers, shifts and rounding mode that decide its bytes. Ops
    take any size, until `--ethosu-fit` rewrites those that the target cannot.
    The verifiers know no NPU, so a back end may refuse an op that is valid.

    There are three kinds of op.

    - A *compute op* is an operation of the NPU. It subtracts the zero point of
      each input, computes, applies a scale, and passes the value through its
      `#ethosu.output` stage. `scale(v, <m, s>)` is `v * m / 2^s`, rounded as
      that stage says.
    - A *composite op* has exact integer parameters, and fitting expands it into
      compute ops unless the NPU has it. Its decomposition is thus written once for every front end.
    - *Data movement* is `view` and its dual, `assemble`. They become addresses
      and strides of their neighbours, and a copy only where strides cannot
      express them.

    Signedness is an attribute of a use and not part of the type, as in TOSA.
    The NPU chooses it for each operand, and data movement does not care.

    The `tensor` dialect would need five ops for what `view` does, and a rule
    for each pair of them. Views compose by one rule, so transposes that cancel
    disappear, and weights are sliced and reordered without being copied.

    There is no flag for reversed operands: `binary_elementwise` may broadcast
    either one, and the lowering decides which the NPU sees as IFM2.
  }];
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let extraClassDeclaration = [{
  private:
    void registerAttributes();
    void registerComputeOps();
    void registerMovementOps();
    void registerCompositeOps();
    void registerPointwiseOps();
    void registerRowOps();
  }];
}

#endif // ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUDIALECT_TD
