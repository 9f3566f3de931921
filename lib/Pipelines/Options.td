//===- Options.td - The flags of ethosu-compile ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_PIPELINES_OPTIONS_TD
#define ETHOSU_LIB_PIPELINES_OPTIONS_TD

include "llvm/Option/OptParser.td"

class Switch<string name, string help = "">
    : Flag<["--", "-"], name>, HelpText<help>;

// Both `--name=value` and `--name value`.
multiclass Valued<string name, string meta = "VALUE", string help = ""> {
  def NAME : Joined<["--", "-"], name # "=">, MetaVarName<meta>, HelpText<help>;
  def : Separate<["--", "-"], name>, Alias<!cast<Option>(NAME)>;
}

class Section<string title> : OptionGroup<title>, HelpText<title>;

def Target : Section<"TARGET">;
let Group = Target in {
  defm AcceleratorConfig : Valued<"accelerator-config", "NPU",
    "ethos-u55-32, -64, -128, -256 (default); ethos-u65-256, -512">;
  defm Config : Valued<"config", "FILE",
    "A configuration file, or Arm/vela.ini; may be repeated">;
  defm SystemConfig : Valued<"system-config", "NAME",
    "The clock and the memories, such as Ethos_U55_High_End_Embedded">;
  defm MemoryMode : Valued<"memory-mode", "NAME",
    "Which memory holds what, such as Shared_Sram">;
  def ListConfigFiles : Switch<"list-config-files",
    "Print the name of the built-in file, and exit">;
  defm ListConfigs : Valued<"list-configs", "FILE",
    "Print the sections of a configuration file, and exit">;
}

def Model : Section<"MODEL">;
let Group = Model in {
  defm Optimise : Valued<"optimise", "GOAL",
    "Performance (default), Size or Smallest">;
  defm ArenaCacheSize : Valued<"arena-cache-size", "BYTES",
    "The most SRAM that the model may need; more can buy speed">;
  def PreserveInputs : Switch<"preserve-inputs",
    "Keep the inputs intact through an inference">;
  def AllowInexact : Switch<"allow-inexact",
    "Also place operators that have only an inexact lowering">;
  defm IgnoreOps : Valued<"ignore-ops", "A,B",
    "Kinds of operator to keep on the CPU">;
  defm InputShape : Valued<"input-shape", "SHAPE",
    "For open dimensions: 1,96,96,3 or NAME=1,96,96,3; one for each input">;
  defm IoType : Valued<"io-type", "TYPE",
    "Turn float inputs and outputs into int8, uint8 or int16">;
}

def Output : Section<"OUTPUT">;
let Group = Output in {
  def OutputFile : Separate<["-", "--"], "o">, MetaVarName<"FILE">,
    HelpText<"The compiled model (default: DIR/MODEL_vela.tflite)">;
  def : Joined<["-", "--"], "o=">, Alias<OutputFile>;
  defm OutputDir : Valued<"output-dir", "DIR",
    "For the model and its CSV summary (default: output)">;
  defm OutputFormat : Valued<"output-format", "FORMAT",
    "tflite, raw (.npz) or c (default: by the suffix of -o, or tflite)">;
  defm CopFormat : Valued<"cop-format", "FORMAT",
    "The driver's payload: COP1 (default) or COP2">;
  def SeparateIoRegions : Switch<"separate-io-regions",
    "Put inputs in region 3 and outputs in region 4; implies COP2">;
  defm CpuTensorAlignment : Valued<"cpu-tensor-alignment", "BYTES",
    "Of every tensor that the CPU sees (default: 16)">;
}

def Reports : Section<"REPORTS">;
let Group = Reports in {
  def Json : Switch<"json", "Print everything as JSON, in place of the summary">;
  def JsonFile : Joined<["--", "-"], "json=">, MetaVarName<"FILE">,
    HelpText<"Write everything as JSON, beside the summary">;
  defm Report : Valued<"report", "FILE", "Write a page of HTML">;
  def Pareto : Switch<"pareto", "Also print the front of SRAM against cycles">;
  def ShowCpuOperations : Switch<"show-cpu-operations",
    "Also print where each operator runs">;
  def VerboseConfig : Switch<"verbose-config", "Also print the system in full">;
  def VerboseCycleEstimate : Switch<"verbose-cycle-estimate",
    "Also print cycles and traffic by memory">;
  def VerbosePerformance : Switch<"verbose-performance",
    "Also print the cycles of each operator">;
  def VerboseAll : Switch<"verbose-all", "All of the --verbose flags">;
  def SupportedOpsReport : Switch<"supported-ops-report",
    "Print the operators that run on the NPU, and exit">;
  def Help : Switch<"help", "Print this, and exit">;
  def : Switch<"h">, Alias<Help>;
  def Version : Switch<"version", "Print the version, and exit">;
  def : Switch<"api-version">, Alias<Version>;
}

// These tune or trace Vela's insides, so they are accepted and have no effect.
def Ignored : OptionGroup<"ignored">;
let Group = Ignored in {
  foreach name = [
      "debug-force-legacy-core", "debug-force-regor", "disable-buffering",
      "disable-cascading", "disable-chaining", "disable-fwd",
      "disable-ifm-reuse", "enable-debug-db", "force-symmetric-int-weights",
      "show-subgraph-io-summary", "timing", "verbose-allocation",
      "verbose-graph", "verbose-high-level-command-stream", "verbose-operators",
      "verbose-packing", "verbose-progress", "verbose-quantization",
      "verbose-register-command-stream", "verbose-schedule",
      "verbose-tensor-format", "verbose-tensor-purpose", "verbose-weights"] in
    def : Switch<name>;
  defm SoftmaxRange : Valued<"experimental-softmax-int16-neg-exp-range">;
  defm HillclimbMaxIterations : Valued<"hillclimb-max-iterations">;
  defm MaxBlockDependency : Valued<"max-block-dependency">;
  defm RecursionLimit : Valued<"recursion-limit">;
  defm TensorAllocator : Valued<"tensor-allocator">;
}

#endif // ETHOSU_LIB_PIPELINES_OPTIONS_TD
