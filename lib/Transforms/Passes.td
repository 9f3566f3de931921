//===- Passes.td - Passes on the ethosu and npu dialects ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_TRANSFORMS_PASSES_TD
#define ETHOSU_LIB_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def DisablePatterns
    : ListOption<"disabledPatterns", "disable-patterns", "std::string",
                 "Patterns to switch off, as --mlir-pass-statistics names them">;

def AttachSystem : Pass<"ethosu-attach-system", "::mlir::ModuleOp"> {
  let summary = "Says which NPU and memories the module is compiled for";
  let description = [{
    Sets the module's `ethosu.system`. A module that has one keeps it, or at
    least its accelerator, unless an option says otherwise. A system from a
    configuration file is written out in `ethosu.configuration`, so that the IR
    needs the file no more.
  }];
  let options = [
    Option<"accelerator", "accelerator-config", "std::string", "",
           "The NPU, such as ethos-u55-128">,
    Option<"config", "system-config", "std::string", "",
           "The clock and the memories">,
    Option<"memoryMode", "memory-mode", "std::string", "",
           "Which memory holds the constants, the arena and the cache">,
    ListOption<"files", "config", "std::string", "Configuration files">,
    Option<"board", "board", "std::string", "",
           "A board, which gives what the other options do not">,
    Option<"noExtensions", "no-extensions", "bool", "false",
           "Set `ethosu.no_extensions`, to use only what Arm's compiler does">,
  ];
  let dependentDialects = ["EthosUDialect"];
}

def InlineCalls : Pass<"ethosu-inline-calls", "::mlir::ModuleOp"> {
  let summary = "Inlines the functions that hold TOSA";
  let description = [{
    The NPU can only fuse and cascade within one function. The host's other
    functions stay as they are, and so do recursive ones.
  }];
}

def AdoptConstants : Pass<"ethosu-adopt-constants", "::mlir::ModuleOp"> {
  let summary = "Gives TOSA's ops a `tosa.const` for each `arith.constant`";
}

def InferShapes : Pass<"ethosu-infer-shapes", "::mlir::ModuleOp"> {
  let summary = "Gives a TOSA graph static shapes";
  let description = [{
    Gives the inputs of the first function the shapes that are named, and runs
    `--tosa-infer-shapes` where a shape is open. The results of a function that
    nothing calls take their new shapes. Ops of other dialects see the old
    types, through `tensor.cast`.
  }];
  let options = [
    ListOption<"inputShapes", "input-shape", "std::string",
               "As for --tfl-resolve-shapes">,
  ];
  let dependentDialects = ["::mlir::tensor::TensorDialect",
                           "::mlir::tosa::TosaDialect",
                           "::ethosu::tfl::TFLDialect"];
}

def SelectOperators : Pass<"ethosu-select-operators", "::mlir::ModuleOp"> {
  let summary = "Keeps chosen operators on the CPU, and exposes chosen tensors";
  let description = [{
    Each option names a tensor, or gives the number of an operator in the first
    function, from 0. An operator to keep gets `ethosu.keep_on_cpu`. A tensor to
    expose is added to the results of the first function.
  }];
  let options = [
    ListOption<"keepOnCpu", "keep-on-cpu", "std::string",
               "Operators to keep on the CPU">,
    ListOption<"expose", "expose", "std::string",
               "Tensors to add to the outputs">,
  ];
  let dependentDialects = ["EthosUDialect", "::ethosu::tfl::TFLDialect"];
}

def CheckLimits : Pass<"ethosu-check-limits", "::mlir::ModuleOp"> {
  let summary = "Refuses a model that is beyond the compiler's limits";
  let description = [{
    Checks the number of operators, the rank and size of each tensor, and the
    nesting of regions and calls, in any dialect. Later passes rely on them to
    end soon, and to compute sizes without overflow.
  }];
}

def BoundSram : Pass<"ethosu-bound-sram", "::mlir::ModuleOp"> {
  let summary = "Works out how much SRAM the goals may take";
  let description = [{
    Expects a system, and `tfl` or `tosa` ops of static shape. Sets the module's
    `ethosu.performance_bound` to the SRAM that the source takes layer by layer,
    and `ethosu.size_bound` to what it takes when chains of layers are cascaded.
    Both err on the low side, so that a plan within them fits where Arm's
    compiler's did. A module that has its bounds keeps them.
  }];
  let options = [
    Option<"preserveInputs", "preserve-inputs", "bool", "false",
           "Count the network's inputs to the end">,
  ];
  let dependentDialects = ["EthosUDialect"];
}

