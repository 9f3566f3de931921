//===- CascadeOps.td - Regions that run stripe by stripe ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_CASCADEOPS_TD
#define ETHOSU_LIB_DIALECT_ETHOSU_CASCADEOPS_TD

include "Dialect/EthosU/EthosUOpBase.td"

def EthosU_CascadeOp
    : Op<EthosU_Dialect, "cascade", [
        RecursiveMemoryEffects, NoRegionArguments,
        SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "Ops that run stripe by stripe";
  let description = [{
    Every compute op in the region has an `ethosu.schedule`, or is
    `ethosu.chained` to the one before it. The op that is
    least far along among those whose results leave the cascade runs its next
    stripe, after pulling the rows that it lacks from its producers. So a tensor
    that does not leave can be a rolling buffer. Running layer by layer is the
    case of one op and one stripe. With `bottom_up`, stripes go from the last row
    to the first.
  }];
  let arguments = (ins UnitAttr:$bottom_up);
  let results = (outs Variadic<EthosU_Tensor>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    (`bottom_up` $bottom_up^)? (`->` type($results)^)? $region attr-dict
  }];
  let hasRegionVerifier = 1;
}

def EthosU_YieldOp : EthosU_Op<"yield", [Terminator, HasParent<"CascadeOp">]> {
  let summary = "Gives the results of a cascade";
  let arguments = (ins Variadic<EthosU_Tensor>:$values);
  let builders = [OpBuilder<(ins), [{}]>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

#endif // ETHOSU_LIB_DIALECT_ETHOSU_CASCADEOPS_TD
