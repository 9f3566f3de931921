//===- EthosUInterfaces.td - Op interfaces --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUINTERFACES_TD
#define ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUINTERFACES_TD

include "mlir/IR/OpBase.td"

class EthosU_OpInterface<string name, list<Interface> bases = []>
    : OpInterface<name, bases> {
  let cppNamespace = "::ethosu";
}

def EthosU_PropagatorOpInterface : EthosU_OpInterface<"PropagatorOpInterface"> {
  let description = [{
    Maps a box of an op's result back to the box that it needs of each input.
    Splitting and cascading use it, and know no op by name.
  }];
  let methods = [
    InterfaceMethod<"The leading operands that are feature maps, not weights.",
      "unsigned", "getNumInputs", (ins), "",
      "return $_op->getNumOperands() - requires { $_op.getWeights(); };">,
    InterfaceMethod<[{
        How each axis of the result depends on an input. By default, each element
        depends on the one that is broadcast to it.
      }], "::ethosu::hw::Propagator", "getPropagator", (ins "unsigned":$input), "", [{
        return ::ethosu::getElementwisePropagator($_op->getOperand(input),
                                                  $_op->getResult(0));
      }]>,
  ];
}

def EthosU_ComputeOpInterface
    : EthosU_OpInterface<"ComputeOpInterface", [EthosU_PropagatorOpInterface]> {
  let description = "An op of a kind that some NPU runs as it is.";
  let methods = [
    InterfaceMethod<"How an input is read.",
      "::ethosu::InputAttr", "getInputFormat", (ins "unsigned":$input), "",
      [{
        if constexpr (requires { $_op.getRhsInputAttr(); })
          if (input == 1)
            return $_op.getRhsInputAttr();
        if constexpr (requires { $_op.getInputAttr(); })
          return $_op.getInputAttr();
        else
          return ::ethosu::InputAttr::get($_op.getContext(), 0, false);
      }]>,
    InterfaceMethod<"The output stage; one that does nothing if the op has none.",
      "::ethosu::OutputStage", "getOutput", (ins), "", "return {};">,
  ];
}

def EthosU_PointwiseOpInterface : EthosU_OpInterface<"PointwiseOpInterface"> {
  let description = [{
    An op that computes each element by itself, from operands of the result's
    rank that broadcast to it. Tables and constants are worked out through it.
  }];
  let methods = [
    InterfaceMethod<"Null if the compiler cannot compute it.",
      "::ethosu::ElementFunction", "getElementFunction">,
  ];
}

def EthosU_ScaledOpInterface : EthosU_OpInterface<"ScaledOpInterface"> {
  let description = [{
    An op that ends in a scale and an output stage. It has one scale, or else a
    bias and a scale for each position on the last axis.
  }];
  let methods = [
    InterfaceMethod<"", "::ethosu::OutputStage", "getOutput">,
    InterfaceMethod<"", "void", "setOutput",
      (ins "const ::ethosu::OutputStage &":$stage)>,
    InterfaceMethod<"", "bool", "hasChannelScales", (ins), "",
      "return requires { $_op.getBias(); };">,
    InterfaceMethod<"", "std::vector<::ethosu::hw::ChannelScale>", "getScales",
      (ins), "", [{
        if constexpr (requires { $_op.getBias(); })
          return $_op.getChannelScales();
        else
          return {{0, $_op.getScale()}};
      }]>,
    InterfaceMethod<"", "void", "setScales",
      (ins "::llvm::ArrayRef<::ethosu::hw::ChannelScale>":$channels), "", [{
        if constexpr (requires { $_op.getBias(); })
          $_op.setChannelScales(channels);
        else
          $_op.setScale(channels.front().scale);
      }]>,
  ];
}

def EthosU_WindowOpInterface
    : EthosU_OpInterface<"WindowOpInterface", [EthosU_ComputeOpInterface]> {
  let description = "A compute op that slides a window over an NHWC input.";
  let methods = [
    InterfaceMethod<"", "::ethosu::hw::Window", "getWindow">,
    InterfaceMethod<"Top, left, bottom and right.",
      "::llvm::ArrayRef<int64_t>", "getPadding">,
    InterfaceMethod<"", "void", "setPadding",
      (ins "::llvm::ArrayRef<int64_t>":$padding)>,
    InterfaceMethod<"", "::ethosu::hw::Upscale", "getUpscale">,
  ];
}

def EthosU_ConvolutionOpInterface
    : EthosU_OpInterface<"ConvolutionOpInterface", [EthosU_WindowOpInterface]> {
  let description = "A window op with weights, and a scale for each channel.";
  let methods = [
    InterfaceMethod<"In OHWI order.",
      "::mlir::TypedValue<::mlir::RankedTensorType>", "getWeights">,
    InterfaceMethod<"", "::ethosu::InputAttr", "getWeightInputAttr">,
    InterfaceMethod<"One entry for each output channel.",
      "std::vector<::ethosu::hw::ChannelScale>", "getChannelScales">,
    InterfaceMethod<"", "void", "setChannelScales",
      (ins "::llvm::ArrayRef<::ethosu::hw::ChannelScale>":$channels)>,
  ];
}

#endif // ETHOSU_LIB_DIALECT_ETHOSU_ETHOSUINTERFACES_TD