def Simplify : Pass<"ethosu-simplify", "::mlir::ModuleOp"> {
  let summary = "Removes work that need not happen";
  let description = [{
    Every rewrite is exact, and keeps a native op native, so the pass runs both
    before and after `--ethosu-fit`. Ops of other dialects are left alone.

    - A `pad` becomes the padding of the window op after it, and an elementwise
      op on a padded tensor is split, so that the padding is never stored.
    - An `identity` joins the output stage of its producer, as a clamp or as one
      table, or the input format of its users.
    - Views compose, transposes cancel across elementwise ops, and a slice of an
      assembly reads its pieces.
    - Channels that are constant, or that nothing reads, are not computed.
    - Ops on 32 bits take narrow operands and results where their numbers fit,
      and a scale joins the op that it follows or the sum that it feeds.
    - A chain of pointwise ops on one 8-bit tensor becomes a table.
    - Equal ops are merged, and copies and dead ops are removed.
  }];
  let options = [DisablePatterns];
  let dependentDialects = ["EthosUDialect"];
}

def Fit : Pass<"ethosu-fit", "::mlir::ModuleOp"> {
  let summary = "Rewrites ethosu ops into those that the target can run";
  let description = [{
    Afterwards there are no composite ops, and every compute op is *native*: it
    can be one operation of the module's NPU.

    - It has rank 4 and batch 1, and is within the target's limits.
    - A convolution has no groups, a depth multiplier of 1, and weights within
      -255..255. Each padding is smaller than the kernel. A stride or a dilation
      that has no effect is 1, and so is the stride with upscaling.
    - No 16-bit input has a zero point.
    - On a U55 or a U65, a `sum` pool has no padding, and only `channel_sum` has a
      32-bit result. At most one operand of a binary op broadcasts. An `identity`
      is a plain copy, or has 8 or 16 bits on both sides.
    - On a U85, which wraps, no op relies on saturating at 32 bits.

    Ops that treat all pixels alike are also reshaped to fill the NPU's
    micro-blocks. Ops of other dialects are left alone.

    Where several forms are exact, each is fitted alone, and the back end's
    estimate of their cycles picks one.
  }];
  let options = [DisablePatterns];
  let dependentDialects = ["EthosUDialect", "::mlir::func::FuncDialect",
                           "npu::NPUDialect"];
}

def Outline : Pass<"ethosu-outline", "::mlir::ModuleOp"> {
  let summary = "Moves the ethosu ops into functions of their own";
  let description = [{
    Each largest convex set of `ethosu` ops becomes a private function marked
    `ethosu.npu`, so that the host calls the NPU as seldom as the graph allows.
    Host ops stay in their dialect, and those with effects stay in order. An op
    whose result is larger than its sources waits for its users.
  }];
  let dependentDialects = ["EthosUDialect", "::mlir::func::FuncDialect"];
}

def ResolveMovement : Pass<"ethosu-resolve-movement", "::mlir::ModuleOp"> {
  let summary = "Adds copies where strides cannot express data movement";
  let description = [{
    Expects outlined, fitted functions. Afterwards every operand of a compute op
    can be read with the NPU's strides, every piece of an `assemble` is written
    where it belongs, and every result of a function is a dense tensor of its
    own. Views and assemblies then cost nothing.
  }];
}

def StreamEdges : Pass<"ethosu-stream-edges", "::mlir::ModuleOp"> {
  let summary = "Has the largest input or output come or go in bands of rows";
  let description = [{
    Expects resolved movement, and a model that is one NPU function. Adds a copy
    from the input, or to the output, that is marked `ethosu.band_rows`. The
    cascader then plans only one band of that tensor, and `--ethosu-to-npu` starts
    a new program for each band.
  }];
  let options = [
    Option<"streamsInput", "stream-input", "bool", "false",
           "Take the largest input in bands">,
    Option<"streamsOutput", "stream-output", "bool", "false",
           "Give the largest output in bands">,
    Option<"bandRows", "band-rows", "int64_t", "0",
           "The rows of a band; by default, those that make at most 64 bands">,
  ];
}

def Order : Pass<"ethosu-order", "::mlir::ModuleOp"> {
  let summary = "Orders the ops of NPU functions so that few tensors are alive";
  let description = [{
    Goes depth first from the results, taking the deepest operand first. Copies
    into an assembly follow its first piece. Unused ops are removed.
  }];
}

def Restructure : Pass<"ethosu-restructure", "::mlir::ModuleOp"> {
  let summary = "Offers forms of NPU functions that need less SRAM or time";
  let description = [{
    Expects ordered functions. A cascade is cut by rows, so it gains nothing from
    a tensor of one row, and ends at a pool or a dense layer that needs all its
    rows at once. Where a function has such obstacles, this pass adds a copy
    without them, which may take more cycles. The function names it as its
    `ethosu.lean_form`, and `--ethosu-cascade` keeps the best. A recurrent layer
    gets a form between the two, which names the leanest in its turn.

    Where swapped axes or a folded dense layer would fill the MAC array better,
    the function itself takes that form, and names its old body as the next.
  }];
}

def Chain : Pass<"ethosu-chain", "::mlir::ModuleOp"> {
  let summary = "Runs elementwise ops behind their producers, where the NPU can";
  let description = [{
    Expects ordered functions. An op that is marked `ethosu.chained` takes the
    result of the compute op before it inside the NPU, so that result needs no
    memory and no bus. The cascader treats the whole chain as one op. A producer
    moves down to its user only if its inputs are no larger than its result.

    A chain that joins two tensors, as a residual addition does, can take more
    SRAM than its ops apart. So a function that has one gets an
    `ethosu.lean_form` without such chains, and the cascader chooses by cost.
  }];
}

def Cascade : Pass<"ethosu-cascade", "::mlir::ModuleOp"> {
  let summary = "Chooses cascades, stripes, blocks, layouts and addresses";
  let description = [{
    Expects resolved movement. Finds the front of SRAM against cycles, picks the
    point that meets the goal, and writes it down: every compute op is in an
    `ethosu.cascade` and has an `ethosu.schedule`, and every tensor, the host's
    too, has an `ethosu.buffer`. The goals keep to the bounds that
    `--ethosu-bound-sram` has set, if it has run. With a cache, it then makes
    the arena as small as the goal's cycles allow.
  }];
  let options = [
    Option<"goal", "optimise", "cascader::Goal", "cascader::Goal::Performance",
           "What to ask of the plan", "::ethosu::getGoalValues()">,
    Option<"limit", "arena-cache-size", "int64_t", "-1",
           "The most bytes of SRAM; by default, the memory mode's">,
    Option<"preserveInputs", "preserve-inputs", "bool", "false",
           "Keep the network's inputs intact to the end">,
    Option<"measureFront", "measure-front", "bool", "false",
           "Give `ethosu.front` the cycle model's figures, not the search's">,
    Option<"hostAlignment", "cpu-tensor-alignment", "int64_t", "16",
           "The alignment of the host's tensors, in bytes">,
    Option<"arenaLimit", "arena-size", "int64_t", "-1",
           "The most bytes of arena, whether or not there is a cache">,
    Option<"separateIo", "separate-io-regions", "bool", "false",
           "Plan the inputs and outputs of NPU functions above the arena">,
  ];
  let dependentDialects = ["EthosUDialect", "npu::NPUDialect"];
}

def PlaceEdges : Pass<"ethosu-place-edges", "::mlir::ModuleOp"> {
  let summary = "Moves the host's tensors to where the firmware wants them";
  let description = [{
    Expects a plan. With separate regions, the inputs and outputs of NPU
    functions move above all else, each with the alignment, and
    `ethosu.separate_io` says where region 1 ends. `ethosu.cop2` records the
    format of the driver's payload, which separate regions need.
  }];
  let options = [
    Option<"hostAlignment", "cpu-tensor-alignment", "int64_t", "16",
           "The alignment of the host's tensors, in bytes">,
    Option<"separateIo", "separate-io-regions", "bool", "false",
           "Put inputs in region 3 and outputs in region 4">,
    Option<"copFormat", "cop-format", "std::string", [{"COP1"}], "COP1 or COP2">,
    Option<"separateState", "separate-state", "bool", "false",
           "Put the state above all else, in region 4">,
    Option<"usesPersistentRegion", "separate-persistent-region", "bool", "false",
           "The same, in region 5, as where the module has `ethosu.persistent_region`">,
  ];
  let dependentDialects = ["EthosUDialect"];
}

#endif // ETHOSU_LIB_TRANSFORMS_PASSES_TD
